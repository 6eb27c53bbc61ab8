"""A table as an Excel workbook, with a frozen header and filters. No cell is ever a formula."""

import datetime
import io
import logging
import math
import tempfile
import traceback
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import IO, Any

from papeles.errors import PapelesError, require
from papeles.events.columns import Field, format_value
from papeles.events.tables import Row
from papeles.io import common
from papeles.io.writers.table import TableWriter

log = logging.getLogger(__name__)

MAX_ROWS, MAX_COLUMNS, MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767  # of a sheet; a cell's length is in UTF-16 units
_EXACT_DIGITS = 15
_FIRST_YEAR = 1901  # Excel's calendar is wrong in 1900, and has nothing before
_WIDTHS = {"sentence": 70, "quote": 90, "ids": 40}
_WIDTHS |= dict.fromkeys(("who", "whom", "said_by", "name", "Source", "Target", "arg0", "arg1", "arg2"), 26)


def _to_cell(value: Any) -> Any:
    """Keep a value that Excel holds exactly. A date becomes a list of its ISO form, and anything else text."""
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, int | Decimal) and Decimal(f"{value:.{_EXACT_DIGITS}g}") == value and -1e15 < value < 1e15:
        return value if isinstance(value, int) else float(value)
    is_plain_time = type(value) is datetime.datetime and not value.tzinfo and not value.microsecond
    if (is_plain_time or type(value) is datetime.date) and value.year >= _FIRST_YEAR:
        return [value.isoformat()]
    return format_value(value)


class Writer(TableWriter):
    def __init__(self, options: common.WriterOptions) -> None:
        super().__init__(options)
        self.xlsxwriter = require("xlsxwriter", "tables")
        self.convert = self._write_workbook
        self.truncated_count = self.row_count = 0
        if len(self.names) > MAX_COLUMNS:
            raise PapelesError(f"a sheet takes {MAX_COLUMNS:,} columns, not {len(self.names):,}; write CSV or Parquet")

    def check_parts(self, parts: Iterable[bytes]) -> Iterator[bytes]:
        """Stop as soon as the sheet is full, and not after the whole archive is parsed."""
        for part in parts:
            self.row_count += 0 if self.table.query else part.count(b"\n")
            if self.row_count >= MAX_ROWS:
                raise _make_row_limit_error()
            yield part

    def convert_row(self, row: Row) -> Row:
        return [_to_cell(value) if isinstance(value, datetime.date) else value for value in row]

    def convert_field(self, value: Any, field: Field) -> Any:
        return _to_cell(value)

    def _write_workbook(self, staging_path: Path, target: IO[bytes]) -> None:
        archive = io.BytesIO()  # XlsxWriter leaves its zip file open if writing to it fails
        with tempfile.TemporaryDirectory(prefix="papeles-") as directory:
            book = self.xlsxwriter.Workbook(archive, {"constant_memory": True, "tmpdir": directory, "use_zip64": True})
            sheet = book.add_worksheet(self.table.name)
            date_format, datetime_format = (
                book.add_format({"num_format": form}) for form in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss")
            )
            sheet.set_row(0, None, book.add_format({"bold": True}))
            for column, name in enumerate(self.names):
                sheet.set_column(column, column, _WIDTHS.get(name, max(12, min(len(name) + 4, 26))))
                self._write_text(sheet, 0, column, name)
            row_index = 0
            for row_index, row in enumerate(self.iter_rows(staging_path), 1):
                if row_index >= MAX_ROWS:
                    raise _make_row_limit_error()
                for column, cell in enumerate(row):
                    if isinstance(cell, str):
                        self._write_text(sheet, row_index, column, cell)
                    elif isinstance(cell, list):
                        when = datetime.datetime.fromisoformat(cell[0])
                        sheet.write_datetime(
                            row_index, column, when, datetime_format if "T" in cell[0] else date_format
                        )
                    elif cell is not None:
                        sheet.write(row_index, column, cell)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, row_index, len(self.names) - 1)
            if "factuality" in (column.name for column in self.table.columns) and row_index:
                self._shade_unasserted(book, sheet, row_index)
            try:
                book.close()
            except self.xlsxwriter.exceptions.FileCreateError as error:  # such as a full disk
                traceback.clear_frames(error.args[0].__traceback__)  # closes the zip file before `archive` is closed
                raise OSError(f"cannot write the workbook: {error}") from error
        target.write(archive.getbuffer())
        if self.truncated_count:
            log.warning(
                "%d cells were cut at Excel's %d characters, and end in […]; CSV and Parquet keep them whole",
                self.truncated_count,
                MAX_CELL_LENGTH,
            )

    def _write_text(self, sheet: Any, row: int, column: int, text: str) -> None:
        if 2 * len(text) > MAX_CELL_LENGTH and len(encoded := text.encode("utf-16-le")) > 2 * MAX_CELL_LENGTH:
            text = encoded[: 2 * (MAX_CELL_LENGTH - 3)].decode("utf-16-le", "ignore") + "[…]"
            self.truncated_count += 1
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)

    def _shade_unasserted(self, book: Any, sheet: Any, last_row: int) -> None:
        """Colour the rows that must not be read as facts. The rule follows them through any sorting."""
        cell = self.xlsxwriter.utility.xl_rowcol_to_cell(1, self.names.index("factuality"), col_abs=True)
        rule = {
            "type": "formula",
            "criteria": f'=AND({cell}<>"",{cell}<>"asserted")',
            "format": book.add_format({"bg_color": "#FFE9AD"}),
        }
        sheet.conditional_format(1, 0, last_row, len(self.table.columns) - 1, rule)


def _make_row_limit_error() -> PapelesError:
    return PapelesError(
        f"the table has more than the {MAX_ROWS - 1:,} rows that a sheet takes; filter it, or write CSV, Parquet or .db"
    )
