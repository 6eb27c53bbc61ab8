"""The entities of many documents, kept up to date in SQLite. A change revisits only the names that it can affect."""

import heapq
import sqlite3
from collections import Counter
from collections.abc import Iterable
from functools import partial
from importlib.resources import files

from papeles.events.participants import SEPARATOR
from papeles.events.resolution.appearances import PINNED_PREFIX, Appearance, compute_name_id
from papeles.events.resolution.lexicon import load_lexicon, make_key
from papeles.events.resolution.matching import Candidate, Variant, assign_entities, list_short_forms

SCHEMA = files(__package__).joinpath("registry.sql").read_text("utf-8")
_MAX_ALIASES = 30
_MAX_CONTEXT_DOCUMENTS = 50
_MIN_CONTEXT_NAMES = 4
_MIN_CONTEXT_OVERLAP = 3


def split_aliases(aliases: str | None) -> list[str]:
    return aliases.split(SEPARATOR) if aliases else []


def load_candidates(database: sqlite3.Connection, key: str) -> list[Candidate]:
    sql = """SELECT entity, names.key, office, type, names.documents, short_forms.documents
        FROM short_forms JOIN names ON names.id = name WHERE short_forms.key = ?"""
    return [Candidate(*row) for row in database.execute(sql, [key])]


def _get_commonest(counts: Counter[str]) -> str | None:
    """Break a tie by length and then by spelling, so that the order of the documents does not matter."""
    return max(filter(None, counts), key=lambda value: (counts[value], len(value), value), default=None)


