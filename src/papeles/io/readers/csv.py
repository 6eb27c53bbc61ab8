"""Read a column of texts from a CSV or tab-separated file."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import IO

from papeles.document import Document
from papeles.errors import FormatError
from papeles.files import Source
from papeles.io.readers.columns import DATE_NAMES, ID_NAMES
from papeles.io.readers.grid import Layout, find_layout, fold_headings, is_blank_row, is_label_row
from papeles.io.readers.records import MAX_RECORD_CHARACTERS, SAMPLE_SIZE, Item, Record, RecordReader

_DELIMITERS = ",;|\t"  # from the most frequent in prose to the least
_MAX_ROW_LINES = 1_000_000
_SAMPLE_CHARACTERS = 1 << 18


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    rows: list[list[str]]  # the first non-blank ones
    layout: Layout
    header_line_count: int  # with any titles above the header

    @cached_property
    def has_initial_space(self) -> bool:
        return any(cell.startswith(" ") for cell in self.layout.header)

    def get_share_of_width(self, width: int) -> float:
        widths = [len(row) for row in self.rows[self.layout.data_start :]]
        return widths.count(width) / len(widths) if widths else 1.0

    def get_rank(self) -> tuple[bool, float, int]:
        has_columns, regularity = self.layout.width > 1, self.get_share_of_width(self.layout.width)
        fit = has_columns + (regularity >= 0.5) + 0.5 * (regularity == 1)
        return self.layout.has_text_heading, fit, has_columns * _DELIMITERS.index(self.delimiter)


def _try_delimiter(sample: str, delimiter: str, source: Source) -> _Dialect:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)
    numbered_rows = list(islice(((reader.line_num, row) for row in reader if not is_blank_row(row)), SAMPLE_SIZE + 1))
    if len(numbered_rows) > 1 and len(sample) == _SAMPLE_CHARACTERS:
        numbered_rows.pop()  # it may be truncated
    rows = [row for _, row in numbered_rows]
    layout = find_layout(rows, source)
    return _Dialect(delimiter, rows, layout, numbered_rows[layout.data_start - 1][0] if layout.data_start else 0)


def _read_sample(source: Source) -> str:
    with source.open_text(newline="", keep_bad_bytes=True) as stream:
        return stream.read(_SAMPLE_CHARACTERS)


def is_table(source: Source) -> bool:
    """Distinguish a table from prose where the extension does not: Excel saves tab-separated files as `.txt`.

    Prose has commas and tabs too, so this needs column headings, or numbered rows of equal width.
    """
    sample = _read_sample(source)
    first_lines = [line for line in sample[:2000].splitlines()[:6] if line.count(" ") < 30 or "\t" in line]
    delimiters = [delimiter for delimiter in _DELIMITERS if any(delimiter in line for line in first_lines)]
    return any(_looks_like_table(_try_delimiter(sample, delimiter, source)) for delimiter in delimiters)


def _looks_like_table(dialect: _Dialect) -> bool:
    layout, data_rows = dialect.layout, dialect.rows[dialect.layout.data_start :]
    if layout.width < 2 or layout.data_start > 6 or not is_label_row(layout.header):
        return False
    has_id_or_date = not (ID_NAMES | DATE_NAMES).isdisjoint(fold_headings(layout.header))
    if layout.has_text_heading and has_id_or_date:
        return dialect.get_share_of_width(layout.width) >= 0.5
    if any(len(row) != layout.width for row in dialect.rows) or dialect.has_initial_space:
        return False
    is_numbered = len(data_rows) > 1 and all(row[0].isdecimal() for row in data_rows)
    return layout.has_text_heading or (dialect.delimiter == "\t" and is_numbered)


class _RowReader:
    """Parses rows as RFC 4180 defines them. A line that is not valid CSV keeps its quotation marks as text."""

    def __init__(self, stream: IO[str], dialect: _Dialect) -> None:
        self.stream, self.dialect = stream, dialect
        self.line_number = dialect.header_line_count + 1
        self.lines: list[str] = []  # of the current row
        self._character_count = 0
        self._unread_lines: deque[str] = deque()
        for _ in range(dialect.header_line_count):
            stream.readline()

    def _read_line(self) -> str:
        line = self._unread_lines.popleft() if self._unread_lines else self.stream.readline(MAX_RECORD_CHARACTERS + 1)
        self._character_count += len(line)
        if self._character_count > MAX_RECORD_CHARACTERS or len(self.lines) > _MAX_ROW_LINES:
            raise OverflowError
        if line:
            self.lines.append(line)
        return line

    def _split_literally(self, line: str) -> list[str]:
        return line.rstrip("\r\n").split(self.dialect.delimiter)

    def _has_literal_quotes(self, row: list[str] | None) -> bool:
        """Tab-separated files often have no quoting at all, and then every line has a tab for each column."""
        width = self.dialect.layout.width
        if row is not None and (self.dialect.delimiter != "\t" or width == 1 or len(self.lines) == 1):
            return self.dialect.delimiter == "\t" and len(row) != width == len(self._split_literally(self.lines[0]))
        lines = [self._split_literally(line) for line in self.lines if line.strip()]
        if row is None:
            return all(len(cells) == width for cells in lines[:2])
        return all(len(cells) == width and cells[0] for cells in lines)

    def __iter__(self) -> Iterator[list[str] | None]:
        """Yield each row, or None for one whose quotation marks cannot be parsed."""
        delimiter, has_initial_space = self.dialect.delimiter, self.dialect.has_initial_space
        while True:
            self.line_number += len(self.lines)
            self.lines, self._character_count = [], 0
            lines = iter(self._read_line, "")
            try:
                row = next(
                    csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=has_initial_space), None
                )
            except csv.Error:
                row = None
            if not self.lines:
                return
            if self._has_literal_quotes(row):
                self._unread_lines.extendleft(reversed(self.lines[1:]))
                row, self.lines = self._split_literally(self.lines[0]), self.lines[:1]
            yield row


def _has_extra_cells(row: list[str], dialect: _Dialect) -> bool:
    """Empty cells past the header's are harmless if most rows have them, and no cell looks like the rest of a text."""
    if len(row) <= dialect.layout.width:
        return False
    has_continuation = not dialect.has_initial_space and any(cell.startswith(" ") for cell in row)
    is_usual = is_blank_row(row[dialect.layout.width :]) and dialect.get_share_of_width(len(row)) > 0.5
    return has_continuation or not is_usual


