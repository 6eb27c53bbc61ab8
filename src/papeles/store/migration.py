"""Migrate a store of schema 1, which had sentences and rows but neither texts nor trees.

Each document is rebuilt from its rows, with tokens that have no heads, and with each event's cells as an `Override`.
"""

import datetime
import re
import sqlite3
from collections.abc import Iterable
from itertools import batched
from typing import Any

import msgspec

from papeles.document import (
    Argument,
    Document,
    Entity,
    Frame,
    Layer,
    Mention,
    Name,
    Override,
    Phrase,
    Quote,
    Sentence,
    Token,
)
from papeles.errors import MAX_SENTENCE_TOKENS
from papeles.events.participants import SEPARATOR
from papeles.io.writers.wording import Mark
from papeles.store.indexing import prepare_document
from papeles.store.sql import Store
from papeles.store.updates import add_batch
from papeles.syntax.roles import get_role_column
from papeles.text.names import fold_text

_TABLES = ("documents", "sentences", "events", "quotes", "entities", "participants", "speakers")
_DOCUMENT_COLUMNS = ("id", "name", "title", "date", "url", "model")
_NEEDED_INDEXES = ("sentences", "events", "quotes")
_DOCUMENTS_PER_BATCH = 500
_MAX_NAME_WORDS = 16
_WORD = re.compile(r"[^\W_]+")

_decode_marks = msgspec.json.Decoder(list[Mark]).decode


def rename_old_tables(store: Store) -> None:
    """Free the names of the new schema. Call it and `move_old_rows` in one transaction."""
    for table in ("sentences", "quotes", "entities"):
        store.execute(f"DROP TABLE {table}_fts")
    sql = f"SELECT name FROM sqlite_schema WHERE type = 'index' AND sql IS NOT NULL AND tbl_name IN {_TABLES}"
    for (index,) in store.execute(sql).fetchall():
        store.execute(f'DROP INDEX "{index}"')
    store.execute("PRAGMA legacy_alter_table = ON")  # so that a user's own views keep the tables' names
    for table in _TABLES:
        store.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for table in _NEEDED_INDEXES:
        store.execute(f"CREATE INDEX old_{table}_by_document ON old_{table} (document)")


def move_old_rows(store: Store) -> None:
    known_names = {key: (name, kind) for key, name, kind in store.execute("SELECT key, name, type FROM old_entities")}
    [is_complete] = store.execute("SELECT EXISTS (SELECT 1 FROM old_events WHERE factuality IS NOT NULL)").fetchone()
    layers = ~Layer.NONE if is_complete else Layer.PREDICATES | Layer.ROLES | Layer.ELLIPSIS
    for rows in batched(store.execute("SELECT * FROM old_documents ORDER BY id"), _DOCUMENTS_PER_BATCH, strict=False):
        batch = [prepare_document(_DocumentBuilder(store, row, known_names).build(layers)) for row in rows]
        add_batch(store, batch)
        models = [
            (row["model"] and f"{row['model']} (migrated)", item.key) for row, item in zip(rows, batch, strict=True)
        ]
        store.executemany("UPDATE documents SET model = ? WHERE key = ?", models)
    for table in _TABLES:
        store.execute(f"DROP TABLE old_{table}")


def _read_fields(row: sqlite3.Row) -> dict[str, Any]:
    fields = {name: row[name] for name in row.keys()[len(_DOCUMENT_COLUMNS) :]}
    if [*fields] == ["fields"] and str(fields["fields"]).startswith('{"'):  # too many fields for a column each
        return msgspec.json.decode(fields["fields"])
    renamed = {f"meta_{name}": name for name in _DOCUMENT_COLUMNS}
    return {renamed.get(name, name): value for name, value in fields.items()}


