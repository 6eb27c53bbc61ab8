"""What the store's queries take and return. Every offset counts code points into the document's text, end exclusive."""

from typing import Literal

from msgspec import Struct

from papeles.document import Document
from papeles.io.writers.wording import Mark

type Span = tuple[int, int]
type ReviewStatus = Literal["confirmed", "edited"]


class Page[Item](Struct, frozen=True):
    """`items` is a slice, from `offset`, of a list of `total` items."""

    items: list[Item]
    total: int
    offset: int = 0


class DocumentInfo(Struct, frozen=True):
    key: str  # stable, and unique in the store
    name: str | None  # the id that the input gave, which two documents may share
    title: str | None
    date: str | None
    url: str | None
    model: str | None


class EntityInfo(Struct, frozen=True):
    """A person, body or place across documents. `id` is stable, and still finds the entity after a merge."""

    id: int
    name: str
    type: str | None
    description: str | None
    aliases: tuple[str, ...]
    mention_count: int
    event_count: int
    quote_count: int
    document_count: int
    first_date: str | None
    last_date: str | None


class Party(Struct, frozen=True):
    """One participant: an entity under its usual name or, with no `entity_id`, a phrase or a form such as `[3 sg]`."""

    name: str
    entity_id: int | None = None
    type: str | None = None


class EventRow(Struct, frozen=True):
    row_id: str  # the `event_id` column of the event table
    document: DocumentInfo
    sentence: str
    sentence_start: int
    start: int  # of the predicate
    end: int
    who: tuple[Party, ...]
    verb: str
    whom: tuple[Party, ...]
    said_by: tuple[Party, ...]
    where: tuple[Party, ...]
    criticised: tuple[Party, ...]  # of an accusation: its `whom`, or the owner of the work or words that are criticised
    factuality: str | None
    event_type: str | None
    when: str | None
    negated: bool
    clause: str
    score: float | None
    marks: list[Mark]  # the arguments, for `papeles.io.writers.marking.annotate_event`
    status: ReviewStatus | None


class Statement(Struct, frozen=True):
    """A quotation or turn that is not inside another of the same speaker, or a sentence with a claim."""

    row_id: str  # a quotation's id or, for a claim, its event's
    document: DocumentInfo
    text: str
    start: int
    end: int
    said_by: tuple[Party, ...]
    direct: bool
    score: float | None
    status: ReviewStatus | None
    highlights: tuple[Span, ...] = ()  # the search words, as offsets into `text`


class Query(Struct, frozen=True, kw_only=True):
    """A search. A sentence must have all the `words`, and one event that meets every other condition.

    Words match in any inflection, a name matches by any alias, and a phrase in double quotes matches as written.
    The tuples hold alternatives; those of integers hold entity ids.
    """

    words: str = ""
    person: tuple[int, ...] = ()  # as `who` or `whom`
    who: tuple[int, ...] = ()
    whom: tuple[int, ...] = ()
    speaker: tuple[int, ...] = ()
    where: tuple[int, ...] = ()
    factuality: tuple[str, ...] = ()
    event_type: tuple[str, ...] = ()
    lemma: tuple[str, ...] = ()
    since: str | None = None  # 2024-03-07, 2024-03 or 2024; by the event's date, or else its document's
    until: str | None = None
    min_score: float | None = None


class Hit(Struct, frozen=True):
    document: DocumentInfo
    sentence: str
    sentence_start: int
    highlights: tuple[Span, ...]  # the search words, as offsets into `sentence`
    events: list[EventRow]  # those that meet the conditions, most informative first; it may be empty


class FacetValue(Struct, frozen=True):
    value: int | str  # for the `Query` field that has the facet's name
    label: str
    count: int  # of sentences


class SearchResult(Struct, frozen=True):
    """`facets` has `person`, `speaker`, `where`, `event_type`, `factuality` and `year` (for `since` and `until`)."""

    hits: Page[Hit]
    facets: dict[str, list[FacetValue]]
    are_facets_complete: bool  # if False, they count only the newest `search.MAX_FACET_SENTENCES` hits


class Neighbour(Struct, frozen=True):
    entity: Party
    count: int  # of asserted events
    verbs: tuple[str, ...]  # the commonest


class Correction(Struct, frozen=True):
    id: int
    action: Literal["merge", "split", "rename", "confirm", "edit", "reject"]
    created: str  # ISO 8601, in UTC
    subject: str  # the entity's name, or the row's words
    value: str | None  # the canonical or new name, or the edited cells
    row_id: str | None
    document_key: str | None


class NameSpan(Struct, frozen=True):
    start: int
    end: int
    entity: Party


class DocumentView(Struct, frozen=True):
    """One whole document, with its merges and corrections applied. The lists are in text order."""

    info: DocumentInfo
    document: Document
    names: list[NameSpan]
    statements: list[Statement]  # only quotations
    events: list[EventRow]
    corrections: list[Correction]  # a rejected row appears only here


class Totals(Struct, frozen=True):
    document_count: int
    word_count: int
    entity_count: int
    first_date: str | None
    last_date: str | None
