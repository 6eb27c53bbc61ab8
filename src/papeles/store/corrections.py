"""Users' corrections. Each is a row of `corrections`, apart from the model's output, whose deletion undoes it."""

import datetime
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import replace

from papeles.document import Document
from papeles.errors import PapelesError
from papeles.events.filters import EVENT_TYPES, FACTUALITIES, get_speaker_name
from papeles.events.participants import Entities, entities_by_id, label
from papeles.events.resolution.appearances import DocumentNames, compute_name_id
from papeles.events.resolution.lexicon import make_key
from papeles.events.rows import events_of
from papeles.store.changes import Cell, Change, EntityChange, EventChange, NamesakeChange, QuoteChange, decode_change
from papeles.store.documents import CORRECTION_COLUMNS, get_row, load_corrected_document
from papeles.store.entities import find_exact_entities, get_entity, resolve_entity
from papeles.store.records import Correction, EntityInfo, EventRow, Page, ReviewStatus, Statement
from papeles.store.rows import load_entities_by_name
from papeles.store.sql import Store
from papeles.store.updates import Update, begin_update, find_document_number
from papeles.text.names import fold_text

EVENT_CELLS = ("who", "whom", "said_by", "where", "when", "factuality", "event_type", "verb")
_CHOICES = {"factuality": FACTUALITIES, "event_type": EVENT_TYPES}
_PERIOD = re.compile(r"[0-9]{4}(-[0-9]{2}){0,2}")


def list_corrections(store: Store, offset: int = 0, limit: int = 50) -> Page[Correction]:
    """List the corrections in force, latest first."""
    sql = f"SELECT {CORRECTION_COLUMNS} FROM corrections ORDER BY id DESC LIMIT ? OFFSET ?"
    [total] = store.execute("SELECT count(*) FROM corrections").fetchone()
    return Page([Correction(*row) for row in store.execute(sql, (limit, offset))], total, offset)


def undo_correction(store: Store, correction_id: int | None = None) -> Correction:
    """Undo one correction, by default the latest, and return it."""
    with begin_update(store) as update:
        sql = f"SELECT {CORRECTION_COLUMNS} FROM corrections WHERE id = coalesce(?, (SELECT max(id) FROM corrections))"
        row = store.execute(sql, [None if correction_id is None else str(correction_id)]).fetchone()
        if row is None:
            raise PapelesError(
                "there is no correction to undo" if correction_id is None else f"there is no correction {correction_id}"
            )
        keys = store.execute(
            "DELETE FROM corrected_documents WHERE correction = ? RETURNING key", [row["id"]]
        ).fetchall()
        store.execute("DELETE FROM corrections WHERE id = ?", [row["id"]])
        _apply(update, [key for (key,) in keys])
        return Correction(*row)


def _record(
    update: Update,
    summary: tuple[str, str, str | None],
    change: Change,
    keys: Collection[str] = (),
    row_id: str | None = None,
) -> Correction:
    """Save `change` and apply it to the documents with `keys`. `summary` is its action, subject and value."""
    action, subject, value = summary
    created = datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")
    [row] = update.store.execute(
        f"INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING {CORRECTION_COLUMNS}",
        (action, created, subject, value, row_id, msgspec.json.encode(change).decode()),
    ).fetchall()
    update.store.executemany("INSERT INTO corrected_documents VALUES (?, ?)", [(key, row["id"]) for key in keys])
    _apply(update, keys)
    return Correction(*row)