class _DocumentBuilder:
    def __init__(self, store: Store, row: sqlite3.Row, known_names: dict[str, tuple[str, str | None]]) -> None:
        self.row, self.known_names = row, known_names
        self.sentences, self.events, self.quotes = (
            store.execute(f"SELECT * FROM old_{table} WHERE document = ? ORDER BY id", [row["id"]]).fetchall()
            for table in _NEEDED_INDEXES
        )
        self.entity_ids: dict[tuple[str, str | None, bool], int] = {}  # by text, type, and whether it is a name
        self.mentions: dict[int, set[Mention]] = {}
        self.coordinations: list[tuple[int, ...]] = []

    def build(self, layers: Layer) -> Document:
        text, frames = self._join_sentences(), dict[int, list[sqlite3.Row]]()
        for event in self.events:
            frames.setdefault(event["sentence"], []).append(event)
        sentences, lemmas = [], {event["start"]: event["lemma"] for event in self.events}
        for row in self.sentences:
            tokens = _tokenize(row["text"], row["start"], lemmas)
            own_frames = tuple(self._make_frame(event, tokens, text) for event in frames.get(row["id"], ()))
            sentences.append(Sentence(row["text"], row["start"], tokens, own_frames, layers, row["language"]))
        quotes = tuple(
            Quote(q["quote"], q["start"], q["end"], self._get_speaker_id(q["said_by"]), bool(q["direct"]))
            for q in self.quotes
        )
        sentences = [msgspec.structs.replace(sentence, names=self._find_names(sentence)) for sentence in sentences]
        entities = [
            Entity(
                entity_id, label if is_name else None, kind, self._list_mentions(entity_id), None if is_name else label
            )
            for (label, kind, is_name), entity_id in self.entity_ids.items()
        ]
        entities += [Entity(-number, members=members) for number, members in enumerate(self.coordinations, 1)]
        date = self.row["date"] and datetime.date.fromisoformat(self.row["date"])
        return Document(
            text,
            tuple(sentences),
            self.row["name"],
            _read_fields(self.row),
            None,
            date,
            self._find_pages(),
            tuple(entities),
            quotes,
        )

    def _join_sentences(self) -> str:
        """Fill the gaps between sentences, so that every offset holds. A longer gap was probably a paragraph's end."""
        parts, length = [], 0
        for row in self.sentences:
            gap = row["start"] - length
            parts += [" " if gap == 1 else "\n\n".ljust(gap)[:gap], row["text"]]
            length = row["start"] + len(row["text"])
        return "".join(parts)

    def _find_pages(self) -> tuple[int, ...]:
        starts: list[int] = []
        for row in sorted(self.sentences + self.events + self.quotes, key=lambda row: row["start"]):
            starts += [row["start"]] * ((row["page"] or 0) - len(starts))
        return tuple(starts)

    def _list_mentions(self, entity_id: int) -> tuple[Mention, ...]:
        return tuple(sorted(self.mentions.get(entity_id, ()), key=lambda mention: (mention.start, mention.end)))

    def _get_entity_id(self, label: str, kind: str | None, is_name: bool) -> int:
        return self.entity_ids.setdefault((label, kind, is_name), len(self.entity_ids) + 1)

    def _get_party_ids(self, cell: str | None, types: str | None) -> tuple[int, ...]:
        if not cell or not types:
            return (self._get_entity_id(cell, None, False),) if cell else ()
        labels, kinds = cell.split(SEPARATOR), types.split(SEPARATOR)
        pairs: Iterable[tuple[str, str]] = zip(labels, kinds + kinds[-1:] * len(labels), strict=False)
        return tuple(self._get_entity_id(label, kind or None, bool(kind)) for label, kind in pairs)

    def _find_named_entity(self, label: str) -> int | None:
        """Schema 1 has no type for a source, so look its name up in the document and then in the store."""
        existing_id = next(
            (number for (text, _, is_name), number in self.entity_ids.items() if is_name and text == label), None
        )
        known = self.known_names.get(fold_text(label))
        return existing_id or (self._get_entity_id(label, known[1], True) if known and not label.islower() else None)

    def _get_speaker_id(self, cell: str | None) -> int | None:
        if not cell:
            return None
        ids = tuple(
            self._find_named_entity(label) or self._get_entity_id(label, None, False) for label in cell.split(SEPARATOR)
        )
        if len(ids) > 1 and ids not in self.coordinations:
            self.coordinations.append(ids)
        return ids[0] if len(ids) == 1 else -1 - self.coordinations.index(ids)

    def _make_frame(self, row: sqlite3.Row, tokens: tuple[Token, ...], text: str) -> Frame:
        who, whom = self._get_party_ids(row["who"], row["who_type"]), self._get_party_ids(row["whom"], row["whom_type"])
        token = max(1, sum(token.start <= row["start"] for token in tokens))
        return Frame(
            *(row["predicate"], row["start"], row["end"], token, row["lemma"], row["sense"]),
            negated=bool(row["negated"]),
            arguments=self._make_arguments(row, text, token),
            nominal=row["sense"] is None and row["verb"] != row["lemma"],
            said_by=self._get_speaker_id(row["said_by"]),
            override=Override("migrated", who, whom, row["where"], row["score"]),
            **{name: row[name] for name in ("modal", "verb", "factuality", "tense", "when", "event_type")},
        )

    def _make_arguments(self, row: sqlite3.Row, text: str, token: int) -> tuple[Argument, ...]:
        marks, arguments = _decode_marks(row["roles"]), []
        columns = [get_role_column(mark.role) for mark in marks]
        phrases = {name: (row[name] or "").split(SEPARATOR, columns.count(name) - 1) for name in columns}
        for mark, column in zip(marks, columns, strict=True):
            phrase = phrases[column].pop(0) if phrases[column] else ""
            words = None if mark.unspoken else text[mark.start : mark.end]
            referent = None
            if phrase and phrase != (words or mark.unspoken):
                start = max(0, text.rfind(phrase, 0, row["end"]))
                referent = Phrase(phrase, start, start + len(phrase), token)
            features = (mark.unspoken or "").strip("[]").split()
            person, number = (
                next((item for item in features if item in values), None) for values in (("1", "2", "3"), ("sg", "pl"))
            )
            entity_id = self._find_named_entity(mark.meant) if mark.inferred and mark.meant else None
            arguments.append(
                Argument(mark.role, words, mark.start, mark.end, None, None, referent, None, person, number, entity_id)
            )
        return tuple(arguments)

    def _find_names(self, sentence: Sentence) -> tuple[Name, ...]:
        """Find the longest runs of words that spell a name of the old store, or end one of this document's people."""
        words, names, index = list(_WORD.finditer(sentence.text)), [], 0
        people = [(fold_text(label), n) for (label, kind, _), n in self.entity_ids.items() if kind == "person"]
        while index < len(words):
            first, index = index, index + 1
            for last in (
                reversed(range(first, min(first + _MAX_NAME_WORDS, len(words))))
                if not words[first][0].islower()
                else ()
            ):
                spelling = sentence.text[words[first].start() : words[last].end()]
                key = fold_text(spelling)
                bearers = {n for name, n in people if f" {name}".endswith(f" {key}")}
                if len(bearers) == 1 or (key in self.known_names and spelling[0].isalnum()):
                    entity_id = (
                        bearers.pop() if len(bearers) == 1 else self._find_named_entity(self.known_names[key][0])
                    )
                    start, end = sentence.start + words[first].start(), sentence.start + words[last].end()
                    self.mentions.setdefault(entity_id or 0, set()).add(Mention(start, end))
                    names.append(Name(spelling, start, end, self.known_names.get(key, (None, "person"))[1] or "other"))
                    index = last + 1
                    break
        return tuple(names)


def _tokenize(text: str, start: int, lemmas: dict[int, str]) -> tuple[Token, ...]:
    spans = [match.span() for match in re.finditer(r"\w+|\S", text)] or [(0, len(text))]
    if len(spans) > MAX_SENTENCE_TOKENS:
        spans[MAX_SENTENCE_TOKENS - 1 :] = [(spans[MAX_SENTENCE_TOKENS - 1][0], spans[-1][1])]
    return tuple(
        Token(text[first:last], start + first, start + last, lemmas.get(start + first, "_")) for first, last in spans
    )
