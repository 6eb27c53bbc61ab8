"""Choose the text, id and date columns of a table, or the equivalent fields of JSON records."""

import datetime
import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from papeles.errors import FormatError
from papeles.files import Source

_UNAMBIGUOUS_TEXT_NAMES = frozenset({"text", "texto"})
TEXT_NAMES = _UNAMBIGUOUS_TEXT_NAMES | frozenset(
    "body cuerpo cos content contenido contingut article articulo noticia".split()
)
ID_NAMES = frozenset({"id", "identificador"})
DATE_NAMES = frozenset({"date", "fecha", "data", "published"})
# `Fecha de publicación` and `post_date` say when a text was written; `fecha de nacimiento` and `updated_at` do not.
_PUBLICATION_WORDS = frozenset(
    "pub publish publication publicacion publicacio publicado publicat post article articulo noticia "
    "de del la of at on y i hora time".split()
)
MIN_PROSE_WORDS = 8  # in a cell, on average
_NUMERIC_DATE = re.compile(r"(\d{4}|\d\d?)[-/]\d\d?[-/]\d{1,4}([ T]\d.{0,30})?")

type Sample = Sequence[Mapping[str, Any]]


class Columns(NamedTuple):
    text: str
    id: str | None
    date: str | None


@lru_cache(maxsize=1024)
def fold_heading(name: str) -> str:
    """Return `name` without letter case, accents or surrounding space."""
    letters = unicodedata.normalize("NFKD", name.casefold().strip("\ufeff").strip())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def get_text_names(source: Source) -> frozenset[str]:
    return frozenset({fold_heading(source.text_column)}) if source.text_column else TEXT_NAMES


def count_words(value: object) -> int:
    return len(value[:20_000].split()) if isinstance(value, str) else 0


