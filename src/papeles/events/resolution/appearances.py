"""The names of one document, each with the evidence that the document gives about it."""

import hashlib
from collections.abc import Iterable

from msgspec import Struct

from papeles.document import Document, Entity
from papeles.events.participants import entities_by_id
from papeles.events.resolution.descriptions import Description, find_description, find_title
from papeles.events.resolution.lexicon import make_key

PINNED_PREFIX = "#"  # an `office` of this and an entity's id assigns the name to that entity


class Appearance(Struct, array_like=True, gc=False):
    """One name in one document. Appearances with the same `key` and `office` are resolved together."""

    name_id: int
    key: str
    office: str
    spelling: str
    type: str | None
    description: str | None = None
    aliases: tuple[str, ...] = ()  # the other names that the document gives the same entity
    mention_count: int = 0
    event_count: int = 0
    quote_count: int = 0


def compute_name_id(key: str, office: str = "") -> int:
    """Hash to 48 bits, so that ids are the same in every store and exact in JavaScript."""
    return int.from_bytes(hashlib.blake2b(f"{key}\0{office}".encode(), digest_size=6).digest())


class DocumentNames:
    """The appearances of a document, by its own entity ids and by the offsets of its names."""

    def __init__(self, document: Document) -> None:
        self.entities = entities_by_id(document)
        self.appearances: dict[int, Appearance] = {}  # by name id
        self.by_entity_id: dict[int, Appearance] = {}
        self.spans: list[tuple[int, int, int]] = []  # start, end and name id of each name in the text
        self._by_key: dict[str, Appearance] = {}
        names = {(name.start, name.end): (name, s) for s in document.sentences for name in s.names}
        for entity in document.entities:
            if entity.name and not entity.members:
                own_names = [names[span] for m in entity.mentions if (span := (m.start, m.end)) in names]
                found = filter(None, (find_description(name, entity.type, s) for name, s in own_names))
                description = max(found, key=lambda item: (":" in item.office, bool(item.office)), default=None)
                appearance = self._add_entity(entity, entity.name, description, [name.text for name, _ in own_names])
                self.spans += [(name.start, name.end, appearance.name_id) for name, _ in own_names]
        linked_starts = {start for start, _, _ in self.spans}
        for name, _ in names.values():
            if name.start not in linked_starts and (same := self._by_key.get(make_key(name.text))):
                self.spans.append((name.start, name.end, same.name_id))
        self.spans.sort()

    def _add_entity(self, entity: Entity, name: str, description: Description | None, forms: list[str]) -> Appearance:
        text, office = description or (None, "")
        if entity.type == "person" and not entity.store_id and (title := find_title(name)):
            name, text, office = name.split(maxsplit=1)[1], text or title.text, office or title.office
        key, office = make_key(name), f"{PINNED_PREFIX}{entity.store_id}" if entity.store_id else office
        name_id = compute_name_id(key, office)
        appearance = self.appearances.setdefault(name_id, Appearance(name_id, key, office, name, entity.type, text))
        aliases = {" ".join(form.split()) for form in entity.aliases or forms}
        appearance.aliases = tuple(sorted({*appearance.aliases, *aliases} - {name}))
        appearance.mention_count += len(entity.mentions)
        self.by_entity_id[entity.id] = self._by_key[key] = appearance
        for alias in aliases:
            self._by_key.setdefault(make_key(alias), appearance)
        return appearance

    def get_appearances(self, entity_ids: Iterable[int | None]) -> list[Appearance]:
        """Return those of the entities that have names, once each, with a coordination replaced by its members."""
        entities = [self.entities[entity_id] for entity_id in entity_ids if entity_id in self.entities]
        members = [member for entity in entities for member in entity.members or (entity.id,)]
        return list({item.name_id: item for member in members if (item := self.by_entity_id.get(member))}.values())

    def add_place(self, place: str) -> Appearance:
        """Return the appearance of an event's `where`, which is new if no entity has that name."""
        key = make_key(place)
        if key not in self._by_key:
            name_id = compute_name_id(key)
            appearance = Appearance(name_id, key, "", place, "location", mention_count=1)
            self._by_key[key] = self.appearances[name_id] = appearance
        return self._by_key[key]
