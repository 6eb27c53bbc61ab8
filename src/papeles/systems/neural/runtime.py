"""A trained network, ready to run over sentences of words."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from papeles.decoding.eisner import decode_eisner
from papeles.decoding.spanning_tree import decode_spanning_tree
from papeles.document import parse_features
from papeles.numbering import build_index
from papeles.syntax.frames import get_argument_number
from papeles.syntax.trees import NOUN_TAGS, SUBJECTS
from papeles.systems.neural.analysis import Analysis, Lexeme, SentenceInput
from papeles.systems.neural.calibration import Calibration
from papeles.systems.neural.decisions import Decisions
from papeles.systems.neural.kernels import SUBJECT_SLOT
from papeles.systems.neural.labeller import Labeller
from papeles.systems.neural.language_priors import MAX_PRIOR_WORDS, sum_language_priors
from papeles.systems.neural.sessions import Graph
from papeles.systems.neural.settings import Settings
from papeles.systems.neural.subwords import Splitter
from papeles.systems.neural.vocabulary import INSIDE_TOKEN, RAW, ROOT, STARTS_TOKEN, Vocabulary
from papeles.systems.neural.word_table import WordTable
from papeles.text.lemmas import Lemmatiser
from papeles.text.paradigms import LANGUAGES
from papeles.text.verbs import correct_features

BATCH_WORDS = 768
_DECIDED_AT_ONCE = 1024  # words; NumPy has a fixed cost for each call, which small batches share
CLITICS = frozenset(
    "me te se nos os le les lo los la las em et es ens us el els li hi ho en m' t' s' l' n' 'm 't 's 'l 'ls "
    "'n 'ns 'hi 'ho -me -te -se -nos -vos -us -lo -los -la -les -li -hi -ho -ne -m -t -s -l -n".split()
)
# Model format 1 numbered its graphs' outputs.
_READER_OUTPUTS = ("arcs", "tags", "starts", "predicates", "languages", "governors", "dependents")

type Encode = Callable[[Sequence[Sequence[Sequence[str]]]], list[np.ndarray]]


class Runtime:
    def __init__(self, settings: Settings, parts: Any) -> None:
        self.settings, self.parts = settings, parts
        self.vocabulary = vocabulary = Vocabulary.from_parts(parts)
        splitter = Splitter(parts["pieces"]) if parts["pieces"] else None
        self.words = WordTable(vocabulary.features, splitter, parts["table"], parts["scales"])
        self.reader = Graph(parts["reader"], _READER_OUTPUTS)
        self.labeller = Labeller(parts["labeller"])
        self.encoder: Encode | None = None
        forms, endings = parts["lemmas"]
        self.lemmatiser = Lemmatiser(forms, endings, parts.get("plain_verbs"))
        self.calibrate: Callable[[np.ndarray], np.ndarray] = Calibration(parts["calibration"])
        self.decoder = decode_eisner if parts["projective"] else decode_spanning_tree
        self.tags = [(pos, parse_features(feats)) for pos, feats in vocabulary.tags]
        self.tag_numbers = {tag: number for number, tag in enumerate(self.tags)}
        self.lemma_numbers = build_index(vocabulary.lemmas)
        self.predicate_tags = np.array(vocabulary.predicate_tags, np.int64)
        self.verb_tags = np.array([pos == "v" for pos, _ in self.tags])
        self.noun_tags = np.array([pos in NOUN_TAGS and feats.get("postype") != "proper" for pos, feats in self.tags])
        self.slots = np.array([_get_slot_mask(*label) for label in vocabulary.labels])
        self.subject_labels = np.flatnonzero(self.slots & SUBJECT_SLOT)
        self.get_lexeme = lru_cache(maxsize=1 << 14)(self._build_lexeme)
        self.can_be_verb = lru_cache(maxsize=1 << 11)(self.lemmatiser.can_be_verb)

    def _build_lexeme(self, spelling: str, tag: int, language: str) -> Lexeme:
        pos, feats = self.vocabulary.tags[tag]
        lemma = self.lemmatiser(spelling, pos, feats, language)
        if pos == "v" and language in LANGUAGES:
            guessed = self.tags[tag][1]
            if (corrected := correct_features(spelling, lemma, guessed, language)) is not guessed:
                tag = self.tag_numbers.get((pos, corrected), tag)
        is_clitic = pos in ("p", "PRON") and spelling.lower() in CLITICS
        return Lexeme(lemma, self.lemma_numbers.get(lemma, 0), is_clitic, tag)

    def add_contexts(self, passages: Sequence[Sequence[SentenceInput]], threads: int) -> list[SentenceInput]:
        """Return the sentences of `passages` in one list, each with its encoder's vectors if the model has one."""
        inputs = list(chain.from_iterable(passages))
        if not self.settings.encoder or not inputs:
            return inputs
        if self.encoder is None:
            from papeles.systems.neural.encoder.encoder import EncoderConfig, open_encoder

            self.encoder = open_encoder(EncoderConfig.from_parts(self.settings.encoder, self.parts), threads)
        contexts = self.encoder([[sentence_input.words for sentence_input in passage] for passage in passages])
        return [
            sentence_input._replace(context=context) for sentence_input, context in zip(inputs, contexts, strict=True)
        ]

    def __call__(self, inputs: Sequence[SentenceInput]) -> list[Analysis]:
        self.words.cache_words(chain([ROOT], *(sentence_input.words for sentence_input in inputs)))
        analyses: dict[int, Analysis] = {}
        for batches in _iter_batches([len(sentence_input.words) for sentence_input in inputs]):
            scores = [self.run_reader([inputs[n] for n in batch]) for batch in batches]
            chosen = [*chain.from_iterable(batches)]
            analyses.update(
                zip(chosen, Decisions(self, [inputs[n] for n in chosen], scores).build_analyses(), strict=True)
            )
        return [analyses[index] for index in range(len(inputs))]

    def run_reader(self, batch: list[SentenceInput]) -> dict[str, np.ndarray]:
        vectors = self.words([[ROOT, *sentence_input.words] for sentence_input in batch])
        modes = np.full(vectors.shape[:2], RAW, np.int64)
        for row, sentence_input in enumerate(batch):
            if sentence_input.marks_ellipsis and sentence_input.starts:
                modes[row] = INSIDE_TOKEN
                modes[row, [0, *sentence_input.starts]] = STARTS_TOKEN
        tensors = {"vectors": vectors, "modes": modes}
        if batch[0].context is not None:
            context = np.array([sentence_input.context for sentence_input in batch], np.float32)
            tensors["context"] = np.pad(context, ((0, 0), (1, 0), (0, 0)))
        scores = self.reader(**tensors)
        if len(batch[0].words) <= MAX_PRIOR_WORDS and "leanings" in self.parts:
            scores["languages"] += [
                sum_language_priors(r.words, self.words.features, self.parts["leanings"]) for r in batch
            ]
        return scores


def _iter_batches(lengths: Sequence[int]) -> Iterator[list[list[int]]]:
    """Put sentences of one length in a batch for the reader, and yield a few batches at a time."""
    by_length: dict[int, list[int]] = {}
    for index, length in enumerate(lengths):
        by_length.setdefault(length, []).append(index)
    batches, words = [], 0
    for length, indices in by_length.items():
        size = max(1, BATCH_WORDS // length)
        for first in range(0, len(indices), size):
            batches.append(indices[first : first + size])
            words += length * len(batches[-1])
            if words >= _DECIDED_AT_ONCE:
                yield batches
                batches, words = [], 0
    if batches:
        yield batches


def _get_slot_mask(relation: str, role: str) -> int:
    number = get_argument_number(role)
    return (0 if number is None else 1 << number) | (SUBJECT_SLOT if role and relation in SUBJECTS else 0)
