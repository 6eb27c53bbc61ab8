"""An analysed document as JSON. Each schema only adds to the one before, so one set of records reads them all.

What a file says is kept or refused, never dropped: an unknown field of a document goes to its `meta`, and an unknown
layer, or an unknown field anywhere deeper, is an error.
"""

import datetime
from collections.abc import Iterator, Mapping
from functools import lru_cache, reduce
from operator import attrgetter, or_
from typing import Any

import msgspec
from msgspec import UNSET, Raw, Struct, UnsetType

from papeles.document import (
    Argument,
    Document,
    Entity,
    Features,
    Frame,
    Layer,
    Name,
    Override,
    Phrase,
    Quote,
    Sentence,
    Token,
)
from papeles.errors import MAX_SENTENCE_TOKENS, FormatError
from papeles.io.common import iter_sections
from papeles.io.treebanks.columns import find_tree_error
from papeles.io.treebanks.syntax_column import restore_tree

SCHEMA = 3
_SLICE = 1 << 14
_LAYERS = {str(layer.name).lower(): layer for layer in Layer}
_encode = msgspec.json.Encoder(enc_hook=str).encode


class _Record(Struct, gc=False, forbid_unknown_fields=True):
    pass


class _Token(_Record, omit_defaults=True):
    text: str
    start: int
    end: int
    lemma: str
    pos: str
    feats: dict[str, str]
    head: int | None
    relation: str | None
    extra: dict[str, str] | None = None


class _Argument(_Record):
    role: str
    text: str | None
    start: int | None
    end: int | None
    head: int | None
    score: float | None
    referent: Phrase | None
    tokens: tuple[int, int] | UnsetType | None = UNSET
    person: str | UnsetType | None = UNSET
    number: str | UnsetType | None = UNSET
    entity: int | None = None
    entity_score: float | None = None
    clitic: str | UnsetType = UNSET


class _Predicate(_Record):
    """Each field is a `Frame`'s of the same name."""

    text: str
    start: int
    end: int
    token: int
    lemma: str
    sense: str | None
    negated: bool = False
    modal: str | None = None
    verb: str | None = None
    nominal: bool = False
    factuality: str | None = None
    said_by: int | None = None
    tense: str | None = None
    when: str | None = None
    event_type: str | None = None
    override: Override | UnsetType = UNSET
    who: int | None = None
    whom: int | None = None
    score: float | None = None


class _Frame(_Record):
    predicate: _Predicate
    arguments: list[_Argument]


class _Sentence(_Record):
    start: int
    end: int
    language: str | None
    tokens: list[_Token]
    frames: list[_Frame]
    names: tuple[Name, ...] = ()
    layers: tuple[str, ...] | None = None
    split: bool | UnsetType = UNSET
    notes: tuple[tuple[int, str], ...] | UnsetType = UNSET


class _Heading(Struct):
    """The fields of a document that come before its text."""

    schema: int
    model: str | None = None
    id: str | int | None = None
    date: datetime.date | None = None
    meta: dict[str, Any] = {}
    pages: tuple[int, ...] | UnsetType = UNSET
    speaker: str | UnsetType | None = UNSET


class _Document(_Heading, kw_only=True):
    text: str
    entities: tuple[Entity, ...] = ()
    quotes: tuple[Quote, ...] = ()
    sentences: list[Raw]  # decoded one at a time, so that a long document is never held twice


_predicate_fields = attrgetter(*_Predicate.__struct_fields__)
_decode_sentence = msgspec.json.Decoder(_Sentence).decode


@lru_cache(maxsize=256)
def _layer_names(layers: Layer) -> tuple[str, ...]:
    return tuple(name for name, layer in _LAYERS.items() if layer in layers)


def _argument_record(a: Argument) -> _Argument:
    person, number = (a.person, a.number) if a.text is None else (a.person or UNSET, a.number or UNSET)
    placed = (a.role, a.text, a.start, a.end, a.head, a.score, a.referent)
    return _Argument(*placed, a.span or UNSET, person, number, a.entity, a.entity_score, a.clitic or UNSET)


def _sentence_record(s: Sentence) -> _Sentence:
    tokens = [
        _Token(t.text, t.start, t.end, t.lemma, t.pos, t.feats, t.head, t.relation, t.extra or None) for t in s.tokens
    ]
    frames = [_Frame(_Predicate(*_predicate_fields(f)), [*map(_argument_record, f.arguments)]) for f in s.frames]
    layers = _layer_names(s.layers)
    return _Sentence(s.start, s.end, s.language, tokens, frames, s.names, layers, s.split or UNSET, s.notes or UNSET)


