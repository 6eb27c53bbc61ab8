"""Find the header among the first rows of a CSV file or a sheet, and name the columns."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high, mode
from typing import Any

from papeles.files import Source
from papeles.io.readers.columns import ID_NAMES, count_words, fold_heading, get_text_names

type Row = Sequence[Any]
_NUMBER_OR_URL = re.compile(r"[-+\d.,:/ TZ]+|https?://\S+")
_SENTENCE_END = re.compile(r"(?:\w{4}|\s\w+)[.!][\"»”]?$")


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and (not cell or cell.isspace()))


def is_blank_row(row: Row) -> bool:
    return all(map(is_blank, row))


def is_sentence(cell: Any) -> bool:
    word_count = count_words(cell)
    return word_count > 6 or (word_count > 0 and bool(_SENTENCE_END.search(cell.strip()[-100:])))


def is_label_row(row: Row) -> bool:
    """Return whether every non-blank cell of `row` could be a column's heading."""
    return all(
        is_blank(cell) or (isinstance(cell, str) and not (is_sentence(cell) or _NUMBER_OR_URL.fullmatch(cell.strip())))
        for cell in row
    )


@dataclass(frozen=True)
class Layout:
    data_start: int  # the index of the first document's row, among the non-blank rows
    header: Row  # empty if there is none
    width: int
    has_text_heading: bool = False

    @cached_property
    def names(self) -> list[str]:
        names: dict[str, None] = {}
        for number, cell in enumerate(self.header or [None] * self.width, 1):
            name = f"column {number}" if is_blank(cell) else str(cell).strip()
            names[f"{name} {number}" if name in names else name] = None
        return list(names)

    @cached_property
    def _names_without_heading(self) -> list[str]:
        return [name for name, cell in zip(self.names, self.header, strict=False) if is_blank(cell)]

    def get_fields(self, row: Row) -> dict[str, Any]:
        """Map the column names to the cells of `row`, leaving out empty cells under an empty heading."""
        fields = dict(zip(self.names, row, strict=False))
        for name in self._names_without_heading:
            if is_blank(fields.get(name)):
                fields.pop(name, None)
        return fields

    def log_title_rows(self, source: Source, location: str) -> None:
        if row_count := self.data_start - bool(self.header):
            message = f"{location}: left out {row_count} row{'s' * (row_count > 1)} above the table"
            source.session.log_once(message, logging.INFO)


def find_layout(rows: Sequence[Row], source: Source) -> Layout:
    """Find the header in the first non-blank `rows`. Titles may be above it, and there may be no header."""
    word_counts = [0] * max(map(len, rows), default=1)
    for row in rows[(len(rows) + 1) // 2 :] or rows:
        for column, cell in enumerate(row):
            word_counts[column] += count_words(cell)
    prose_column = max(range(len(word_counts)), key=word_counts.__getitem__)
    for index, row in enumerate(rows):
        if _has_text_heading(rows, index, prose_column, source) and not _is_group_row(
            rows, index, prose_column, source
        ):
            return Layout(index + 1, row, len(row), has_text_heading=True)

    cell_counts = {
        index: sum(not is_blank(cell) for cell in row)
        for index, row in enumerate(rows)
        if not is_blank_row(row[prose_column : prose_column + 1])
    }
    if not cell_counts:
        return Layout(0, (), len(word_counts))
    usual_count = median_high(cell_counts.values())
    top = next(index for index, count in cell_counts.items() if count > usual_count / 2)
    for index in [index for index in cell_counts if index >= top][:3]:  # a title may have two cells
        if cell_counts[index] >= usual_count and is_label_row(rows[index]):
            return Layout(index + 1, rows[index], len(rows[index]))
        if cell_counts[index] >= usual_count and is_sentence(rows[index][prose_column]):
            break
    return Layout(top, (), mode(len(rows[index]) for index in cell_counts))


def fold_headings(row: Row) -> list[str]:
    return [fold_heading(cell) if isinstance(cell, str) and len(cell) < 200 else "" for cell in row]


def _has_text_heading(rows: Sequence[Row], index: int, prose_column: int, source: Source) -> bool:
    """Distinguish a header from a row of data that contains a word such as `noticia`."""
    row, headings, text_names = rows[index], fold_headings(rows[index]), get_text_names(source)
    if text_names.isdisjoint(headings) or (source.text_column or "").isdecimal():
        return False
    if source.text_column or not ID_NAMES.isdisjoint(headings):
        return True
    if any(len(above) == len(row) > 1 and not any(map(is_blank, above)) for above in rows[:index]):
        return False
    return not text_names.isdisjoint(headings[prose_column : prose_column + 1]) or is_label_row(row)


def _is_group_row(rows: Sequence[Row], index: int, prose_column: int, source: Source) -> bool:
    """A header may have two rows, with `Noticia` above `título` and `texto`."""
    are_text_headings = [
        not get_text_names(source).isdisjoint(fold_headings(row[prose_column : prose_column + 1]))
        for row in rows[index : index + 2]
    ]
    return are_text_headings == [False, True] and is_label_row(rows[index + 1])
