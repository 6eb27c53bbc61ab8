"""The base class of the writers of tables."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import batched
from pathlib import Path
from typing import Any

import msgspec

from papeles.document import Document
from papeles.events import network
from papeles.events.columns import Field
from papeles.events.tables import Row, append_fields, get_table
from papeles.io import common

_BATCH_SIZE = 500  # rows
_encode_lines = msgspec.json.Encoder().encode_lines


class TableWriter(common.Writer):
    """Rows are staged as JSON lines, which a resumed run can append to, and are converted at the end."""

    takes_table = True

    def __init__(self, options: common.WriterOptions) -> None:
        super().__init__(options)
        self.table = get_table(options.table)
        self.needs_meta = self.table.items is not None
        self.fields: Mapping[str, Field] = options.meta if self.needs_meta else {}
        self.names = self.table.get_header(self.fields)

    def convert_row(self, row: Row) -> Row:
        """Convert the table's own values to what the format needs."""
        return row

    def convert_field(self, value: Any, field: Field) -> Any:
        raise NotImplementedError

    def encode(self, rows: list[Row]) -> bytes:
        return _encode_lines(rows)

    def render_parts(self, document: Document) -> Iterator[bytes]:
        if self.table.items is None:
            yield _encode_lines([network.summarize_document(document, self.options.filter)])
            return
        values = [document.meta.get(name) for name in self.fields]
        cells = [*map(self.convert_field, values, self.fields.values(), strict=True)]
        yield from self._encode_batches(append_fields(self._convert_rows(self.table.items(document)), values, cells))

    def iter_encoded_rows(self, staging_path: Path) -> Iterator[bytes]:
        """Yield the whole table as `encode` wrote it: by line or, if it is aggregated, by batch."""
        with staging_path.open("rb") as lines:
            if self.table.query is None:
                yield from lines
            else:
                summaries = map(msgspec.json.Decoder(network.Summary).decode, lines)
                yield from self._encode_batches(
                    self._convert_rows(network.merge_summaries(self.table.query, summaries))
                )

    def iter_rows(self, staging_path: Path) -> Iterator[Row]:
        for part in self.iter_encoded_rows(staging_path):
            yield from map(msgspec.json.decode, part.splitlines())

    def _convert_rows(self, items: Iterable[Any]) -> Iterator[Row]:
        return map(self.convert_row, self.table.iter_rows(items))

    def _encode_batches(self, rows: Iterator[Row]) -> Iterator[bytes]:
        return (self.encode(list(batch)) for batch in batched(rows, _BATCH_SIZE, strict=False))