class EntityRegistry:
    """Collects changes to the appearances and pins in `database`. `refresh` then brings `entities` up to date."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.changed_names: set[int] = set()
        self.changed_keys: set[str] = set()
        self.changed_entities: set[int] = set()

    def add_document(self, document_number: int, date: str | None, appearances: Iterable[Appearance]) -> None:
        for item in appearances:
            if item.name_id not in self.changed_names:
                self.changed_names.add(item.name_id)
                sql = "INSERT OR IGNORE INTO names (id, key, office, key_id) VALUES (?, ?, ?, ?)"
                self.database.execute(sql, (item.name_id, item.key, item.office, compute_name_id(item.key)))
            self.database.execute(
                "INSERT INTO appearances VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *(item.name_id, document_number, date, item.spelling, item.type, item.description),
                    *(SEPARATOR.join(item.aliases), item.mention_count, item.event_count, item.quote_count),
                ),
            )

    def remove_document(self, document_number: int) -> None:
        deleted = self.database.execute("DELETE FROM appearances WHERE document = ? RETURNING name", [document_number])
        self.changed_names.update(name_id for (name_id,) in deleted)

    def refresh(self) -> set[int]:
        """Resolve what has changed, and return the ids of the entities that were updated or deleted."""
        for name_id in sorted(self.changed_names):
            self._summarize_name(name_id)
        queue = [(-key.count(" "), key) for key in self.changed_keys]
        heapq.heapify(queue)
        while queue:
            for key in self._resolve_key(heapq.heappop(queue)[1]) - self.changed_keys:
                self.changed_keys.add(key)
                heapq.heappush(queue, (-key.count(" "), key))
        entity_ids = self.changed_entities
        for entity_id in sorted(entity_ids):
            self._summarize_entity(entity_id)
        self.changed_names, self.changed_keys, self.changed_entities = set(), set(), set()
        return entity_ids

    def _summarize_name(self, name_id: int) -> None:
        execute = self.database.execute
        key, office, entity_id = execute("SELECT key, office, entity FROM names WHERE id = ?", [name_id]).fetchone()
        self.changed_keys.add(key)
        if entity_id:
            self.changed_entities.add(entity_id)
            deleted = execute("DELETE FROM short_forms WHERE name = ? RETURNING key", [name_id])
            self.changed_keys.update(form for (form,) in deleted)
        groups = execute("SELECT type, aliases, count(*) FROM appearances WHERE name = ? GROUP BY 1, 2", [name_id])
        types, alias_lists = Counter[str](), Counter[str]()
        for name_type, aliases, count in groups:
            types[name_type] += count
            alias_lists[aliases] += count
        if not types:
            execute("DELETE FROM names WHERE id = ?", [name_id])
            return
        name_type = _get_commonest(types)
        execute("UPDATE names SET type = ?, documents = ? WHERE id = ?", (name_type, types.total(), name_id))
        forms = Counter[str]()
        for aliases, count in alias_lists.items() if not office.startswith(PINNED_PREFIX) else ():
            for form, is_attested in list_short_forms(key, name_type, split_aliases(aliases)).items():
                forms[form] += count * is_attested
        self.database.executemany("INSERT INTO short_forms VALUES (?, ?, ?)", [(f, name_id, forms[f]) for f in forms])
        self.changed_keys.update(forms)

    def _resolve_key(self, key: str) -> set[str]:
        """Assign the variants of `key` to entities, and return the short forms of those that moved."""
        execute = self.database.execute
        rows = execute("SELECT id, entity, office, type, documents FROM names WHERE key = ?", [key]).fetchall()
        if not rows:
            return set()
        variants = [Variant(*row[2:]) for row in rows if not row[2].startswith(PINNED_PREFIX)]
        assigned = assign_entities(key, variants, load_candidates(self.database, key), partial(self._fits_context, key))
        pins = dict(execute("SELECT office, entity FROM pins WHERE key = ?", [key]).fetchall())
        short_forms: set[str] = set()
        for name_id, old_id, office, _, _ in rows:
            new_id = assigned.get(office) or int(office.removeprefix(PINNED_PREFIX))
            # A pin with no office also covers the offices that later documents give, unless they are a namesake's.
            is_default = office in assigned and new_id == assigned.get("", new_id)
            new_id = pins.get(office) or (is_default and pins.get("")) or new_id
            if new_id != old_id:
                execute("UPDATE names SET entity = ? WHERE id = ?", (new_id, name_id))
                self.changed_entities.update(filter(None, (old_id, new_id)))
                short_forms.update(form for (form,) in execute("SELECT key FROM short_forms WHERE name = ?", [name_id]))
        return short_forms

    def _fits_context(self, key: str, entity_id: int) -> bool:
        """Test whether most of `key`'s documents share other names with a fuller name's, or have too few.

        One document that gives `Partido Social Cristiano (PSC)` says nothing about a `PSC` among Catalan politicians.
        """
        is_fuller = "names.id IN (SELECT name FROM short_forms WHERE key = :key) AND +entity = :entity"
        other_names = set[str]().union(*self._load_contexts(is_fuller, key, entity_id))
        # A name of one word, such as `Gobierno` or `España`, is shared by chance more often than a longer one.
        votes = [
            sum(1 + (" " in name) for name in names & other_names) >= _MIN_CONTEXT_OVERLAP
            for names in self._load_contexts("key = :key", key, entity_id)
            if min(len(names), len(other_names)) >= _MIN_CONTEXT_NAMES
        ]
        return not votes or 2 * sum(votes) > len(votes)

    def _load_contexts(self, condition: str, key: str, entity_id: int) -> Iterable[set[str]]:
        """Return the other names of each document that has a name which meets `condition`."""
        sql = f"""SELECT document, key FROM appearances JOIN names ON names.id = name
            WHERE key != :key AND document IN (
                SELECT document FROM names JOIN appearances ON name = names.id WHERE {condition}
                LIMIT {_MAX_CONTEXT_DOCUMENTS}
            )"""
        contexts: dict[int, set[str]] = {}
        for document, name in self.database.execute(sql, {"key": key, "entity": entity_id}):
            contexts.setdefault(document, set()).add(name)
        return contexts.values()

    def _summarize_entity(self, entity_id: int) -> None:
        execute = self.database.execute
        source = "FROM names JOIN appearances ON appearances.name = names.id WHERE entity = ?"
        spellings, aliases, types, descriptions = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
        sql = f"SELECT spelling, aliases, appearances.type, description, count(*) {source} GROUP BY 1, 2, 3, 4"
        for spelling, other_names, name_type, description, count in execute(sql, [entity_id]):
            spellings[spelling] += count
            types[name_type] += count
            descriptions[description] += count
            aliases.update(dict.fromkeys([spelling, *split_aliases(other_names)], count))
        if not spellings:
            execute("DELETE FROM entities WHERE id = ?", [entity_id])
            return
        label = execute("SELECT name FROM labels WHERE entity = ?", [entity_id]).fetchone()
        entity_type = _get_commonest(types)
        name = label[0] if label else _choose_name(spellings, entity_type)
        others = sorted(aliases.keys() - {name}, key=lambda alias: (-aliases[alias], alias))[:_MAX_ALIASES]
        execute(
            f"""INSERT OR REPLACE INTO entities SELECT ?, ?, ?, ?, ?, sum(mentions), sum(events), sum(quotes),
                count(DISTINCT document), min(date), max(date) {source}""",
            (entity_id, name, entity_type, _choose_description(descriptions), SEPARATOR.join(others), entity_id),
        )


def _choose_name(spellings: Counter[str], entity_type: str | None) -> str:
    """Return the commonest spelling, preferring one that has the given name, is no acronym, and is not in capitals."""
    if len(spellings) == 1:
        return next(iter(spellings))
    given_name = max(map(make_key, spellings), key=lambda key: (key.count(" "), key)).split()[0]

    def get_preference(spelling: str) -> tuple[int | str, ...]:
        key = make_key(spelling)
        is_full = entity_type == "person" and key.startswith(f"{given_name} ")
        is_acronym = " " not in key and sum(map(str.isupper, spelling)) > 1
        is_clean = not spelling[0].islower() and spelling[-1].isalnum()  # unlike `don Luis Paz` and `CUP.`
        is_standard = load_lexicon().places.get(key) == key
        kind = (is_full, not is_acronym, not spelling.isupper())
        return *kind, spellings[spelling], is_clean, is_standard, len(spelling), spelling

    return max(spellings, key=get_preference)


def _choose_description(descriptions: Counter[str]) -> str | None:
    """Return the commonest description, or the commonest that extends it if it is a bare noun."""
    commonest = _get_commonest(descriptions)
    if commonest is None or " " in commonest:
        return commonest
    longer = Counter({text: count for text, count in descriptions.items() if text and text.startswith(f"{commonest} ")})
    return _get_commonest(longer) or commonest
