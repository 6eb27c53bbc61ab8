"""Add, replace and remove documents. Readers see each transaction whole, or not at all."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from papeles.document import Document
from papeles.events.columns import get_document_id
from papeles.events.resolution.registry import EntityRegistry
from papeles.events.rows import compute_document_key
from papeles.store.analyses import load_analysis
from papeles.store.changes import DocumentEditor, load_changes
from papeles.store.indexing import (
    DocumentRows,
    PreparedDocument,
    build_rows,
    compute_fingerprint,
    count_lemmas,
    has_positional_id,
    prepare_document,
)
from papeles.store.sql import IN_LIST, Store, encode_list, write_transaction

# A batch is one transaction. Its limits bound the memory, the wait for other writers, and the work that a kill undoes.
BATCH_SECONDS = 15.0
BATCH_SENTENCES = 8000
_FULL_TEXT_TABLES = ("sentences", "statements")
_INDEXED_COLUMNS = "id, replace(text, char(173), ''), names"  # a soft hyphen would split its word


def select_new_documents(
    store: Store, documents: Iterable[Document], on_present: Callable[[Document], None] = lambda document: None
) -> Iterator[Document]:
    """Yield the documents, raw or analysed, that the store lacks. The others go to `on_present`.

    A document is present if one has its id, text and date, or its id, text and other fields. An id that is only a row
    number or a path does not count, so an export that has grown, or a renamed file, adds only its new texts.
    """
    [last_number] = store.execute("SELECT coalesce(max(id), 0) FROM documents").fetchone()
    matched_counts = Counter[str]()
    for document in documents:
        fingerprint = compute_fingerprint(document)
        sql = "SELECT name FROM documents WHERE fingerprint = ? AND id <= ?"
        names = [name for (name,) in store.execute(sql, (fingerprint, last_number))]
        if names and has_positional_id(document):
            matched_counts[fingerprint] += 1  # an input may repeat a text, and each copy matches one stored document
            is_present = matched_counts[fingerprint] <= len(names)
        else:
            is_present = get_document_id(document) in names
        if is_present or find_document_number(store, compute_document_key(document)):
            on_present(document)
        else:
            yield document


def find_document_number(store: Store, key: str) -> int | None:
    row = store.execute("SELECT id FROM documents WHERE key = ?", [key]).fetchone()
    return row[0] if row else None


def iter_batches(documents: Iterable[PreparedDocument]) -> Iterator[list[PreparedDocument]]:
    batch, sentence_count, deadline = [], 0, time.monotonic() + BATCH_SECONDS
    for document in documents:
        batch.append(document)
        sentence_count += len(document.rows.sentences) + 1
        if sentence_count >= BATCH_SENTENCES or time.monotonic() >= deadline:
            yield batch
            batch, sentence_count, deadline = [], 0, time.monotonic() + BATCH_SECONDS
    if batch:
        yield batch


def add_documents(store: Store, documents: Iterable[Document], *, replace: bool = False) -> int:
    """Add analysed documents in batches, and return how many were written.

    One whose key is present is skipped or, with `replace`, takes the place of the stored analysis.
    """
    batches = iter_batches(map(prepare_document, documents))
    return sum(add_batch(store, batch, replace=replace) for batch in batches)


def add_batch(store: Store, batch: Sequence[PreparedDocument], *, replace: bool = False) -> int:
    with begin_update(store) as update:
        return sum(update.add_document(document, replace) for document in batch)


def remove_documents(store: Store, keys: Iterable[str]) -> int:
    """Return how many were removed. Their corrections stay, and apply again if the documents are added again."""
    with begin_update(store) as update:
        numbers = {number for key in keys if (number := find_document_number(store, key))}
        for number in numbers:
            update.remove_analysis(number)
            store.execute("DELETE FROM documents WHERE id = ?", [number])
        return len(numbers)


@contextmanager
def begin_update(store: Store) -> Iterator[Update]:
    """Run the block in a transaction, and resolve the entities before it commits."""
    with write_transaction(store):
        update = Update(store)
        yield update
        update.finish()


class Update:
    def __init__(self, store: Store) -> None:
        self.store, self.registry = store, EntityRegistry(store)
        self.lemma_counts = Counter[tuple[str, str]]()
        self.unindexed_documents: set[int] = set()

    def add_document(self, document: PreparedDocument, replace: bool) -> bool:
        execute, number = self.store.execute, find_document_number(self.store, document.key)
        if number and not replace:
            return False
        if number:
            self.remove_analysis(number)
        sql = "INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        [[number]] = execute(sql, (number, document.key, *document.header)).fetchall()
        execute("INSERT INTO analyses VALUES (?, ?)", (number, document.record))
        for form, lemma, count in document.lemmas:
            self.lemma_counts[form, lemma] += count
        if load_changes(self.store, document.key):
            self.rebuild_rows(document.key)
        else:
            self._insert_rows(number, document.date, document.rows)
        return True

    def remove_analysis(self, number: int) -> None:
        for form, lemma, count in count_lemmas(load_analysis(self.store, number)):
            self.lemma_counts[form, lemma] -= count
        self._delete_rows(number)
        self.store.execute("DELETE FROM analyses WHERE document = ?", [number])

    def rebuild_rows(self, key: str) -> None:
        """Derive a document's rows again from its analysis and its corrections, if the store has it."""
        if number := find_document_number(self.store, key):
            editor = DocumentEditor(load_analysis(self.store, number), load_changes(self.store, key))
            date = editor.document.date.isoformat() if editor.document.date else None
            self._delete_rows(number)
            self._insert_rows(number, date, build_rows(editor.document, editor.quote_statuses))

    def _insert_rows(self, number: int, date: str | None, rows: DocumentRows) -> None:
        sentence, event, quote, statement = (
            self.store.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0]
            for table in ("sentences", "events", "quotes", "statements")
        )
        self._insert("sentences", [(n, number, *row) for n, row in enumerate(rows.sentences, sentence)])
        self._insert("events", [(n, number, sentence + row[0], *row[1:]) for n, row in enumerate(rows.events, event)])
        self._insert("quotes", [(n, number, sentence + row[0], *row[1:]) for n, row in enumerate(rows.quotes, quote)])
        self._insert("statements", [(n, number, *row) for n, row in enumerate(rows.statements, statement)])
        self._insert("participants", [(name, part, event + index) for name, part, index in rows.participants])
        self._insert("speakers", [(name, statement + index) for name, index in rows.speakers])
        self.registry.add_document(number, date, rows.appearances)
        self.unindexed_documents.add(number)

    def _insert(self, table: str, rows: Sequence[tuple[object, ...]]) -> None:
        if rows:
            self.store.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def _delete_rows(self, number: int) -> None:
        execute = self.store.execute
        for table in _FULL_TEXT_TABLES if number not in self.unindexed_documents else ():
            execute(
                f"""INSERT INTO {table}_fts ({table}_fts, rowid, text, names)
                SELECT 'delete', {_INDEXED_COLUMNS} FROM {table} WHERE document = ?""",
                [number],
            )
        execute("DELETE FROM participants WHERE event IN (SELECT id FROM events WHERE document = ?)", [number])
        execute("DELETE FROM speakers WHERE statement IN (SELECT id FROM statements WHERE document = ?)", [number])
        for table in ("events", "quotes", "statements", "sentences"):
            execute(f"DELETE FROM {table} WHERE document = ?", [number])
        self.registry.remove_document(number)

    def finish(self) -> None:
        """Update the full-text indexes with one statement each, since FTS5 writes a segment for every statement."""
        execute, entity_ids = self.store.execute, encode_list(sorted(self.registry.refresh()))
        for table in _FULL_TEXT_TABLES:
            execute(
                f"""INSERT INTO {table}_fts (rowid, text, names)
                SELECT {_INDEXED_COLUMNS} FROM {table} WHERE document {IN_LIST} ORDER BY id""",
                [encode_list(self.unindexed_documents)],
            )
        execute(f"DELETE FROM entities_fts WHERE rowid {IN_LIST}", [entity_ids])
        execute(
            f"""INSERT INTO entities_fts (rowid, names)
            SELECT id, name || ' | ' || aliases FROM entities WHERE id {IN_LIST}""",
            [entity_ids],
        )
        counts = sorted(self.lemma_counts.items())
        sql = "INSERT INTO lemmas VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count"
        self.store.executemany(sql, [(*pair, count) for pair, count in counts if count])
        sql = "DELETE FROM lemmas WHERE form = ? AND lemma = ? AND count <= 0"
        self.store.executemany(sql, [pair for pair, count in counts if count < 0])
