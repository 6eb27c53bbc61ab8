"""Compare names: a key for identity, and a looser match for searches."""

import re
import unicodedata
from functools import lru_cache

from papeles.text.characters import normalize_characters
from papeles.text.offsets import MappedText

type NameKey = tuple[str, ...]

REDACTION_PLACEHOLDER = "XXXXX"  # what a reader puts in place of covered text
HONORIFICS = frozenset(
    "dr dra doctor doctora sr sra srta señor señora senyor senyora don doña dña lic ing mtro mtra prof mr mrs".split()
)
_ARTICLES = frozenset({"el", "la", "los", "las", "l", "els", "les"})
_WORD = re.compile(r"[^\W_]+")
_ACCENTS_EXCEPT_TILDE = re.compile("[\u0300-\u0302\u0304-\u036f]")
_ACCENTS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=1 << 14)
def get_name_words(name: str) -> tuple[str, ...]:
    """Return the words of `name` without case or accents. `ñ` is a letter of its own, so `Peña` is not `Pena`."""
    decomposed = unicodedata.normalize("NFD", normalize_characters(MappedText(name)).text.casefold())
    return tuple(_WORD.findall(unicodedata.normalize("NFC", _ACCENTS_EXCEPT_TILDE.sub("", decomposed))))


@lru_cache(maxsize=1 << 14)
def get_name_key(name: str) -> NameKey:
    """Return `get_name_words(name)` without an article or honorific. Equal keys mean the same name.

    >>> get_name_key("doña María Peña"), get_name_key("EE. UU.")
    (('maria', 'peña'), ('eeuu',))
    """
    words = get_name_words(name)
    if len(words) > 1 and name.isupper() and all(len(word) <= 2 for word in words):
        return ("".join(words),)
    has_prefix = len(words) > 1 and (words[0] in _ARTICLES or words[0] in HONORIFICS)
    return (words[1:] if has_prefix else words) or (name,)


@lru_cache(maxsize=1 << 14)
def fold_text(text: str) -> str:
    """Return the words of `text` without case or any diacritic, as a user with no Spanish keyboard would type them.

    >>> fold_text("El señor Peña-Núñez")
    'el senor pena nunez'
    """
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", " ".join(get_name_words(text))))


def matches_word(query_word: str, name_word: str) -> bool:
    """Compare two of `get_name_words`' words. A query may leave out a tilde, but may not add one."""
    return query_word == name_word or query_word == fold_text(name_word)


def matches_name(query: str, name: str) -> bool:
    """Return whether `name` has all the words of `query`, in order.

    >>> [matches_name(query, "Pedro Luis Peña") for query in ("pedro pena", "Sr. Peña", "Luis Pedro", "Pe")]
    [True, True, False, False]
    """

    def is_subsequence(query_words: tuple[str, ...], name_words: tuple[str, ...]) -> bool:
        remaining = iter(name_words)
        return all(any(matches_word(word, other) for other in remaining) for word in query_words)

    query_words, name_key = get_name_words(query), get_name_key(name)
    if is_subsequence(query_words, get_name_words(name)) or is_subsequence(query_words, name_key):
        return True
    # An article is dropped only for a whole name: `El Salvador` is not `Salvador Illa`.
    query_key = get_name_key(query)
    return query_key == name_key or (query_words[0] in HONORIFICS and is_subsequence(query_key, name_key))
