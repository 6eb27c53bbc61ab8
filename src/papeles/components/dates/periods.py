"""Resolve a parsed time phrase to a period of the calendar."""

from calendar import monthrange
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from papeles.components.dates.phrases import DateExpression, DatePoint
from papeles.text.calendar import expand_year

_ISO_LENGTHS = {"year": 4, "month": 7, "day": 10}
_SATURDAY, _SUNDAY = 5, 6
# How many days away a date with no year may be. Any further, the tense or the document's date is more likely wrong.
_MAX_DAYS = 330
_MAX_DAYS_IN_PRESENT = 62  # the present tense is also used for history and habits
_MAX_DAYS_TO_WEEKDAY_IN_PRESENT = 4
_MAX_YEARS_AHEAD = {"past": 0, "future": 50}  # for a two-digit year; 10 in other tenses


class Period(NamedTuple):
    first: date
    last: date
    precision: str  # year, month or day

    def __str__(self) -> str:
        first, last = (day.isoformat()[: _ISO_LENGTHS[self.precision]] for day in (self.first, self.last))
        return first if first == last else f"{first}/{last}"

    def contains(self, other: Period) -> bool:
        return self.first <= other.first and other.last <= self.last


@lru_cache(maxsize=4096)
def resolve_expression(expression: DateExpression, reference: date | None, tense: str | None) -> Period | None:
    """`reference` is the document's date. Return None if it is needed and unknown, or if the phrase contradicts it."""
    try:
        first, last = _resolve_ends(expression, reference, tense)
    except ValueError, OverflowError:  # 31 February
        return None
    if not first or not last or first.first > last.first:
        return None
    if expression.is_list and (last.first - first.last).days != 1:
        return None
    if reference and ((tense == "past" and first.first > reference) or (tense == "future" and last.last < reference)):
        return None
    return Period(first.first, last.last, min(first.precision, last.precision, key=_ISO_LENGTHS.__getitem__))


def _resolve_ends(
    expression: DateExpression, reference: date | None, tense: str | None
) -> tuple[Period | None, Period | None]:
    """An end that omits its month or year counts from the other end: `del 28 de diciembre al 4 de enero de 2020`."""
    first, last, _ = expression
    if first == last:
        period = _resolve_point(first, reference, tense)
        return period, period
    if _is_relative_to(first, last):
        if tense == "present" and not (last.day or last.month):
            return None, None  # `abre del lunes al viernes` is a habit
        end = _resolve_point(last, reference, tense)
        return end and _resolve_point(first._replace(direction=-1), end.first, None), end
    start = _resolve_point(first, reference, tense)
    if first.day and _is_relative_to(last, first):
        return start, start and _resolve_point(last._replace(direction=1), start.last, None)
    return start, _resolve_point(last, reference, tense)


def _is_relative_to(point: DatePoint, other: DatePoint) -> bool:
    if point.has_year or point.unit or point.direction is not None:
        return False
    return bool(other.month if point.month else other.day if point.day else other.weekday is not None)


def _resolve_point(point: DatePoint, reference: date | None, tense: str | None) -> Period | None:
    if point.year:
        return _resolve_in_year(point, point.year)
    if point.two_digit_year is not None:
        latest = (reference or date.today()) + timedelta(days=365 * _MAX_YEARS_AHEAD.get(tense or "", 10))
        return _resolve_in_year(point, expand_year(point.two_digit_year, 1, 1, latest))
    if reference is None:
        return None
    if (point.unit, point.distance, reference.weekday()) == ("week", -1, _SUNDAY):
        return None  # the week that is ending, or the one before
    is_offset = point.unit and point.unit != "weekend"
    period = _resolve_offset(point, reference) if is_offset else _find_nearest(point, reference, tense)
    if period is None or point.weekday not in (None, period.first.weekday()):
        return None
    return period if point.day in (None, period.first.day) and point.month in (None, period.first.month) else None


def _resolve_in_year(point: DatePoint, year: int) -> Period:
    if not point.month:
        return Period(date(year, 1, 1), date(year + point.year_count - 1, 12, 31), "year")
    if point.day:
        return _make_days(date(year, point.month, point.day))
    last_month = point.month + point.month_count - 1
    return Period(date(year, point.month, 1), date(year, last_month, monthrange(year, last_month)[1]), "month")


def _make_days(first: date, day_count: int = 1) -> Period:
    return Period(first, first + timedelta(day_count - 1), "day")


def _add_months(reference: date, month_count: int) -> tuple[int, int]:
    year, month_index = divmod(reference.year * 12 + reference.month - 1 + month_count, 12)
    return year, month_index + 1


def _resolve_offset(point: DatePoint, reference: date) -> Period:
    if point.unit == "year":
        return _resolve_in_year(point, reference.year + point.distance)
    if point.unit == "month":
        year, month = _add_months(reference, point.distance)
        return _resolve_in_year(point._replace(month=month), year)
    if point.unit == "day":
        return _make_days(reference + timedelta(point.distance))
    monday = reference + timedelta(7 * point.distance - reference.weekday())
    return _make_days(monday, 7) if point.weekday is None else _make_days(monday + timedelta(point.weekday))


def _find_nearest(point: DatePoint, reference: date, tense: str | None) -> Period | None:
    """Find the nearest Tuesday or May in the direction that `pasado`, `próximo` or else the tense indicates."""
    direction = point.direction or {"past": -1, "present": 1, "future": 1}.get(tense or "")
    is_weekly = not (point.month or point.day)
    max_days = _MAX_DAYS_TO_WEEKDAY_IN_PRESENT if is_weekly else _MAX_DAYS_IN_PRESENT
    if point.direction or tense != "present":
        max_days = _MAX_DAYS
    for period in _list_occurrences(point, reference, direction or 1):
        if period.first <= reference <= period.last:
            # `El lunes`, written on a Monday about a future event, may be a week away.
            if not point.direction:
                return None if is_weekly and point.direction is None and tense != "past" else period
        elif direction and (period.first - reference).days * direction > 0:
            gap = period.first - reference if direction > 0 else reference - period.last
            return period if gap.days <= max_days else None
    return None


def _list_occurrences(point: DatePoint, reference: date, direction: int) -> list[Period]:
    steps = (-direction, 0, direction)
    if not (point.month or point.day):
        weekday, day_count = (_SATURDAY, 2) if point.weekday is None else (point.weekday, 1)
        return [_make_days(reference + timedelta(7 * n + weekday - reference.weekday()), day_count) for n in steps]
    months = [(reference.year + n, point.month) if point.month else _add_months(reference, n) for n in steps]
    return [
        _resolve_in_year(point._replace(month=month), year)
        for year, month in months
        if (point.day or 1) <= monthrange(year, month)[1]
    ]
