"""Split a time phrase into the terms that words.toml defines."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from papeles.components.dates.numerals import NUMBER_WORDS, replace_numerals
from papeles.text.calendar import MONTHS, WEEKDAYS, fold_case_and_accents

_TIME_OF_DAY = re.compile(
    r"\b(?:(?:(?:a|hacia|sobre|cap a|alrededor de|cerca de|pasadas) )?l(?:as|es) \d\d?(?:[.:,']\d\d)?|\d\d?[.:]\d\d)"
    r"(?![\d./-]\d|\d)(?: [yi] (?:media|cuarto|mitja|quart|[1-5]?[05]\b)| en punto?)?"
    r"(?: ?(?:horas?|hores|hrs|h|gmt|[ap]\.? ?m)\b\.?)?(?: local(?:es)?)?"
)
_YEAR_RANGE = re.compile(r"(?<![\d./-])(\d\d)(\d\d)([-/])(\d\d|\d{4})\b(?![-/.]\d)")
_LEGAL_DAY = re.compile(r"\b(?:a los|als) (\d\d?) di[ae]s (?=del mes )")  # `a los 31 días del mes de octubre`
_WORD = re.compile(r"\d\d?([-/.])\d\d?\1(?:\d\d){1,2}\b|\d{4}-\d\d-\d\d|[ld]'|1\.o\b|\d+(?:[.,]\d+)*\w*|\w+|\S")
_ROMAN_NUMERALS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii".split()
_DIGIT = re.compile("[0-9]")
_NUMBER = re.compile(r"\d{1,4}|[12]\.\d{3}", re.ASCII)
_NUMERIC_DATE = re.compile(r"(\d+)([-/.])(\d\d?)\2(\d\d|\d{4})", re.ASCII)
_SIMPLE_WORD = re.compile(r"[^\W_]+")
_OTHER_FIRST_WORDS = frozenset("l d las les hacia sobre cap alrededor cerca pasadas".split())  # see _TIME_OF_DAY
_DATE_KINDS = frozenset("month weekday days units plural_units numbers this_year".split())
_SPACE = re.compile(r"\s+")


class Term(NamedTuple):
    """`kind` is a key of words.toml, or `month`, `weekday`, `comma` or `unknown`."""

    kind: str
    value: str = ""
    word: str = ""  # the first one, normalised


def normalize_phrase(phrase: str) -> str:
    """Fold case and accents, and treat any white space or a token's `_` as one space."""
    text = fold_case_and_accents(phrase).replace("–", "-").replace("‐", "-").replace("_", " ")
    return text if text.isprintable() and "  " not in text else _SPACE.sub(" ", text)


def split_terms(phrase: str) -> list[Term]:
    """Read a normalised `phrase` up to its first unknown word, which is the last term. Times of day are left out."""
    text = replace_numerals(phrase)
    if _DIGIT.search(text):
        text = _YEAR_RANGE.sub(_expand_year_range, text)
        text = _LEGAL_DAY.sub(r"el dia \1 ", _TIME_OF_DAY.sub(" ", text))
    words = _split_words(text)
    terms: list[Term] = []
    index = 0
    while index < len(words) and not (terms and terms[-1].kind == "unknown"):
        word = words[index]
        for locution, term in _get_locutions().get(word, ()):
            if words[index : index + len(locution)] == locution and not _is_century_number(word, terms):
                terms.append(term)
                index += len(locution)
                break
        else:
            terms += _parse_unlisted_word(word, terms)
            index += 1
    return terms


@lru_cache(maxsize=4096)
def may_be_date(phrase: str) -> bool:
    """Rule out most other time phrases, such as `cuando llegó` and `ya`, quickly."""
    first_word = _SIMPLE_WORD.search(phrase)
    return bool(first_word and _is_first_word(first_word[0])) and has_date_word(phrase)


def has_date_word(text: str) -> bool:
    return any(map(_is_date_word, _SIMPLE_WORD.findall(text)))


@lru_cache(maxsize=1 << 14)
def _is_first_word(word: str) -> bool:
    word = fold_case_and_accents(word)
    return word in _get_locutions() or word in _OTHER_FIRST_WORDS or _is_date_word(word)


@lru_cache(maxsize=1 << 14)
def _is_date_word(word: str) -> bool:
    word = fold_case_and_accents(word)
    return word in _get_date_words() or word[0].isdigit()


@cache
def _get_date_words() -> frozenset[str]:
    """Return the words of which every date has at least one."""
    locutions = (locution for locution, kind, value in _iter_entries() if kind in _DATE_KINDS and value != "decade")
    return NUMBER_WORDS | {_SIMPLE_WORD.findall(normalize_phrase(locution))[-1] for locution in locutions}


def can_follow(term: Term) -> bool:
    """Return whether a date is complete when `term` comes next."""
    is_follower = term.word in get_word_list("followers") or not term.word[0].isalnum()
    return is_follower and term.kind != "blocker" and term.word not in ("%", "/")


@cache
def get_word_list(key: str) -> frozenset[str]:
    return frozenset(fold_case_and_accents(_load_table()[key]).split())


def _expand_year_range(match: re.Match[str]) -> str:
    """Write `2015-18` and `2015/16` in full. `2015-03` is a month, and `1234/2015` is the number of a law."""
    century, first, separator, last = match.groups()
    first_year = int(century + first)
    last_year = int(last) if len(last) == 4 else first_year + (int(last) - first_year) % 100
    max_length = 1 if separator == "/" or int(last) <= 12 else 50
    return f"{first_year} - {last_year}" if 0 < last_year - first_year <= max_length else match[0]


def _split_words(text: str) -> list[str]:
    return [match[0] for match in _WORD.finditer(text)]


def _is_century_number(word: str, previous_terms: list[Term]) -> bool:
    return bool(previous_terms) and previous_terms[-1].value == "century" and word in _ROMAN_NUMERALS


def _parse_unlisted_word(word: str, previous_terms: list[Term]) -> list[Term]:
    if _is_century_number(word, previous_terms):
        return [Term("numbers", str(_ROMAN_NUMERALS.index(word) + 1), word)]
    if _NUMBER.fullmatch(word):
        return [Term("numbers", word.replace(".", ""), word)]
    if match := _NUMERIC_DATE.fullmatch(word):
        day, month, year = match.group(4, 3, 1) if len(match[1]) == 4 else match.group(1, 3, 4)
        day, month = (month, day) if int(month) > 12 else (day, month)
        if 1 <= int(month) <= 12:
            return [Term("numbers", day, word), Term("month", month, word), Term("numbers", year, word)]
    return [Term("comma" if word == "," else "unknown", word=word)]


@cache
def _load_table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


def _iter_entries() -> Iterator[tuple[str, str, str]]:
    yield from ((name, "month", str(number)) for name, number in MONTHS.items())
    yield from ((name, "weekday", str(number)) for name, number in WEEKDAYS.items())
    for section, rows in _load_table().items():
        for key, locutions in rows.items() if isinstance(rows, dict) else ():
            kind, value = (key, "") if section == "words" else (section, key)
            yield from ((locution, kind, value) for locution in locutions.split())


@cache
def _get_locutions() -> dict[str, list[tuple[list[str], Term]]]:
    """Return the locutions by their first word, longest first."""
    by_first_word: dict[str, list[tuple[list[str], Term]]] = {}
    for locution, kind, value in _iter_entries():
        words = _split_words(normalize_phrase(locution))
        by_first_word.setdefault(words[0], []).append((words, Term(kind, value, words[0])))
    return {word: sorted(entries, key=lambda entry: -len(entry[0])) for word, entries in by_first_word.items()}
