"""Which of a frame's arguments is its agent, and which its patient. These fill `who` and `whom` with words."""

from functools import lru_cache
from typing import NamedTuple

from papeles.components.words import get_words
from papeles.document import Argument, Frame, Sentence
from papeles.syntax.clauses import get_verb_agreement, has_passive_marker, is_passive_participle
from papeles.syntax.frames import get_argument_number
from papeles.syntax.node import Node, Pos, Relation, get_content_head
from papeles.syntax.trees import NUMBERS, SUBJECTS

_TOPICS = ("tem", "cot", "atr")  # `habló del plan`, `pactó con Gil`, `sobrevivió al incendio`
_WITH = frozenset({"con", "amb"})  # in `una entrevista con Gil`, someone else interviews
_BY = ("por", "per", "pel", "a manos")
_OF = frozenset({"de", "del", "dels", "d'", "d’"})
# Below these scores, most of a noun's arguments in news put a party on the wrong side, or are none.
_MIN_NOUN_ARGUMENT_SCORE, _MIN_NOUN_AGENT_SCORE = 0.25, 0.5


class Sides(NamedTuple):
    agent: Argument | None
    patient: Argument | None


@lru_cache(maxsize=1024)
def split_role(role: str) -> tuple[int | None, str]:
    """Return `(1, "pat")` for `arg1-pat`."""
    return get_argument_number(role), role.rpartition("-")[2].lower()


def get_agent_and_patient(frame: Frame, sentence: Sentence) -> Sides:
    """`sentence` must be in AnCora's terms. A clause is never the patient; its addressee is."""
    return _get_noun_sides(frame, sentence) if frame.nominal else _get_verb_sides(frame, sentence)


def _get_verb_sides(frame: Frame, sentence: Sentence) -> Sides:
    verb = Node(sentence.tokens, frame.token)
    agent = theme = subject = direct = addressee = topic = None
    idiom_head = frame.token + 1 if frame.verb and frame.verb != frame.lemma else -1
    for argument in frame.arguments:
        if argument.head == idiom_head:
            continue
        number, kind = split_role(argument.role)
        node = Node(sentence.tokens, argument.head) if argument.head else None
        relation = node.relation if node else None
        if number is None:
            if relation == Relation.DIRECT_OBJECT and argument.role.startswith("argL"):  # `prestar atención`
                direct = direct or argument
        elif number == 0:
            agent = _prefer_phrase(agent, argument, sentence)
        elif relation in SUBJECTS if node else not (argument.text or argument.clitic):
            subject = _prefer_phrase(subject, argument, sentence)
        elif _is_clause(argument, verb) or (node and _is_reflexive(node, verb)):
            continue
        elif number == 1:
            theme = _prefer_phrase(theme, argument, sentence)
        elif relation == Relation.DIRECT_OBJECT:
            direct = _prefer_phrase(direct, argument, sentence)
        elif kind in ("ben", "exp") and not (node and node.pos == Pos.NOUN):  # a dative has `a`, or is a pronoun
            addressee = _prefer_phrase(addressee, argument, sentence)
        elif relation == Relation.PREPOSITIONAL_OBJECT and kind in _TOPICS:
            topic = topic or argument
    if agent and not agent.text and has_passive_marker(verb):
        agent = None  # `se intentó quemarla`
    elif subject and not agent and split_role(subject.role)[1] != "pat" and not has_patient_subject(frame, verb):
        return Sides(subject, theme or direct or addressee or topic)
    if subject and _is_clause(subject, verb):  # `se dice que…`
        subject = None
    return Sides(agent, subject or theme or direct or addressee or topic)


def has_patient_subject(frame: Frame, verb: Node) -> bool:
    return has_passive_marker(verb) or (is_passive_participle(verb) and frame.lemma not in get_words("unaccusative"))


def _get_noun_sides(frame: Frame, sentence: Sentence) -> Sides:
    """`de` introduces the agent in `la llegada del tren`, and the patient in `el cierre del bar`."""
    noun = Node(sentence.tokens, frame.token)
    agent = patient = addressee = None
    for argument in frame.arguments:
        number, kind = split_role(argument.role)
        if number is None or kind == "loc" or not argument.head or _is_clause(argument, noun):
            continue
        node, score = Node(sentence.tokens, argument.head), argument.score or 1.0
        word = node.text.lower()
        is_possessor = word in _OF or node.pos == Pos.DETERMINER
        if score < _MIN_NOUN_ARGUMENT_SCORE or node.pos == Pos.ADJECTIVE:  # nobody changes in `cambio climático`
            continue
        if word in _WITH and number == 1 and not _is_person(node, sentence):
            continue  # `tratamiento con antibióticos`
        is_undergone = number == 0 and frame.lemma in get_words("undergone") and _is_person(node, sentence)
        if word in _WITH or kind == "ben":
            addressee = addressee or argument
        elif is_possessor and (is_undergone or _is_motive(noun)):
            patient = patient or argument
        elif number == 0:
            agent = agent or (argument if score >= _MIN_NOUN_AGENT_SCORE or word.startswith(_BY) else None)
        elif number == 1 and is_possessor and frame.verb in get_words("unaccusative") | get_words("intransitive"):
            agent = agent or argument
        elif number == 1:
            patient = patient or argument
    return Sides(agent, patient or addressee)


def _is_motive(noun: Node) -> bool:
    """Gil is the patient in `en apoyo de Gil`, but the agent in `con el apoyo de Gil`."""
    return noun.lemma in get_words("for_the_sake_of") and noun.previous is not None and noun.previous.lemma == "en"


def _is_reflexive(node: Node, verb: Node) -> bool:
    """The `me` of `me ofrecí` is no second party, just as the `se` of `se ofreció` is not."""
    if node.pos != Pos.PRONOUN or node.feats.get("person") not in ("1", "2"):
        return False
    return get_verb_agreement(verb) == (node.feats["person"], NUMBERS.get(node.feats.get("num", "")))


def _is_person(node: Node, sentence: Sentence) -> bool:
    """A possessive counts as one: `su condena`."""
    head = get_content_head(node).token
    return head.pos == Pos.DETERMINER or any(n.start == head.start and n.type == "person" for n in sentence.names)


def _is_clause(argument: Argument, predicate: Node) -> bool:
    """One that stands for someone, such as `quienes protestan`, has an entity and does not count."""
    if not argument.head or argument.head == predicate.number or argument.entity:
        return False
    return get_content_head(Node(predicate.tokens, argument.head)).pos == Pos.VERB


def _prefer_phrase(earlier: Argument | None, later: Argument, sentence: Sentence) -> Argument:
    """Of a phrase and the clitic that doubles it, return the phrase."""
    if earlier is None or not earlier.head:
        return later
    return later if Node(sentence.tokens, earlier.head).pos == Pos.PRONOUN else earlier
