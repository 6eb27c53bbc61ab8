"""Find entities by name, and describe them."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal

from papeles.errors import PapelesError
from papeles.events.resolution.appearances import compute_name_id
from papeles.events.resolution.lexicon import load_lexicon, make_key
from papeles.events.resolution.matching import Variant, assign_entities
from papeles.events.resolution.registry import load_candidates, split_aliases
from papeles.store.records import EntityInfo, Neighbour, Page, Party
from papeles.store.sql import Store
from papeles.text.names import fold_text, get_name_key, matches_word

NAMES_OF_ENTITY = "(SELECT id FROM names WHERE entity = :entity)"
_MAX_MATCHES = 200
_MAX_LISTED_CHOICES = 15
_VERBS_PER_NEIGHBOUR = 3


class UnknownNameError(PapelesError):
    """No entity has the name."""


class AmbiguousNameError(PapelesError):
    """Several entities have the name. `choices` has them, most mentioned first."""

    def __init__(self, name: str, choices: Sequence[EntityInfo]) -> None:
        lines = [f"  {entity.id:<15}  {describe_entity(entity)}" for entity in choices[:_MAX_LISTED_CHOICES]]
        lines += [f"  and {len(choices) - len(lines)} more"] * (len(choices) > len(lines))
        super().__init__("\n".join([f"{name!r} is ambiguous; give one of these names, or its id:", *lines]))
        self.choices = list(choices)


def describe_entity(entity: EntityInfo) -> str:
    count = f"{entity.document_count} document{'s' * (entity.document_count != 1)}"
    return f"{entity.name} ({'; '.join(filter(None, (entity.description, count)))})"


def _make_info(row: sqlite3.Row) -> EntityInfo:
    entity_id, name, entity_type, description, aliases, *counts_and_dates = row
    return EntityInfo(entity_id, name, entity_type, description, tuple(split_aliases(aliases)), *counts_and_dates)


def get_entity(store: Store, entity_id: int) -> EntityInfo | None:
    """Return the entity with `entity_id`, or the one that has since absorbed it."""
    if not 0 < entity_id < 1 << 63:
        return None
    row = store.execute(
        """SELECT * FROM entities
        WHERE id = :id OR id IN (SELECT entity FROM names WHERE id = :id OR key_id = :id)
        ORDER BY id != :id, mentions DESC""",
        {"id": entity_id},
    ).fetchone()
    return row and _make_info(row)


def list_entities(
    store: Store,
    entity_type: str | None = None,
    order: Literal["mentions", "quotes"] = "mentions",
    offset: int = 0,
    limit: int = 50,
) -> Page[EntityInfo]:
    """List the most mentioned or the most quoted. The latter leaves out those with no quotation."""
    source = f"FROM entities WHERE (:type IS NULL OR type = :type) {'AND quotes > 0' * (order == 'quotes')}"
    ordering = "quotes DESC, name" if order == "quotes" else "mentions DESC, name"
    parameters = {"type": entity_type, "offset": offset, "limit": limit}
    rows = store.execute(f"SELECT * {source} ORDER BY {ordering}, id LIMIT :limit OFFSET :offset", parameters)
    return Page([*map(_make_info, rows)], store.execute(f"SELECT count(*) {source}", parameters).fetchone()[0], offset)


def find_entities(store: Store, text: str, limit: int | None = 20) -> list[EntityInfo]:
    """Return the entities that have all the words of `text` in one name or alias, most mentioned first."""
    words = fold_text(make_key(text)).split()
    if not words:
        return []
    spellings = dict.fromkeys([" ".join(words), fold_text(text)])  # `EE. UU.` is indexed as two words
    expression = " OR ".join("(" + " ".join(f'"{word}"' for word in item.split()) + ")" for item in spellings)
    rows = store.execute(
        """SELECT * FROM entities WHERE id IN (SELECT rowid FROM entities_fts WHERE entities_fts MATCH ?)
        OR id IN (SELECT entity FROM names WHERE key = ?) ORDER BY mentions DESC, id LIMIT ?""",
        (expression, make_key(text), max(limit, _MAX_MATCHES) if limit else -1),
    )
    entities = map(_make_info, rows)
    return [e for e in entities if any(_has_words(name, text) for name in (e.name, *e.aliases))][:limit]


def _has_words(name: str, query: str) -> bool:
    words = get_name_key(name)
    return all(any(matches_word(query_word, word) for word in words) for query_word in get_name_key(query))


def find_exact_entities(store: Store, name: str) -> list[EntityInfo]:
    """Return the entities that a document would mean by exactly `name`. A surname that several people share is none."""
    key = make_key(name)
    candidates = load_candidates(store, key)
    ids = {entity_id for (entity_id,) in store.execute("SELECT entity FROM names WHERE key = ?", [key])}
    ids |= {entity_id for entity_id, label in store.execute("SELECT * FROM labels") if make_key(label) == key}
    if not ids and (candidates or key in load_lexicon().places):
        pin = store.execute("SELECT entity FROM pins WHERE key = ? AND office = ''", [key]).fetchone()
        ids = {pin[0] if pin else assign_entities(key, [Variant("", None, 0)], candidates, lambda _: True)[""]}
    entities = {entity.id: entity for entity_id in ids if (entity := get_entity(store, entity_id))}
    return sorted(entities.values(), key=lambda entity: (-entity.mention_count, entity.id))


def resolve_entity(store: Store, name: str, *, prefer_exact: bool = False) -> EntityInfo:
    """Return the one entity that `name`, an alias, some words of either, or an id stands for.

    Raises `AmbiguousNameError` if there are several, and `UnknownNameError` if there is none. With `prefer_exact`, a
    surname that joined nobody stands for its own entity, so that it can be merged.
    """
    if name.isdecimal() and (entity := get_entity(store, int(name))):
        return entity
    exact, matches = find_exact_entities(store, name), find_entities(store, name, _MAX_MATCHES)
    others = [entity for entity in matches if entity not in exact]
    if len(exact) == 1 and (prefer_exact or not _is_ambiguous(store, name, exact[0], others)):
        return exact[0]
    choices = sorted([*exact, *others], key=lambda entity: -entity.mention_count)
    if not choices:
        raise UnknownNameError(f"the store has no person, body or place named {name!r}")
    if len(choices) > 1:
        raise AmbiguousNameError(name, choices)
    return choices[0]


def _is_ambiguous(store: Store, name: str, exact: EntityInfo, others: Sequence[EntityInfo]) -> bool:
    """Test for a name typed without its `ñ`, and for a surname that stayed apart because several people have it."""
    key = make_key(name)
    if key.isascii() and any(fold_text(key) == fold_text(k := make_key(e.name)) != k for e in others):
        return True
    is_unresolved = exact.id == compute_name_id(key) and make_key(exact.name) == key and exact.type == "person"
    bearers = (item for item in load_candidates(store, key) if item.type == "person" and item.entity_id != exact.id)
    return is_unresolved and any(" " not in key or not item.key.startswith(key.split()[0]) for item in bearers)


def count_mentions_by_month(store: Store, entity_id: int) -> list[tuple[str, int]]:
    """Return each month that has a mention, as `2024-03`, in order. Undated documents are left out."""
    sql = f"""SELECT substr(date, 1, 7), sum(mentions) FROM appearances
        WHERE name IN {NAMES_OF_ENTITY} AND date IS NOT NULL GROUP BY 1 ORDER BY 1"""
    return [(month, count) for month, count in store.execute(sql, {"entity": entity_id})]


def list_neighbours(store: Store, entity_id: int, part: Literal["who", "whom"], limit: int = 8) -> list[Neighbour]:
    """List the entities on the other side of the asserted events in which `entity_id` is `part`, commonest first."""
    rows = store.execute(
        f"""SELECT entities.name, entities.id, entities.type, verb, count(DISTINCT events.id)
        FROM participants AS own CROSS JOIN participants AS other ON other.event = own.event AND other.part = :other
        CROSS JOIN events ON events.id = own.event CROSS JOIN names ON names.id = other.name
        CROSS JOIN entities ON entities.id = entity
        WHERE own.name IN {NAMES_OF_ENTITY} AND own.part = :part AND entity != :entity AND rank > 0
            AND factuality = 'asserted'
        GROUP BY entity, verb ORDER BY entities.name, verb""",
        {"entity": entity_id, "part": part, "other": "whom" if part == "who" else "who"},
    )
    verbs: defaultdict[Party, Counter[str]] = defaultdict(Counter)
    for name, other_id, entity_type, verb, count in rows:
        verbs[Party(name, other_id, entity_type)][verb] = count
    neighbours = [
        Neighbour(party, counts.total(), tuple(verb for verb, _ in counts.most_common(_VERBS_PER_NEIGHBOUR)))
        for party, counts in verbs.items()
    ]
    return sorted(neighbours, key=lambda neighbour: -neighbour.count)[:limit]
