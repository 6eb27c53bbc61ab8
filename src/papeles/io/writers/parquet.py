"""A table as Parquet."""

import base64
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import msgspec

from papeles.errors import require
from papeles.events.columns import Field, Kind, encode_json, format_value
from papeles.events.tables import Row
from papeles.files import Source
from papeles.io import common
from papeles.io.writers.table import TableWriter

_ROW_GROUP_BYTES = 4 << 20
_ARROW_TYPES: dict[Kind, str] = {
    "text": "string",
    "bool": "bool",
    "int": "int64",
    "optional int": "int64",
    "float": "double",
    "date": "date32",
    "datetime": "timestamp[us]",
    "mixed": "string",
}


def add_arrow_types(fields: Mapping[str, Field], sources: Iterable[Source]) -> dict[str, Field]:
    """Give each field the type that it has in these Parquet files, if they agree."""
    arrow, parquet = require("pyarrow", "tables"), require("pyarrow.parquet", "tables")
    types: dict[str, set[Any]] = {name: set() for name in fields}
    for source in sources:
        try:
            with source.open_binary() as stream:
                schema = parquet.read_schema(stream)
        except arrow.ArrowException, OSError:
            continue  # the reader reports the error
        for column in schema:
            if column.name in types and not arrow.types.is_null(column.type):
                types[column.name].add(column.type)
    return {
        name: field._replace(arrow_type=types[name].pop()) if len(types[name]) == 1 else field
        for name, field in fields.items()
    }


class Writer(TableWriter):
    def __init__(self, options: common.WriterOptions) -> None:
        super().__init__(options)
        self.arrow = require("pyarrow", "tables")
        self.convert = self._write_table

    def convert_field(self, value: Any, field: Field) -> Any:
        if self._needs_packing(field):
            return None if value is None else self._pack_value(value, field)
        return format_value(value) if field.kind == "mixed" else value

    def _needs_packing(self, field: Field) -> bool:
        """JSON would lose zones, nanoseconds and the like, so such a value is staged in Arrow's own encoding."""
        return field.arrow_type is not None and field.kind not in ("text", "bool", "optional int", "date")

    def _pack_value(self, value: Any, field: Field) -> bytes:
        batch = self.arrow.record_batch([self.arrow.array([value], field.arrow_type)], ["value"])
        stream = self.arrow.BufferOutputStream()
        with self.arrow.ipc.new_stream(stream, batch.schema) as stream_writer:
            stream_writer.write_batch(batch)
        return stream.getvalue().to_pybytes()

    def _build_array(self, cells: Iterable[Any], field: Field) -> Any:
        if self._needs_packing(field):

            @lru_cache(maxsize=1)  # a document's rows are together
            def unpack_value(cell: str) -> Any:
                return self.arrow.ipc.open_stream(base64.b64decode(cell)).read_next_batch()[0][0].as_py()

            return self.arrow.array([cell and unpack_value(cell) for cell in cells], field.arrow_type)
        if field.kind in ("date", "datetime"):
            return (
                self.arrow.array(cells, self.arrow.string())
                .cast(_ARROW_TYPES[field.kind])
                .cast(self._get_arrow_type(field))
            )
        return self.arrow.array(cells, self._get_arrow_type(field))

    def _get_arrow_type(self, field: Field) -> Any:
        return self.arrow.type_for_alias(_ARROW_TYPES[field.kind]) if field.arrow_type is None else field.arrow_type

    def _build_schema(self, fields: list[Field]) -> Any:
        """Without this metadata, pandas reads integers with nulls as floats, and rounds the long ones."""
        schema = self.arrow.schema(zip(self.names, map(self._get_arrow_type, fields), strict=True))
        integers = [
            {"name": column.name, "field_name": column.name, "pandas_type": str(column.type), "metadata": None}
            | {"numpy_type": str(column.type).replace("uint", "UInt").replace("int", "Int")}
            for column, field in zip(schema, fields, strict=True)
            if field.kind != "int" and self.arrow.types.is_integer(column.type)
        ]
        return schema.with_metadata({"pandas": encode_json({"index_columns": [], "columns": integers})})

    def _iter_row_groups(self, staging_path: Path) -> Iterator[list[Row]]:
        rows: list[Row] = []
        size = 0
        for part in self.iter_encoded_rows(staging_path):
            rows += map(msgspec.json.decode, part.splitlines())
            size += len(part)
            if size >= _ROW_GROUP_BYTES:
                yield rows
                rows, size = [], 0
        if rows:
            yield rows

    def _write_table(self, staging_path: Path, target: IO[bytes]) -> None:
        fields = [*(Field(column.kind) for column in self.table.columns), *self.fields.values()]
        schema = self._build_schema(fields)
        with require("pyarrow.parquet", "tables").ParquetWriter(target, schema) as table:
            for rows in self._iter_row_groups(staging_path):
                columns = [*map(self._build_array, zip(*rows, strict=True), fields, strict=True)]
                table.write_table(self.arrow.table(columns, schema=schema))
