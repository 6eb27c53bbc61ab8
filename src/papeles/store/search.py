"""Full-text search with facets."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from operator import itemgetter

import msgspec

from papeles.events.filters import Filter
from papeles.store.full_text import TextQuery
from papeles.store.records import EventRow, FacetValue, Hit, Page, Query, SearchResult
from papeles.store.rows import load_document_infos, load_events, select_in_order
from papeles.store.sql import IN_LIST, Store, encode_list

MAX_FACET_SENTENCES = 5000
_MAX_FACET_VALUES = 12
_MAX_SORTED_SENTENCES = 20_000
_PARTS = {
    "person": ("who", "whom"),
    "who": ("who",),
    "whom": ("whom",),
    "speaker": ("said_by",),
    "where": ("where",),
}
_FACET_OF_PART = {"who": "person", "whom": "person", "said_by": "speaker", "where": "where"}


class Search:
    """A `Query` as SQL."""

    def __init__(self, store: Store, query: Query) -> None:
        self.store, self.text = store, TextQuery(store, query.words)
        self.conditions: list[str] = []  # on `events`
        self.parameters: list[object] = []
        for field, parts in _PARTS.items():
            if entity_ids := getattr(query, field):
                self._add_condition(
                    f"""events.id IN (SELECT event FROM participants
                    WHERE name IN (SELECT id FROM names WHERE entity {IN_LIST}) AND part {IN_LIST})""",
                    encode_list(entity_ids),
                    encode_list(parts),
                )
        checked = Filter.of(
            **{name: getattr(query, name) for name in ("factuality", "event_type", "since", "until", "min_score")}
        )
        for column, values in (("factuality", checked.factuality), ("event_type", checked.event_type)):
            if values:
                self._add_condition(f"{column} IN ({', '.join('?' * len(values))})", *values)
        if query.lemma:
            lemmas = encode_list(lemma.strip().lower() for value in query.lemma for lemma in value.split(","))
            self._add_condition(f"(verb {IN_LIST} OR lemma {IN_LIST})", lemmas, lemmas)
        if checked.since:
            self._add_condition("last_day >= ?", checked.since)
        if checked.until:
            self._add_condition("day <= ?", f"{checked.until}~")
        if checked.min_score is not None:
            self._add_condition("score >= ?", checked.min_score)

    def _add_condition(self, condition: str, *parameters: object) -> None:
        self.conditions.append(condition)
        self.parameters += parameters

    def _execute(self, sql: str, parameters: Sequence[object] = ()) -> sqlite3.Cursor:
        cursor = self.store.cursor()
        cursor.row_factory = None  # plain tuples are made faster
        return cursor.execute(sql, parameters)

    def find_sentences(self) -> list[int]:
        """Return the numbers of all the matching sentences, in no order."""
        if self.text.expression:
            source, parameters = (
                "SELECT rowid AS number FROM sentences_fts(?)",
                [self.text.expression, *self.parameters],
            )
            if self.conditions:
                source += f" WHERE EXISTS (SELECT 1 FROM events WHERE sentence = number AND {self._join_conditions()})"
        elif self.conditions:
            source = f"SELECT DISTINCT sentence AS number FROM events WHERE {' AND '.join(self.conditions)}"
            parameters = self.parameters
        else:
            source, parameters = "SELECT id AS number FROM sentences", []
        return msgspec.json.decode(
            self._execute(f"SELECT json_group_array(number) FROM ({source})", parameters).fetchone()[0]
        )

    def sort_sentences(self, numbers: list[int], limit: int | None = None) -> list[int]:
        """Return the first `limit` of `numbers`, newest document first, and in text order within one."""
        order = "ORDER BY date DESC, document DESC, id"
        if len(numbers) <= _MAX_SORTED_SENTENCES:
            rows = self._execute(f"SELECT id FROM sentences WHERE id {IN_LIST} {order}", [encode_list(numbers)])
        else:  # so many match that reading the date index soon finds enough of them
            rows = self._execute(f"SELECT id FROM sentences {order}")
        with closing(rows):
            return list(islice(filter(set(numbers).__contains__, map(itemgetter(0), rows)), limit))

    def _join_conditions(self) -> str:
        """The `+` stops SQLite from reading an entity's events once for each sentence."""
        return " AND ".join(
            ["1", *(condition.replace("events.id IN", "+events.id IN") for condition in self.conditions)]
        )

    def select_events(self, columns: str, sentences: Sequence[int], joins: str = "") -> list[tuple]:
        """Return `columns` for the matching events of `sentences`."""
        sql = f"SELECT {columns} FROM events {joins} WHERE sentence {IN_LIST} AND {self._join_conditions()}"
        return self._execute(sql, [encode_list(sentences), *self.parameters]).fetchall()