def _apply(update: Update, document_keys: Collection[str]) -> None:
    """Rebuild the documents' rows or, if there are none, the pins and labels, in which a later correction wins."""
    for key in document_keys:
        update.rebuild_rows(key)
    if document_keys:
        return
    store = update.store
    changes = map(
        decode_change,
        [row[0] for row in store.execute("SELECT change FROM corrections WHERE row_id IS NULL ORDER BY id")],
    )
    entity_changes = [change for change in changes if isinstance(change, EntityChange)]
    pins = {(key, office): entity_id for change in entity_changes for key, office, entity_id in change.pins}
    labels = {entity_id: name for change in entity_changes for entity_id, name in change.labels}
    new_pins = {(*name, entity_id) for name, entity_id in pins.items()}
    old_pins = {tuple(row) for row in store.execute("DELETE FROM pins RETURNING *")}
    old_labels = {tuple(row) for row in store.execute("DELETE FROM labels RETURNING *")}
    store.executemany("INSERT INTO pins VALUES (?, ?, ?)", new_pins)
    store.executemany("INSERT INTO labels VALUES (?, ?)", labels.items())
    update.registry.changed_keys.update(key for key, _, _ in new_pins ^ old_pins)
    update.registry.changed_entities.update(entity_id for entity_id, _ in labels.items() ^ old_labels)


def _require_entity(store: Store, entity_id: int) -> EntityInfo:
    if (entity := get_entity(store, entity_id)) is None:
        raise PapelesError(f"there is no entity {entity_id}")
    return entity


def _check_name(name: str) -> str:
    if not fold_text(name) or "|" in name:
        raise PapelesError(f"a name must have a letter or digit, and no '|', got {name!r}")
    return " ".join(name.split())


def _list_names(store: Store, entity: EntityInfo) -> set[tuple[str, str]]:
    """Return the keys and offices of an entity's names. An empty office also covers those that later documents give."""
    names = {
        (key, office) for key, office in store.execute("SELECT key, office FROM names WHERE entity = ?", [entity.id])
    }
    sql = "SELECT 1 FROM names WHERE key = ? AND entity != ?"
    owned = (key for key, _ in names if " " in key and not store.execute(sql, (key, entity.id)).fetchone())
    return names | {(key, "") for key in owned}


def _pin_main_name(store: Store, entity: EntityInfo) -> list[tuple[str, str, int]]:
    """Fix the entity's id, which a fuller name in a later document would otherwise change."""
    names = _list_names(store, entity)
    main_keys = {make_key(entity.name), *(key for key, office in names if compute_name_id(key, office) == entity.id)}
    return [(key, office, entity.id) for key, office in sorted(names) if key in main_keys]


def merge_entities(store: Store, entity_id: int, canonical_id: int) -> Correction:
    """Make all the names of one entity aliases of another, which keeps its own name."""
    with begin_update(store) as update:
        entity, canonical = _require_entity(store, entity_id), _require_entity(store, canonical_id)
        if entity.id == canonical.id:
            raise PapelesError(f"both names are already {canonical.name}")
        names = sorted(_list_names(store, entity))
        pins = [(*name, canonical.id) for name in names] + _pin_main_name(store, canonical)
        change = EntityChange(tuple(pins), ((canonical.id, canonical.name),), tuple(key for key, _ in names))
        return _record(update, ("merge", entity.name, canonical.name), change)


def rename_entity(store: Store, entity_id: int, name: str) -> Correction:
    """Show an entity as `name`. The names that its documents give it become aliases."""
    with begin_update(store) as update:
        entity, name = _require_entity(store, entity_id), _check_name(name)
        if others := [
            other for other in find_exact_entities(store, name) if other.id != entity.id and other.name == name
        ]:
            raise PapelesError(f"{others[0].name} is another entity; merge the two, or choose another name")
        change = EntityChange(tuple(_pin_main_name(store, entity)), ((entity.id, name),))
        return _record(update, ("rename", entity.name, name), change)


def _find_merged_keys(store: Store, entity: EntityInfo, key: str) -> set[str]:
    """Return the keys that came into `entity` when the entity named `key` was merged into it."""
    for subject, encoded in store.execute(
        "SELECT subject, change FROM corrections WHERE action = 'merge' ORDER BY id DESC"
    ):
        change = decode_change(encoded)
        if isinstance(change, EntityChange) and make_key(subject) == key and change.labels[0][0] == entity.id:
            return set(change.merged_keys)
    return set()


