"""Convert the records of a table or a JSON file to documents, each with a unique id and its date."""

import datetime
import logging
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from papeles.document import Document
from papeles.errors import MAX_DOCUMENT_CHARACTERS, FormatError
from papeles.files import Source, repair_mojibake
from papeles.io.readers.cell_html import strip_html
from papeles.io.readers.columns import (
    Columns,
    choose_columns,
    find_columns,
    find_date_column,
    find_id_column,
    find_option_column,
    get_text_names,
)
from papeles.text.calendar import count_day_orders, read_date

SAMPLE_SIZE = 60  # records
MAX_RECORD_CHARACTERS = 3 * MAX_DOCUMENT_CHARACTERS  # with room for other fields and for escapes
_MAX_DATE_WARNINGS = 10  # for each table; further unreadable dates are only counted


class Record(NamedTuple):
    fields: dict[str, Any]
    location: str  # its file and row
    problem: str | None = None  # why it must be skipped


class InvalidCell(str):
    """Stands for a cell that has no value, such as a spreadsheet's `#N/A`. The string describes it."""


type Item = Record | Document | FormatError  # JSON Lines may hold analysed documents among its records


def _repair_value(value: Any) -> Any:
    return repair_mojibake(value) if isinstance(value, str) and not value.isascii() else value


