"""Train a `large` and a `fast` model from scratch, parser and link model together, with `large` as the teacher.

    python scripts/train_from_scratch.py DATA OUTPUT_DIRECTORY

It needs a GPU. It has been run only on small samples, and did not make the built-in models: see docs/models.md.
"""

import json
import logging
import random
import re
import sys
from itertools import chain
from pathlib import Path

import joblib
import torch
from corpora import LANGUAGES, Corpora, is_written, read_corpora
from msgspec.structs import replace

import papeles
from papeles.document import Document, Layer
from papeles.systems import open_system
from papeles.systems.neural.encoder.encoder import EncoderConfig
from papeles.systems.neural.settings import LARGE, Settings
from papeles.training.batches import TrainingDocument
from papeles.training.calibration import calibrate_arguments, calibrate_links
from papeles.training.distillation import label_documents
from papeles.training.name_augmentation import NameGenerator
from papeles.training.neural import gather_documents, list_sentences, train
from papeles.training.torch_encoder import TorchEncoder

LARGE_SETTINGS = replace(
    LARGE, name="large", languages=LANGUAGES, epochs=14, adapted_epochs=14, batch_words=6000, learning_rate=4e-3
)
FAST_SETTINGS = Settings(name="fast", languages=LANGUAGES, epochs=20, batch_words=12000, dropout=0.1, silver_share=0.4)
# How many words of each file the teacher labels. The files marked True hold unrelated sentences.
UNLABELLED = {
    "modern/news.es.txt": (400_000, False),
    "modern/press-conferences.es.txt": (500_000, False),
    "modern/congress.es.txt": (450_000, False),
    "modern/laws.es.txt": (120_000, False),
    "modern/tatoeba.es.txt": (250_000, True),
    "raw/gsd-dev.es.txt": (40_000, True),
    "raw/xquad.es.txt": (40_000, False),
    "raw/globalvoices.ca.txt": (450_000, False),
    "raw/wikipedia.ca.txt": (350_000, False),
    "modern/parliament.ca.txt": (500_000, False),
    "modern/softcatala.ca.txt": (150_000, False),
    "modern/laws.ca.txt": (70_000, False),
    "modern/sentences.ca.txt": (180_000, True),
}
SHORT_SENTENCE_WORDS = 60_000  # from each file of unrelated sentences, for the teacher itself
RENAMED_COPIES = 10
MAX_SENTENCE_WORDS = 90  # a longer one would make most of its batch padding


def sample_texts(path: Path, word_count: int, has_unrelated_lines: bool, excluded: set[str]) -> list[str]:
    """Draw passages at random. Every tenth is held out."""
    passages, lines = [], []
    for line in map(str.strip, [*path.read_text("utf-8").splitlines(), ""]):
        if (
            line
            and line not in excluded
            and max(len(part.split()) for part in re.split(r"[.?!] ", line)) <= MAX_SENTENCE_WORDS
        ):
            lines.append(line)
        if lines and (has_unrelated_lines or not line or sum(map(len, lines)) > 3500):
            passages.append("\n".join(lines))
            lines = []
    passages = [passage for index, passage in enumerate(passages) if index % 10]
    random.Random(0).shuffle(passages)
    return [passage for passage in passages if (word_count := word_count - len(passage.split())) >= 0]


def parse_short_sentences(data: Path) -> list[Document]:
    names = [name for name, (_, is_unrelated) in UNLABELLED.items() if is_unrelated and name.startswith("modern")]
    texts = [text for name in names for text in sample_texts(data / name, SHORT_SENTENCE_WORDS, True, set())]
    return list(papeles.load().pipe(texts))


def list_unlabelled_texts(data: Path, corpora: Corpora) -> list[str]:
    """No line of the labelled dev and test documents is among them."""
    labelled = data / "labelled-documents"
    held_out = [
        d.text for split in ("dev", "test") for d in papeles.read_documents(labelled / f"{split}.documents.jsonl")
    ]
    excluded = {line.strip() for text in held_out for line in text.splitlines() if len(line) > 40}
    texts = [json.loads(line)["text"] for line in (labelled / "unlabelled.jsonl").read_bytes().splitlines()]
    texts += [text for name, options in UNLABELLED.items() for text in sample_texts(data / name, *options, excluded)]
    texts += [" ".join(s.text for s in document.sentences).replace("_", " ") for document in corpora.treebanks]
    # With other given names, the written documents show the student what the teacher knows of each name's gender.
    names, rng = NameGenerator(list_sentences(corpora.treebanks)), random.Random(0)
    written = [document for document, _ in corpora.references if is_written(document)]
    for document in written * RENAMED_COPIES:
        people = [entity.name.split() for entity in document.entities if entity.name and entity.type == "person"]
        new_names = {words[0]: rng.choice(names.given_names) for words in people if len(words) > 1}
        new_names |= {words[-1]: rng.choice(names.surnames) for words in people if len(words) > 1}
        texts.append("".join(new_names.get(part, part) for part in re.split(r"(\w+)", document.text)))
    return texts


def label_texts(teacher_path: Path, texts: list[str]) -> list[TrainingDocument]:
    teacher = open_system(teacher_path)
    teacher.threads = 1
    if torch.cuda.is_available():
        config = EncoderConfig.from_parts(teacher.settings.encoder, teacher.file.parts)._replace(checksum=None)
        teacher.runtime.encoder = TorchEncoder(config).cuda().to_runtime()
    return label_documents(teacher, [Document(text) for text in texts])


def label_in_parallel(teacher_path: Path, texts: list[str]) -> list[TrainingDocument]:
    count = joblib.cpu_count()
    jobs = (joblib.delayed(label_texts)(teacher_path, texts[first::count]) for first in range(count))
    labelled = chain.from_iterable(joblib.Parallel(count)(jobs))
    return [item for item in labelled if max(len(s.tokens) for s in item.document.sentences) < 1.6 * MAX_SENTENCE_WORDS]


def train_model(documents: list[TrainingDocument], settings: Settings, corpora: Corpora, path: Path) -> None:
    system = train(documents, path.with_suffix(".checkpoints"), settings)
    system.save(path)
    calibrate_arguments(system, [s for s in list_sentences(corpora.treebank_dev) if Layer.ROLES in s.layers])
    calibrate_links(system, corpora.reference_dev)
    system.save(path)


def main(data: Path, output_directory: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    corpora, large, fast = read_corpora(data), output_directory / "large.papeles", output_directory / "fast.papeles"
    references = corpora.references + [pair for pair in corpora.references if is_written(pair[0])]
    documents = gather_documents(corpora.treebanks, LARGE_SETTINGS, parse_short_sentences(data), references)
    train_model(documents, LARGE_SETTINGS, corpora, large)
    documents = gather_documents(corpora.treebanks, FAST_SETTINGS, (), references)
    train_model(
        documents + label_in_parallel(large, list_unlabelled_texts(data, corpora)), FAST_SETTINGS, corpora, fast
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
