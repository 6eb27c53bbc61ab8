"""Filters: which of a document's frames and quotations answer a question."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

from msgspec.structs import replace

from papeles.document import Document, Frame, Layer, Quote, Sentence
from papeles.errors import FormatError, PapelesError
from papeles.events.participants import SEPARATOR, Entities, entities_by_id, label, participants
from papeles.events.search_terms import find_matching_sentences
from papeles.syntax.roles import ROLE_COLUMNS, THEMES, get_role_column
from papeles.text.calendar import read_date
from papeles.text.names import fold_text, get_name_words, matches_name, matches_word

FACTUALITIES = ("asserted", "denied", "alleged", "planned", "uncertain")
EVENT_TYPES = ("action", "speech", "state")

type Values = str | Iterable[str] | None
type Day = str | int | datetime.date | None

_DETERMINERS = frozenset("el la los las els les l un una unos unas uns unes en na".split())
_PERIOD = re.compile(r"\d{4}(-(0[1-9]|1[0-2]))?")
_ROLE_LABEL = re.compile(r"(?:[cr]-)?(?:arg|a|pbarg)[-_]?[0-6alm](?:[-_](?P<theme>\w+))?")
_PROPBANK_THEMES = "adj com cxn dir dis dsp gol lvb mod neg prd prr rec csq dsc qnt prt tmp null".split()
_REQUIRED_LAYERS = {
    "where": Layer.NAMES,
    "speaker": Layer.ATTRIBUTION,
    "factuality": Layer.FACTUALITY,
    "event_type": Layer.FACTUALITY,
}


def check_layer(document: Document, layer: Layer) -> None:
    """Raise if `document` was not analysed for `layer`, as an empty result would be taken for "none"."""
    labelled = [sentence.layers for sentence in document.sentences if Layer.PREDICATES in sentence.layers]
    if labelled and not any(layer in layers for layers in labelled):
        raise PapelesError(
            f"{document.id or 'the text'} was not analysed for {str(layer.name).lower()}; parse it with fast or large"
        )


def get_event_date(frame: Frame, document: Document) -> str | None:
    """Return the date that the text gives the event, or else the document's date."""
    return frame.when or (document.date.isoformat() if document.date else None)


def get_speaker_name(said_by: int | None, entities: Entities) -> str | None:
    """Return the name of a claim's source. An unnamed source is `[implicit]`, as None would mean the writer."""
    if said_by is None:
        return None
    return (label(entities[said_by], entities) if said_by in entities else None) or "[implicit]"


def get_place_names(where: str, entities: Entities) -> tuple[str, ...]:
    """Return the usual name of the place `where`, and then any aliases that a store has for it."""
    for entity in entities.values():
        if entity.name and entity.aliases and entity.type != "person" and where in (entity.name, *entity.aliases):
            return (entity.name, *entity.aliases)
    return (where,)


@dataclass(frozen=True)
class Filter:
    """A frame must meet every condition, by any one of its values. `Filter.of` validates what users give."""

    who: tuple[str, ...] = ()
    whom: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    speaker: tuple[str, ...] = ()
    factuality: tuple[str, ...] = ()
    event_type: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    min_score: float | None = None
    lemma: tuple[str, ...] = ()
    role: tuple[str, ...] = ()
    search: str | None = None

    @classmethod
    def of(
        cls,
        *,
        who: Values = None,
        whom: Values = None,
        where: Values = None,
        speaker: Values = None,
        factuality: Values = None,
        event_type: Values = None,
        since: Day = None,
        until: Day = None,
        min_score: float | None = None,
        lemma: Values = None,
        role: Values = None,
        search: str | None = None,
    ) -> Filter:
        first, last = _parse_period(since), _parse_period(until)
        if first and last and first[: len(last)] > last:
            raise PapelesError(f"no day is both since {first} and until {last}")
        if min_score is not None and not 0 <= min_score <= 1:
            raise PapelesError(f"min_score must be between 0 and 1, got {min_score}")
        return cls(
            who=_parse_names(who),
            whom=_parse_names(whom),
            where=_parse_names(where),
            speaker=_parse_names(speaker),
            factuality=_parse_choices(factuality, FACTUALITIES, "factuality"),
            event_type=_parse_choices(event_type, EVENT_TYPES, "event type"),
            since=first,
            until=last,
            min_score=min_score,
            lemma=tuple(fold_text(value) for value in _parse_names(_split_values(lemma))),
            role=tuple(map(_parse_role, _split_values(role))),
            search=None if search is None else _parse_names(search)[0],
        )

    @cached_property
    def conditions(self) -> frozenset[str]:
        return frozenset(field.name for field in fields(self) if getattr(self, field.name) != field.default)

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def __call__(self, document: Document) -> Document:
        """Keep the frames and quotations that pass. Sentences and entities stay, so offsets and ids still hold."""
        if not self:
            return document
        for condition in self.conditions & _REQUIRED_LAYERS.keys():
            check_layer(document, _REQUIRED_LAYERS[condition])
        entities = entities_by_id(document)
        hits = find_matching_sentences(self.search, document) if self.search else None
        sentences = tuple(
            replace(s, frames=tuple(frame for frame in s.frames if self._matches_frame(frame, s, document, entities)))
            if hits is None or s.start in hits
            else replace(s, frames=())
            for s in document.sentences
        )
        return replace(document, sentences=sentences, quotes=self._filter_quotes(document, sentences, entities))

    def _matches_frame(self, frame: Frame, sentence: Sentence, document: Document, entities: Entities) -> bool:
        if (
            (self.factuality and frame.factuality not in self.factuality)
            or (self.event_type and frame.event_type not in self.event_type)
            or (self.lemma and all(fold_text(word or "") not in self.lemma for word in (frame.lemma, frame.verb)))
            or (self.role and all(_get_role_names(a.role).isdisjoint(self.role) for a in frame.arguments))
            or not self._matches_speaker(frame.said_by, entities)
            or not self._matches_date(get_event_date(frame, document))
        ):
            return False
        if not (self.who or self.whom or self.where or self.min_score is not None):
            return True
        parts = participants(frame, sentence, entities)
        return (
            _matches_party(self.who, parts.who, parts.who_ids, entities)
            and _matches_party(self.whom, parts.whom, parts.whom_ids, entities)
            and (not self.where or _matches_place(self.where, parts.where, entities))
            and (self.min_score is None or (parts.score is not None and parts.score >= self.min_score))
        )

    def _filter_quotes(
        self, document: Document, sentences: tuple[Sentence, ...], entities: Entities
    ) -> tuple[Quote, ...]:
        """A quotation has a speaker and a day of its own. It meets any other condition through its sentences."""
        if self.conditions <= {"speaker", "since", "until"}:
            in_range = self._matches_date(document.date.isoformat() if document.date else None)
            return tuple(
                quote for quote in document.quotes if in_range and self._matches_speaker(quote.said_by, entities)
            )
        matching_sentences = [sentence for sentence in sentences if sentence.frames]
        ends = [sentence.end for sentence in matching_sentences]
        return tuple(
            quote
            for quote in document.quotes
            if (index := bisect_right(ends, quote.start)) < len(matching_sentences)
            and matching_sentences[index].start < quote.end
            and self._matches_speaker(quote.said_by, entities)
        )

    def _matches_speaker(self, said_by: int | None, entities: Entities) -> bool:
        if not self.speaker:
            return True
        if said_by is None or said_by not in entities:
            return False
        return _matches_party(
            self.speaker, get_speaker_name(said_by, entities), entities[said_by].members or (said_by,), entities
        )

    def _matches_date(self, when: str | None) -> bool:
        """A month, year or span passes if any part of it is in the range."""
        if not (self.since or self.until):
            return True
        if not when:
            return False
        first, last = when.partition("/")[0], when.rpartition("/")[2]
        return (not self.since or last >= self.since[: len(last)]) and (
            not self.until or first[: len(self.until)] <= self.until
        )


