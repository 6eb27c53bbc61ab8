"""An answer as a table of plain cells, for `papeles ask`."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import batched
from typing import Any

from papeles.events.participants import SEPARATOR
from papeles.store.entities import get_entity
from papeles.store.questions import QUESTIONS, list_answer_rows, load_answer_rows
from papeles.store.records import EventRow, Party, Statement
from papeles.store.sql import Store

_ROWS_PER_QUERY = 500
_EVENT_COLUMNS = "when written who verb whom factuality said_by document event_id clause"
_PROMISE_COLUMNS = "when written said_by factuality who verb whom document event_id clause"
_COLUMNS = {
    "quoted": "said_by quotes written direct document quote_id quote",
    "statements": "said_by written direct document quote_id quote",
    "place": "when written where who verb whom factuality said_by document event_id clause",
    "promises": _PROMISE_COLUMNS,
    "denials": _PROMISE_COLUMNS,
    "profile": f"part {_EVENT_COLUMNS}",
}


def list_columns(question: str, is_complete: bool) -> list[str]:
    """Return the columns that fit a terminal or, with `is_complete`, all of them."""
    columns = _COLUMNS.get(question, _EVENT_COLUMNS).split()
    if not is_complete:
        return columns
    is_about_criticism = question in ("accusations", "critics")
    has_sentence = question not in QUESTIONS or not QUESTIONS[question].gives_statements
    return [
        *columns,
        *["criticised"] * is_about_criticism,
        *["sentence"] * has_sentence,
        "score",
        "status",
        "title",
        "url",
    ]


def _join_names(parties: Iterable[Party]) -> str | None:
    return SEPARATOR.join(party.name for party in parties) or None


def _get_cells(row: EventRow | Statement) -> dict[str, Any]:
    document = row.document
    cells: dict[str, Any] = {"written": document.date, "document": document.name, "title": document.title}
    cells |= {"url": document.url, "said_by": _join_names(row.said_by), "score": row.score, "status": row.status}
    if isinstance(row, Statement):  # a profile has one set of columns, so a statement fills an event's too
        cells |= dict.fromkeys(("quote", "clause", "sentence"), row.text) | dict.fromkeys(
            ("quote_id", "event_id"), row.row_id
        )
        return cells | {"direct": int(row.direct)}
    cells |= {name: _join_names(getattr(row, name)) for name in ("who", "whom", "where", "criticised")}
    return (
        cells
        | {name: getattr(row, name) for name in ("when", "verb", "factuality", "clause", "sentence")}
        | {"event_id": row.row_id}
    )


def iter_answer_cells(
    store: Store, key: str, entity_id: int | None, words: str = "", limit: int | None = None
) -> Iterator[dict[str, Any]]:
    """Stream the rows of an answer, each as its cells by column name."""

    @cache
    def get_quote_count(speaker_id: int | None) -> int:
        speaker = get_entity(store, speaker_id) if speaker_id else None
        return speaker.quote_count if speaker else 0

    for numbers in batched(list_answer_rows(store, key, entity_id, words)[:limit], _ROWS_PER_QUERY, strict=False):
        for row in load_answer_rows(store, key, numbers):
            quote_count = max((get_quote_count(party.entity_id) for party in row.said_by), default=0)
            yield _get_cells(row) | {"quotes": quote_count or None}
