"""`papeles train neural`: gather the training documents, train, and assemble the model file."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from papeles.document import Document, Layer, Sentence
from papeles.io.references import Reference
from papeles.syntax.frames import remove_nominal_frames
from papeles.systems.base import build_manifest
from papeles.systems.distant_roles import learn_distant_roles
from papeles.systems.model_file import ModelFile
from papeles.systems.neural.calibration import UNFITTED
from papeles.systems.neural.encoder.encoder import EncoderConfig, measure_encoder
from papeles.systems.neural.encoder.windows import MAX_PIECES
from papeles.systems.neural.language_priors import learn_language_priors
from papeles.systems.neural.settings import Settings
from papeles.systems.neural.system import NeuralSystem
from papeles.systems.neural.vocabulary import get_token_words, list_known_words
from papeles.systems.requirements import check_trees, compute_corpus_digest, is_projective_corpus
from papeles.text.languages import identify_language
from papeles.text.lemmas import Lemmatiser, find_unambiguous_verbs
from papeles.training.batches import Origin, TrainingDocument, split_document
from papeles.training.export import export_link_network, export_network
from papeles.training.name_augmentation import NameGenerator
from papeles.training.rewrites import rewrite_clauses
from papeles.training.trainer import Trainer
from papeles.training.warm_start import reorder_rows

_PASSAGES_FOR_MOMENTS = 16
_WORDS_PER_FORM_LINE = 500


def list_sentences(documents: Sequence[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document.sentences]


def add_languages(documents: Sequence[Document], languages: Sequence[str]) -> list[Document]:
    """Give a sentence with no language the one that its document is in."""

    def add_language(document: Document) -> Document:
        if not languages or all(sentence.language for sentence in document.sentences):
            return document
        language = identify_language(document.text[:2000], languages)
        sentences = [replace(sentence, language=sentence.language or language) for sentence in document.sentences]
        return replace(document, sentences=tuple(sentences))

    return [*map(add_language, documents)]


def gather_documents(
    corpus: Sequence[Document],
    settings: Settings,
    silver: Sequence[Document] = (),
    references: Sequence[tuple[Document, Reference]] = (),
) -> list[TrainingDocument]:
    """`silver` is text that a stronger model parsed. The documents of `references` must have been parsed too."""
    gold = list_sentences(corpus := add_languages(corpus, settings.languages))
    if gold or not references:
        check_trees(gold)
    word_count = sum(len(sentence.tokens) for sentence in gold)
    generated = rewrite_clauses(gold, int(settings.rewritten * word_count), settings.seed)
    generated += NameGenerator(gold).generate_form_lines(
        word_count // _WORDS_PER_FORM_LINE, random.Random(settings.seed)
    )
    documents = [TrainingDocument(part, Origin.TREEBANK) for document in corpus for part in split_document(document)]
    documents += [TrainingDocument(Document(sentence.text, (sentence,)), Origin.GENERATED) for sentence in generated]
    for document in silver:  # its links are decisions, which would teach the student to be as sure as the threshold
        documents += [TrainingDocument(part, Origin.SILVER) for part in split_document(replace(document, entities=()))]
    documents += [
        TrainingDocument(part, Origin.LINKS_ONLY, labels)
        for document, labels in references
        for part in split_document(document)
    ]
    return documents


def train(
    documents: Sequence[TrainingDocument], checkpoints: Path, settings: Settings, start: ModelFile | None = None
) -> NeuralSystem:
    """Train on `documents`, resuming if `checkpoints` has a checkpoint. The result's scores are not yet calibrated."""
    encoder = None
    if settings.encoder:
        parts = {
            "encoder": {"layer_count": settings.encoder_layers, "first_adapted_layer": 0, "window_pieces": MAX_PIECES}
        }
        encoder = EncoderConfig.from_parts(settings.encoder, start.parts if start else parts)
    trainer = Trainer(documents, settings, encoder, start.parts if start else None)
    checkpoints.mkdir(parents=True, exist_ok=True)
    sentences = list_sentences([item.document for item in documents])
    trainer.fit(checkpoints / "checkpoint.pt", compute_corpus_digest(sentences, msgspec.json.encode(settings)))
    return NeuralSystem(build_model_file(trainer, start))


def build_model_file(trainer: Trainer, start: ModelFile | None) -> ModelFile:
    settings, features = trainer.settings, trainer.vocabulary.features
    taught = [item for item in trainer.documents if item.teaches_parser]
    sentences = list_sentences([item.document for item in taught])
    treebank = [item.document for item in taught if item.origin is Origin.TREEBANK]
    gold = [*map(remove_nominal_frames, list_sentences(treebank))]
    lemmatiser = Lemmatiser.learn(gold, by_language=bool(settings.languages))
    forms, endings = start.parts["lemmas"] if start else ({}, {})
    parts: dict[str, Any] = export_network(trainer.network, trainer.piece_vectors) | {
        "vocabulary": msgspec.to_builtins(trainer.vocabulary),
        "pieces": trainer.splitter.pieces if trainer.splitter else [],
        "lemmas": [forms | lemmatiser.forms, lemmatiser.endings | endings],
        "calibration": start.parts["calibration"] if start else UNFITTED,
        "distant": learn_distant_roles([sentence for sentence in gold if Layer.ROLES in sentence.layers]),
        "projective": is_projective_corpus(gold or sentences),
    }
    parts["plain_verbs"] = find_unambiguous_verbs(parts["lemmas"][0], list_known_words(features), settings.languages)
    if start and "leanings" in start.parts:  # a small corpus would give poor ones
        parts["leanings"] = reorder_rows(start.parts["leanings"], start.parts["vocabulary"]["features"], features)
    elif len(settings.languages) > 1:
        parts["leanings"] = learn_language_priors(sentences, features, settings.languages)
    if trainer.link_network:
        parts["links"] = export_link_network(trainer.link_network)
        if start and "links" in start.parts:
            parts["links"] |= {name: start.parts["links"][name] for name in ("temperatures", "min_name_probability")}
    if trainer.encoder:
        config = trainer.encoder.config
        if settings.adapted_epochs:
            config = config._replace(adapters=trainer.encoder.get_adapters())
        if config.moments is None:
            sample = [item.document for item in taught if item.origin is not Origin.GENERATED]
            sample = sample[:: 1 + len(sample) // _PASSAGES_FOR_MOMENTS]
            passages = [[[word for t in s.tokens for word in get_token_words(t)] for s in d.sentences] for d in sample]
            config = measure_encoder(config, passages)
        parts |= config.to_parts()
    manifest = build_manifest("neural", settings.name, msgspec.to_builtins(settings), sentences)
    if start:
        manifest.corpus.scheme = manifest.corpus.scheme or start.manifest.corpus.scheme
    return ModelFile(manifest, parts)
