"""Which ready question an event answers, and how high its row ranks."""

import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from papeles.document import Argument, Frame
from papeles.events.participants import SEPARATOR
from papeles.events.resolution.appearances import Appearance, DocumentNames
from papeles.events.rows import Event
from papeles.syntax.node import Node, Pos, get_content_head

MAX_RANK = 10
DEFAULT_SCORE = 0.8  # for a row whose model gives none
_INFERRED_WEIGHT = 0.8
_OF = frozenset({"de", "del", "d'", "dels"})


class Category(NamedTuple):
    name: str  # accusation, pledge or denial
    part: str  # that of `appearances`: criticised, or author
    appearances: list[Appearance]
    weight: float = 1.0  # lower where no verb says that this is a pledge or a denial


@cache
def _load_words() -> dict[str, frozenset[str]]:
    lists = tomllib.loads(files(__package__).joinpath("verbs.toml").read_text("utf-8"))
    return {name: frozenset(words.split()) for name, words in lists.items()}


def _has_verb(event: Event, list_name: str) -> bool:
    return (event.frame.verb or event.frame.lemma) in _load_words()[list_name]


def is_explicit(cell: str | None) -> bool:
    """Test whether a cell has a name or a phrase, rather than nothing or a form such as `[3 sg]`."""
    return any(not part.startswith("[") for part in cell.split(SEPARATOR)) if cell else False


def compute_rank(event: Event, names: DocumentNames, category: Category | None) -> int:
    """Return 1 to `MAX_RANK` by probability and information, or 0 for a row that answers leave out."""
    frame, parts = event.frame, event.participants
    has_who, has_whom = (bool(names.get_appearances(ids)) for ids in (parts.who_ids, parts.whom_ids))
    is_located = bool(parts.where) and (is_explicit(parts.who) or is_explicit(parts.whom)) and not frame.nominal
    if not category and (frame.event_type == "state" or not (has_who or has_whom or is_located)):
        return 0
    has_who = has_who or bool(category and category.part == "author")
    has_whom = has_whom or bool(category and category.part == "criticised" and category.appearances)
    weight = 1.0 if has_whom else 0.9 if is_explicit(parts.whom) else 0.6
    weight *= 1.0 if has_who else 0.7
    weight *= category.weight if category else 1.0
    weight *= 0.6 if frame.nominal else 1.0
    weight *= 0.6 if frame.factuality == "uncertain" else 1.0
    weight *= 0.5 if _has_verb(event, "light") else 1.0
    return max(1, round(MAX_RANK * weight * (parts.score or DEFAULT_SCORE)))


