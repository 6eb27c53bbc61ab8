"""Who acts, on whom and where: a frame's participants by name, as tables and pages show them."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import astuple

from papeles.components.sides import get_agent_and_patient, split_role
from papeles.document import Argument, Document, Entity, Frame, Override, Sentence
from papeles.syntax.clauses import format_implicit_subject
from papeles.syntax.node import Node, Pos, get_content_head
from papeles.syntax.trees import NUMBERS
from papeles.syntax.ud.as_ancora import in_ancora_terms
from papeles.text.markup import get_display_text
from papeles.text.normalization import normalize_words

type Entities = Mapping[int, Entity]

SEPARATOR = " | "
_MIN_ENTITY_SCORE = 0.5


class Party(NamedTuple):
    """One side of an event. `ids` has a coordination's members in place of the coordination."""

    label: str | None = None
    type: str | None = None
    ids: tuple[int, ...] = ()


class Participants(NamedTuple):
    who: str | None
    whom: str | None
    who_type: str | None
    whom_type: str | None
    who_ids: tuple[int, ...]
    whom_ids: tuple[int, ...]
    where: str | None
    score: float | None


def entities_by_id(document: Document) -> dict[int, Entity]:
    return {entity.id: entity for entity in document.entities}


def label(entity: Entity, entities: Entities | None = None) -> str | None:
    """Return the name, or else the description, or else None. With `entities`, a coordination gives its members'."""
    if entity.members and entities:
        labels = [label(entities[member]) for member in entity.members]
        if all(labels):
            return SEPARATOR.join(filter(None, labels))
    return entity.name or entity.description


def participants(frame: Frame, sentence: Sentence, entities: Entities) -> Participants:
    """`entities` comes from `entities_by_id`. Where it is empty, participants are their phrases."""
    if frame.override:
        return _get_overridden_participants(frame.override, entities)
    frame, sentence = in_ancora_terms(*normalize_words(frame, sentence))
    agent, patient = get_agent_and_patient(frame, sentence)
    who = _get_party(frame.who, agent, frame, sentence, entities)
    whom = _get_party(frame.whom, patient, frame, sentence, entities)
    if whom.label and not whom.type:
        whom = whom._replace(label=_cut_at_predicate(whom.label, frame, sentence))
    where = _find_location(frame, sentence) if sentence.names else None
    score = frame.score
    if score is None:  # as in JSON Lines of schemas 1 and 2
        factors = [value for a in (agent, patient) if a for value in (a.score, a.entity_score) if value is not None]
        score = round(math.prod(factors), 3) if factors else None
    return Participants(who.label, whom.label, who.type, whom.type, who.ids, whom.ids, where, score)


def _get_overridden_participants(override: Override, entities: Entities) -> Participants:
    def join_labels(ids: tuple[int, ...]) -> str | None:
        return SEPARATOR.join(label(entities[entity_id]) or "[implicit]" for entity_id in ids) or None

    def join_types(ids: tuple[int, ...]) -> str | None:
        types = [entities[entity_id].type or "" for entity_id in ids]
        return SEPARATOR.join(types if len(set(types)) > 1 else types[:1]) or None

    _, who, whom, where, score = astuple(override)
    return Participants(join_labels(who), join_labels(whom), join_types(who), join_types(whom), who, whom, where, score)


def is_doubtful(argument: Argument) -> bool:
    """Return whether the link from `argument` to its entity is too weak to show in place of its words."""
    return argument.entity_score is not None and argument.entity_score < _MIN_ENTITY_SCORE


def _get_party(
    entity_id: int | None, argument: Argument | None, frame: Frame, sentence: Sentence, entities: Entities
) -> Party:
    """A frame that the link model did not score, such as a treebank's, takes the entity of its argument."""
    if frame.score is None and argument and not is_doubtful(argument):
        entity_id = argument.entity
    entity = entities.get(entity_id or 0)
    if entity is None or not (text := label(entity, entities)):
        return Party(
            _get_words(argument, frame, sentence, entities) if argument else None, ids=(entity.id,) if entity else ()
        )
    if entity.members:
        types = [entities[member].type or "" for member in entity.members]
        return Party(text, types[0] or None if len(set(types)) == 1 else SEPARATOR.join(types), entity.members)
    if not entity.name and argument and argument.entity == entity.id:  # `el juez` is not shown as `el ministro`
        text = _get_mention_text(argument, entity, sentence) or text
    return Party(text, entity.type, (entity.id,))


