"""Read uploaded files and add their documents to the store. This runs in a worker process."""

import datetime
import logging
import os
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from papeles.batch.counts import DocumentCounts
from papeles.batch.results import DocumentResult
from papeles.document import Document
from papeles.errors import FormatError
from papeles.io.common import WriterOptions
from papeles.io.inputs import Inputs, ReadOptions
from papeles.shards import iter_shards

MAX_MESSAGES = 50


@dataclass(frozen=True)
class ImportJob:
    """Each of `paths` is alone in its directory, under the name that the user gave it."""

    store_path: Path
    model: str
    paths: list[Path]
    pasted: list[Document]
    options: ReadOptions
    default_date: datetime.date | None


@dataclass
class Progress:
    counts: DocumentCounts = field(default_factory=DocumentCounts)
    done_shards: int = 0
    total_shards: int | None = None  # unknown until the files have been read
    messages: list[str] = field(default_factory=list)
    omitted_message_count: int = 0


class _MessageCollector(logging.Handler):
    def __init__(self, job: ImportJob, progress: Progress) -> None:
        super().__init__()
        self.progress = progress
        self.directory_prefixes = [f"{path.parent}{os.sep}" for path in job.paths]

    def emit(self, record: logging.LogRecord) -> None:
        if len(self.progress.messages) >= MAX_MESSAGES:
            self.progress.omitted_message_count += 1
            return
        message = record.getMessage()
        for prefix in self.directory_prefixes:
            message = message.replace(prefix, "")
        self.progress.messages.append(message)


def _read_documents(job: ImportJob, counts: DocumentCounts) -> Iterator[Document]:
    def skip_document(error: FormatError) -> None:
        counts.read += 1
        counts.skip(error)

    def read_files() -> Iterator[Document]:
        with Inputs(job.paths, job.options) as inputs:
            for source in inputs.sources:
                source.name = source.path.name  # it becomes the id, which must not depend on the temporary directory
            try:
                yield from inputs.documents(skip_document)
            except FormatError as error:
                skip_document(error)

    documents: Iterable[Document]
    for documents in (job.pasted, read_files()):
        for document in documents:
            counts.read += 1
            yield document if document.date else replace(document, date=job.default_date)


def run_import(job: ImportJob, send: Callable[[Progress], None]) -> None:
    """Send the progress after each step. The new documents are spooled first, so that their total is known."""
    from papeles.batch.job import Job, PipelineConfig, get_model_identity
    from papeles.batch.store_sink import StoreSink

    progress, sink = Progress(), StoreSink(job.store_path)
    log = logging.getLogger("papeles")
    log.addHandler(_MessageCollector(job, progress))
    log.setLevel(logging.INFO)
    analyse = Job(PipelineConfig(job.model, get_model_identity(job.model)), "sqlite", WriterOptions())

    def analyse_shards(spool: IO[bytes], shard_count: int) -> Iterator[Iterable[DocumentResult]]:
        progress.total_shards = shard_count
        for progress.done_shards in range(shard_count):
            send(progress)
            yield analyse(pickle.load(spool))

    try:
        with tempfile.TemporaryFile() as spool:
            shard_count = 0
            for shard in iter_shards(sink.select_new(_read_documents(job, progress.counts), progress.counts)):
                pickle.dump(shard, spool)
                shard_count += 1
                send(progress)
            spool.seek(0)
            sink.write_results(analyse_shards(spool, shard_count), progress.counts)
    finally:
        send(progress)
