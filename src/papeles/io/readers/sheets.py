"""Read a column of texts from the sheets of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any

from papeles.document import Document
from papeles.errors import FormatError, PapelesError, require
from papeles.files import Source
from papeles.io.readers.columns import MIN_PROSE_WORDS, count_words, find_option_column, format_names
from papeles.io.readers.grid import find_layout, is_blank_row, is_sentence
from papeles.io.readers.records import SAMPLE_SIZE, InvalidCell, Record, RecordReader
from papeles.io.readers.sheet_formatting import EncryptedWorkbookError, SheetFormatting, read_formatting
from papeles.io.readers.whole_files import make_damaged_error, make_encrypted_error, open_office_file

_FILE_TYPE = "an Excel or OpenDocument workbook"
_MAX_ROW_INDEX = (1 << 20) - 1
_UNCOMPUTED = InvalidCell("a formula with no saved result (open the workbook in a spreadsheet and save it)")


class _Sheet:
    def __init__(self, cells: Any, formatting: SheetFormatting, source: Source) -> None:
        """`cells` is python-calamine's sheet."""
        self.cells, self.formatting, self.source = cells, formatting, source
        self.location = f"{source.name}:{cells.name}"
        self.first_column = cells.start[1] if cells.height else 0
        self.sample = [row for _, row in islice(self._read_rows(), SAMPLE_SIZE)]
        self.layout = find_layout(self.sample, source)

    @property
    def has_prose(self) -> bool:
        return sum(max(map(count_words, row)) >= MIN_PROSE_WORDS for row in self.sample) > 1

    @cached_property
    def _hidden_names(self) -> list[str]:
        """The hidden columns, except those that an option names."""
        names, source = self.layout.names, self.source
        options = filter(None, (source.text_column, source.id_column, source.date_column))
        requested = [find_option_column(option, names) for option in options]
        indexes = _expand_ranges(self.formatting.hidden_columns, self.first_column + len(names))
        return [
            name for index, name in enumerate(names, self.first_column) if index in indexes and name not in requested
        ]

    def _read_rows(self) -> Iterator[tuple[int, list[Any]]]:
        """Yield the non-blank rows with their zero-based indexes.

        A date or label that is merged down a column belongs to each of its rows. A text must not be read twice.
        """
        error_type = require("python_calamine", "documents").CellError
        last_rows = {start: end[0] for start, end in self.formatting.merged_ranges if end[0] > start[0]}
        merged: dict[int, tuple[int, Any]] = {}  # by column: the last row that a value covers, and the value
        rows = self.cells.iter_rows(preserve_errors=True, empty_as_none=True) if self.cells.height else ()
        uncomputed = self.formatting.uncomputed_formulas
        if uncomputed and self.cells.height:  # python-calamine stops at the last row with a value
            padding = min(max(uncomputed)[0], _MAX_ROW_INDEX) - self.cells.end[0]
            rows = chain(rows, repeat([None] * self.cells.width, padding))
        for row_index, cells in enumerate(rows):
            row = [InvalidCell(f"the error {c.value}") if type(c) is error_type else _convert_cell(c) for c in cells]
            for index in range(len(row)) if uncomputed else ():
                if (row_index, self.first_column + index) in uncomputed:
                    row[index] = _UNCOMPUTED
            if is_blank_row(row):
                continue
            for index, cell in enumerate(row if last_rows else ()):
                if (last_row := last_rows.get((row_index, self.first_column + index))) and not is_sentence(cell):
                    merged[index] = last_row, cell
                elif index in merged and row_index <= merged[index][0]:
                    row[index] = merged[index][1]
            yield row_index, row

    def read_records(self) -> Iterator[Record]:
        session, hidden_row_count = self.source.session, 0
        hidden_rows = _expand_ranges(self.formatting.hidden_rows, self.cells.total_height + 1)
        self.layout.log_title_rows(self.source, self.location)
        if names := self._hidden_names:
            count = f"{len(names)} hidden column{'s' * (len(names) > 1)}"
            session.log_once(f"{self.location}: left out {count}: {format_names(names)}; unhide a column to read it")
        for row_index, row in islice(self._read_rows(), self.layout.data_start, None):
            if row_index in hidden_rows:
                hidden_row_count += 1
            elif row != self.layout.header:
                fields = self.layout.get_fields(row)
                for name in names:
                    fields.pop(name, None)
                yield Record(fields, f"{self.location}:{row_index + 1}")
        if hidden_row_count:
            count = f"{hidden_row_count} hidden row{'s' * (hidden_row_count > 1)}"
            session.log_once(f"{self.location}: left out {count}; unhide rows or clear the filter to read them")


def _expand_ranges(ranges: list[range], stop: int) -> set[int]:
    return {index for indexes in ranges for index in range(indexes.start, min(indexes.stop, stop))}


def _convert_cell(cell: Any) -> Any:
    """A sheet stores integers as floats."""
    if type(cell) is float and cell.is_integer() and abs(cell) <= 1 << 53:
        return int(cell)
    return None if cell == "" else cell


def _load_visible_sheets(source: Source) -> Iterator[_Sheet]:
    calamine = require("python_calamine", "documents")
    if source.read_start(200).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):  # as many sites export their tables
        raise FormatError(f"{source.name}: a web page or XML under a workbook's name; open it and save it as .xlsx")
    stream = open_office_file(source, _FILE_TYPE)
    try:
        formattings = read_formatting(stream)
        stream.seek(0)
        with calamine.CalamineWorkbook.from_filelike(stream) as book:
            if not formattings:
                source.session.log_once(
                    f"{source.name}: hidden columns are read too in this format; in .xlsx they are not"
                )
            for sheet in book.sheets_metadata:
                if sheet.visible != calamine.SheetVisibleEnum.Visible:
                    source.session.log_once(f"{source.name}: left out the hidden sheet {sheet.name!r}")
                elif sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                    formatting = formattings.get(sheet.name, SheetFormatting())
                    try:
                        cells = book.get_sheet_by_name(sheet.name, load_merged_cells=True)
                        formatting.merged_ranges = cells.merged_cell_ranges
                    except calamine.MergedCellsNotSupported:
                        cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
                    yield _Sheet(cells, formatting, source)
    except PapelesError:
        raise
    except (calamine.PasswordError, EncryptedWorkbookError) as error:
        raise make_encrypted_error(source) from error
    except (calamine.CalamineError, zipfile.BadZipFile, SyntaxError, LookupError, ValueError) as error:
        if "limit" in str(error):
            advice = "clear any stray cells far from its table"
            raise FormatError(f"{source.name}: a sheet is too large; {advice}") from error
        raise make_damaged_error(source, _FILE_TYPE, error) from error


def read(source: Source) -> Iterator[Document | FormatError]:
    """Read the sheets that have a text heading or, if none has, those that hold prose."""
    sheets = [sheet for sheet in _load_visible_sheets(source) if sheet.sample]
    selected = [s for s in sheets if s.layout.has_text_heading] or [s for s in sheets if s.has_prose] or sheets
    for sheet in sheets:
        if sheet in selected:
            try:
                yield from RecordReader(sheet.read_records, source, len(selected) == 1, null_text="").read_documents()
            except FormatError as error:
                if len(selected) == 1:
                    raise
                yield error
        elif sheet.has_prose and not source.text_column:
            yield FormatError(f"{sheet.location}: no heading names this sheet's text; call its column 'text'")
        else:
            source.session.log_once(f"{source.name}: left out the sheet {sheet.cells.name!r}, which has no text column")
