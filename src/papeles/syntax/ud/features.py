"""The converter's input: categorical features of each word, and of each pair of words in the source tree.

The source tree is extended to words: a token's first word takes the token's arc, and heads its other words.
Index 0 is the root.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from papeles.document import Sentence, Token, parse_features
from papeles.jit import kernel, kernel_with_cost
from papeles.syntax.node import Pos
from papeles.syntax.ud.words import WordsByToken
from papeles.text.words import normalize_word

FEATURE_NAMES = (
    "form", "suffix", "shape", "lemma", "category", "agreement", "person", "inflection", "position", "relation",
    "language",
)  # fmt: skip
NEIGHBOR_COUNT = 6
_MAX_UP, _MAX_DOWN, _MAX_GAP, _MAX_DISTANCE = 4, 3, 3, 5
PATH_TYPE_COUNT = (_MAX_UP + 1) * (_MAX_DOWN + 1) * (2 * _MAX_GAP + 1)
PAIR_TYPE_COUNT = PATH_TYPE_COUNT + 2 * _MAX_DISTANCE + 1
_TAG_GROUPS = {
    "agreement": ("gen", "num"),
    "person": ("person", "case", "possessornum", "polite"),
    "inflection": ("mood", "tense", "posfunction", "contracted", "punct", "punctenclose"),
}
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
_QUOTATION_MARKS = dict.fromkeys('"“”', '"') | dict.fromkeys("'‘’", "'") | dict.fromkeys("«»", "«")  # by kind


# The arguments of the three `DESCRIBERS`. Each group recurs, so the converter caches its feature ids.
type WordKey = tuple[tuple[str, str], tuple[str, str], tuple[str, str | None, bool, str | None]]
_ROOT_KEY: WordKey = (("<root>", "<root>"), ("root", "_"), ("root", None, False, None))


class SourceTree(NamedTuple):
    keys: list[WordKey]
    heads: np.ndarray
    is_phrase: np.ndarray  # False for punctuation and a token's later words, which do not count as siblings


def _describe_spelling(form: str, lemma: str) -> tuple[str, ...]:
    spelling = normalize_word(form)
    if spelling[0].isdigit():
        shape = "digits" if spelling.isdigit() else "number"
    elif spelling.isupper():
        shape = "upper" if spelling.strip("IVX") else "roman"
    else:
        shape = "title" if spelling[0].isupper() else "lower" if spelling[0].islower() else "symbol"
    spelling = spelling.lower() if spelling.isalpha() else spelling.lower().translate(_DIGITS_TO_ZERO)
    return f"form {spelling}", f"suffix {spelling[-2:]}", f"shape {shape}", f"lemma {lemma.lower().replace('’', "'")}"


def _describe_tag(pos: str, feats_text: str) -> tuple[str, ...]:
    feats = parse_features(feats_text)
    groups = (" ".join([group, *filter(None, map(feats.get, names))]) for group, names in _TAG_GROUPS.items())
    return f"category {pos} {feats.get('postype', '')}", *groups


def _describe_context(
    position: str, relation: str | None, precedes_head: bool, language: str | None
) -> tuple[str, ...]:
    return f"position {position}", f"relation {relation} {precedes_head}", f"language {language}"


DESCRIBERS: tuple[Callable[..., tuple[str, ...]], ...] = (_describe_spelling, _describe_tag, _describe_context)


def describe_word(key: WordKey) -> list[str]:
    """Return a string for each of `FEATURE_NAMES`."""
    return [feature for describe, arguments in zip(DESCRIBERS, key, strict=True) for feature in describe(*arguments)]


def _pair_quotation_marks(tokens: Sequence[Token]) -> dict[int, str]:
    """Say whether each quotation mark opens, closes or is unpaired, by token number."""
    positions, open_marks = {}, dict[str, int]()
    for number, token in enumerate(tokens, 1):
        if kind := _QUOTATION_MARKS.get(token.text):
            if opening := open_marks.pop(kind, None):
                positions[opening], positions[number] = "opening", "closing"
            else:
                open_marks[kind], positions[number] = number, "unpaired"
    return positions


def build_source_tree(sentence: Sentence, words: WordsByToken) -> SourceTree:
    tokens, language, mark_positions = sentence.tokens, sentence.language, _pair_quotation_marks(sentence.tokens)
    first_indexes = dict(zip([0, *words], accumulate([1, *map(len, words.values())], initial=0), strict=False))
    keys, heads, is_phrase = [_ROOT_KEY], [0], [False]
    for number, token_words in words.items():
        token = tokens[number - 1]
        head, tag = token.head or 0, (token.pos, str(token.feats))
        while head not in first_indexes:
            head = tokens[head - 1].head or 0
        heads.append(first_indexes[head])
        is_phrase.append(token.pos != Pos.PUNCTUATION)
        if len(token_words) == 1:
            form, position = token_words[0].form, mark_positions.get(number, "only")
            lemma = token.lemma if is_phrase[-1] else "'" * (_QUOTATION_MARKS.get(form) == "'")
            keys.append(((form, lemma), tag, (position, token.relation, number < head, language)))
            continue
        heads += [first_indexes[number]] * (len(token_words) - 1)
        is_phrase += [False] * (len(token_words) - 1)
        # A fixed expression is identified by its first words, so that `a pesar de` and `a pesar del` are alike.
        expression = f"{token_words[0].form} {token_words[1].form}"
        for index, word in enumerate(token_words):
            lemma = token.lemma if token.pos == Pos.VERB and index == 0 else expression
            position = f"{min(index, 2)} {min(len(token_words) - index, 3)} {word.continues}"
            keys.append(((word.form, lemma), tag, (position, token.relation, number < head, language)))
    return SourceTree(keys, np.array(heads), np.array(is_phrase))


@kernel
def find_neighbors(heads: np.ndarray, is_phrase: np.ndarray) -> np.ndarray:
    """Return each word's head, adjacent words, adjacent siblings and first right child. A missing one is 0."""
    size = len(heads)
    neighbors = np.zeros((size, NEIGHBOR_COUNT), np.int64)
    previous_child, next_child = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for word in range(1, size):
        neighbors[word, 0], neighbors[word, 1], neighbors[word, 2] = heads[word], word - 1, (word + 1) % size
        neighbors[word, 3] = previous_child[heads[word]]
        if is_phrase[word]:
            previous_child[heads[word]] = word
    for word in range(size - 1, 0, -1):
        neighbors[word, 4], neighbors[word, 5] = next_child[heads[word]], next_child[word]
        if is_phrase[word]:
            next_child[heads[word]] = word
    return neighbors


