"""Parse a time phrase by itself, before the document's date and the verb's tense resolve it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from papeles.components.dates.vocabulary import Term, can_follow, normalize_phrase, split_terms

_DIRECTIONS = {"last": -1, "this": 0, "next": 1}
_IGNORED_KINDS = frozenset({"filler", "occasion", "comma"})
_TERMINATORS = frozenset({"unknown", "blocker", "since", "between", "until", "and"})
_AFTER_COMMA = frozenset({"weekday", "numbers", "month"})
_OF = ("de", "del", "d'")
_YEARS = range(1000, 2101)


class DatePoint(NamedTuple):
    """`el 5 de marzo del año pasado` has a day, a month, and a year that is -1 `unit` away."""

    year: int | None = None
    two_digit_year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    month_count: int = 1  # from `month`: a quarter has 3
    year_count: int = 1  # from `year`: a decade has 10
    unit: str | None = None  # day, week, weekend, month or year
    distance: int = 0  # in `unit`s from the document's date
    direction: int | None = None  # -1 in `el pasado lunes`, 0 in `este lunes`, 1 in `el próximo lunes`

    @property
    def has_year(self) -> bool:
        return self.year is not None or self.two_digit_year is not None


class DateExpression(NamedTuple):
    first: DatePoint
    last: DatePoint
    is_list: bool = False  # `9 y 10 de mayo` is a period only if the two are consecutive


@lru_cache(maxsize=4096)
def parse_phrase(phrase: str) -> DateExpression | None:
    """Return None for durations, frequencies, open periods (`desde 2019`) and phrases relative to another event."""
    terms = split_terms(normalize_phrase(phrase))
    start = next((index for index, term in enumerate(terms) if term.kind != "filler"), 0)
    opener = terms[start].kind if terms and terms[start].kind in ("since", "between") else None
    terms = terms[start + 1 :] if opener else terms
    end = _find_end_of_point(terms)
    if end < len(terms) and (period := _parse_period(terms, end, opener)):
        return period
    point = None if opener else _parse_point(terms[:end])
    if point is None or not _is_complete(terms, end):
        return None
    is_bare_number = point == DatePoint(day=point.day) and not any(term.value == "day" for term in terms[:end])
    return None if is_bare_number or _parse_second_point(terms, end, opener) else DateExpression(point, point)


def _find_end_of_point(terms: Sequence[Term]) -> int:
    """Return the index of the first term that cannot belong to the point with which `terms` start."""
    has_begun = False
    for index, (term, following) in enumerate(pairwise([*terms, Term("unknown")])):
        if term.kind in _TERMINATORS or (has_begun and term.kind == "comma" and following.kind not in _AFTER_COMMA):
            return index
        if has_begun and term.word in ("a", "al") and term.kind == "filler":
            return index
        has_begun = has_begun or term.kind not in _IGNORED_KINDS
    return len(terms)


def _is_complete(terms: Sequence[Term], end: int) -> bool:
    if end < len(terms) and terms[end].kind == "blocker":
        return False
    rest = terms[max(index for index in range(end) if terms[index].kind not in _IGNORED_KINDS) + 1 :]
    return not rest or can_follow(rest[0]) or (end == len(terms) and rest[-1].word not in _OF)


def _is_range(terms: Sequence[Term], link: Term, opener: str | None) -> bool:
    """`A` joins two dates only after `de`, `desde` or `los años`, and `y` only after `entre`."""
    leading_words = (term.word for term in takewhile(lambda term: term.kind == "filler", terms))
    if link.kind == "filler":
        lists_years = any(term.kind == "plural_units" and term.value == "year" for term in terms[:3])
        return opener == "since" or lists_years or any(word in _OF for word in leading_words)
    return link.kind == "until" or (link.kind == "and" and opener == "between")


def _parse_second_point(terms: Sequence[Term], link_index: int, opener: str | None) -> DatePoint | None:
    if link_index == len(terms) or not (terms[link_index].kind == "and" or _is_range(terms, terms[link_index], opener)):
        return None
    rest = terms[link_index + 1 :]
    end = _find_end_of_point(rest)
    point = _parse_point(rest[:end])
    return point if point and _is_complete(rest, end) else None


def _parse_period(terms: Sequence[Term], link_index: int, opener: str | None) -> DateExpression | None:
    last = _parse_second_point(terms, link_index, opener)
    if last is None:
        return None
    first_terms = terms[:link_index]
    if last.year_count == 1 and last.year:  # in `entre los años 2010 y 2018`, `los años` starts no decade
        first_terms = [
            t for t in first_terms if t.word not in ("los", "els", "dels", "als") and t.kind != "plural_units"
        ]
    first = _parse_point(first_terms)
    if first is None or first.year_count != last.year_count:
        return None
    if not any(point.has_year or point.month or point.unit for point in (first, last)):
        has_weekdays = first.weekday is not None and last.weekday is not None
        if not (has_weekdays and (opener or terms[0].word == "del")):
            return None  # `de lunes a viernes` is a habit, and `entre 2 y 5` is no date
    if (first == DatePoint(day=first.day) and not last.day) or (last == DatePoint(day=last.day) and not first.day):
        return None
    return DateExpression(first, last, is_list=not _is_range(terms, terms[link_index], opener))


def _parse_point(terms: Sequence[Term]) -> DatePoint | None:
    """Put each term in its slot. A slot that is filled twice shows that the phrase is no single date."""
    slots: dict[str, str] = {}
    numbers: list[int] = []
    units: list[str] = []
    for term in terms:
        kind = "direction" if term.kind in _DIRECTIONS else term.kind
        if kind == "numbers":
            numbers.append(int(term.value))
        elif kind == "plural_units" and term.value == "year" and not (numbers or slots):  # `los años 80`
            units.append("decade")
        elif kind == "units":
            units.append(term.value)
        elif kind in slots:
            return None
        elif kind not in _IGNORED_KINDS:
            slots[kind] = term.value or term.kind
            if term.kind == "last" and term.word[:4] in ("ulti", "darr"):
                slots["latest"] = ""
    number_terms = [term for term in terms if term.kind == "numbers"]
    if "month" not in slots and any(term.word == "primer" for term in number_terms):
        return None  # `el primer día` of something
    if len(numbers) == 2 and len(number_terms[1].value) == 1:
        return None  # a year has two digits or more
    if "ago" in slots or "ahead" in slots:
        return _parse_offset(slots, numbers, units)
    if "plural_units" in slots or "one" in slots or len(numbers) > 2 or not (slots or numbers):
        return None
    if "decade" in units or "century" in units:
        return _parse_decade_or_century(slots, numbers, units)
    return _parse_calendar_date(slots, numbers, units)


def _parse_offset(slots: dict[str, str], numbers: list[int], units: list[str]) -> DatePoint | None:
    """Read `hace tres años` and `dentro de un mes`. `Hoy hace un año` is an anniversary, and still a year ago."""
    counts = numbers + [1] * ("one" in slots)
    units = [*units, slots["plural_units"]] if "plural_units" in slots else units
    if len(counts) != 1 or len(units) != 1 or slots.keys() - {"ago", "ahead", "one", "plural_units"}:
        return None
    if units[0] not in ("day", "week", "month", "year") or counts[0] >= 100:  # `hace 500 años` is a round figure
        return None
    count, unit = (2, "week") if (counts[0], units[0]) == (15, "day") else (counts[0], units[0])  # a fortnight
    return DatePoint(unit=unit, distance=-count if "ago" in slots else count)


def _parse_decade_or_century(slots: dict[str, str], numbers: list[int], units: list[str]) -> DatePoint | None:
    if len(numbers) != 1 or len(set(units)) != 1 or slots.keys() - {"direction"}:
        return None
    number = numbers[0]
    if units[0] == "century":
        return DatePoint(year=number * 100 - 99, year_count=100) if 1 <= number <= 22 else None
    year = 1900 + number if 20 <= number < 100 else number
    return DatePoint(year=year, year_count=10) if year in _YEARS and year % 10 == 0 else None


def _parse_calendar_date(slots: dict[str, str], numbers: list[int], units: list[str]) -> DatePoint | None:
    day = numbers.pop(0) if numbers and 1 <= numbers[0] <= 31 else None
    year = (
        numbers.pop() if numbers and (numbers[-1] in _YEARS or ("year" in units and 100 < numbers[-1] < 1000)) else None
    )
    two_digit_year = numbers.pop() if day and "month" in slots and not year and numbers and numbers[-1] < 100 else None
    if numbers and ("month" in slots or "year" in units) and 31 < numbers[-1] < 100 and not year:  # `mayo del 68`
        year = 1900 + numbers.pop()
    month, _, last_month = slots.get("month", slots.get("parts_of_year", "0")).partition("-")
    point = DatePoint(
        year=year,
        two_digit_year=two_digit_year,
        month=int(month) or None,
        day=day,
        weekday=int(slots["weekday"]) if "weekday" in slots else None,
        month_count=int(last_month or month) - int(month) + 1,
        direction=_DIRECTIONS.get(slots.get("direction", "")),
    )
    # In `el día 3`, `el mes de mayo` and `el año 2000` the unit only introduces the number.
    introduced = {"day": day or "days" in slots or "weekday" in slots, "month": point.month, "year": year}
    units = [unit for unit in units if not introduced.get(unit)]
    if numbers or len(units) > 1 or (year and not point.month and (day or "weekday" in slots)):
        return None
    if "days" in slots:
        return None if units else point._replace(unit="day", distance=int(slots["days"]))
    if "this_year" in slots:
        return point._replace(unit="year")
    if not units:
        is_vague = not year and ("season" in slots or "parts_of_year" in slots)
        return None if is_vague or not (day or year or point.month or "weekday" in slots) else point
    if units[0] == "weekend":
        return None if year or point.month else point._replace(unit="weekend")
    if (
        point.direction is None or "latest" in slots or year or units[0] == "day"
    ):  # `el último año` is the twelve months
        return None
    return point._replace(unit=units[0], distance=point.direction, direction=None)
