"""The four tables: events, quotes, entities and links."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from papeles.document import Document
from papeles.errors import PapelesError
from papeles.events import network, rows
from papeles.events.columns import Column, is_long, make_unique_names

type Row = list[Any]


class Table(NamedTuple):
    """A table's items come from each document in turn or, if it has a `query`, from all of them together."""

    name: str
    columns: tuple[Column, ...]
    terminal_columns: str  # their names, separated by spaces
    items: Callable[[Document], Iterable[Any]] | None = None
    query: str | None = None

    def iter_rows(self, items: Iterable[Any]) -> Iterator[Row]:
        getters = [column.get for column in self.columns]
        return ([get(item) for get in getters] for item in items)

    def get_header(self, fields: Iterable[str]) -> list[str]:
        return make_unique_names((column.name for column in self.columns), fields)


TABLES = {
    table.name: table
    for table in (
        Table("events", rows.EVENT_COLUMNS, "id who verb whom factuality said_by when where", rows.events_of),
        Table("quotes", rows.QUOTE_COLUMNS, "id said_by quote", rows.iter_attributed_quotations),
        Table("entities", network.ENTITY_COLUMNS, "name type mentions events quotes documents", None, network.ENTITIES),
        Table("links", network.LINK_COLUMNS, "Source verb Target factuality Weight said_by ids", None, network.LINKS),
    )
}


def get_table(name: str | None) -> Table:
    if table := TABLES.get((name or "events").lower()):
        return table
    raise PapelesError(f"there is no table {name!r}; choose from {', '.join(TABLES)}")


def append_fields(rows: Iterable[Row], values: Row, cells: Row) -> Iterator[Row]:
    """Add a document's fields, written as `cells`, to each of its rows. A long value goes on the first alone."""
    later_cells = [None if is_long(value) else cell for value, cell in zip(values, cells, strict=True)]
    for row in rows:
        yield row + cells
        cells = later_cells
