"""Read a column of texts from a Parquet file."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from papeles.document import Document
from papeles.errors import FormatError, require
from papeles.files import Source
from papeles.io.readers.columns import find_columns, get_text_names
from papeles.io.readers.records import Record, RecordReader

_BATCH_SIZE = 256
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def read(source: Source) -> Iterator[Document | FormatError]:
    return RecordReader(lambda: _read_records(source), source).read_documents()


def _read_records(source: Source) -> Iterator[Record]:
    arrow, parquet = require("pyarrow", "tables"), require("pyarrow.parquet", "tables")
    partition_fields = _get_partition_fields(source.path)
    try:
        with source.open_binary() as stream:
            file = parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            frequencies = _get_period_frequencies(file.schema_arrow)
            batches = file.iter_batches(_BATCH_SIZE)
            if not find_columns(file.schema_arrow.names, get_text_names(source)):  # it may be nested, as `post.body`
                batches = (arrow.Table.from_batches([batch]).flatten() for batch in batches)
            rows = (row for batch in batches for row in batch.to_pylist())
            for row_number, row in enumerate(rows, 1):
                row |= {name: _format_period(row[name], frequency) for name, frequency in frequencies.items()}
                yield Record(partition_fields | row, f"{source.name}:{row_number}")
    except (arrow.ArrowException, ValueError, OverflowError) as error:
        raise FormatError(f"{source.name}: damaged, or not a Parquet file ({error})") from error


def _get_partition_fields(path: Path) -> dict[str, Any]:
    """A partitioned data set keeps some columns in the names of directories: `date=2024-03-05/part-0.parquet`."""
    fields: dict[str, Any] = {}
    for directory in path.absolute().parents:
        name, separator, value = map(unquote, directory.name.partition("="))
        if not (name and separator):
            break
        is_integer = re.fullmatch(r"0|-?[1-9][0-9]{0,17}", value)
        fields = {name: None if value == _NULL_PARTITION else int(value) if is_integer else value} | fields
    return fields


def _get_period_frequencies(schema: Any) -> dict[str, str]:
    """pandas stores a Period as an integer, and its frequency in the schema's metadata."""
    columns = json.loads((schema.metadata or {}).get(b"pandas", "{}")).get("columns", ())
    matches = {
        column.get("field_name"): re.fullmatch(r"period\[(.+)]", str(column.get("numpy_type"))) for column in columns
    }
    return {name: match[1] for name, match in matches.items() if match and name in schema.names}


def _format_period(ordinal: int | None, frequency: str) -> str | None:
    return None if ordinal is None else str(require("pandas", "tables").Period(ordinal=ordinal, freq=frequency))
