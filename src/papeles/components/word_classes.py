"""The classes of `word_classes.toml`: what a word implies of the event that it governs."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_PARTS_OF_SPEECH = {"verbs": "v", "nouns": "n", "adjectives": "a", "adverbs": "r", "prepositions": "s"}

type Entry = tuple[str, str, str]  # the lemma, its part of speech, and the preposition that must follow it or ""


class WordClass(NamedTuple):
    number: int  # counted from 1
    name: str
    is_speech: bool
    affirmed: str | None
    negated: str | None
    of_nouns: str | None
    of_wishes: str | None


def iter_entries() -> Iterator[tuple[Entry, WordClass]]:
    tables = tomllib.loads(files(__package__).joinpath("word_classes.toml").read_text("utf-8"))
    for number, (name, table) in enumerate(tables.items(), 1):
        word_class = WordClass(number, name, table.get("speech", False), *map(table.get, WordClass._fields[3:]))
        for part_of_speech, words in [item for key in ("es", "ca", "both") for item in table.get(key, {}).items()]:
            for word in words.split():
                lemma, _, preposition = word.partition("+")
                yield (lemma, _PARTS_OF_SPEECH[part_of_speech], preposition), word_class


@cache
def _get_classes_by_entry() -> dict[Entry, WordClass]:
    return dict(iter_entries())


@cache
def get_classes_by_lemma() -> dict[str, WordClass]:
    """Map each lemma to one class. An entry that needs no preposition takes precedence."""
    entries = sorted(
        _get_classes_by_entry().items(), key=lambda item: (not item[0][2], not item[1].name.startswith("modifying"))
    )
    return {lemma: word_class for (lemma, _, _), word_class in entries}


def strip_pronoun(lemma: str) -> str:
    """Return `atrever` for `atreverse` and `adonar` for `adonar-se`, as treebanks write some verbs either way."""
    return lemma[:-2].removesuffix("-") if lemma.endswith(("rse", "-se")) else lemma


def get_word_class(lemma: str, pos: str = "v", preposition: str = "") -> WordClass | None:
    """Return the class of a word that `preposition` follows.

    >>> get_word_class("negar").name, get_word_class("negar", preposition="a").name
    ('denying', 'refusing')
    """
    classes = _get_classes_by_entry()
    lemma = strip_pronoun(lemma) if pos == "v" else lemma
    return classes.get((lemma, pos, preposition)) or classes.get((lemma, pos, ""))


def is_speech(lemma: str, pos: str = "v", preposition: str = "") -> bool:
    """Return whether the word names an act of saying: `decir`, `negar` and `hablar`, but not `creer` or `negarse a`."""
    word_class = get_word_class(lemma, pos, preposition)
    return word_class is not None and word_class.is_speech
