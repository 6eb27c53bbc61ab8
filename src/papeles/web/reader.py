"""Lay out one document for reading: its paragraphs, and the names, quotations and events inside them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from papeles.events.columns import get_page_number
from papeles.events.participants import SEPARATOR
from papeles.io.writers.wording import is_unnamed
from papeles.store.records import DocumentView, EventRow, NameSpan, Party, Statement

MAX_PART_CHARACTERS = 40_000  # a longer document is shown a part at a time

type Row = EventRow | Statement


class Paragraph(NamedTuple):
    text: str
    start: int
    language: str | None
    names: list[NameSpan]
    events: list[EventRow]
    statements: list[Statement]


class Reader:
    """The part of `view` that has `row`, or else `offset`. `sentence` is the span to mark there, if any."""

    def __init__(self, view: DocumentView, row: Row | None = None, offset: int | None = None) -> None:
        self.view, document = view, view.document
        offset = row.start if row else offset
        self.part_starts = [0]
        for sentence in document.sentences[1:]:
            if sentence.end - self.part_starts[-1] > MAX_PART_CHARACTERS:
                self.part_starts.append(sentence.start)
        self.part_index = bisect_right(self.part_starts, offset or 0) - 1
        self.start, self.end = [*self.part_starts, len(document.text)][self.part_index : self.part_index + 2]
        spans = ((s.start, s.end) for s in document.sentences if offset is not None and s.start <= offset < s.end)
        self.sentence = (row.start, row.end) if isinstance(row, Statement) else next(spans, None)
        self.page_number = get_page_number(document, offset or 0)
        rows: list[Row] = sorted([*view.events, *view.statements], key=attrgetter("start"))
        index = next((n for n, other in enumerate(rows) if row and other.row_id == row.row_id), None)
        if index is None:
            self.previous_row, self.next_row = None, next((r for r in rows if r.start >= (offset or 0)), None)
        else:
            self.previous_row, self.next_row = [None, *rows][index], [*rows, None][index + 1]

    def list_paragraphs(self) -> list[Paragraph]:
        """A paragraph ends at a line break between two sentences, but not at one inside a sentence."""
        view, text = self.view, self.view.document.text
        sentences = [s for s in view.document.sentences if self.start <= s.start < self.end]
        languages = {self.start: sentences[0].language if sentences else None}
        languages |= {s.start: s.language for before, s in pairwise(sentences) if "\n" in text[before.end : s.start]}
        names, events, statements = (
            _select_overlapping(items, self.start, self.end) for items in (view.names, view.events, view.statements)
        )
        paragraphs = []
        for start, end in pairwise([*languages, self.end]):
            own_events = {event.start: event for event in _select_overlapping(events, start, end)}
            own_names = _select_overlapping(names, start, end)
            paragraphs.append(
                Paragraph(
                    text[start:end].rstrip(),
                    start,
                    languages[start],
                    own_names,
                    # Both are links, which cannot nest.
                    [e for e in own_events.values() if not _select_overlapping(own_names, e.start, e.end)],
                    _select_overlapping(statements, start, end),
                )
            )
        return paragraphs

    def list_entities(self) -> list[Party]:
        """Return the document's entities, most mentioned first."""
        return [entity for entity, _ in Counter(name.entity for name in self.view.names).most_common()]


def _select_overlapping(items: Iterable, start: int, end: int) -> list:
    return [item for item in items if item.start < end and start < item.end]


def get_form_values(row: Row) -> dict[str, str]:
    """Return the row's editable cells as its form shows them. A participant with no name is blank."""
    parts = ("said_by",) if isinstance(row, Statement) else ("who", "whom", "said_by", "where")
    values = {part: SEPARATOR.join(p.name for p in getattr(row, part) if not is_unnamed(p.name)) for part in parts}
    if isinstance(row, EventRow):
        values |= {name: getattr(row, name) or "" for name in ("verb", "when", "factuality", "event_type")}
    return {name: " ".join(value.split()) for name, value in values.items()}
