"""Confirmed and edited events as reference labels, in the format of the link model's training documents."""

import re
from collections.abc import Iterator
from typing import Any

from papeles.document import Document, Entity, Frame
from papeles.events.participants import entities_by_id
from papeles.events.rows import get_review_status
from papeles.store.documents import load_document
from papeles.store.records import Span
from papeles.store.sql import Store

type Record = dict[str, Any]

_UNKNOWN_SOURCE = 0
_LISTED_TYPES = ("person", "organization", "location")


def iter_reference_labels(store: Store) -> Iterator[tuple[Record, Record]]:
    """Yield the text record and the reference record of each document that has a reviewed verb."""
    sql = """SELECT id, key FROM documents WHERE key IN (SELECT key FROM corrected_documents)
        AND EXISTS (SELECT 1 FROM events WHERE document = documents.id AND status IS NOT NULL) ORDER BY id"""
    for number, key in store.execute(sql).fetchall():
        document = load_document(store, number)
        labeller = _Labeller(document)
        reviewed = (f for f in document.frames if get_review_status(f) and not f.nominal)
        if events := [event for frame in reviewed if (event := labeller.label_event(frame))]:
            language = next((sentence.language for sentence in document.sentences if sentence.language), None)
            yield (
                {"id": key, "lang": language, "text": document.text},
                {"id": key, "entities": list(labeller.entity_records.values()), "events": events},
            )


class _Labeller:
    def __init__(self, document: Document) -> None:
        self.text, self.entities = document.text, entities_by_id(document)
        self.entity_records: dict[int, Record] = {}

    def label_event(self, frame: Frame) -> Record | None:
        """Return None if a participant's name is not in the text, as no model could learn that row."""
        if not frame.override or frame.factuality is None:
            return None
        source = self.entities.get(frame.said_by or 0)
        parts = {
            "who": frame.override.who,
            "whom": frame.override.whom,
            "said_by": source.members or (source.id,) if source else (),
        }
        entities = {part: [self.entities[entity_id] for entity_id in ids] for part, ids in parts.items()}
        listed = {part: [entity for entity in group if self._is_listed(entity)] for part, group in entities.items()}
        if not all(self._find_spans(entity) for group in listed.values() for entity in group):
            return None
        ids = {part: sorted(map(self._get_label_id, group)) for part, group in listed.items()}
        if source and not ids["said_by"]:
            ids["said_by"] = [_UNKNOWN_SOURCE]
        cells = {part: [alternative] for part, alternative in ids.items()}
        return {"start": frame.start, "end": frame.end, **cells, "factuality": [frame.factuality]}

    def _is_listed(self, entity: Entity) -> bool:
        return bool(entity.name) and entity.type in _LISTED_TYPES

    def _find_spans(self, entity: Entity) -> list[Span]:
        """Return the first occurrence of each of the entity's names, fullest first."""
        names = sorted({entity.name or "", *(entity.aliases or ())}, key=lambda name: (-len(name), name))
        patterns = (r"\s+".join(map(re.escape, name.split())) for name in names)
        return [match.span() for pattern in patterns if (match := re.search(rf"(?<!\w){pattern}(?!\w)", self.text))]

    def _get_label_id(self, entity: Entity) -> int:
        record = {"id": len(self.entity_records) + 1, "type": entity.type, "names": self._find_spans(entity)}
        return self.entity_records.setdefault(entity.store_id or entity.id, record)["id"]