def split_entity(store: Store, entity_id: int, alias: str, name: str | None = None) -> Correction:
    """Make a new entity, called `name`, of the documents whose fullest name for `entity_id` is `alias`."""
    with begin_update(store) as update:
        entity, key = _require_entity(store, entity_id), make_key(alias)
        names = _list_names(store, entity)
        if key not in {name_key for name_key, _ in names}:
            raise PapelesError(
                f"no document gives {alias!r} as the fullest name of {entity.name}; split by document instead"
            )
        moved_keys = {key} | _find_merged_keys(store, entity, key)
        if all(name_key in moved_keys for name_key, _ in names):
            raise PapelesError(f"{entity.name} has no other name to split from; split by document instead")
        new_id = compute_name_id(key, f"split from {entity.id}")
        pins = [(*item, new_id if item[0] in moved_keys else entity.id) for item in sorted(names | {(key, "")})]
        labels: tuple[tuple[int, str], ...] = ()
        if make_key(entity.name) == key:
            sql = """SELECT spelling FROM names JOIN appearances ON name = names.id WHERE entity = ? AND key != ?
                GROUP BY spelling ORDER BY count(*) DESC, length(spelling) DESC"""
            labels += ((entity.id, store.execute(sql, (entity.id, key)).fetchone()[0]),)
        labels += ((new_id, _check_name(name)),) if name else ()
        return _record(update, ("split", alias, entity.name), EntityChange(tuple(pins), labels))


def split_documents(store: Store, entity_id: int, document_keys: Iterable[str], name: str) -> Correction:
    """Make a namesake called `name` out of what the documents say of `entity_id`."""
    with begin_update(store) as update:
        entity, name, keys = _require_entity(store, entity_id), _check_name(name), sorted(set(document_keys))
        name_keys: set[str] = set()
        for key in keys:
            sql = """SELECT names.key FROM documents JOIN appearances ON document = documents.id
                JOIN names ON names.id = appearances.name WHERE documents.key = ? AND entity = ?"""
            if not (rows := store.execute(sql, (key, entity.id)).fetchall()):
                raise PapelesError(f"document {key} does not mention {entity.name}")
            name_keys.update(row[0] for row in rows)
        change = NamesakeChange(
            tuple(sorted(name_keys)), name, compute_name_id(make_key(name), f"split from {entity.id}")
        )
        return _record(update, ("split", name, entity.name), change, keys)


def confirm_row(store: Store, row_id: str) -> Correction:
    """Keep an event's or a quotation's cells as they are now, whatever a later model finds."""
    return _review_row(store, row_id, "confirmed", {})


def edit_row(store: Store, row_id: str, cells: Mapping[str, str]) -> Correction:
    """Set some of `EVENT_CELLS`, or a quotation's `said_by`, and confirm the rest.

    An empty value clears its cell, and `|` separates several participants. One that has a capital is a name.
    """
    if not cells:
        raise PapelesError(f"give a new value for one of {', '.join(EVENT_CELLS)}")
    return _review_row(store, row_id, "edited", cells)


def reject_row(store: Store, row_id: str) -> Correction:
    """Leave an event or a quotation out of every query and export."""
    return _review_row(store, row_id, None, {})


def _review_row(store: Store, row_id: str, status: ReviewStatus | None, cells: Mapping[str, str]) -> Correction:
    with begin_update(store) as update:
        if (row := get_row(store, row_id)) is None:
            raise PapelesError(f"the store has no row {row_id!r}")
        allowed = EVENT_CELLS if isinstance(row, EventRow) else ("said_by",)
        if unknown := sorted(cells.keys() - set(allowed)):
            raise PapelesError(f"cannot edit {unknown[0]!r} in this row; choose from {', '.join(allowed)}")
        document = load_corrected_document(store, find_document_number(store, row.document.key) or 0)
        if status is None:
            change: Change = (EventChange if isinstance(row, EventRow) else QuoteChange)(row.start, row.end)
        else:
            values = {name: _parse_cell(store, document, name, value.strip()) for name, value in cells.items()}
            change = replace(
                _read_cells(document, row), status="edited" if row.status == "edited" else status, **values
            )
        action = {"confirmed": "confirm", "edited": "edit", None: "reject"}[status]
        edits = "; ".join(f"{name}: {value.strip()}" for name, value in cells.items()) or None
        summary = (action, row.clause if isinstance(row, EventRow) else row.text, edits)
        return _record(update, summary, change, [row.document.key], row.row_id)


