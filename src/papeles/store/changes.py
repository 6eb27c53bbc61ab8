"""What a correction changes, and how it is applied to an analysis.

A change refers to offsets and names, never to tokens or to a document's entity ids, so it applies to any analysis.
"""

from bisect import bisect_right
from operator import attrgetter

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from papeles.document import Document, Entity, Frame, Override, Quote, Sentence
from papeles.events.participants import participants
from papeles.events.resolution.lexicon import make_key
from papeles.events.rows import get_review_status
from papeles.store.records import ReviewStatus, Span
from papeles.store.sql import Store

_MIN_QUOTE_OVERLAP = 0.5


class Cell(Struct, frozen=True):
    """One participant: a name or, with no `type`, a description."""

    text: str
    type: str | None = None


class EventChange(Struct, frozen=True, tag="event"):
    """All the reviewed cells of an event. With no `status`, the event is rejected."""

    start: int
    end: int
    status: ReviewStatus | None = None
    verb: str = ""
    who: tuple[Cell, ...] = ()
    whom: tuple[Cell, ...] = ()
    said_by: tuple[Cell, ...] = ()
    where: str | None = None
    when: str | None = None
    factuality: str | None = None
    event_type: str | None = None


class QuoteChange(Struct, frozen=True, tag="quote"):
    start: int
    end: int
    status: ReviewStatus | None = None
    said_by: tuple[Cell, ...] = ()
    direct: bool = True


class EntityChange(Struct, frozen=True, tag="entity"):
    pins: tuple[tuple[str, str, int], ...] = ()  # a name's key and office, and its entity's id
    labels: tuple[tuple[int, str], ...] = ()  # an entity's id and name
    merged_keys: tuple[str, ...] = ()  # of a merge: those of the entity that was absorbed


class NamesakeChange(Struct, frozen=True, tag="namesake"):
    """In the corrected documents, the entity with one of `keys` is someone else."""

    keys: tuple[str, ...]
    name: str
    entity_id: int


type Change = EventChange | QuoteChange | EntityChange | NamesakeChange

decode_change = msgspec.json.Decoder(EventChange | QuoteChange | EntityChange | NamesakeChange).decode


def load_changes(store: Store, document_key: str) -> list[Change]:
    sql = "SELECT change FROM corrected_documents JOIN corrections ON id = correction WHERE key = ? ORDER BY id"
    return [decode_change(change) for (change,) in store.execute(sql, [document_key])]


