"""Write a list's rows through the command's own writers. This runs in a worker process."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from papeles.document import Document
from papeles.errors import PapelesError
from papeles.events.filters import Filter
from papeles.io.common import Writer, WriterOptions
from papeles.io.registry import writer
from papeles.io.writers import html
from papeles.store.database import open_store
from papeles.store.documents import load_document
from papeles.store.exports import get_fields, stream_answer, stream_search
from papeles.store.records import Query
from papeles.store.sql import Store
from papeles.store.updates import find_document_number

_CHUNK_BYTES = 1 << 16


@dataclass(frozen=True)
class Export:
    """The rows of a `question`, of one document, or else of `query`. All must also pass `event_filter`."""

    store_path: Path
    format: str
    options: WriterOptions
    query: Query
    event_filter: Filter
    question: str | None = None
    entity_id: int | None = None
    document_key: str | None = None
    title: str | None = None
    conditions: dict[str, list[str]] = field(default_factory=dict)


def run_export(export: Export, send: Callable[[bytes], None]) -> None:
    """Send the file in chunks. An error in the options is raised before the first."""
    with open_store(export.store_path) as store:
        output_writer = writer(export.format, replace(export.options, meta=get_fields(store)))
        if isinstance(output_writer, html.Writer):
            output_writer.title, output_writer.conditions = export.title, export.conditions
        parts = output_writer.render_file(map(export.event_filter, _stream_documents(store, export)))
        for chunk in _convert_parts(output_writer, parts) if output_writer.convert else _join_parts(parts):
            send(chunk)


def _stream_documents(store: Store, export: Export) -> Iterable[Document]:
    if export.question:
        return stream_answer(store, export.question, export.entity_id, export.query.words)
    if export.document_key:
        if (number := find_document_number(store, export.document_key)) is None:
            raise PapelesError(f"the store has no document {export.document_key!r}")
        return [load_document(store, number)]
    return stream_search(store, export.query)


def _join_parts(parts: Iterable[bytes]) -> Iterator[bytes]:
    buffer = bytearray()
    for part in parts:
        buffer += part
        if len(buffer) >= _CHUNK_BYTES:
            yield bytes(buffer)
            buffer.clear()
    yield bytes(buffer)


def _convert_parts(output_writer: Writer, parts: Iterable[bytes]) -> Iterator[bytes]:
    assert output_writer.convert
    with tempfile.TemporaryDirectory(prefix="papeles-") as directory, tempfile.TemporaryFile() as target:
        staging_path = Path(directory, "rows")
        with staging_path.open("wb") as stream:
            stream.writelines(parts)
        output_writer.convert(staging_path, target)
        target.seek(0)
        yield from iter(partial(target.read, _CHUNK_BYTES), b"")
