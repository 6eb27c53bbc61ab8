"""A table as CSV, for a spreadsheet to open."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

from papeles.events.columns import Field, format_value
from papeles.events.tables import Row
from papeles.io import common
from papeles.io.common import CONTROLS, replace_controls
from papeles.io.writers.table import TableWriter

_SIGNS = "-+=@＝＋－＠"
_FORMULA = re.compile(rf"[\t\r]|\s*[{_SIGNS}]")
_NUMBER = re.compile(r"[-+]\d+([.,]\d+)*")
# A spreadsheet that expects another delimiter starts a cell after one of these, whatever the quoting.
_FORMULA_INSIDE = re.compile(
    rf"""(?: [;,\t] (?= "*+ (?: \ *+[=＝] | (?![-+][\d.,]+(?:\ [^\W\d]|$|[\])])) [{_SIGNS}] ) )  # not a mere number
           | [\r\n] (?= "*+ (?: \ *+[=＝] | [{_SIGNS}] [^\r\n(|]*+ [(|] ) ) )  # not a mere line of dialogue""",
    re.VERBOSE,
)
_MAY_NEED_ESCAPING = re.compile(f"[{_SIGNS}{CONTROLS}\t\r]")


def escape_formula(value: Any) -> Any:
    """Keep a spreadsheet from running any part of a cell as a formula, and a terminal from obeying it."""
    if not isinstance(value, str) or not _MAY_NEED_ESCAPING.search(value) or _NUMBER.fullmatch(value):
        return value
    text = _FORMULA_INSIDE.sub(r"\g<0>'", replace_controls(value))
    return f"'{text}" if _FORMULA.match(text) else text


def encode_rows(rows: Iterable[Iterable[Any]], delimiter: str) -> bytes:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue().encode()


def encode_header(names: Iterable[str], delimiter: str) -> bytes:
    return "\ufeff".encode() + encode_rows(
        [map(escape_formula, names)], delimiter
    )  # Excel needs the mark to read UTF-8


class Writer(TableWriter):
    def __init__(self, options: common.WriterOptions) -> None:
        super().__init__(options)
        self.convert = self._write_aggregated if self.table.query else None

    def render_header(self) -> bytes:
        return b"" if self.table.query else encode_header(self.names, self.options.delimiter)

    def convert_row(self, row: Row) -> Row:
        return [cell and escape_formula(cell) for cell in row]

    def convert_field(self, value: Any, field: Field) -> Any:
        return value if isinstance(value, int | float) else escape_formula(format_value(value))

    def encode(self, rows: list[Row]) -> bytes:
        return encode_rows(rows, self.options.delimiter)

    def _write_aggregated(self, staging_path: Path, target: IO[bytes]) -> None:
        target.write(encode_header(self.names, self.options.delimiter))
        target.writelines(self.iter_encoded_rows(staging_path))
