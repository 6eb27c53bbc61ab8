"""Find the whole time phrase around an argument. A parser may split a date or leave out its preposition.

This works on the sentence's characters, so it does not depend on how words were joined into tokens.
"""

import re
from functools import lru_cache

from papeles.components.dates.numerals import NUMERAL_PATTERN
from papeles.components.dates.phrases import DateExpression, parse_phrase
from papeles.components.dates.vocabulary import get_word_list, has_date_word, may_be_date, normalize_phrase
from papeles.document import Argument, Sentence
from papeles.text.calendar import MONTHS, WEEKDAYS

_MAX_PHRASE_LENGTH = 160
_CONTEXT_LENGTH = 80
_CONTEXT_WORDS = frozenset(  # beside a phrase, these may belong to it or change its meaning
    "de del d y i a al el l hasta fins desde des entre para cada un una ese esa aquel aquell aquella "
    "siguiente seguent anterior".split()
)
_NEXT_WORD = re.compile(r"\s*(\w+|[-–/€$%])")
_OF = r"(?:del? |d' ?)"
_YEAR = rf"(?:ano |l' ?any )?(?:[12]\.?\d{{3}}\b|(?=(?:dos )?mil\b){NUMERAL_PATTERN})"
_DAY = rf"(?:\d\d?|primero?|{NUMERAL_PATTERN})"
_INDIVISIBLE_PATTERN = (  # slow to compile, so `re` does it on first use
    rf"\b(?:(?:{_DAY} {_OF})?(?:{'|'.join(MONTHS)})\b(?: {_OF}{_YEAR})?|\d+(?:[-/.]\d+)+|{NUMERAL_PATTERN})"
)
_PERIOD_OPENER = re.compile(r"\b(?:entre|desde|des del?|des d'|del?|d')\b")
_PERIOD_LINK = re.compile(r" (?:hasta|fins|al?|[yi]) ")
_CONTINUATION = re.compile(
    rf" {_OF}(?:\d{{4}}|(?:es[ea]|este|aquell?a?|aquest|l'|mismo|mateix|cada)? ?(?:ano|any|mes)\b[ \w]{{0,10}})"
    r"| (?:siguiente|seguent|anterior)"
)
_LIMITING_PREFIX = re.compile(
    rf"\b(?:(?:desde|hasta|entre|para|(?:antes|despues|abans|partir|des) {_OF}|fins(?: al?)?) ?(?:el |l')?"
    r"|(?:cada|una?|es[ea]|aquell?a?|del? \d{4}) ?)$"
)
# `en Hoy` and `a Domingo` are names, whereas `en Marzo` and `el Domingo` are only miscapitalised.
_CAPITALIZED = re.compile(r"(?:(?P<preposition>[Aa]l?|[Ee]n|[Dd]e|[Ee]l) |(?:a )?[Ll]['’])(?P<word>[A-Z][a-zà-ü]+)")


def parse_argument(argument: Argument, sentence: Sentence) -> DateExpression | None:
    """Parse `argument` together with whatever completes it in the sentence."""
    if argument.start is None or argument.end is None:
        return None
    text, start = sentence.text, argument.start - sentence.start
    end = min(argument.end - sentence.start, start + _MAX_PHRASE_LENGTH)
    is_opener = end - start <= len("des del") and _PERIOD_OPENER.fullmatch(text[start:end].lower())
    if not (is_opener or may_be_date(text[start:end])) or _is_name(text[start:end]):
        return None
    if not _needs_context(text, start, end):
        return parse_phrase(text[start:end])
    phrase = normalize_phrase(text[start:end])
    before = normalize_phrase(text[max(start - _CONTEXT_LENGTH, 0) : start])
    context = before + phrase + normalize_phrase(text[end : end + _CONTEXT_LENGTH])
    start, end = _extend_span(context, len(before), len(before) + len(phrase))
    return _parse_enclosing_period(context, start, end) or _parse_span(context, start, end)


def _needs_context(text: str, start: int, end: int) -> bool:
    next_word = _NEXT_WORD.match(text, end)
    previous_word = _get_last_word(text[max(start - 20, 0) : start])
    return _is_context_word(previous_word) or bool(next_word and _is_context_word(next_word[1]))


@lru_cache(maxsize=1 << 14)
def _is_context_word(word: str) -> bool:
    word = normalize_phrase(word)
    is_listed = word in _CONTEXT_WORDS or word in get_word_list("measures") or word in get_word_list("named_things")
    return is_listed or word.endswith(("-", "/")) or may_be_date(word)


def _is_name(phrase: str) -> bool:
    if not (match := _CAPITALIZED.fullmatch(phrase)):
        return False
    word, preposition = normalize_phrase(match["word"]), (match["preposition"] or "").lower()
    return not ((word in MONTHS and preposition != "a") or (word in WEEKDAYS and preposition == "el"))


def _extend_span(context: str, start: int, end: int) -> tuple[int, int]:
    """Extend the span over any date or number that crosses one of its ends."""
    if not any(has_date_word(context[n : n + 18]) and has_date_word(context[max(n - 18, 0) : n]) for n in (end, start)):
        return start, end
    for match in re.compile(_INDIVISIBLE_PATTERN).finditer(context):
        if match.start() < start < match.end():
            start = match.start()
        if match.start() < end < match.end() and not _precedes_measure(context, match.end()):
            end = match.end()
    return start, end


def _get_last_word(text: str) -> str:
    words = text.replace("’", " ").replace("'", " ").rsplit(maxsplit=1)
    return words[-1] if words else ""


def _precedes_measure(context: str, offset: int) -> bool:
    word = _NEXT_WORD.match(context, offset)
    return bool(word and word[1] in get_word_list("measures"))


def _parse_enclosing_period(context: str, start: int, end: int) -> DateExpression | None:
    """Parse a period with two ends, if the span is its first end, its last end or both."""
    if not _PERIOD_LINK.search(context, max(start - len(" hasta el "), 0), end + 40):
        return None
    for opener in _PERIOD_OPENER.finditer(context, 0, start + len("des del ")):
        if opener.start() > start or not (link := _PERIOD_LINK.search(context, opener.end(), end + 40)):
            continue
        previous_word = _get_last_word(context[: opener.start()])
        if opener[0][0] == "d" and opener[0][:3] != "des" and (previous_word in MONTHS or previous_word.isdigit()):
            continue  # this `de` is inside a date
        if link.end() < start - len("al "):  # the period ended before the span
            continue
        if not may_be_date(context[opener.end() : link.start()]):
            continue
        for stop in (len(context), end):
            period = parse_phrase(context[opener.start() : stop])
            if period and period.first != period.last and not _precedes_measure(context, stop):
                return period
    return None


def _parse_span(context: str, start: int, end: int) -> DateExpression | None:
    expression = parse_phrase(context[start:end])
    if expression is None or _LIMITING_PREFIX.search(context, max(start - 16, 0), start):
        return None
    follows_name_head = _get_last_word(context[:start]) in get_word_list("named_things")
    if follows_name_head and expression.last.month and not context.startswith(("el ", "l'", "en ", "a"), start):
        return None
    if expression.last.year and not expression.last.month and _precedes_measure(context, end):
        return None
    has_date_part = expression.last.month or expression.last.weekday is not None
    continuation = _CONTINUATION.match(context, end) if has_date_part else None
    if continuation and not _precedes_measure(context, continuation.end()):
        return parse_phrase(context[start : continuation.end()])
    return expression
