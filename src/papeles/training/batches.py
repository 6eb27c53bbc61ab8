"""From training documents to padded tensors. Augmentation is drawn anew each time that a document is shown.

A sentence is shown in one of two ways. As a treebank gives it, token boundaries are inputs and dropped subjects are `_`
tokens. As raw text gives it, the network must find both. Each token's targets are on its first word.
"""

import random
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor

from papeles.components.linking.tokens import is_linkable
from papeles.document import Document, Layer, Sentence
from papeles.io.references import Reference
from papeles.numbering import build_index
from papeles.syntax.ellipsis import remove_elliptic_tokens
from papeles.systems.neural.casing import Caser
from papeles.systems.neural.encoder.windows import Window, WindowBuilder
from papeles.systems.neural.settings import Settings
from papeles.systems.neural.subwords import MAX_WORD_PIECES, Splitter
from papeles.systems.neural.vocabulary import (
    INSIDE_TOKEN,
    RAW,
    ROOT,
    STARTS_TOKEN,
    Vocabulary,
    get_token_words,
    list_word_features,
)
from papeles.training.heads import IGNORED, Gold, Source, VocabularyIndex, list_heads
from papeles.training.link_network import LinkBatch
from papeles.training.link_targets import LinkExample, SoftTargets, build_link_example
from papeles.training.name_augmentation import NameGenerator
from papeles.training.noise_augmentation import HEADLINE_WORDS, add_noise
from papeles.training.torch_encoder import PackedWindows, pack_windows

MAX_DOCUMENT_TOKENS = 1200  # a longer document is shown in parts
_TREEBANK_SHARE = 0.3  # of sentences that are shown as a treebank gives them
_RENAMED_SHARE = 0.3  # of documents whose people get other surnames
_SHORT_WINDOW_SHARE = 0.15  # of documents that the encoder reads a few sentences at a time
_INPUTS = ("words", "modes", "lemmas", "contexts")


class Origin(Enum):
    TREEBANK = auto()
    GENERATED = auto()  # from a treebank's clauses and names
    SILVER = auto()  # parsed by a stronger model
    LINKS_ONLY = auto()  # its trees are a model's, and are inputs only


class TrainingDocument(NamedTuple):
    document: Document
    origin: Origin
    link_labels: Reference | SoftTargets | None = None  # if None, its entities are the labels, if it has any

    @property
    def teaches_parser(self) -> bool:
        return self.origin is not Origin.LINKS_ONLY

    @property
    def teaches_links(self) -> bool:
        has_labels = self.link_labels is not None or bool(self.document.entities)
        return has_labels and any(map(is_linkable, self.document.sentences))

    @property
    def token_count(self) -> int:
        return sum(len(sentence.tokens) for sentence in self.document.sentences)


def split_document(document: Document) -> Iterator[Document]:
    """Yield parts of up to about MAX_DOCUMENT_TOKENS, of the parsed sentences. Each keeps the whole text."""
    sentences: list[Sentence] = []
    token_count = 0
    for sentence in filter(lambda sentence: sentence.is_parsed, document.sentences):
        if sentences and token_count + len(sentence.tokens) > MAX_DOCUMENT_TOKENS:
            yield replace(document, sentences=tuple(sentences))
            sentences, token_count = [], 0
        sentences.append(sentence)
        token_count += len(sentence.tokens)
    if sentences:
        yield replace(document, sentences=tuple(sentences))


class SentenceExample(NamedTuple):
    words: Sequence[str]
    targets: np.ndarray  # (columns, 1 + words): the modes, the lemmas, and then each head's targets
    token_positions: list[int]  # of the first word of each token that is not elliptic


class Batch(NamedTuple):
    word_features: Tensor  # a row for each distinct word
    word_pieces: Tensor  # likewise, padded with -1
    groups: list[Tensor]  # (sentences, words, columns), for sentences of similar length
    word_count: int
    windows: PackedWindows | None
    links: LinkBatch | None
    link_positions: Tensor  # of each token of `links`, in the flattened groups