def search_sentences(store: Store, query: Query, offset: int = 0, limit: int = 20) -> SearchResult:
    """Return one page of the sentences that match `query`, newest first, with the facets of the whole result."""
    search = Search(store, query)
    matches = search.find_sentences()
    numbers = search.sort_sentences(matches, min(len(matches), max(offset + limit, MAX_FACET_SENTENCES)))
    hits = Page(_load_hits(search, numbers[offset : offset + limit]), len(matches), offset)
    facets = _count_facets(search, numbers[:MAX_FACET_SENTENCES])
    return SearchResult(hits, facets, len(matches) <= MAX_FACET_SENTENCES)


def _load_hits(search: Search, numbers: Sequence[int]) -> list[Hit]:
    rows = select_in_order(search.store, "SELECT * FROM sentences WHERE id", numbers)
    documents = load_document_infos(search.store, (row["document"] for row in rows))
    matches = sorted(search.select_events("-rank, events.id, sentence", numbers))
    events: defaultdict[int, list[EventRow]] = defaultdict(list)
    for (_, _, sentence), event in zip(
        matches, load_events(search.store, [match[1] for match in matches]), strict=True
    ):
        events[sentence].append(event)
    hits = []
    for row in rows:
        highlights = search.text.find_highlights(row["text"], row["names"], row["start"])
        starts = {start + row["start"] for start, _ in highlights}
        own_events = sorted(events[row["id"]], key=lambda event: event.start not in starts)  # a searched verb first
        hits.append(Hit(documents[row["document"]], row["text"], row["start"], highlights, own_events))
    return hits


def _count_facets(search: Search, numbers: Sequence[int]) -> dict[str, list[FacetValue]]:
    occurrences: set[tuple[str, int | str, int]] = set()  # facet, value and sentence
    for sentence, *values in search.select_events(
        "DISTINCT sentence, event_type, factuality, substr(day, 1, 4)", numbers
    ):
        pairs = zip(("event_type", "factuality", "year"), values, strict=True)
        occurrences.update((facet, value, sentence) for facet, value in pairs if value)
    joins = "CROSS JOIN participants ON event = events.id CROSS JOIN names ON names.id = name"
    for part, entity_id, sentence in search.select_events("part, entity, sentence", numbers, joins):
        if part in _FACET_OF_PART:
            occurrences.add((_FACET_OF_PART[part], entity_id, sentence))
    counts = Counter(occurrence[:2] for occurrence in occurrences)
    facets: dict[str, list[FacetValue]] = {
        facet: [] for facet in ("person", "speaker", "where", "event_type", "factuality", "year")
    }
    for (facet, value), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
        if len(facets[facet]) < _MAX_FACET_VALUES:
            sql = "SELECT name FROM entities WHERE id = ?"
            label = search.store.execute(sql, [value]).fetchone()[0] if isinstance(value, int) else value
            facets[facet].append(FacetValue(value, label, count))
    facets["year"].sort(key=lambda item: item.label, reverse=True)
    return facets
