"""Whole documents, and single rows by their stable ids."""

import re

from msgspec.structs import replace

from papeles.document import Document, Entity
from papeles.events.resolution.appearances import DocumentNames
from papeles.events.resolution.registry import split_aliases
from papeles.store.analyses import load_analysis
from papeles.store.changes import DocumentEditor, load_changes
from papeles.store.full_text import decode_name_spans
from papeles.store.records import Correction, DocumentInfo, DocumentView, EventRow, NameSpan, Page, Statement, Totals
from papeles.store.rows import (
    DOCUMENT_COLUMNS,
    load_document_infos,
    load_entities_by_name,
    load_events,
    load_quotes,
    load_statements,
)
from papeles.store.sql import IN_LIST, Store, encode_list
from papeles.store.updates import find_document_number

CORRECTION_COLUMNS = "id, action, created, subject, value, row_id, substr(row_id, 1, instr(row_id, '-') - 1)"
_ROW_ID = re.compile(r"([0-9a-f]+)-([0-9]{1,9})(?:-([0-9]{1,9}))?")


def get_totals(store: Store) -> Totals:
    sql = (
        "SELECT count(*), coalesce(sum(words), 0), (SELECT count(*) FROM entities), min(date), max(date) FROM documents"
    )
    return Totals(*store.execute(sql).fetchone())


def list_documents(store: Store, offset: int = 0, limit: int = 50) -> Page[DocumentInfo]:
    """List the documents, newest first."""
    sql = f"SELECT {DOCUMENT_COLUMNS} FROM documents ORDER BY date DESC, id DESC LIMIT ? OFFSET ?"
    [total] = store.execute("SELECT count(*) FROM documents").fetchone()
    return Page([DocumentInfo(*row) for row in store.execute(sql, (limit, offset))], total, offset)


def find_documents(store: Store, name: str) -> list[DocumentInfo]:
    """Return the documents whose key, or id in their input, is `name`."""
    sql = f"SELECT {DOCUMENT_COLUMNS} FROM documents WHERE key = :name OR name = :name ORDER BY id"
    return [DocumentInfo(*row) for row in store.execute(sql, {"name": name})]


def list_documents_to_reanalyse(store: Store, model_name: str | None) -> list[int]:
    """Return the numbers of the documents that `model_name` did not analyse, or of all if it is None."""
    sql = "SELECT id FROM documents WHERE :model IS NULL OR model IS NOT :model ORDER BY id"
    return [number for (number,) in store.execute(sql, {"model": model_name})]


def load_raw_document(store: Store, number: int) -> Document:
    """Return a document as its input gave it."""
    return replace(load_analysis(store, number), sentences=(), model=None, entities=(), quotes=())


def load_corrected_document(store: Store, number: int) -> Document:
    """Return a document with its corrections applied, and its entities under the names that its text gives them."""
    [key] = store.execute("SELECT key FROM documents WHERE id = ?", [number]).fetchone()
    return DocumentEditor(load_analysis(store, number), load_changes(store, key)).document


def load_document(store: Store, number: int) -> Document:
    """Return a document with its corrections applied, and its entities as the store knows them."""
    document = load_corrected_document(store, number)
    names = DocumentNames(document)
    sql = f"""SELECT names.id AS name_id, entities.* FROM names JOIN entities ON entities.id = entity
        WHERE names.id {IN_LIST}"""
    rows = {row["name_id"]: row for row in store.execute(sql, [encode_list(names.appearances)])}

    def resolve(entity: Entity) -> Entity:
        row = rows.get(appearance.name_id) if (appearance := names.by_entity_id.get(entity.id)) else None
        if row is None:
            return entity
        aliases = tuple(split_aliases(row["aliases"]))
        return replace(entity, name=row["name"], type=row["type"], store_id=row["id"], aliases=aliases)

    return replace(document, entities=tuple(map(resolve, document.entities)))


def get_document(store: Store, key: str) -> DocumentView | None:
    number = find_document_number(store, key)
    if number is None:
        return None

    def select_column(column: str, table: str, condition: str = "1") -> list:
        sql = f"SELECT {column} FROM {table} WHERE document = ? AND {condition} ORDER BY start, id"
        return [value for (value,) in store.execute(sql, [number])]

    spans = [span for names in select_column("names", "sentences") for span in decode_name_spans(names)]
    entities = load_entities_by_name(store, (name_id for name_id, _, _ in spans))
    sql = f"SELECT {CORRECTION_COLUMNS} FROM corrected_documents JOIN corrections ON id = correction WHERE key = ?"
    return DocumentView(
        info=load_document_infos(store, [number])[number],
        document=load_document(store, number),
        names=[NameSpan(start, end, entities[name_id]) for name_id, start, end in spans],
        statements=load_statements(store, select_column("id", "statements", "kind != 'claim'")),
        events=load_events(store, select_column("id", "events")),
        corrections=[Correction(*row) for row in store.execute(sql, [key])],
    )


def get_row(store: Store, row_id: str) -> EventRow | Statement | None:
    """Return the event or quotation with `row_id`, or the one that a later analysis found on the same words."""
    match = _ROW_ID.fullmatch(row_id)
    number = find_document_number(store, match[1]) if match else None
    if match is None or number is None:
        return None
    parameters = {"document": number, "start": int(match[2]), "end": int(match[3] or 0)}
    if match[3] is None:
        sql = """SELECT id FROM events WHERE document = :document AND start <= :start AND :start < "end"
            ORDER BY start DESC"""
        row = store.execute(sql, parameters).fetchone()
        return row and load_events(store, [row[0]])[0]
    sql = """SELECT id, 1.0 * (min("end", :end) - max(start, :start)) / (max("end", :end) - min(start, :start))
        AS overlap FROM quotes WHERE document = :document AND overlap >= 0.5 ORDER BY overlap DESC"""
    row = store.execute(sql, parameters).fetchone()
    return row and load_quotes(store, [row[0]])[0]