@kernel_with_cost(lambda heads, _: 20 * len(heads) ** 2)
def classify_pairs(heads: np.ndarray, is_phrase: np.ndarray) -> np.ndarray:
    """Return `types[0, a, b]`, the type of the tree path from word `a` to `b`, and `types[1, a, b]`, their distance.

    A path's type is its steps up to the lowest common ancestor, its steps down, and the signed gap in siblings between
    its two branches.
    """
    size = len(heads)
    # A word's rank among its head's children, and among its own. Phrases have odd ranks, and other words even ones.
    ranks, own_ranks = np.zeros(size, np.int64), np.zeros(size, np.int64)
    phrase_counts, depths = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for word in range(1, size):
        ranks[word], own_ranks[word] = 2 * phrase_counts[heads[word]] + is_phrase[word], 2 * phrase_counts[word] + 1
        phrase_counts[heads[word]] += is_phrase[word]
        phrase_counts[word] += 1
        ancestor = word
        while ancestor:
            ancestor = heads[ancestor]
            depths[word] += 1
    types = np.empty((2, size, size), np.int64)
    for source in range(size):
        for target in range(size):
            left, right, up, down = source, target, 0, 0
            left_rank, right_rank = own_ranks[source], own_ranks[target]
            while left != right and up + down <= _MAX_UP + _MAX_DOWN:
                if depths[left] >= depths[right]:
                    left, left_rank, up = heads[left], ranks[left], up + 1
                else:
                    right, right_rank, down = heads[right], ranks[right], down + 1
            gap = min((abs(right_rank - left_rank) + 1) // 2, _MAX_GAP)
            if left != right:
                up, down, gap = _MAX_UP, _MAX_DOWN, _MAX_GAP
            path = min(up, _MAX_UP) * (_MAX_DOWN + 1) + min(down, _MAX_DOWN)
            types[0, source, target] = path * (2 * _MAX_GAP + 1) + _MAX_GAP + (gap if target > source else -gap)
            distance = max(-_MAX_DISTANCE, min(target - source, _MAX_DISTANCE))
            types[1, source, target] = PATH_TYPE_COUNT + _MAX_DISTANCE + distance
    return types
