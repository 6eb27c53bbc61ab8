"""The names of months and weekdays, and a document's date as people and spreadsheets write it.

General date parsers fill a missing day, month or year from today's date, so they are not used.
"""

import datetime
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from papeles.errors import FormatError

type DateParts = tuple[int, int, int]  # year, month and day; the year may have only two digits

# Spanish, Catalan and English, without accents.
_MONTH_NAMES = (
    "enero gener january",
    "febrero febrer february",
    "marzo marc march",
    "abril april",
    "mayo maig may",
    "junio juny june",
    "julio juliol july",
    "agosto agost august",
    "septiembre setiembre setembre september",
    "octubre october",
    "noviembre novembre november",
    "diciembre desembre december",
)
_WEEKDAY_NAMES = (
    "lunes dilluns monday",
    "martes dimarts tuesday",
    "miercoles dimecres wednesday",
    "jueves dijous thursday",
    "viernes divendres friday",
    "sabado dissabte saturday",
    "domingo diumenge sunday",
)
MONTHS = {name: number for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
WEEKDAYS = {name: number for number, names in enumerate(_WEEKDAY_NAMES) for name in names.split()}

_SHORT_MONTHS = {name[:length]: number for name, number in MONTHS.items() for length in (3, 4)}
_SHORT_MONTHS |= {"ag": 8, "mzo": 3}
_MONTH = "|".join(sorted(MONTHS | _SHORT_MONTHS, key=len, reverse=True))
_EMPTY_VALUES = frozenset(
    {"", "-", "--", "nan", "nat", "na", "n/a", "<na>", "null", "none", "s/f", "s/d", "0000-00-00"}
)
_MAX_LENGTH = 120

_COMBINING_MARK = re.compile("[\u0300-\u036f]")
_TIME = re.compile(
    r"(?<![\d:])(?:t|(?:a|sobre) l[ae]s? |at )?\d\d?(?::\d\d){1,2}(?:[.,]\d+)?(?: ?[ap]\.? ?m\b\.?)?"
    r"(?: ?(?:z|gmt|utc))?(?: ?[+-]\d\d:?(?:\d\d)?(?![\d/-]))?(?: [a-z]{3,4}(?= \d{4}$))?"
)
_YEAR_FIRST = re.compile(rf"(?<![\d./-])(\d{{4}})[-/. ] ?(\d\d?|{_MONTH})[-/. ] ?(\d\d?)(?!\d)")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![\d/])")
_DAY = r"(?<!\d)(?P<day>\d\d?|primero?)(?:\.?(?:o|ro|er|r|st|nd|rd|th))?"
_YEAR = r"[-/., ]*(?:del? (?:ano |l'any )?)?(?P<year>\d{4}|\d\d)(?!\d)"
_MONTH_NAME_DATES = (
    re.compile(rf"{_DAY}[-/., ]*(?:de |d' ?|of )?(?P<month>{_MONTH}){_YEAR}"),
    re.compile(rf"\b(?P<month>{_MONTH})[-/. ]*{_DAY}(?!\d){_YEAR}(?![-/.]\d)"),
)
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+|t\d{4,6}(?:z|[+-]\d+)?)?")
_SPREADSHEET_EPOCH = datetime.date(1899, 12, 30)
_UNIX_EPOCH = datetime.date(1970, 1, 1)
_TICKS_PER_SECOND = {9: 1, 10: 1, 12: 10**3, 13: 10**3, 15: 10**6, 16: 10**6, 18: 10**9, 19: 10**9}  # by digits


def fold_case_and_accents(text: str) -> str:
    """Lower the case, drop the accents and straighten the apostrophes."""
    letters = unicodedata.normalize("NFKD", text.lower().replace("’", "'"))
    return letters if letters.isascii() else _COMBINING_MARK.sub("", letters)


