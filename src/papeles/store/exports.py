"""Stream the rows of a search or an answer as documents for any writer, one document in memory at a time."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter

import msgspec
from msgspec.structs import replace

from papeles.document import Document, Quote
from papeles.events.columns import Field, infer_fields
from papeles.store.documents import load_document
from papeles.store.questions import get_question, list_answer_rows
from papeles.store.records import Query
from papeles.store.search import Search
from papeles.store.sql import IN_LIST, Store, encode_list


def get_fields(store: Store) -> dict[str, Field]:
    """Return the documents' other fields, for `WriterOptions.meta`."""
    rows = store.execute("SELECT fields FROM documents ORDER BY id")
    return infer_fields(msgspec.json.decode(fields) for (fields,) in rows)


def _keep_rows(document: Document, frame_starts: Collection[int], quotes: Collection[Quote]) -> Document:
    sentences = (replace(s, frames=tuple(f for f in s.frames if f.start in frame_starts)) for s in document.sentences)
    return replace(document, sentences=tuple(sentences), quotes=tuple(quotes))


def _group_by_document(store: Store, table: str, numbers: list[int]) -> dict[int, list[int]]:
    """Order the documents by their first row in `numbers`."""
    sql = f"SELECT document, value FROM json_each(?) CROSS JOIN {table} ON {table}.id = value"
    groups: dict[int, list[int]] = {}
    for document, rows in groupby(store.execute(sql, [encode_list(numbers)]), itemgetter(0)):
        groups.setdefault(document, []).extend(number for _, number in rows)
    return groups


def stream_search(store: Store, query: Query) -> Iterator[Document]:
    """Yield each document that has a hit, newest first, with only the matching events and the hits' quotations."""
    search = Search(store, query)
    hits = search.sort_sentences(search.find_sentences())
    for number, sentences in _group_by_document(store, "sentences", hits).items():
        document = load_document(store, number)
        spans = store.execute(
            f'SELECT start, "end" FROM sentences WHERE id {IN_LIST}', [encode_list(sentences)]
        ).fetchall()
        speakers = {entity.id for entity in document.entities if entity.store_id in query.speaker}
        speakers |= {entity.id for entity in document.entities if not speakers.isdisjoint(entity.members)}
        quotes = [
            quote
            for quote in document.quotes
            if (not query.speaker or quote.said_by in speakers)
            and any(quote.start < end and start < quote.end for start, end in spans)
        ]
        yield _keep_rows(document, {start for (start,) in search.select_events("start", sentences)}, quotes)


def stream_answer(store: Store, key: str, entity_id: int | None = None, words: str = "") -> Iterator[Document]:
    """Yield each document that has a row of the answer, with only those events or, as quotations, those statements."""
    table = "statements" if get_question(key).gives_statements else "events"
    for number, numbers in _group_by_document(store, table, list_answer_rows(store, key, entity_id, words)).items():
        document = load_document(store, number)
        rows = store.execute(f"SELECT * FROM {table} WHERE id {IN_LIST} ORDER BY start", [encode_list(numbers)])
        if table == "events":
            yield _keep_rows(document, {row["start"] for row in rows}, ())
            continue
        quotes = {(quote.start, quote.end): quote for quote in document.quotes}
        sources = {frame.start: frame.said_by for frame in document.frames}
        statements = [
            quotes[row["start"], row["end"]]
            if row["kind"] != "claim"
            else Quote(row["text"], row["start"], row["end"], sources[int(row["row_id"].partition("-")[2])], False)
            for row in rows
        ]
        yield _keep_rows(document, (), statements)