class BatchBuilder:
    def __init__(
        self, vocabulary: Vocabulary, settings: Settings, splitter: Splitter | None, names: NameGenerator,
        windows: tuple[WindowBuilder, int] | None,
    ) -> None:  # fmt: skip
        self.settings, self.splitter, self.names, self.windows = settings, splitter, names, windows
        self.index, self.heads = VocabularyIndex(vocabulary, vocabulary.languages), list_heads(vocabulary)
        self.columns = (*_INPUTS, *(head.name for head in self.heads))
        self.features = build_index(vocabulary.features)
        self.restore_case = Caser(vocabulary.capitalised, lambda word: "w" + word in self.features)
        self._encode_word = lru_cache(maxsize=1 << 18)(self._encode_word_once)

    def _encode_word_once(self, word: str) -> np.ndarray:
        pieces = self.splitter(word) if self.splitter else []
        features = [self.features.get(name, 0) for name in list_word_features(word)]
        return np.array([*pieces, *[-1] * (MAX_WORD_PIECES - len(pieces)), *features], np.int32)

    def build_sentence(
        self, sentence: Sentence, rng: random.Random, has_targets: bool = True, name_seed: float | None = None
    ) -> SentenceExample:
        tokens, is_short = sentence.tokens, len(sentence.tokens) <= HEADLINE_WORDS
        is_noisy = rng.random() < self.settings.damaged * (1 + is_short) / 2
        is_raw = is_noisy or Layer.ELLIPSIS not in sentence.layers or rng.random() > _TREEBANK_SHARE
        governors = {token.head for token in tokens}
        hidden = {n for n, token in enumerate(tokens, 1) if is_raw and token.elliptic and n not in governors}
        if is_noisy and rng.random() < (0.6 if is_short else 0.2) and len(tokens) > 1:
            hidden |= {len(tokens)} if tokens[-1].text == "." and len(tokens) not in governors else set()
        people = {(name.start, name.end) for name in sentence.names if name.type == "person"} if name_seed else ()
        words: list[str] = []
        positions = {0: 0}
        for number, token in enumerate(tokens, 1):
            if number not in hidden:
                positions[number] = len(words) + 1
                token_words = get_token_words(token)
                is_renamed = name_seed is not None and (token.start, token.end) in people
                words += self.names.vary_name(token_words, name_seed or 0) if is_renamed else token_words

        targets = np.full((2 + len(self.heads), len(words) + 1), IGNORED, np.int32)
        starts = list(positions.values())
        targets[0], targets[1] = RAW if is_raw else INSIDE_TOKEN, 0
        targets[0, starts] = RAW if is_raw else STARTS_TOKEN
        targets[1, starts[1:]] = [self.index.lemmas.get(tokens[number - 1].lemma, 0) for number in positions if number]
        gold = Gold(sentence, hidden, self.index)
        for column, head in zip(targets[2:], self.heads, strict=True) if has_targets else ():
            column[1:] = head.inner_target
            if head.needs in sentence.layers:
                values = {
                    positions[number]: value for number, value in head.targets(gold).items() if number in positions
                }
                column[list(values)] = (
                    [positions[n] for n in values.values()] if head.source is Source.PAIRS else list(values.values())
                )
        token_positions = [positions.get(n, len(words)) for n, token in enumerate(tokens, 1) if not token.elliptic]
        return SentenceExample(
            self.restore_case(add_noise(words, rng) if is_noisy else words), targets, token_positions
        )

    def build_batch(
        self, documents: Sequence[TrainingDocument], seed: str, group_count: int, with_links: bool
    ) -> Batch:
        rng = random.Random(seed)
        documents = sorted(documents, key=lambda item: not isinstance(item.link_labels, Reference))
        passages, link_examples, is_linked = [], [], []
        for item in documents:
            name_seed = rng.random() if self.names and rng.random() < _RENAMED_SHARE else None
            sentences = item.document.sentences
            passages.append([self.build_sentence(s, rng, item.teaches_parser, name_seed) for s in sentences])
            has_links = with_links and item.teaches_links
            is_linked += [has_links and is_linkable(sentence) for sentence in sentences]
            if has_links:
                written = [remove_elliptic_tokens(s) if Layer.ELLIPSIS in s.layers else s for s in sentences]
                link_examples.append(
                    build_link_example(replace(item.document, sentences=tuple(written)), item.link_labels)
                )

        examples = list(chain.from_iterable(passages))
        word_ids = build_index(dict.fromkeys(chain([ROOT], *(example.words for example in examples))))
        encoded = torch.from_numpy(np.stack([*map(self._encode_word, word_ids)]))
        first_words = np.cumsum([1, *(len(example.words) for example in examples)]).tolist()
        groups, first_cells, cell_count = [], [0] * len(examples), 0
        by_length = np.argsort([len(example.words) for example in examples], kind="stable")
        for members in np.array_split(by_length, min(group_count, len(examples))):
            table = np.full((len(members), len(examples[members[-1]].words) + 1, len(self.columns)), IGNORED, np.int32)
            table[..., : len(_INPUTS)] = -1, RAW, 0, 0
            for rows, index in zip(table, members.tolist(), strict=True):
                words, targets, _ = examples[index]
                rows[: len(words) + 1, 0] = [0, *map(word_ids.__getitem__, words)]
                rows[: len(words) + 1, 1:3], rows[: len(words) + 1, 4:] = targets[:2].T, targets[2:].T
                rows[1 : len(words) + 1, 3] = range(first_words[index], first_words[index + 1])
                first_cells[index], cell_count = cell_count, cell_count + len(rows)
            groups.append(torch.from_numpy(table))
        linked = (
            pair
            for pair, has_links in zip(zip(first_cells, examples, strict=True), is_linked, strict=True)
            if has_links
        )
        link_positions = [first + position for first, example in linked for position in example.token_positions]
        return Batch(
            encoded[:, MAX_WORD_PIECES:],
            encoded[:, :MAX_WORD_PIECES],
            groups,
            first_words[-1] - 1,
            self._build_windows(passages, rng),
            join_link_examples(link_examples) if link_examples else None,
            torch.tensor(link_positions),
        )

    def _build_windows(self, passages: list[list[SentenceExample]], rng: random.Random) -> PackedWindows | None:
        if not self.windows:
            return None
        builder, max_pieces = self.windows
        windows: list[Window] = []
        for passage in passages:
            limit = min(max_pieces, rng.choice((0, 100))) if rng.random() < _SHORT_WINDOW_SHARE else max_pieces
            windows += builder.iter_windows([example.words for example in passage], limit)
        return pack_windows(windows)


def join_link_examples(examples: list[LinkExample]) -> LinkBatch:
    class_count = max(example.slot_targets.shape[1] for example in examples)
    sentence_counts = [int(example.sentences[-1]) + 1 for example in examples]
    grid = np.full((len(examples), max(sentence_counts)), -1)
    shifted, row, node, sentence = [], 0, 0, 0
    for example, sentence_count, grid_row in zip(examples, sentence_counts, grid, strict=True):
        grid_row[:sentence_count] = range(sentence, sentence + sentence_count)
        shifted.append(
            example._replace(
                neighbours=example.neighbours + row,
                sentences=example.sentences + sentence,
                node_rows=example.node_rows + row,
                frame_rows=example.frame_rows + row,
                pairs=example.pairs + np.array([node, 0, node], np.int32),
                slot_targets=np.pad(example.slot_targets, ((0, 0), (0, class_count - example.slot_targets.shape[1]))),
            )
        )
        row, node, sentence = row + len(example.sentences), node + len(example.node_rows), sentence + sentence_count
    arrays = [*map(np.concatenate, zip(*shifted, strict=True)), grid, np.flatnonzero(grid >= 0)]
    return LinkBatch(*map(torch.from_numpy, arrays))
