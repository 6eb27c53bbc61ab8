"""The rows that the store derives from one analysed document. This needs no database, so workers can do it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import Any

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace

from papeles.document import Document, Quote
from papeles.events.columns import encode_json, format_value, get_document_id, get_page_number
from papeles.events.filters import get_event_date
from papeles.events.network import collect_names
from papeles.events.participants import SEPARATOR, label
from papeles.events.resolution.appearances import Appearance
from papeles.events.rows import (
    EVENT_COLUMNS,
    QUOTE_COLUMNS,
    Event,
    Quotation,
    compute_digest,
    compute_document_key,
    events_of,
    iter_quotations,
    select_outermost_quotes,
)
from papeles.io.writers.wording import get_title, get_url, make_mark
from papeles.store.analyses import encode_analysis
from papeles.store.categories import DEFAULT_SCORE, MAX_RANK, Categorizer, Category, compute_rank, is_explicit
from papeles.store.records import ReviewStatus, Span
from papeles.text.names import fold_text

type Row = list[Any]
type PartyRecord = list[tuple[str, int | None]]  # each participant's text, and its name id if it has one

# The columns that schema.sql takes from the event and quotation tables, in its order.
_EVENT_COLUMN_NAMES = """event_id start end verb lemma factuality event_type score who whom said_by when
where clause sense negated modal arg0 arg1 arg2 arg3 arg4 time place manner cause purpose other predicate who_type
whom_type tense page"""
_QUOTE_COLUMN_NAMES = "quote_id start end said_by said_by_type direct score page quote"
_EVENT_GETTERS = itemgetter(*_EVENT_COLUMN_NAMES.split())({column.name: column.get for column in EVENT_COLUMNS})
_QUOTE_GETTERS = itemgetter(*_QUOTE_COLUMN_NAMES.split())({column.name: column.get for column in QUOTE_COLUMNS})
_FILE_POSITION = re.compile(r".*\.[^\W\d]\w{0,7}(:.+)?|<stdin>.*", re.DOTALL)
_INFORMATIVE_WORD_COUNT = 8


class DocumentRows(Struct, array_like=True):
    """Rows without their own id and their document's. They refer to one another by index in these lists."""

    appearances: list[Appearance] = []
    sentences: list[Row] = []
    events: list[Row] = []
    participants: list[tuple[int, str, int]] = []
    quotes: list[Row] = []
    statements: list[Row] = []
    speakers: list[tuple[int, int]] = []


class PreparedDocument(Struct, array_like=True):
    key: str
    date: str | None
    header: Row  # the columns of `documents` after `key`
    record: bytes
    lemmas: list[tuple[str, str, int]]
    rows: DocumentRows


def compute_fingerprint(document: Document) -> str:
    """Hash what a document says, whatever its id. A message also has its sender and date."""
    values = sorted(text for value in document.meta.values() if (text := format_value(value)))
    return compute_digest(document.text, *values, *((document.speaker, document.date) if document.speaker else ()))


def has_positional_id(document: Document) -> bool:
    """Test whether the id is a row number or a path, which changes when the same text is read from another place."""
    return not isinstance(document.id, str) or bool(_FILE_POSITION.fullmatch(document.id))


def count_lemmas(document: Document) -> list[tuple[str, str, int]]:
    tokens = (token for sentence in document.sentences for token in sentence.tokens)
    pairs = Counter((token.text.replace("\xad", ""), token.lemma) for token in tokens)
    folded = ((fold_text(text), fold_text(lemma), count) for (text, lemma), count in pairs.items() if text.isalpha())
    return [(form, lemma, count) for form, lemma, count in folded if lemma]


def prepare_document(document: Document) -> PreparedDocument:
    if any(entity.store_id for entity in document.entities):  # another store's ids mean nothing in this one
        document = replace(
            document, entities=tuple(replace(e, store_id=UNSET, aliases=UNSET) for e in document.entities)
        )
    date = document.date.isoformat() if document.date else None
    header: Row = [compute_fingerprint(document), get_document_id(document), get_title(document), date]
    header += [get_url(document), document.model, len(document.text.split()), encode_json(dict(document.meta)).decode()]
    record, rows = encode_analysis(document), build_rows(document, {})
    return PreparedDocument(compute_document_key(document), date, header, record, count_lemmas(document), rows)


def build_rows(document: Document, quote_statuses: Mapping[Span, ReviewStatus]) -> DocumentRows:
    return _RowBuilder(document, quote_statuses).rows


def _encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