def _make_cells(text: str | None, entity_ids: Iterable[int | None], entities: Entities) -> tuple[Cell, ...]:
    members = [entities[m] for i in entity_ids if i and i in entities for m in entities[i].members or (i,)]
    if any(member.name for member in members):
        return tuple(Cell(label(m) or "[implicit]", (m.type or "other") if m.name else None) for m in members)
    return (Cell(text),) if text else ()


def _read_cells(document: Document, row: EventRow | Statement) -> EventChange | QuoteChange:
    entities = entities_by_id(document)
    if isinstance(row, Statement):
        quote = next(quote for quote in document.quotes if (quote.start, quote.end) == (row.start, row.end))
        speakers = _make_cells(get_speaker_name(quote.said_by, entities), [quote.said_by], entities)
        return QuoteChange(row.start, row.end, said_by=speakers, direct=row.direct)
    event = next(event for event in events_of(document) if event.frame.start == row.start)
    parts = event.participants
    return EventChange(
        row.start,
        row.end,
        verb=row.verb,
        who=_make_cells(parts.who, parts.who_ids, entities),
        whom=_make_cells(parts.whom, parts.whom_ids, entities),
        said_by=_make_cells(event.said_by, [event.frame.said_by], entities),
        where=parts.where,
        when=row.when,
        factuality=row.factuality,
        event_type=row.event_type,
    )


def _parse_cell(store: Store, document: Document, name: str, value: str) -> Any:
    if name in ("who", "whom", "said_by"):
        return tuple(_parse_participant(store, document, part.strip()) for part in value.split("|") if part.strip())
    if name in _CHOICES and value not in _CHOICES[name]:
        raise PapelesError(f"{name} must be one of {', '.join(_CHOICES[name])}, got {value!r}")
    if name == "verb" and not value:
        raise PapelesError("verb must not be empty")
    if name == "when" and value and not (value.count("/") < 2 and all(map(_is_period, value.split("/")))):
        raise PapelesError(f"when must be a date such as 2024-03-07, 2024-03, 2024 or 2021/2023, got {value!r}")
    return value or None


def _is_period(text: str) -> bool:
    try:
        datetime.date.fromisoformat(f"{text}-01-01"[:10])
    except ValueError:
        return False
    return bool(_PERIOD.fullmatch(text))


def _parse_participant(store: Store, document: Document, text: str) -> Cell:
    """Prefer someone whom the document names, then an entity of the store, and then a new name or a description."""
    names, key = DocumentNames(document), make_key(text)
    appearances = list(names.appearances.values())
    in_store = load_entities_by_name(store, names.appearances)
    exact = find_exact_entities(store, text)
    matching_names = [item for item in appearances if item.key == key] or [
        item
        for item in appearances
        if key in map(make_key, item.aliases) or in_store[item.name_id].entity_id in {entity.id for entity in exact}
    ]
    if not matching_names and text[0].isupper():
        matching_names = [
            item for item in appearances if item.type == "person" and set(key.split()) <= set(item.key.split())
        ]
    if len(matching_names) == 1:
        return Cell(matching_names[0].spelling, matching_names[0].type or "other")
    if not text[0].isupper() or text.startswith("["):
        return Cell(text)
    if not exact and not matching_names:
        return Cell(text, "person")
    entity = resolve_entity(store, text)
    sql = """SELECT spelling FROM names JOIN appearances ON name = names.id WHERE entity = ?
        ORDER BY spelling != ?, length(spelling) DESC"""
    return Cell(store.execute(sql, (entity.id, entity.name)).fetchone()[0], entity.type or "other")