def _get_head(argument: Argument, sentence: Sentence) -> Node | None:
    phrase = argument.referent or argument
    return get_content_head(Node(sentence.tokens, phrase.head)) if phrase.text and phrase.head else None


def _get_mention_text(argument: Argument, entity: Entity, sentence: Sentence) -> str | None:
    """Return the words of a noun phrase's own mention, which leave out any relative clause."""
    head = _get_head(argument, sentence)
    if head is None or head.pos in (Pos.PRONOUN, Pos.DETERMINER):
        return None
    index = bisect_right(entity.mentions, head.token.start, key=attrgetter("start"))
    if not index or (mention := entity.mentions[index - 1]).end < head.token.end:
        return None
    return get_display_text(sentence.text[mention.start - sentence.start : mention.end - sentence.start])


def _get_words(argument: Argument, frame: Frame, sentence: Sentence, entities: Entities) -> str | None:
    """Return the phrase less its preposition, or the person and number of a dropped subject or personal pronoun.

    A name that the link model did not choose is left out.
    """
    phrase, head, entity = (
        argument.referent or argument,
        _get_head(argument, sentence),
        entities.get(argument.entity or 0),
    )
    if not phrase.text:
        is_order = not argument.clitic and Node(sentence.tokens, frame.token).feats.get("mood") == "imperative"
        return format_implicit_subject("2" if is_order and argument.person == "3" else argument.person, argument.number)
    if head is None or not phrase.head:
        return phrase.text
    if entity and frame.score is not None and any(name.start == head.token.start for name in sentence.names):
        return entity.name if entity.type == "other" else None
    pronoun_type = head.feats.get("postype")
    if pronoun_type == "relative" and phrase.end == head.token.end:  # `lo que`, which names nobody
        return format_implicit_subject(None, None)
    is_possessive = pronoun_type == "possessive" and head.pos == Pos.DETERMINER
    if (is_possessive or pronoun_type == "personal") and "person" in head.feats:
        number = head.feats.get("possessornum" if is_possessive else "num", "")
        return format_implicit_subject(head.feats["person"], NUMBERS.get(number))
    if entity and not entity.members and (text := _get_mention_text(argument, entity, sentence)):
        return text
    top = Node(sentence.tokens, phrase.head).token
    has_preposition = top.pos == Pos.PREPOSITION and top.start == phrase.start
    return (has_preposition and phrase.text[len(top.text) :].lstrip()) or phrase.text


def _cut_at_predicate(phrase: str, frame: Frame, sentence: Sentence) -> str:
    """`la carta recién firmada por Gil` is `la carta` in the row of the signing."""
    before, separator, _ = f"{phrase} ".partition(f" {frame.text} ")
    if not separator:
        return phrase
    fillers = (Pos.ADVERB, Pos.CONJUNCTION, Pos.PUNCTUATION)
    for token in takewhile(lambda token: token.pos in fillers, reversed(sentence.tokens[: frame.token - 1])):
        before = before.removesuffix(token.text).rstrip()
    return before or phrase


def _find_location(frame: Frame, sentence: Sentence) -> str | None:
    """Return the first location named in a place or, failing that, a destination, but none from a clause inside it."""
    for theme in ("loc", "des"):
        for argument in frame.arguments:
            phrase = argument.referent or argument
            if split_role(argument.role)[1] != theme or phrase.start is None or phrase.end is None:
                continue
            for name in sentence.names:
                if name.type == "location" and phrase.start <= name.start < phrase.end:
                    if any(phrase.start <= t.start < name.start and t.pos == Pos.VERB for t in sentence.tokens):
                        break
                    return get_display_text(name.text)
    return None
