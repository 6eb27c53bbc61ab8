"""The tables of what each document holds: one row for each frame, or for each quotation."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter

from msgspec import Struct

from papeles.document import Argument, Document, Frame, Layer, Quote, Sentence
from papeles.errors import check_tokenized
from papeles.events.clauses import find_clause_span
from papeles.events.columns import Column, get_document_id, get_page_number
from papeles.events.filters import check_layer, get_place_names, get_speaker_name
from papeles.events.participants import SEPARATOR, Participants, entities_by_id, participants
from papeles.syntax.roles import ROLE_COLUMNS, get_role_column
from papeles.text.markup import normalize_phrase


class Event(Struct, gc=False):
    document: Document
    sentence: Sentence
    frame: Frame
    participants: Participants
    said_by: str | None
    phrases: dict[str, str]  # by role column
    event_id: str

    @property
    def review_status(self) -> str | None:
        return get_review_status(self.frame)

    @property
    def clause(self) -> str:
        start, end = find_clause_span(self.frame, self.sentence)
        return normalize_phrase(self.sentence.text[start - self.sentence.start : end - self.sentence.start])


class Quotation(Struct, gc=False):
    document: Document
    quote: Quote
    said_by: str | None
    speaker_type: str | None
    quote_id: str


def get_review_status(frame: Frame) -> str | None:
    """Return `confirmed` or `edited` if a user has reviewed the frame."""
    return frame.override.source if frame.override and frame.override.source != "migrated" else None


def compute_digest(text: str, *values: object) -> str:
    """Hash `text`, without its whitespace, and `values` to 16 hexadecimal digits."""
    content = "\0".join(["".join(text.split()), *map(str, values)])
    return hashlib.blake2b(content.encode(errors="surrogatepass"), digest_size=8).hexdigest()


def compute_document_key(document: Document) -> str:
    """Identify a document by what its input gave, so that no model or store changes the ids of its rows."""
    return compute_digest(document.text, document.id, document.date)


def select_outermost_quotes(quotes: Iterable[Quote]) -> list[Quote]:
    """Leave out each quotation inside another that has the same speaker: they are one statement."""
    outermost, ends = [], dict[int | None, int]()
    for quote in sorted(quotes, key=lambda quote: (quote.start, -quote.end)):
        if quote.end > ends.get(quote.said_by, -1):
            outermost.append(quote)
            ends[quote.said_by] = quote.end
    return outermost


def format_dropped_subject(argument: Argument) -> str:
    """Write a dropped subject as its person and number."""
    return f"[{' '.join(filter(None, (argument.person, argument.number))) or 'implicit'}]"


def _get_phrases(frame: Frame) -> dict[str, str]:
    """A relative pronoun or a missing subject shows as the phrase that it stands for."""
    phrases: dict[str, str] = {}
    for argument in frame.arguments:
        phrase = argument.referent.text if argument.referent else argument.text or format_dropped_subject(argument)
        phrase, column = normalize_phrase(phrase), get_role_column(argument.role)
        phrases[column] = phrases[column] + SEPARATOR + phrase if column in phrases else phrase
    return phrases


def events_of(document: Document) -> Iterator[Event]:
    entities, key = entities_by_id(document), compute_document_key(document)
    with_aliases = {entity.id: entity for entity in document.entities if entity.aliases}
    check_tokenized(document)
    for sentence in document.sentences:
        for frame in sentence.frames:
            parts = participants(frame, sentence, entities)
            if parts.where:
                parts = parts._replace(where=get_place_names(parts.where, with_aliases)[0])
            speaker = get_speaker_name(frame.said_by, entities)
            yield Event(document, sentence, frame, parts, speaker, _get_phrases(frame), f"{key}-{frame.start}")


def iter_attributed_quotations(document: Document) -> Iterator[Quotation]:
    """Like `iter_quotations`, but raise if `document` was not analysed for attribution."""
    check_tokenized(document)
    check_layer(document, Layer.ATTRIBUTION)
    return iter_quotations(document)


def iter_quotations(document: Document) -> Iterator[Quotation]:
    entities, key = entities_by_id(document), compute_document_key(document)
    for quote in document.quotes:
        speaker = entities.get(quote.said_by or 0)
        name, quote_id = get_speaker_name(quote.said_by, entities), f"{key}-{quote.start}-{quote.end}"
        yield Quotation(document, quote, name, speaker.type if speaker else None, quote_id)


def _make_phrase_getter(column: str) -> Callable[[Event], str | None]:
    return lambda event: event.phrases.get(column)


_ID = Column("id", "text", lambda item: get_document_id(item.document))
_DOCUMENT_DATE = Column("document_date", "date", attrgetter("document.date"))

EVENT_COLUMNS = (
    _ID,
    Column("who", "text", attrgetter("participants.who")),
    Column("verb", "text", lambda event: event.frame.verb or event.frame.lemma),
    Column("whom", "text", attrgetter("participants.whom")),
    Column("factuality", "text", attrgetter("frame.factuality")),
    Column("said_by", "text", attrgetter("said_by")),
    Column("when", "text", attrgetter("frame.when")),
    Column("where", "text", attrgetter("participants.where")),
    Column("sentence", "text", attrgetter("sentence.text")),
    Column("lemma", "text", attrgetter("frame.lemma")),
    Column("sense", "text", attrgetter("frame.sense")),
    Column("negated", "bool", attrgetter("frame.negated")),
    Column("modal", "text", attrgetter("frame.modal")),
    *(Column(name, "text", _make_phrase_getter(name)) for name in ROLE_COLUMNS),
    Column("predicate", "text", attrgetter("frame.text")),
    Column("start", "int", attrgetter("frame.start")),
    Column("end", "int", attrgetter("frame.end")),
    Column("sentence_start", "int", attrgetter("sentence.start")),
    Column("sentence_end", "int", attrgetter("sentence.end")),
    Column("language", "text", attrgetter("sentence.language")),
    Column("who_type", "text", attrgetter("participants.who_type")),
    Column("whom_type", "text", attrgetter("participants.whom_type")),
    Column("tense", "text", attrgetter("frame.tense")),
    Column("event_type", "text", attrgetter("frame.event_type")),
    Column("score", "float", attrgetter("participants.score")),
    Column("page", "optional int", lambda event: get_page_number(event.document, event.frame.start)),
    _DOCUMENT_DATE,
    Column("clause", "text", attrgetter("clause")),
    Column("event_id", "text", attrgetter("event_id")),
)

QUOTE_COLUMNS = (
    _ID,
    Column("said_by", "text", attrgetter("said_by")),
    Column("quote", "text", attrgetter("quote.text")),
    Column("direct", "bool", attrgetter("quote.direct")),
    Column("said_by_type", "text", attrgetter("speaker_type")),
    Column("start", "int", attrgetter("quote.start")),
    Column("end", "int", attrgetter("quote.end")),
    Column("page", "optional int", lambda quotation: get_page_number(quotation.document, quotation.quote.start)),
    _DOCUMENT_DATE,
    Column("score", "float", attrgetter("quote.score")),
    Column("quote_id", "text", attrgetter("quote_id")),
)