def read_date(value: object, day_first: bool = True, latest: datetime.date | None = None) -> datetime.date | None:
    """Parse a date, or return None for an empty value. A time of day and its zone are dropped, not converted.

    `day_first` applies only where the numbers allow both orders. A two-digit year gets the last century that does not
    put the date after `latest`, which is today by default.
    """
    if isinstance(value, datetime.date):
        return datetime.date(value.year, value.month, value.day) if value == value else None  # pandas' NaT is a date
    text = "?" if isinstance(value, dict | list) else _clean(str(value)[: 2 * _MAX_LENGTH])
    if text in _EMPTY_VALUES:
        return None
    if (parts := _parse_parts(text, day_first)) is None:
        raise FormatError(
            f"cannot read {str(value)[:60]!r} as a date; it needs a day, a month and a year, as in 2024-03-07"
        )
    year, month, day = parts
    if year < 100:
        limit = latest or datetime.date.today()
        year = expand_year(year, month, day, limit)
        if not latest and (year + 99, month, day) <= limit.timetuple()[:3]:  # next week is likelier than 99 years ago
            raise FormatError(f"the date {str(value)!r} is in {year} or {year + 100}; write its year in full")
    try:
        return datetime.date(year, month, day)
    except ValueError:
        raise FormatError(f"the date {str(value)!r} is not in the calendar") from None


def expand_year(two_digit_year: int, month: int, day: int, latest: datetime.date) -> int:
    """Return the last year that ends in `two_digit_year` and does not put the date after `latest`."""
    year = latest.year - (latest.year - two_digit_year) % 100
    return year - 100 if (year, month, day) > (latest.year, latest.month, latest.day) else year


def count_day_orders(values: Iterable[object]) -> tuple[int, int]:
    """Count the values that can only be day first, as 25/03/2024, and those that can only be month first."""
    day_first_count = month_first_count = 0
    for value in values:
        if isinstance(value, str) and (match := _NUMERIC_DATE.search(_clean(value[: 2 * _MAX_LENGTH]))):
            first, second = int(match[1]), int(match[3])
            day_first_count += second <= 12 < first
            month_first_count += first <= 12 < second
    return day_first_count, month_first_count


def is_day_first(values: Iterable[object]) -> bool:
    """Return True unless more of `values` can only be month first than can only be day first."""
    day_first_count, month_first_count = count_day_orders(values)
    return day_first_count >= month_first_count


@lru_cache(maxsize=1024)
def _clean(text: str) -> str:
    text = " ".join(fold_case_and_accents(text).split())
    return (_TIME.sub(" ", text).strip() or text) if ":" in text else text


@lru_cache(maxsize=1024)
def _parse_parts(text: str, day_first: bool) -> DateParts | None:
    if len(text) > _MAX_LENGTH:
        return None
    if match := _NUMBER.fullmatch(text):
        return _parse_number(match[1], day_first)
    if match := _YEAR_FIRST.search(text):
        return (int(match[1]), _parse_month(match[2]), int(match[3])) if int(match[1]) >= 100 else None
    for pattern in _MONTH_NAME_DATES:
        if match := pattern.search(text):
            day = int(match["day"]) if match["day"].isdigit() else 1
            return int(match["year"]), _parse_month(match["month"]), day
    if match := _NUMERIC_DATE.search(text):
        return _order_parts(int(match[1]), int(match[3]), int(match[4]), day_first)
    return None


def _parse_month(text: str) -> int:
    return MONTHS.get(text) or _SHORT_MONTHS.get(text) or int(text)


def _order_parts(first: int, second: int, year: int, day_first: bool) -> DateParts:
    return (year, second, first) if first > 12 or (day_first and second <= 12) else (year, first, second)


def _parse_number(digits: str, day_first: bool) -> DateParts | None:
    """Distinguish 20240307, with or without a time, from a spreadsheet's serial number and from a Unix time."""
    length = len(digits)
    if length in (8, 12, 14) and "15" <= digits[:2] <= "20" and "01" <= digits[4:6] <= "12":
        return int(digits[:4]), int(digits[4:6]), int(digits[6:8])
    if length == 8 and digits[4:6] in ("19", "20"):
        return _order_parts(int(digits[:2]), int(digits[2:4]), int(digits[4:]), day_first)
    if length == 5 and int(digits) < 60_000:  # from 1927 to 2064; four digits are more likely a year
        date = _SPREADSHEET_EPOCH + datetime.timedelta(days=int(digits))
    elif length in _TICKS_PER_SECOND and (seconds := int(digits) // _TICKS_PER_SECOND[length]) < 3 * 10**9:
        date = _UNIX_EPOCH + datetime.timedelta(seconds=seconds)
    else:
        return None
    return date.year, date.month, date.day