def _read_records(source: Source, dialect: _Dialect) -> Iterator[Item]:
    extra_cells = f"a {dialect.delimiter!r} seems to split a cell; put quotation marks round the cell"
    with source.open_text(newline="", keep_bad_bytes=True) as stream:
        reader = _RowReader(stream, dialect)
        try:
            for row in reader:
                location = f"{source.name}:{reader.line_number}"
                if row is None:
                    last_line = reader.line_number + len(reader.lines) - 1
                    yield FormatError(f"{location}: a quotation mark is out of place, up to line {last_line}")
                elif error := source.find_decoding_error("".join(reader.lines), location):
                    yield error
                elif not is_blank_row(row) and row != dialect.layout.header:  # concatenated files repeat the header
                    problem = extra_cells if _has_extra_cells(row, dialect) else None
                    yield Record(dialect.layout.get_fields(row), location, problem)
        except OverflowError:
            yield FormatError(
                f"{source.name}:{reader.line_number}: this row is over {MAX_RECORD_CHARACTERS:,} characters or "
                f"{_MAX_ROW_LINES:,} lines, so the rest of the file is not read; split it, or close its quotation mark"
            )


def read(source: Source) -> Iterator[Document | FormatError]:
    sample = _read_sample(source)
    if sample[:200].count("\0") > len(sample[:200]) / 10:
        raise FormatError(f"{source.name}: NUL bytes; this is not text, or it needs an --encoding such as utf-16-le")
    dialect = max((_try_delimiter(sample, delimiter, source) for delimiter in _DELIMITERS), key=_Dialect.get_rank)
    dialect.layout.log_title_rows(source, source.name)
    return RecordReader(lambda: _read_records(source, dialect), source).read_documents()
