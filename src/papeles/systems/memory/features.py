"""Paper 1's features, for a whole corpus at once. Every value is an integer that stands for a symbol."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from papeles.document import Sentence

PADDING, ROOT, UNKNOWN = 0, 1, 2
RESERVED = ["<padding>", "<root>", "<unknown>"]


@dataclass(frozen=True)
class TokenColumns:
    """An item for each token of a corpus. Tokens are referred to by their index here."""

    words: np.ndarray
    tags: np.ndarray
    subtags: np.ndarray
    bounds: np.ndarray  # where each sentence starts, and where the last ends

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[Sentence], symbols: dict[str, int], learn: bool = False
    ) -> TokenColumns:
        def encode_symbols(values: list[str]) -> np.ndarray:
            if learn:
                return np.array([symbols.setdefault(value, len(symbols)) for value in values], np.int32)
            return np.array([symbols.get(value, UNKNOWN) for value in values], np.int32)

        tokens = [token for sentence in sentences for token in sentence.tokens]
        return cls(
            encode_symbols([token.form for token in tokens]),
            encode_symbols([token.pos for token in tokens]),
            encode_symbols([str(token.feats) for token in tokens]),
            np.cumsum([0, *(len(sentence.tokens) for sentence in sentences)]),
        )

    def get_sentence_indices(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def shift_values(self, values: np.ndarray, offset: int) -> np.ndarray:
        """Return, for each token, the value of the token `offset` positions away, or `PADDING` outside its sentence."""
        sentences = self.get_sentence_indices()
        indices = np.arange(len(values)) + offset
        inside = (indices >= self.bounds[sentences]) & (indices < self.bounds[sentences + 1])
        return np.where(inside, values[indices.clip(0, len(values) - 1)], PADDING)

    def list_pairs(self, max_distance: int) -> tuple[np.ndarray, np.ndarray]:
        """Pair each dependent with each head within `max_distance`, and with the root as -1."""
        sentences, tokens = self.get_sentence_indices(), np.arange(len(self.words))
        firsts = np.maximum(tokens - max_distance, self.bounds[sentences])
        counts = np.minimum(tokens + max_distance + 1, self.bounds[sentences + 1]) - firsts
        dependents = np.repeat(tokens.astype(np.int32), counts)
        heads = np.arange(len(dependents), dtype=np.int32) + np.repeat(
            (firsts - (np.cumsum(counts) - counts)).astype(np.int32), counts
        )
        heads[heads == dependents] = -1
        return dependents, heads


def _encode_bigram(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first.astype(np.int64) << 32 | second


def extract_pair_features(columns: TokenColumns, dependents: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """Return C_dep's features: six words, their six tags, two bigrams, the direction and the distance."""

    def get_head_values(values: np.ndarray) -> np.ndarray:
        return np.append(values, ROOT)[heads]

    features = []
    for values in (columns.words, columns.tags):
        window = [columns.shift_values(values, offset) for offset in (-1, 0, 1)]
        features += [values_at_offset[dependents] for values_at_offset in window] + [
            get_head_values(values_at_offset) for values_at_offset in window
        ]
    features += [
        _encode_bigram(values[dependents], get_head_values(values)) for values in (columns.tags, columns.subtags)
    ]
    features += [np.where(heads < 0, 0, values) for values in (np.sign(heads - dependents), np.abs(heads - dependents))]
    return np.array(features).T


def extract_token_features(columns: TokenColumns) -> np.ndarray:
    """Return the features of C_dir and C_mod."""
    words, tags = (
        [columns.shift_values(values, offset) for offset in range(-2, 3)] for values in (columns.words, columns.tags)
    )
    tagged_words = [_encode_bigram(word, tag) for word, tag in zip(words, tags, strict=True)]
    tag_bigrams = [_encode_bigram(tags[1], tags[2]), _encode_bigram(tags[2], tags[3])]
    subtags = [columns.shift_values(columns.subtags, offset) for offset in (-1, 0, 1)]
    return np.array([*words, *tags, *tagged_words, *tag_bigrams, *subtags]).T