class Categorizer:
    """Finds the accusations, pledges and denials of one document."""

    def __init__(self, names: DocumentNames) -> None:
        self.names = names
        self.entity_at = {  # by the offset at which a mention starts; the shortest mention wins
            mention.start: entity.id
            for entity, mention in sorted(
                ((entity, mention) for entity in names.entities.values() for mention in entity.mentions),
                key=lambda pair: pair[1].start - pair[1].end,
            )
            if entity.name or entity.members
        }

    def categorize(self, events: Sequence[Event]) -> Iterator[tuple[str, Category]]:
        """Yield the id and category of each event that has one. `events` are those of one sentence."""
        categories: dict[str, Category] = {}
        for event in events:
            if event.frame.factuality == "asserted" and not event.frame.nominal:
                categories |= self._find_reported(event, events)
        for event in events:
            category = categories.get(event.event_id) or self._find_accusation(event, events) or self._find_own(event)
            if category:
                yield event.event_id, category

    def _find_reported(self, event: Event, events: Sequence[Event]) -> dict[str, Category]:
        """Give `prometió bajar` the row of `bajar`, and `prometió transparencia` that of `prometió`."""
        if _has_verb(event, "promising"):
            name, factualities = "pledge", {"planned", "denied"}
            if event.frame.lemma.startswith("compromet") and not _has_preposition(event, "a"):
                return {}  # `compromete la seguridad`
        elif _has_verb(event, "denying") or (_has_verb(event, "rejecting") and _find_object_noun(event, "charges")):
            name, factualities = "denial", {"denied"}
            is_refusal = _has_preposition(event, "a") and _find_complements(event, events)
            if is_refusal or _find_object_noun(event, "requests"):
                return {}  # `se negó a firmar` is a refusal
        else:
            return {}
        authors = self.names.get_appearances(event.participants.who_ids)
        complements = [
            other
            for other in _find_complements(event, events)
            if other.frame.factuality in factualities and other.frame.event_type != "state"
        ]
        return {item.event_id: Category(name, "author", authors) for item in complements or [event] if authors}

    def _find_own(self, event: Event) -> Category | None:
        """Match what speakers say of themselves: `no subiremos el IBI` is a pledge, and `no lo firmé` a denial."""
        frame, parts = event.frame, event.participants
        if frame.said_by is None or frame.nominal or frame.modal or frame.event_type != "action":
            return None
        is_first_person = (parts.who or "").startswith("[1")
        speakers = self.names.get_appearances([frame.said_by])
        is_own = is_first_person or any(item in speakers for item in self.names.get_appearances(parts.who_ids))
        if not speakers or not is_own or (_has_verb(event, "light") and not is_explicit(parts.whom)):
            return None
        if frame.factuality == "planned" or (frame.factuality == "denied" and frame.tense == "future"):
            return Category("pledge", "author", speakers, _INFERRED_WEIGHT)
        return (
            Category("denial", "author", speakers, _INFERRED_WEIGHT)
            if frame.factuality == "denied" and frame.tense == "past"
            else None
        )

    def _find_accusation(self, event: Event, events: Sequence[Event]) -> Category | None:
        parts = event.participants
        if not is_explicit(parts.who):
            return None
        accusers, targets = map(self.names.get_appearances, (parts.who_ids, parts.whom_ids))
        is_accusing = _has_verb(event, "accusing")
        if is_accusing or _has_verb(event, "criticising"):
            is_cleared = event.review_status == "edited" and not is_explicit(parts.whom)
            if not targets and not is_cleared:
                targets = self._find_owners(event, events, "conduct") or self._find_subjects(event, events)
        elif _has_verb(event, "criticising_against"):
            nodes = [node for node in _list_argument_heads(event) if node.text.lower() == "contra"]
            targets = [item for node in nodes for item in self._get_entity(get_content_head(node))]
            targets = targets or (self._find_owners(event, events, "conduct") if nodes else [])
        elif _has_verb(event, "criticising_conduct"):
            targets = self._find_owners(event, events, "conduct")
        elif _has_verb(event, "demanding"):
            targets = self._find_owners(event, events, "removals")
        else:
            return None
        targets = [item for item in targets if item not in accusers and item.type != "other"]
        is_described = is_accusing and accusers and is_explicit(parts.whom) and not event.frame.nominal
        return Category("accusation", "criticised", targets) if targets or is_described else None

    def _get_entity(self, noun: Node) -> list[Appearance]:
        """Return the named entity of the phrase that `noun` heads, which may be an apposition's."""
        nodes = [noun, *(child for child in noun.children if child.relation in ("spec", "sn", "grup.nom"))]
        nodes = [node for node in nodes if node.feats.get("postype") != "possessive"]
        return self.names.get_appearances(self.entity_at.get(node.token.start) for node in nodes)[:1]

    def _find_owners(self, event: Event, events: Sequence[Event], list_name: str) -> list[Appearance]:
        noun = _find_object_noun(event, list_name)
        if noun is None:
            return []
        for child in noun.children:
            if child.feats.get("postype") == "possessive":
                return self.names.get_appearances([self.entity_at.get(child.token.start)])
        phrases = [child for child in noun.right_children if child.text.lower() in _OF]
        while phrases:  # also `la falta de diálogo de Gil`, but not `el plan del hijo de Gil`
            complement = get_content_head(phrases.pop(0))
            if owners := self._get_entity(complement):
                return [item for item in owners if item.type != "location"]
            if not complement.left_children and event.sentence.tokens[complement.number - 2].text.lower() != "del":
                phrases += [child for child in complement.right_children if child.text.lower() in _OF]
        own_events = (other for other in events if other.frame.token == noun.number)
        return [item for other in own_events for item in self.names.get_appearances(other.participants.who_ids)]

    def _find_subjects(self, event: Event, events: Sequence[Event]) -> list[Appearance]:
        """Match `criticó que Gil subiera el IBI`. `denunció que Gil sufrió amenazas` is no criticism of her."""
        if event.frame.lemma == "denunciar":
            return []
        complements = _find_complements(event, events)
        return [item for other in complements for item in self.names.get_appearances(other.participants.who_ids)]


def _list_core_arguments(frame: Frame) -> list[Argument]:
    return [argument for argument in frame.arguments if argument.head and argument.role[:4] not in ("arg0", "argM")]


def _list_argument_heads(event: Event) -> list[Node]:
    return [Node(event.sentence.tokens, argument.head) for argument in event.frame.arguments if argument.head]


def _has_preposition(event: Event, preposition: str) -> bool:
    return any(node.text.lower() == preposition for node in _list_argument_heads(event))


def _find_object_noun(event: Event, list_name: str) -> Node | None:
    for argument in _list_core_arguments(event.frame):
        head = argument.referent.head if argument.referent else argument.head
        if head and head <= len(event.sentence.tokens):
            noun = get_content_head(Node(event.sentence.tokens, head))
            if noun.pos == Pos.NOUN and noun.lemma.lower() in _load_words()[list_name]:
                return noun
    return None


def _find_complements(event: Event, events: Sequence[Event]) -> list[Event]:
    """Return the verbs that head an object of `event`, with those that are coordinated with them."""
    tokens, numbers = event.sentence.tokens, set()
    for argument in _list_core_arguments(event.frame):
        head = get_content_head(Node(tokens, argument.head or 0))
        numbers.add(head.number)
        if head.find_child("coord"):
            numbers.update(child.number for child in head.right_children if child.relation == "S")
    return [other for other in events if other.frame.token in numbers and not other.frame.nominal]
