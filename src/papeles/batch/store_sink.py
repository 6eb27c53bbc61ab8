"""The sink that adds a run's documents to a store."""

import logging
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from papeles.batch.counts import DocumentCounts
from papeles.batch.results import DocumentResult
from papeles.document import Document
from papeles.errors import PapelesError
from papeles.store.database import open_store
from papeles.store.indexing import PreparedDocument
from papeles.store.updates import add_batch, iter_batches, select_new_documents
from papeles.store.writer import decode_part

log = logging.getLogger(__name__)


class StoreSink:
    """Commits results in batches. A run that is killed resumes by itself, as the store has what it committed.

    The file is created, or with `overwrite` replaced, only once there is a batch, so bad input changes nothing.
    """

    def __init__(self, path: Path | None, *, overwrite: bool = False, replace: bool = False) -> None:
        if path is None or path.suffix.lower() == ".gz" or (path.exists() and not path.is_file()):
            raise PapelesError("a store must be an uncompressed file; name one with -o, such as archive.db")
        self.path, self.overwrite, self.replace = path, overwrite, replace
        self.foreign_count = 0

    def select_new(self, documents: Iterable[Document], counts: DocumentCounts) -> Iterator[Document]:
        def count_present(document: Document) -> None:
            counts.present += 1

        if self.overwrite or self.replace or not self.path.exists():
            yield from documents
        else:
            with open_store(self.path, write=True, create=True) as store:
                yield from select_new_documents(store, documents, count_present)

    def write_results(self, shards: Iterable[Iterable[DocumentResult]], counts: DocumentCounts) -> None:
        for batch in iter_batches(self._decode_results(shards, counts)):
            self._commit(batch, counts)
        counts.check_totals()
        self._commit([], counts)  # an input with no documents gives an empty store

    def _decode_results(
        self, shards: Iterable[Iterable[DocumentResult]], counts: DocumentCounts
    ) -> Iterator[PreparedDocument]:
        for result in (result for results in shards for result in results):
            if result.error:
                counts.skip(result.error)
                continue
            if result.warning:
                log.warning("%s", result.warning)
            self.foreign_count += result.foreign_count
            counts.written += 1
            yield from map(decode_part, result.parts)

    def _commit(self, batch: list[PreparedDocument], counts: DocumentCounts) -> None:
        if self.overwrite and (path := self.path.resolve()).exists():
            mode = stat.S_IMODE(path.stat().st_mode)
            for suffix in ("-wal", "-shm", ""):
                Path(f"{path}{suffix}").unlink(missing_ok=True)
            path.touch(mode)
        self.overwrite = False
        with open_store(self.path, write=True, create=True) as store:
            duplicate_count = len(batch) - add_batch(store, batch, replace=self.replace)
        counts.written -= duplicate_count
        counts.present += duplicate_count