NO_FILTER = Filter()


def _matches_party(queries: tuple[str, ...], cell: str | None, ids: tuple[int, ...], entities: Entities) -> bool:
    """Match any words of a name, but only the first of a description: `el abogado de Ribas` is not Ribas."""
    if not queries:
        return True
    names = [name for entity_id in ids if (name := entities[entity_id].name)]
    names += [alias for entity_id in ids for alias in entities[entity_id].aliases or ()]
    descriptions = [phrase for phrase in (cell or "").split(SEPARATOR) if phrase not in names]
    return any(matches_name(query, name) for query in queries for name in names) or any(
        _matches_description(query, description) for query in queries for description in descriptions
    )


def _matches_place(queries: tuple[str, ...], where: str | None, entities: Entities) -> bool:
    names = get_place_names(where, entities) if where else ()
    return any(matches_name(query, name) for query in queries for name in names)


def _matches_description(query: str, description: str) -> bool:
    query_words, words = get_name_words(query), get_name_words(description)
    candidates = [words, words[1:]] if words and words[0] in _DETERMINERS else [words]
    return any(
        len(candidate) >= len(query_words) and all(map(matches_word, query_words, candidate, strict=False))
        for candidate in candidates
    )


@lru_cache(maxsize=1024)
def _get_role_names(role: str) -> frozenset[str]:
    return frozenset({role.lower(), role.lower().partition("-")[0], get_role_column(role)})


def _to_list(values: Values) -> list[str]:
    return [values] if isinstance(values, str) else list(() if values is None else values)


def _split_values(values: Values) -> list[str]:
    return [item.strip().lower() for value in _to_list(values) for item in value.split(",")]


def _parse_names(values: Values) -> tuple[str, ...]:
    names = _to_list(values)
    for name in names:
        if not get_name_words(name):
            raise PapelesError(f"cannot filter by {name!r}: it has no letters or digits")
    return tuple(" ".join(name.split()) for name in names)


def _parse_choices(values: Values, choices: tuple[str, ...], parameter: str) -> tuple[str, ...]:
    chosen = tuple(_split_values(values))
    for value in chosen:
        if value not in choices:
            raise PapelesError(f"there is no {parameter} {value!r}; choose from {', '.join(choices)}")
    return chosen


def _parse_role(name: str) -> str:
    match = _ROLE_LABEL.fullmatch(name)
    if name in ROLE_COLUMNS or (match and match["theme"] in (None, *THEMES, *_PROPBANK_THEMES)):
        return name
    raise PapelesError(f"there is no role {name!r}; choose from {', '.join(ROLE_COLUMNS)}, or a label such as argM-tmp")


def _parse_period(value: Day) -> str | None:
    if value is None:
        return None
    if _PERIOD.fullmatch(text := str(value).strip()):
        return text
    with suppress(FormatError):
        if day := read_date(value, latest=datetime.date.today() + datetime.timedelta(days=3650)):
            return day.isoformat()
    raise PapelesError(f"{value!r} is not a date; write 2024-03-07, 2024-03 or 2024")