class DocumentEditor:
    """Applies changes, in order, to `document`."""

    def __init__(self, document: Document, changes: list[Change]) -> None:
        self.document = document
        self.quote_statuses: dict[Span, ReviewStatus] = {}
        for change in changes:
            if isinstance(change, EventChange):
                self._change_event(change)
            elif isinstance(change, QuoteChange):
                self._change_quote(change)
        for change in changes:  # last, so that they cover the entities that edits have added
            if isinstance(change, NamesakeChange):
                self._change_namesake(change)

    def _add_entity(self, entity: Entity) -> int:
        entity_id = max((other.id for other in self.document.entities), default=0) + 1
        self.document = replace(self.document, entities=(*self.document.entities, replace(entity, id=entity_id)))
        return entity_id

    def _get_entity_id(self, cell: Cell) -> int:
        if cell.type is None:
            return self._add_entity(Entity(0, description=cell.text))
        named = (entity for entity in self.document.entities if entity.name and not entity.members)
        same = next((entity.id for entity in named if make_key(entity.name or "") == make_key(cell.text)), None)
        return same or self._add_entity(Entity(0, cell.text, cell.type))

    def _get_speaker_id(self, cells: tuple[Cell, ...]) -> int | None:
        ids = tuple(map(self._get_entity_id, cells))
        return self._add_entity(Entity(0, members=ids)) if len(ids) > 1 else next(iter(ids), None)

    def _change_event(self, change: EventChange) -> None:
        sentences = list(self.document.sentences)
        if not sentences:
            return
        index = max(0, bisect_right(sentences, change.start, key=attrgetter("start")) - 1)
        sentence = sentences[index]
        old = min(
            (frame for frame in sentence.frames if frame.start < change.end and change.start < frame.end),
            key=lambda frame: abs(frame.start - change.start),
            default=None,
        )
        frames = [frame for frame in sentence.frames if frame is not old]
        if change.status:
            frames.append(self._edit_frame(old or self._make_frame(change, sentence), sentence, change, change.status))
        sentences[index] = replace(sentence, frames=tuple(sorted(frames, key=attrgetter("start"))))
        self.document = replace(self.document, sentences=tuple(sentences))

    def _make_frame(self, change: EventChange, sentence: Sentence) -> Frame:
        """Restore a reviewed event that a later model does not find."""
        token = max(1, bisect_right(sentence.tokens, change.start, key=attrgetter("start")))
        return Frame(self.document.text[change.start : change.end], change.start, change.end, token, change.verb)

    def _edit_frame(self, frame: Frame, sentence: Sentence, change: EventChange, status: ReviewStatus) -> Frame:
        old = participants(frame, sentence, {entity.id: entity for entity in self.document.entities})
        who, whom = (tuple(map(self._get_entity_id, cells)) for cells in (change.who, change.whom))
        new_ids = {  # so that no argument still points to the entity that the user replaced
            old_id: new[0] if len(new) == 1 else None
            for old_ids, new in ((old.who_ids, who), (old.whom_ids, whom))
            for old_id in old_ids
            if old_id not in new
        }
        arguments = tuple(
            replace(argument, entity=new_ids[argument.entity], entity_score=None)
            if argument.entity in new_ids
            else argument
            for argument in frame.arguments
        )
        return replace(
            frame,
            arguments=arguments,
            lemma=frame.lemma if change.verb == (frame.verb or frame.lemma) else change.verb,
            verb=change.verb,
            said_by=self._get_speaker_id(change.said_by),
            when=change.when,
            factuality=change.factuality,
            event_type=change.event_type,
            who=who[0] if len(who) == 1 else None,
            whom=whom[0] if len(whom) == 1 else None,
            score=1.0,
            override=Override(status, who, whom, change.where, 1.0),
        )

    def _change_quote(self, change: QuoteChange) -> None:
        """The events and quotations inside the quotation that had its speaker follow it."""
        old = max(self.document.quotes, key=lambda quote: compute_overlap(quote, change), default=None)
        old = old if old and compute_overlap(old, change) >= _MIN_QUOTE_OVERLAP else None
        # A claim with no speaker would pass for the writer's own, so it gets an unnamed one.
        speaker_id = self._get_speaker_id(change.said_by)
        source_id = speaker_id or self._add_entity(Entity(0))

        def is_inside(item: Frame | Quote) -> bool:
            return old is not None and old.start <= item.start < item.end <= old.end and item.said_by == old.said_by

        quotes = [quote for quote in self.document.quotes if not is_inside(quote)]
        if change.status:
            quotes += [replace(q, said_by=speaker_id) for q in self.document.quotes if is_inside(q) and q is not old]
            text = self.document.text[change.start : change.end]
            text = old.text if old and (old.start, old.end) == (change.start, change.end) else text
            quotes.append(Quote(text, change.start, change.end, speaker_id, change.direct, 1.0))
            self.quote_statuses[change.start, change.end] = change.status

        def follow_quote(frame: Frame) -> Frame:
            is_reviewed = get_review_status(frame)
            return (
                replace(frame, said_by=source_id) if frame.said_by and is_inside(frame) and not is_reviewed else frame
            )

        sentences = tuple(replace(s, frames=tuple(map(follow_quote, s.frames))) for s in self.document.sentences)
        quotes.sort(key=lambda quote: (quote.start, -quote.end))
        self.document = replace(self.document, sentences=sentences, quotes=tuple(quotes))

    def _change_namesake(self, change: NamesakeChange) -> None:
        entities = tuple(
            replace(entity, name=change.name, store_id=change.entity_id)
            if entity.name and make_key(entity.name) in change.keys
            else entity
            for entity in self.document.entities
        )
        self.document = replace(self.document, entities=entities)


def compute_overlap(quote: Quote, change: QuoteChange) -> float:
    """Return the length of the spans' intersection over that of their union."""
    shared = min(quote.end, change.end) - max(quote.start, change.start)
    return max(0, shared) / max(1, max(quote.end, change.end) - min(quote.start, change.start))
