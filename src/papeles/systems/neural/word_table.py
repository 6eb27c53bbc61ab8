"""Word vectors at run time: sums of rows of one int8 table, remembered for the words met lately."""

import threading
from collections.abc import Iterable, Sequence
from itertools import chain, islice, repeat

import numpy as np

from papeles.jit import kernel
from papeles.numbering import build_index
from papeles.systems.neural.subwords import Splitter
from papeles.systems.neural.vocabulary import list_word_features

CACHE_SIZE = 14_000


class WordTable:
    def __init__(
        self, features: Sequence[str], splitter: Splitter | None, table: np.ndarray, scales: np.ndarray
    ) -> None:
        self.features, self.splitter, self.table, self.scales = build_index(features), splitter, table, scales
        self.lock = threading.RLock()
        self.rows: dict[str, int] = {}
        self.vectors = np.empty((CACHE_SIZE, table.shape[1]), np.float32)

    def is_known(self, lower_case_word: str) -> bool:
        return "w" + lower_case_word in self.features

    def __call__(self, sentences: Sequence[Sequence[str]]) -> np.ndarray:
        """Give a (sentences, words, width) array for sentences of one length."""
        words = list(chain.from_iterable(sentences))
        with self.lock:
            try:
                rows = np.fromiter(map(self.rows.__getitem__, words), np.intp, len(words))
            except KeyError:
                self.cache_words(words)
                return self(sentences)
            return self.vectors.take(rows.reshape(len(sentences), -1), 0)

    def cache_words(self, words: Iterable[str]) -> None:
        """Make vectors for as many of the words as there is room for. Many at once is fastest."""
        requested = set(words)
        with self.lock:
            unseen = requested.difference(self.rows)
            if len(self.rows) + len(unseen) > CACHE_SIZE:
                self.rows.clear()
                unseen = requested
            if unseen:
                self.add(list(islice(unseen, CACHE_SIZE)))

    def add(self, words: list[str]) -> None:
        names = chain.from_iterable(map(list_word_features, words))
        features = np.fromiter(map(self.features.get, names, repeat(0)), np.int64).reshape(len(words), -1)
        split = list(map(self.splitter, words)) if self.splitter else [[]] * len(words)
        pieces = np.fromiter(chain.from_iterable(split), np.int64) + len(self.features)
        first = len(self.rows)
        _sum_embeddings(
            self.table, self.scales, features, pieces, np.fromiter(map(len, split), np.int64), self.vectors[first:]
        )
        self.rows.update(zip(words, range(first, first + len(words)), strict=True))


@kernel
def _sum_embeddings(
    table: np.ndarray,
    scales: np.ndarray,
    features: np.ndarray,
    pieces: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add each word's features to the mean of its pieces."""
    end = 0
    for word, count in enumerate(counts):
        end += count
        total = sums[word]
        total[:] = 0
        for position in range(-count, features.shape[1]):
            row = features[word, position] if position >= 0 else pieces[end + position]
            weight = np.float32(scales[row] / (1 if position >= 0 else count))
            total += weight * table[row]  # whole rows, as short inputs run this uncompiled
