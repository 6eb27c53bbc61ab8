"""Load events and statements by their numbers in the store, with each entity under its usual name."""

import sqlite3
from collections.abc import Iterable, Sequence

import msgspec

from papeles.io.writers.wording import Mark
from papeles.store.records import DocumentInfo, EventRow, Party, Statement
from papeles.store.sql import IN_LIST, Store, encode_list

DOCUMENT_COLUMNS = "key, name, title, date, url, model"

_EVENT_FIELDS = "sentence_start start end verb factuality event_type when clause score status".split()
_decode_parties = msgspec.json.Decoder(dict[str, list[tuple[str, int | None]]]).decode
_decode_marks = msgspec.json.Decoder(list[Mark]).decode


def load_document_infos(store: Store, numbers: Iterable[int]) -> dict[int, DocumentInfo]:
    rows = store.execute(
        f"SELECT id, {DOCUMENT_COLUMNS} FROM documents WHERE id {IN_LIST}", [encode_list(set(numbers))]
    )
    return {number: DocumentInfo(*cells) for number, *cells in rows}


def load_entities_by_name(store: Store, name_ids: Iterable[int]) -> dict[int, Party]:
    sql = f"""SELECT names.id, entities.name, entities.id, entities.type
        FROM names JOIN entities ON entities.id = entity WHERE names.id {IN_LIST}"""
    return {name_id: Party(*cells) for name_id, *cells in store.execute(sql, [encode_list(set(name_ids))])}


def select_in_order(store: Store, sql: str, numbers: Sequence[int]) -> list[sqlite3.Row]:
    """Run `sql`, which selects `id` and ends where `IN` belongs, and return the rows in the order of `numbers`."""
    rows = {row["id"]: row for row in store.execute(f"{sql} {IN_LIST}", [encode_list(numbers)])}
    return [rows[number] for number in numbers]


def _load_parties(store: Store, rows: Sequence[sqlite3.Row]) -> list[dict[str, tuple[Party, ...]]]:
    records = [_decode_parties(row["parties"]) for row in rows]
    name_ids = (name_id for record in records for party in record.values() for _, name_id in party if name_id)
    entities = load_entities_by_name(store, name_ids)
    return [
        {
            part: tuple(dict.fromkeys(entities[name_id] if name_id else Party(text) for text, name_id in party))
            for part, party in record.items()
        }
        for record in records
    ]


def load_events(store: Store, numbers: Sequence[int]) -> list[EventRow]:
    sql = """SELECT events.*, text, sentences.start AS sentence_start
        FROM events JOIN sentences ON sentences.id = sentence WHERE events.id"""
    rows = select_in_order(store, sql, numbers)
    documents = load_document_infos(store, (row["document"] for row in rows))
    return [
        EventRow(
            row_id=row["event_id"],
            document=documents[row["document"]],
            sentence=row["text"],
            negated=bool(row["negated"]),
            marks=_decode_marks(row["roles"]),
            who=parties.get("who", ()),
            whom=parties.get("whom", ()),
            said_by=parties.get("said_by", ()),
            where=parties.get("where", ()),
            criticised=parties.get("criticised", ()),
            **{name: row[name] for name in _EVENT_FIELDS},
        )
        for row, parties in zip(rows, _load_parties(store, rows), strict=True)
    ]


def load_statements(store: Store, numbers: Sequence[int]) -> list[Statement]:
    return _make_statements(store, select_in_order(store, "SELECT * FROM statements WHERE id", numbers))


def load_quotes(store: Store, numbers: Sequence[int]) -> list[Statement]:
    sql = "SELECT *, quote_id AS row_id, quote AS text FROM quotes WHERE id"
    return _make_statements(store, select_in_order(store, sql, numbers))


def _make_statements(store: Store, rows: Sequence[sqlite3.Row]) -> list[Statement]:
    documents = load_document_infos(store, (row["document"] for row in rows))
    return [
        Statement(
            document=documents[row["document"]],
            said_by=parties["said_by"],
            direct=bool(row["direct"]),
            **{name: row[name] for name in ("row_id", "text", "start", "end", "score", "status")},
        )
        for row, parties in zip(rows, _load_parties(store, rows), strict=True)
    ]