def flatten_fields(fields: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Give nested fields dotted names, such as `author.name`. A name that is already taken gets a number."""
    flat: dict[str, Any] = {}
    for name, value in fields.items():
        is_nested = isinstance(value, dict) and value
        inner = flatten_fields(value, f"{prefix}{name}.") if is_nested else {prefix + name: value}
        flat |= inner if flat.keys().isdisjoint(inner) else {f"{key} {len(flat)}": item for key, item in inner.items()}
    return flat


def find_columns(names: Iterable[str], folded_names: Collection[str], prefix: str = "") -> list[str]:
    return [
        name for name in names if name.startswith(prefix) and fold_heading(name.removeprefix(prefix)) in folded_names
    ]


def find_option_column(option_value: str, names: Collection[str]) -> str | None:
    """Find the column that an option names. A column with no heading is named by its number."""
    if option_value in names:
        return option_value
    return next(iter(find_columns(names, (fold_heading(option_value), f"column {option_value}"))), None)


def choose_columns(sample: Sample, source: Source, location: str) -> Columns:
    """Choose by the options in `source`, then by the column names, then by the values in `sample`."""
    word_counts = _count_mean_words(sample)

    def require_column(name: str, option: str) -> str:
        if column := find_option_column(name, word_counts):
            return column
        raise FormatError(f"{location}: no column {name!r}; choose from {format_names(word_counts)} with {option}")

    if source.text_column:
        text = require_column(source.text_column, "--text-column")
    else:
        text = _guess_text_column(word_counts, location)
        _log_text_column(text, sample, source)
    others = [name for name in word_counts if name != text]
    id_column = require_column(source.id_column, "--id-column") if source.id_column else find_id_column(others, text)
    if source.date_column:
        return Columns(text, id_column, require_column(source.date_column, "--date-column"))
    return Columns(text, id_column, find_date_column(others, text, sample, source))


def format_names(names: Collection[str]) -> str:
    shown = [repr(name if len(name) <= 30 else name[:29] + "…") for name in list(names)[:20]]
    return ", ".join(shown + ["…"] * (len(names) > 20))


def _count_mean_words(sample: Iterable[Mapping[str, Any]]) -> dict[str, float]:
    """Return each column's mean word count over its non-empty cells."""
    counts = defaultdict(list)
    for record in sample:
        for name, value in record.items():
            counts[name].append(count_words(value))
    return {name: sum(column) / max(1, len(column) - column.count(0)) for name, column in counts.items()}


def _guess_text_column(word_counts: Mapping[str, float], location: str) -> str:
    longest, second_longest = sorted([*word_counts.values(), 0, 0], reverse=True)[:2]

    def is_plausible(name: str) -> bool:
        """`artículo` may hold article numbers, beside a column of prose."""
        count = word_counts[name]
        return fold_heading(name) in _UNAMBIGUOUS_TEXT_NAMES or longest < max(2, count * (5 if count > 3 else 1.5))

    named = find_columns(word_counts, TEXT_NAMES) or [name for name in word_counts if is_text_name(name)]
    candidates = find_columns(named, {"text"}) or list(filter(is_plausible, named))
    if len(candidates) > 1:
        raise FormatError(f"{location}: the text could be in {format_names(candidates)}; choose with --text-column")
    if candidates:
        return candidates[0]
    has_header = not all(re.fullmatch(r"column \d+", name) for name in word_counts)
    min_words, min_ratio = (MIN_PROSE_WORDS, 3) if has_header else (1, 1.5)
    if longest >= max(min_words, min_ratio * second_longest):
        return max(word_counts, key=word_counts.__getitem__)
    choices = format_names(word_counts)
    raise FormatError(f"{location}: no column is clearly the text; choose from {choices} with --text-column")


def is_text_name(dotted_name: str) -> bool:
    return fold_heading(dotted_name.rpartition(".")[2]) in TEXT_NAMES


def _log_text_column(text: str, sample: Sample, source: Source) -> None:
    """Report a guess, and any longer column: `text` may be an excerpt of `full_text`."""
    word_counts = _count_mean_words(map(flatten_fields, sample))
    longest = max(word_counts, key=word_counts.__getitem__)
    if word_counts[longest] > max(word_counts.get(text, 0), 3):
        message = f"taking {text!r} as the text, but {longest!r} is longer; to read that, use --text-column {longest!r}"
        source.session.log_once(f"{source.name}: {message}", topic=message)
    elif fold_heading(text) != "text":
        message = f"taking {text!r} as the text; --text-column names another"
        source.session.log_once(f"{source.name}: {message}", logging.INFO, topic=message)


def _find_beside_text(names: Collection[str], folded_names: Collection[str], text: str) -> list[str]:
    """The id and date of a nested text, such as `post.body`, may be nested with it."""
    return find_columns(names, folded_names) or find_columns(names, folded_names, text[: text.rfind(".") + 1])


def find_id_column(names: Collection[str], text: str) -> str | None:
    return next(iter(_find_beside_text(names, ID_NAMES, text)), None)


def _is_publication_date_name(name: str) -> bool:
    words = set(re.findall(r"[a-z]+", fold_heading(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))) - _PUBLICATION_WORDS
    return bool(words) and words <= DATE_NAMES


def find_date_column(names: Collection[str], text: str, sample: Sample, source: Source) -> str | None:
    """Find the one column of `names` that says when a text was written, or log why there is none."""

    def may_hold_dates(name: str) -> bool:
        """`published` may hold true or false, and `data` anything."""
        is_other = (isinstance(record.get(name), bool | dict | list) for record in sample)
        return fold_heading(name) in ("date", "fecha") or not any(is_other)

    def holds_digits(name: str) -> bool:
        return any(re.match(r"[^\d{[]{0,30}\d", str(record.get(name))) for record in sample)

    def is_date(value: object) -> bool:
        return isinstance(value, datetime.date) or (isinstance(value, str) and bool(_NUMERIC_DATE.fullmatch(value)))

    plausible = list(filter(may_hold_dates, names))
    candidates = _find_beside_text(plausible, DATE_NAMES, text) or list(filter(_is_publication_date_name, plausible))
    candidates = list(filter(holds_digits, candidates)) or candidates
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        message = f"the date could be in {format_names(candidates)}, so none is used; choose with --date-column"
        source.session.log_once(f"{source.name}: {message}", topic=message)
    elif unused := [
        name
        for name in names
        if fold_heading(name.rpartition(".")[2]) in ("date", "fecha")
        or sum(is_date(record.get(name)) for record in sample) > len(sample) / 2
    ]:
        message = f"if {format_names(unused)} says when each text was written, name it with --date-column"
        source.session.log_once(f"{source.name}: no dates are used; {message}", logging.INFO, topic=message)
    return None
