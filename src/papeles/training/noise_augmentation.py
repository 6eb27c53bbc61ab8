"""Respell a training sentence with other letter case, or with no accents."""

import random
import unicodedata
from collections.abc import Callable, Sequence

HEADLINE_WORDS = 16
_ACCENTS = dict.fromkeys(map(ord, "\u0300\u0301\u0308"))
_ALL_MARKS = dict.fromkeys(range(0x300, 0x370))

type Noise = Callable[[Sequence[str], random.Random], list[str]]


def to_lower_case(words: Sequence[str], rng: random.Random) -> list[str]:
    return [word.lower() for word in words]


def to_upper_case(words: Sequence[str], rng: random.Random) -> list[str]:
    return [word.upper() for word in words]


def upper_case_some_words(words: Sequence[str], rng: random.Random) -> list[str]:
    return [word.upper() if len(word) > 3 and rng.random() < 0.25 else word for word in words]


def to_title_case(words: Sequence[str], rng: random.Random) -> list[str]:
    shortest = rng.choice((1, 4))
    return [word[:1].upper() + word[1:] if len(word) >= shortest else word for word in words]


def remove_accents(words: Sequence[str], rng: random.Random) -> list[str]:
    """Most who leave accents out still type ñ and ç."""
    marks = _ALL_MARKS if rng.random() < 0.3 else _ACCENTS
    return [unicodedata.normalize("NFC", unicodedata.normalize("NFD", word).translate(marks)) for word in words]


# Each kind, with its weight for a short sentence and for a long one.
KINDS: dict[tuple[Noise, ...], tuple[int, int]] = {
    (to_lower_case,): (15, 25),
    (to_upper_case,): (5, 10),
    (upper_case_some_words,): (8, 5),
    (to_title_case,): (30, 1),
    (remove_accents,): (25, 45),
    (to_lower_case, remove_accents): (8, 10),
    (to_upper_case, remove_accents): (4, 4),
    (): (5, 0),
}


def add_noise(words: Sequence[str], rng: random.Random) -> Sequence[str]:
    is_long = len(words) > HEADLINE_WORDS
    [kind] = rng.choices(list(KINDS), [weights[is_long] for weights in KINDS.values()])
    for noise in kind:
        words = noise(words, rng)
    return words