class RecordReader:
    """Reads one table. `read_items` may be called again, since a date such as 03/04/2024 depends on its column."""

    def __init__(
        self,
        read_items: Callable[[], Iterator[Item]],
        source: Source,
        is_only_table: bool = True,
        null_text: str | None = None,
    ) -> None:
        """The only table of a run numbers its documents if they have no ids. `null_text` replaces a null text."""
        self.read_items, self.source, self.null_text = read_items, source, null_text
        self.is_only_table = is_only_table and not source.session.has_several_files
        self._is_day_first: dict[str, bool] = {}  # by column
        self._unreadable_count = self._dated_count = self._undated_count = 0
        self._empty_count, self._first_empty_location = 0, ""

    def read_documents(self) -> Iterator[Document | FormatError]:
        items, first_items = enumerate(self.read_items(), 1), []
        for number, item in items:
            if isinstance(item, Record):
                first_items = [(number, item), *islice(items, SAMPLE_SIZE - 1)]
                break
            yield item
        if records := [item for _, item in first_items if isinstance(item, Record)]:
            self._choose_columns(records)
        for number, item in chain(first_items, items):
            if not isinstance(item, Record):
                yield item
            elif not self._is_empty_row(item):
                yield self._create_document(item, number)
        self._log_totals()

    def _read_records(self) -> Iterator[Record]:
        return (item for item in self.read_items() if isinstance(item, Record))

    def _is_empty_row(self, record: Record) -> bool:
        """Formulas that were copied down past the end of a table leave rows of errors."""
        is_textless = self.null_text is not None and record.fields.get(self._columns.text) is None
        return is_textless and all(isinstance(value, InvalidCell | None) for value in record.fields.values())

    def _choose_columns(self, records: list[Record]) -> None:
        source = self.source
        sample = [{_repair_value(name): value for name, value in record.fields.items()} for record in records]
        for name in filter(None, (source.text_column, source.id_column, source.date_column)):
            if not any(find_option_column(name, fields) for fields in sample):  # a later JSON record may have it
                sample += islice((r.fields for r in self._read_records() if find_option_column(name, r.fields)), 1)
        self._columns = choose_columns(sample, source, records[0].location)
        self._sample_names = {name for fields in sample for name in fields}

    def _adapt_columns(self, fields: dict[str, Any]) -> Columns:
        """JSON records need not have the same fields: look among those that the sample lacked."""
        text, id_column, date_column = self._columns
        if text not in fields and len(others := find_columns(fields, get_text_names(self.source))) == 1:
            text = others[0]
        if new_names := [name for name in fields if name not in self._sample_names]:
            if id_column not in fields and not self.source.id_column:
                id_column = find_id_column(new_names, text) or id_column
            if date_column not in fields and not self.source.date_column:
                date_column = find_date_column(new_names, text, [fields], self.source) or date_column
        return Columns(text, id_column, date_column)

    def _create_document(self, record: Record, number: int) -> Document | FormatError:
        needs_text = self.source.session.needs_text
        fields = {_repair_value(name): value for name, value in record.fields.items()}
        columns = self._adapt_columns(fields)
        text = fields.pop(columns.text, None)
        text = self.null_text if text is None else text
        fields = {name: _repair_value(value) for name, value in fields.items()}
        date_value, given_id = fields.get(columns.date or ""), fields.pop(columns.id or "", None)
        if record.problem or type(text) is not str:
            cause = "missing" if text is None else text if isinstance(text, InvalidCell) else "not text"
            problem = record.problem or f"its {columns.text} is {cause}"
            return FormatError(f"{record.location}: document {repr(given_id or number)[:40]}: {problem}")
        if not text or text.isspace():
            self._empty_count += 1
            self._first_empty_location = self._first_empty_location or record.location
        default_id = number if self.is_only_table and not columns.id else record.location
        return Document(
            strip_html(_repair_value(text)) if needs_text else text,
            id=self._create_unique_id(given_id, default_id, record.location),
            meta={name: None if isinstance(value, InvalidCell) else value for name, value in fields.items()},
            date=self._read_date(date_value, columns.date or "", record.location),
        )

    def _create_unique_id(self, given_id: Any, default_id: str | int, location: str) -> str | int:
        """Output tables join on the id, so no two documents may share one."""
        if isinstance(given_id, float) and given_id.is_integer():  # pandas saves integers with gaps as floats
            given_id = int(given_id)
        if isinstance(given_id, InvalidCell | None) or given_id != given_id or not str(given_id).strip():
            given_id = default_id
        session = self.source.session
        if hash(str(given_id)) in session.ids:
            message = f"{location}: the id {given_id!r} is taken, so repeated ids get their file and row"
            session.log_once(message, topic="ids")
            return f"{given_id} ({location})"
        session.ids.add(hash(str(given_id)))
        return given_id if type(given_id) in (str, int) else str(given_id)

    def _read_date(self, value: Any, column: str, location: str) -> datetime.date | None:
        if not value:
            self._undated_count += 1
            return None
        self._dated_count += 1
        try:
            date = read_date(value)
            if date and date.day <= 12 and (month_first := read_date(value, day_first=False)) != date:
                if column not in self._is_day_first:
                    self._is_day_first[column] = self._detect_day_first(column, value, date, month_first)
                return date if self._is_day_first[column] else month_first
            return date
        except FormatError as error:
            self._unreadable_count += 1
            if self._unreadable_count <= _MAX_DATE_WARNINGS:
                self.source.session.log_once(f"{location}: {error}; the document is read with no date")
            return None

    def _detect_day_first(self, column: str, example: Any, *readings: datetime.date | None) -> bool:
        """Decide by the whole column, and log the order unless the column proves it. `readings` has day first first."""
        day_first_count, month_first_count = count_day_orders(r.fields.get(column) for r in self._read_records())
        is_day_first = day_first_count >= month_first_count
        if bool(day_first_count) == bool(month_first_count):
            cause = "has dates in both orders" if day_first_count else "does not show whether the day or month is first"
            order, date = ("day", readings[0]) if is_day_first else ("month", readings[1])
            self.source.session.log_once(
                f"{self.source.name}: {column!r} {cause}; taking the {order} first, so {example} is {date}. "
                "If that is wrong, save the dates as YYYY-MM-DD"
            )
        return is_day_first

    def _log_totals(self) -> None:
        session, name = self.source.session, self.source.name
        if self._empty_count:
            count = f"{self._empty_count} document{'s' * (self._empty_count > 1)}"
            session.log_once(
                f"{name}: {self._columns.text!r} is empty in {count}, first at {self._first_empty_location}"
            )
        if self._unreadable_count > _MAX_DATE_WARNINGS:
            session.log_once(f"{name}: {self._unreadable_count} documents in all have an unreadable date")
        if self._dated_count and self._undated_count:
            total = self._dated_count + self._undated_count
            session.log_once(f"{name}: no date for {self._undated_count} of {total} documents", logging.INFO)
