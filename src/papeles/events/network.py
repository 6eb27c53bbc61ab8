"""The tables that span documents: one row for each entity, or for each link between two entities.

Each document gives a small summary. SQLite merges the summaries on disk, so memory does not grow with the archive.
"""

import datetime
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import astuple

from papeles.document import Document, Layer
from papeles.events.columns import Column, Kind, get_document_id
from papeles.events.filters import Filter, check_layer
from papeles.events.participants import SEPARATOR
from papeles.events.resolution import registry
from papeles.events.resolution.appearances import Appearance, DocumentNames
from papeles.events.rows import Event, events_of, select_outermost_quotes

_DOCUMENTS_PER_REFRESH = 20_000  # bounds the registry's sets of changed names


class Link(Struct, array_like=True, gc=False):
    source: int  # a name id
    target: int
    verb: str
    factuality: str | None
    speaker: int | None
    said_by: str | None


class Summary(Struct, array_like=True):
    id: str | None
    date: str | None
    appearances: list[Appearance]
    links: list[Link]
    listed_names: list[int]  # with a filter, only those that have a part in what it kept


def collect_names(document: Document, events: list[Event]) -> DocumentNames:
    """Return the document's names, with their counts of events and quotations."""
    names = DocumentNames(document)
    for event in events:
        for appearance in names.get_appearances(event.participants.who_ids + event.participants.whom_ids):
            appearance.event_count += 1
    for quote in select_outermost_quotes(document.quotes):
        for appearance in names.get_appearances([quote.said_by]):
            appearance.quote_count += 1
    return names


def summarize_document(document: Document, event_filter: Filter) -> Summary:
    """Only asserted events are links, unless `event_filter` asks for others."""
    check_layer(document, Layer.ENTITIES)
    events = list(events_of(document))
    names, links, involved = collect_names(document, events), [], set[int]()
    for event in events:
        frame, parts = event.frame, event.participants
        others = names.get_appearances([frame.said_by, *(argument.entity for argument in frame.arguments)])
        others += [names.add_place(parts.where)] if parts.where else []
        involved.update(item.name_id for item in others)
        if frame.factuality in (event_filter.factuality or ("asserted",)):
            speakers = names.get_appearances([frame.said_by])
            speaker = speakers[0].name_id if len(speakers) == 1 else None
            links += [
                Link(
                    source.name_id, target.name_id, frame.verb or frame.lemma, frame.factuality, speaker, event.said_by
                )
                for source in names.get_appearances(parts.who_ids)
                for target in names.get_appearances(parts.whom_ids)
            ]
    appearances = list(names.appearances.values())
    listed = [
        a.name_id for a in appearances if not event_filter or a.event_count or a.quote_count or a.name_id in involved
    ]
    date = document.date.isoformat() if document.date else None
    return Summary(get_document_id(document), date, appearances, links, listed)


