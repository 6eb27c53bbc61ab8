"""The immutable types that every reader, system and writer speaks.

Token numbers start at 1 within a sentence; 0 is the root. Offsets count code points into the document's text, end
exclusive.
"""

import datetime
from collections.abc import Iterator, Mapping
from enum import Flag, auto
from functools import lru_cache
from typing import Any, NoReturn

from msgspec import UNSET, Struct, UnsetType


class Features(dict[str, str]):
    """A read-only mapping, so that many tokens can share one. `str()` gives `name=value|name=value`."""

    __slots__ = ("_text",)
    _text: str

    def __str__(self) -> str:
        if not hasattr(self, "_text"):
            self._text = "|".join(f"{name}={value}" if value else name for name, value in self.items()) or "_"
        return self._text

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[type, tuple[dict[str, str]]]:
        return Features, (dict(self),)

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("features are read-only; copy them with dict()")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse


NO_FEATURES = Features()


@lru_cache(maxsize=8192)
def parse_features(text: str) -> Features:
    return NO_FEATURES if text in ("_", "") else Features(pair.partition("=")[::2] for pair in text.split("|"))


class Layer(Flag):
    """What a sentence is annotated for. An absent layer is unknown; a present one may still be empty."""

    NONE = 0
    PREDICATES = auto()
    ROLES = auto()
    ELLIPSIS = auto()  # dropped subjects are `_` tokens
    NAMES = auto()
    NOUNS = auto()  # nouns that name events have frames too
    ENTITIES = auto()
    ATTRIBUTION = auto()  # `said_by`, and the document's quotations
    FACTUALITY = auto()  # with `tense` and `event_type`
    DATES = auto()


class Token(Struct, frozen=True, gc=False):
    text: str
    start: int
    end: int
    lemma: str = "_"
    pos: str = "_"
    feats: Features = NO_FEATURES
    head: int | None = None
    relation: str | None = None
    extra: Features = NO_FEATURES  # what only the source format has, such as PPOS or MISC

    @property
    def form(self) -> str:
        """The word as treebanks write it: a name is joined by underscores, and the `l` of UD's `del` is `el`."""
        return "_".join(self.extra.get("form", self.text).split())

    @property
    def elliptic(self) -> bool:
        """Whether this stands for a subject that the text leaves out."""
        return self.start == self.end


class Phrase(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    text: str
    start: int
    end: int
    head: int


FACTUALITY_VALUES = ("asserted", "denied", "alleged", "planned", "uncertain")
NAME_TYPES = ("person", "organization", "location", "other")


class Name(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    text: str
    start: int
    end: int
    type: str


class Mention(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """A place where the text refers to an entity."""

    start: int
    end: int


class Entity(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """Someone or something that a document speaks of. Ids count from 1 in each document."""

    id: int
    name: str | None = None  # the fullest that the document gives
    type: str | None = None  # that name's
    mentions: tuple[Mention, ...] = ()
    description: str | None = None  # the fullest, for an entity with no name
    members: tuple[int, ...] = ()  # of a coordination
    store_id: int | UnsetType = UNSET  # in a document read from a store: the entity's id across its documents
    aliases: tuple[str, ...] | UnsetType = UNSET  # likewise: its other names


class Quote(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """What someone is reported to say: the text between the marks or, if it is not `direct`, the clause."""

    text: str
    start: int
    end: int
    said_by: int | None = None  # an entity's id
    direct: bool = True
    score: float | None = None  # the probability of `said_by`


class Argument(Struct, frozen=True, gc=False):
    """One participant or circumstance. A dropped subject has no text or offsets, but a person and number."""

    role: str
    text: str | None = None
    start: int | None = None
    end: int | None = None
    head: int | None = None
    score: float | None = None
    referent: Phrase | None = None
    span: tuple[int, int] | None = None  # first and last token, edge punctuation included
    person: str | None = None
    number: str | None = None
    entity: int | None = None
    entity_score: float | None = None  # how likely it is that this is that entity
    clitic: str | None = None  # the pronoun, if it is written inside the verb: `lo` of `detenerlo`. It has no `text`.


class Override(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """Participants that are given, instead of being derived from a frame's arguments."""

    source: str  # `confirmed` or `edited` by a user, or `migrated` from a store that kept no trees
    who: tuple[int, ...] = ()  # entity ids
    whom: tuple[int, ...] = ()
    where: str | None = None
    score: float | None = None


class Frame(Struct, frozen=True, gc=False):
    """A predicate and its arguments. `sense` is None where a file marks the predicate and no more."""

    text: str
    start: int
    end: int
    token: int
    lemma: str
    sense: str | None = None
    negated: bool = False
    modal: str | None = None
    arguments: tuple[Argument, ...] = ()
    verb: str | None = None  # the lemma, the verb behind a noun, or an idiom
    nominal: bool = False  # the predicate is a noun
    factuality: str | None = None  # asserted, denied, alleged, planned or uncertain
    said_by: int | None = None  # the id of the entity whose claim this is
    tense: str | None = None  # past, present or future
    when: str | None = None  # ISO 8601, as precise as the text
    event_type: str | None = None  # action, speech or state
    override: Override | UnsetType = UNSET
    who: int | None = None  # the id of the entity that acts
    whom: int | None = None  # the id of the entity that is acted on
    score: float | None = None  # the probability that `who`, `whom`, `said_by` and `factuality` are all right


class Constituent(Struct, frozen=True, gc=False):
    """A phrase over tokens `first` to `last`. A leaf is one token, and its category is that token's tag."""

    category: str
    first: int
    last: int
    children: tuple[Constituent, ...] = ()
    function: str | None = None
    role: str | None = None
    entity: str | None = None  # the treebank's coreference chain

    def walk(self) -> Iterator[Constituent]:
        """Yield this node and all below it, parents first, left to right."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))


class Sentence(Struct, frozen=True, gc=False):
    text: str
    start: int
    tokens: tuple[Token, ...]
    frames: tuple[Frame, ...] = ()
    layers: Layer = Layer.NONE
    language: str | None = None
    tree: Constituent | None = None
    split: bool = False  # cut short by the length limit; the next sentence goes on from here
    notes: tuple[tuple[int, str], ...] = ()  # comment lines and the like, each after so many tokens
    origin: str = ""  # file and line, for messages
    names: tuple[Name, ...] = ()

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_parsed(self) -> bool:
        return all(token.head is not None for token in self.tokens)


class Document(Struct, frozen=True):
    """A text and its sentences. Raw text that no model has read yet has no sentences."""

    text: str
    sentences: tuple[Sentence, ...] = ()
    id: str | int | None = None
    meta: Mapping[str, Any] = {}
    model: str | None = None
    date: datetime.date | None = None  # when it was written
    pages: tuple[int, ...] = ()  # the offset at which each page starts, if it has pages
    entities: tuple[Entity, ...] = ()
    quotes: tuple[Quote, ...] = ()
    speaker: str | None = None  # who wrote or says the whole text, such as a message's sender

    @property
    def frames(self) -> tuple[Frame, ...]:
        return tuple(frame for sentence in self.sentences for frame in sentence.frames)

    @property
    def foreign(self) -> tuple[Sentence, ...]:
        """The sentences that the model took to be in another language, and gave only tokens."""
        return tuple(s for s in self.sentences if s.tokens[0].head is None and not s.frames) if self.model else ()