def encode(document: Document) -> Iterator[bytes]:
    """Give a document's JSON in parts: at once, a long one would take several times its size."""
    optional_fields = (document.pages or UNSET, document.speaker or UNSET)
    heading = _Heading(SCHEMA, document.model, document.id, document.date, dict(document.meta), *optional_fields)
    yield _encode(heading)[:-1] + b',"text":"'
    for start in range(0, len(document.text), _SLICE):
        yield _encode(document.text[start : start + _SLICE])[1:-1]
    yield b'","entities":%b,"quotes":%b,"sentences":[' % (_encode(document.entities), _encode(document.quotes))
    for number, section in enumerate(iter_sections(document)):
        yield b"," * bool(number) + _encode([*map(_sentence_record, section.sentences)])[1:-1]
    yield b"]}"


@lru_cache(maxsize=256)
def _layers(names: tuple[str, ...] | None) -> Layer:
    if names is None:
        return Layer.PREDICATES | Layer.ROLES
    if unknown := [name for name in names if name not in _LAYERS]:
        raise msgspec.ValidationError(f"there is no layer {unknown[0]!r}")
    return reduce(or_, map(_LAYERS.__getitem__, names), Layer.NONE)


@lru_cache(maxsize=8192)
def _shared_features(items: tuple[tuple[str, str], ...]) -> Features:
    return Features(items)


def _token(t: _Token) -> Token:
    feats, extra = _shared_features(tuple(t.feats.items())), _shared_features(tuple(t.extra.items()) if t.extra else ())
    return Token(t.text, t.start, t.end, t.lemma, t.pos, feats, t.head, t.relation, extra)


def _argument(a: _Argument) -> Argument:
    placed = (a.role, a.text, a.start, a.end, a.head, a.score, a.referent)
    linked = (a.entity, a.entity_score, a.clitic or None)
    return Argument(*placed, a.tokens or None, a.person or None, a.number or None, *linked)


def _frame(record: _Frame) -> Frame:
    predicate = record.predicate
    if predicate.verb is None and not predicate.nominal:  # as in schema 1
        predicate.verb = predicate.lemma
    return Frame(**msgspec.structs.asdict(predicate), arguments=tuple(map(_argument, record.arguments)))


def _sentence(record: _Sentence, text: str, where: str) -> Sentence:
    size = len(record.tokens)
    numbers = [t.head or 1 for t in record.tokens] + [frame.predicate.token for frame in record.frames]
    numbers += [n for frame in record.frames for a in frame.arguments for n in (a.head or 1, *(a.tokens or ()))]
    if not 0 < size <= MAX_SENTENCE_TOKENS or not 1 <= min(numbers) <= max(numbers) <= size:
        raise FormatError(
            f"{where}: the sentence at offset {record.start} has {size} tokens, or refers to one that it lacks"
        )
    tokens = tuple(map(_token, record.tokens))
    if misplaced := [t for t in tokens if t.start != t.end and text[t.start : t.end] != t.text]:
        raise FormatError(f"{where}: the token {misplaced[0].text!r} is not at offset {misplaced[0].start} of the text")
    if problem := find_tree_error(tokens):
        raise FormatError(f"{where}: the sentence at offset {record.start}: {problem[1]}")
    return Sentence(
        text[record.start : record.end],
        record.start,
        tokens,
        tuple(map(_frame, record.frames)),
        _layers(record.layers),
        record.language,
        restore_tree(tokens),
        split=record.split or False,
        notes=record.notes or (),
        origin=where,
        names=record.names,
    )


def _check_entities(document: Document, where: str) -> None:
    frames = document.frames
    used = {n for frame in frames for n in (frame.who, frame.whom, frame.said_by, *(a.entity for a in frame.arguments))}
    used |= {quote.said_by for quote in document.quotes} | {n for entity in document.entities for n in entity.members}
    used |= {n for frame in frames if frame.override for n in frame.override.who + frame.override.whom}
    if missing := used - {None, *(entity.id for entity in document.entities)}:
        raise FormatError(f"{where}: the document refers to entity {missing.pop()}, which it lacks")


def is_analysed(fields: Mapping[str, Raw]) -> bool:
    """Tell papeles' own output from a user's record."""
    return "schema" in fields and "sentences" in fields


def decode(line: str, fields: Mapping[str, Raw], where: str) -> Document:
    """`fields` is the line's top level."""
    if (version := msgspec.json.decode(fields["schema"])) not in range(1, SCHEMA + 1):
        raise FormatError(f"{where}: schema {version!r} needs a newer papeles")
    try:
        own = msgspec.json.decode(line, type=_Document)
        sentences = tuple([_sentence(_decode_sentence(raw), own.text, where) for raw in own.sentences])
    except msgspec.ValidationError as error:
        raise FormatError(f"{where}: not papeles' schema {version}: {error}") from error
    added = {name: msgspec.json.decode(raw) for name, raw in fields.items() if name not in _Document.__struct_fields__}
    if twice := added.keys() & own.meta.keys():
        raise FormatError(f"{where}: {min(twice)!r} is a field of both the document and its meta; rename one")
    document = Document(
        own.text,
        sentences,
        own.id,
        own.meta | added,
        own.model,
        own.date,
        own.pages or (),
        own.entities,
        own.quotes,
        own.speaker or None,
    )
    _check_entities(document, where)
    return document