class _RowBuilder:
    def __init__(self, document: Document, quote_statuses: Mapping[Span, ReviewStatus]) -> None:
        events, quotations = list(events_of(document)), list(iter_quotations(document))
        self.document, self.names, self.rows = document, collect_names(document, events), DocumentRows()
        self.date = document.date.isoformat() if document.date else None
        self.sentence_starts = [sentence.start for sentence in document.sentences]
        for sentence in document.sentences:
            page, names = get_page_number(document, sentence.start), self._encode_names(sentence.start, sentence.end)
            self.rows.sentences.append(
                [self.date, sentence.start, sentence.end, page, sentence.language, sentence.text, names]
            )
        categorizer = Categorizer(self.names)
        for _, group in groupby(events, attrgetter("sentence.start")):
            sentence_events = list(group)
            categories = dict(categorizer.categorize(sentence_events))
            for event in sentence_events:
                self._add_event(event, categories.get(event.event_id))
        self._add_quotes(quotations, self._add_claims(events), quote_statuses)
        self.rows.appearances = list(self.names.appearances.values())

    def _get_sentence_index(self, offset: int) -> int:
        return max(0, bisect_right(self.sentence_starts, offset) - 1)

    def _encode_names(self, start: int, end: int) -> str:
        spans = self.names.spans
        inside = spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]
        return _encode([(name_id, first, last) for first, last, name_id in inside])

    def _get_party(self, cell: str | None, entity_ids: Iterable[int | None]) -> PartyRecord:
        if not cell:
            return []
        entities = [self.names.entities[entity_id] for entity_id in entity_ids if entity_id in self.names.entities]
        members = [self.names.entities[member] for entity in entities for member in entity.members or (entity.id,)]
        if not any(member.id in self.names.by_entity_id for member in members):
            return [(text, None) for text in cell.split(SEPARATOR)]
        pairs = ((label(member), self.names.by_entity_id.get(member.id)) for member in members)
        return [(text, appearance.name_id if appearance else None) for text, appearance in pairs if text]

    def _add_event(self, event: Event, category: Category | None) -> None:
        frame, parts = event.frame, event.participants
        parties: dict[str, PartyRecord] = {
            "who": self._get_party(parts.who, parts.who_ids),
            "whom": self._get_party(parts.whom, parts.whom_ids),
            "said_by": self._get_party(event.said_by, [frame.said_by]),
            "where": [(parts.where, self.names.add_place(parts.where).name_id)] if parts.where else [],
        }
        if category:
            parties[category.part] = [(item.spelling, item.name_id) for item in category.appearances]
        parties = {part: party for part, party in parties.items() if party}
        index = len(self.rows.events)
        self.rows.participants += {(name, part, index) for part, party in parties.items() for _, name in party if name}
        day = get_event_date(frame, self.document)
        marks = [make_mark(argument, event.sentence, self.names.entities) for argument in frame.arguments]
        self.rows.events.append(
            [
                *(self._get_sentence_index(frame.start), compute_rank(event, self.names, category)),
                *(category and category.name, day and day.partition("/")[0], day and day.rpartition("/")[2] + "~"),
                *(event.review_status, _encode(parties), _encode(marks), *[get(event) for get in _EVENT_GETTERS]),
            ]
        )

    def _add_claims(self, events: list[Event]) -> set[tuple[int | None, int]]:
        """Add each sentence that has a named speaker's claim outside their quotations, and return these pairs.

        The clause alone could mislead: `negó conocer los pagos` would give `conocer los pagos`.
        """
        quotes: dict[int | None, list[Quote]] = {}
        for quote in select_outermost_quotes(self.document.quotes):
            quotes.setdefault(quote.said_by, []).append(quote)
        claims: set[tuple[int | None, int]] = set()
        for event in events:
            frame, sentence = event.frame, event.sentence
            if (
                frame.nominal
                or (frame.said_by, sentence.start) in claims
                or not self.names.get_appearances([frame.said_by])
            ):
                continue
            own_quotes = quotes.get(frame.said_by, [])
            index = bisect_right(own_quotes, frame.start, key=attrgetter("start"))
            if not index or own_quotes[index - 1].end <= frame.start:
                claims.add((frame.said_by, sentence.start))
                cells = [event.event_id, sentence.start, sentence.end, False, None, sentence.text]
                self._add_statement(
                    self._get_party(event.said_by, [frame.said_by]), "claim", event.review_status, cells
                )
        return claims

    def _add_quotes(
        self, quotations: list[Quotation], claims: set[tuple[int | None, int]], statuses: Mapping[Span, ReviewStatus]
    ) -> None:
        outermost = set(select_outermost_quotes(self.document.quotes))
        for quotation in quotations:
            quote, index = quotation.quote, self._get_sentence_index(quotation.quote.start)
            speakers, status = (
                self._get_party(quotation.said_by, [quote.said_by]),
                statuses.get((quote.start, quote.end)),
            )
            own_cells = [index, self.date, status, _encode({"said_by": speakers})]
            self.rows.quotes.append([*own_cells, *(get(quotation) for get in _QUOTE_GETTERS)])
            if quote in outermost:
                outermost.remove(quote)
                sentence = self.document.sentences[index]
                is_in_claim = (quote.said_by, sentence.start) in claims and quote.end <= sentence.end
                cells = [quotation.quote_id, quote.start, quote.end, quote.direct, quote.score, quote.text]
                self._add_statement(speakers, "fragment" if is_in_claim else "quote", status, cells)

    def _add_statement(self, speakers: PartyRecord, kind: str, status: str | None, cells: Row) -> None:
        _, start, end, direct, score, text = cells
        name_ids = {name_id for _, name_id in speakers if name_id}
        weight = min(1.0, len(text.split()) / _INFORMATIVE_WORD_COUNT) * (
            1.0 if direct else 0.7 if kind == "claim" else 0.9
        )
        rank = max(1, round(MAX_RANK * weight * (score or DEFAULT_SCORE) * (1.0 if name_ids else 0.5)))
        rank *= any(is_explicit(speaker) for speaker, _ in speakers)
        self.rows.speakers += [(name_id, len(self.rows.statements)) for name_id in name_ids]
        own_cells = [rank, self.date, kind, status, _encode({"said_by": speakers})]
        self.rows.statements.append([*own_cells, *cells, self._encode_names(start, end)])