_STAGING = """
CREATE TABLE listed (name, document, id, PRIMARY KEY (name, document)) WITHOUT ROWID;
CREATE TABLE links (document, id, source, target, verb, factuality, speaker, said_by);
"""
ENTITIES = f"""
WITH in_documents AS (
    SELECT entity, listed.id, date, sum(mentions) AS mentions, sum(events) AS events, sum(quotes) AS quotes
    FROM listed CROSS JOIN appearances USING (name, document) CROSS JOIN names ON names.id = name
    GROUP BY entity, document
), totals AS (
    SELECT entity, sum(mentions) AS mentions, count(*) AS documents, sum(events) AS events, sum(quotes) AS quotes,
        min(date) AS first_date, max(date) AS last_date, group_concat(id, '{SEPARATOR}') AS ids
    FROM in_documents GROUP BY entity
)
SELECT name, type, description, nullif(aliases, '') AS aliases, totals.*
FROM totals CROSS JOIN entities ON entities.id = entity ORDER BY totals.mentions DESC, name, entity
"""
# Gephi identifies a node by its name, so namesakes get their descriptions.
LINKS = f"""
WITH in_documents AS (
    SELECT sources.entity AS source, targets.entity AS target, verb, factuality, links.id, count(*) AS weight,
        count(said_by) AS claims, group_concat(coalesce(entities.name, said_by), '{SEPARATOR}') AS said_by
    FROM links CROSS JOIN names AS sources ON sources.id = source CROSS JOIN names AS targets ON targets.id = target
    LEFT JOIN names AS speakers ON speakers.id = speaker LEFT JOIN entities ON entities.id = speakers.entity
    WHERE sources.entity != targets.entity GROUP BY 1, 2, verb, factuality, document
), edges AS (
    SELECT source, target, verb, factuality, sum(weight) AS weight, sum(claims) AS claims, count(*) AS documents,
        group_concat(said_by, '{SEPARATOR}') AS said_by, group_concat(id, '{SEPARATOR}') AS ids
    FROM in_documents GROUP BY source, target, verb, factuality
), shared_names AS (SELECT name FROM entities GROUP BY name HAVING count(*) > 1)
SELECT sources.name || iif(sources.name IN shared_names, coalesce(' (' || sources.description || ')', ''), '')
        AS source_name,
    targets.name || iif(targets.name IN shared_names, coalesce(' (' || targets.description || ')', ''), '')
        AS target_name,
    sources.type AS source_type, targets.type AS target_type, edges.*
FROM edges CROSS JOIN entities AS sources ON sources.id = source CROSS JOIN entities AS targets ON targets.id = target
ORDER BY weight DESC, source_name, target_name, verb, factuality
"""


def merge_summaries(query: str, summaries: Iterable[Summary]) -> Iterator[sqlite3.Row]:
    """Resolve the names of all `summaries`, and stream the rows of `query`."""
    with closing(sqlite3.connect("")) as database:  # no name: a private file that SQLite deletes
        database.executescript(registry.SCHEMA + _STAGING)
        entity_registry = registry.EntityRegistry(database)
        for number, summary in enumerate(summaries, 1):
            entity_registry.add_document(number, summary.date, summary.appearances)
            listed = [(name_id, number, summary.id) for name_id in summary.listed_names]
            database.executemany("INSERT INTO listed VALUES (?, ?, ?)", listed)
            links = [(number, summary.id, *astuple(link)) for link in summary.links]
            database.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?)", links)
            if number % _DOCUMENTS_PER_REFRESH == 0:
                entity_registry.refresh()
        entity_registry.refresh()
        database.row_factory = sqlite3.Row
        yield from database.execute(query)


def _make_column(name: str, kind: Kind) -> Column:
    return Column(name, kind, itemgetter(name))


def _make_date_getter(name: str) -> Callable[[sqlite3.Row], datetime.date | None]:
    return lambda row: row[name] and datetime.date.fromisoformat(row[name])


def _get_speakers(row: sqlite3.Row) -> str | None:
    return row["said_by"] and SEPARATOR.join(dict.fromkeys(row["said_by"].split(SEPARATOR)))


ENTITY_COLUMNS = (
    _make_column("name", "text"),
    _make_column("type", "text"),
    _make_column("mentions", "int"),
    _make_column("events", "int"),
    _make_column("quotes", "int"),
    _make_column("documents", "int"),
    Column("first_date", "date", _make_date_getter("first_date")),
    Column("last_date", "date", _make_date_getter("last_date")),
    _make_column("ids", "text"),
    _make_column("description", "text"),
    _make_column("aliases", "text"),
)

LINK_COLUMNS = (
    Column("Source", "text", itemgetter("source_name")),
    Column("Target", "text", itemgetter("target_name")),
    _make_column("verb", "text"),
    Column("Weight", "int", itemgetter("weight")),
    _make_column("factuality", "text"),
    _make_column("claims", "int"),
    Column("said_by", "text", _get_speakers),
    _make_column("source_type", "text"),
    _make_column("target_type", "text"),
    _make_column("documents", "int"),
    _make_column("ids", "text"),
    # Gephi merges the edges between one pair of nodes unless their `Kind` differs.
    Column("Kind", "text", lambda row: row["verb"] + f" ({row['factuality']})" * (row["factuality"] != "asserted")),
)
