"""Pair the words of two analyses of one text by their characters, as the CoNLL 2018 shared task's scorer does."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from papeles.document import Sentence, Token

type Span = tuple[int, int]
_MAX_SEGMENT_LENGTH = 100  # in words with no shared boundary; real segments have a few


@lru_cache(maxsize=1 << 14)
def _normalize_characters(text: str) -> str:
    """Remove spaces, and the underscores that stand for them in a treebank."""
    return unicodedata.normalize("NFC", "".join(text.replace("_", " ").split()) or text)


class IndexedWord(NamedTuple):
    span: Span  # of its whole token
    is_part: bool  # of a multiword token
    token: Token
    sentence: int
    number: int


class IndexedText:
    """A corpus as one string of characters. Dropped subjects have none, and are not among its words."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.words: list[IndexedWord] = []
        self.bounds: list[Span] = []  # of each sentence
        pieces, end = [], 0
        for sentence_index, sentence in enumerate(sentences):
            first = end
            for parts in _group_multiword_tokens(sentence):
                pieces.append(_normalize_characters("".join(token.text for _, token in parts)))
                span = (end, end := end + len(pieces[-1]))
                self.words += [IndexedWord(span, len(parts) > 1, token, sentence_index, n) for n, token in parts]
            self.bounds.append((first, end))
        self.characters = "".join(pieces)
        self.word_indices = {(word.sentence, word.number): index for index, word in enumerate(self.words)}

    def get_trimmed_span(self, sentence: int, first: int, last: int) -> Span | None:
        """Return the character span of tokens `first` to `last`, from the first letter or digit to the last."""
        indices = [self.word_indices[sentence, n] for n in range(first, last + 1) if (sentence, n) in self.word_indices]
        start, end = (self.words[indices[0]].span[0], self.words[indices[-1]].span[1]) if indices else (0, 0)
        while start < end and not self.characters[start].isalnum():
            start += 1
        while start < end and not self.characters[end - 1].isalnum():
            end -= 1
        return (start, end) if indices else None


def _group_multiword_tokens(sentence: Sentence) -> list[list[tuple[int, Token]]]:
    tokens: list[list[tuple[int, Token]]] = []
    for number, token in enumerate(sentence.tokens, 1):
        if "continues" in token.extra and tokens:
            tokens[-1].append((number, token))
        elif not token.elliptic:
            tokens.append([(number, token)])
    return tokens


def _iter_segments(gold: IndexedText, system: IndexedText) -> Iterator[tuple[list[int], list[int]]]:
    """Split both sides' word indices at each token boundary that they share."""
    boundaries = {word.span[0] for word in gold.words} & {word.span[0] for word in system.words}

    def split_words(text: IndexedText) -> Iterator[list[int]]:
        boundary, keys = 0, []
        for word in text.words:
            keys.append(boundary := word.span[0] if word.span[0] in boundaries else boundary)
        return (list(indices) for _, indices in groupby(range(len(keys)), keys.__getitem__))

    return zip(split_words(gold), split_words(system), strict=True)


def _find_common_subsequence(first: Sequence[str], second: Sequence[str]) -> tuple[tuple[int, int], ...]:
    """Return the index pairs of a longest common subsequence."""

    @cache
    def match_suffixes(a: int, b: int) -> tuple[tuple[int, int], ...]:
        if a == len(first) or b == len(second):
            return ()
        if first[a] == second[b]:
            return ((a, b), *match_suffixes(a + 1, b + 1))
        return max(match_suffixes(a + 1, b), match_suffixes(a, b + 1), key=len)

    return match_suffixes(0, 0)


def align_words(gold: IndexedText, system: IndexedText) -> dict[int, int]:
    """Map system word indices to gold ones. The two texts must have the same characters.

    A word matches one with the same span, or, around a multiword token, one with the same form.
    """
    pairs: dict[int, int] = {}
    for expected, actual in _iter_segments(gold, system):
        sides = [gold.words[index] for index in expected], [system.words[index] for index in actual]
        if any(word.is_part for side in sides for word in side):
            forms = ([word.token.form.lower() for word in side[:_MAX_SEGMENT_LENGTH]] for side in sides)
            pairs |= {actual[b]: expected[a] for a, b in _find_common_subsequence(*forms)}
        elif len(expected) == len(actual) == 1:
            pairs[actual[0]] = expected[0]
    return pairs
