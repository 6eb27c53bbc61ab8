"""The factuality that the word class of a frame's governor, auxiliary or modifier suggests."""

from papeles.components.word_classes import WordClass, get_classes_by_lemma, get_word_class
from papeles.document import FACTUALITY_VALUES, Frame
from papeles.numbering import build_index
from papeles.syntax.node import Node, Pos, Relation
from papeles.syntax.verb_groups import get_verb_group

_CODES = build_index([None, *FACTUALITY_VALUES])
# A code is 2 * (the implied value's number) + (whether the frame is negated), plus this if the governor is negated.
NEGATED_GOVERNOR_OFFSET = 2 * len(_CODES)
IMPLICATION_COUNT = 2 * NEGATED_GOVERNOR_OFFSET
_COMPLEMENTS = (Relation.DIRECT_OBJECT, Relation.PREPOSITIONAL_OBJECT, Relation.SUBJECT, Relation.PREDICATIVE)


def _encode_implication(word_class: WordClass | None, is_negated: bool, frame: Frame, node: Node) -> int:
    if word_class is None:
        value = None
    elif is_negated:
        value = word_class.negated
    elif frame.nominal:
        value = word_class.of_nouns or word_class.affirmed
    else:
        value = (node.feats.get("mood") == "subjunctive" and word_class.of_wishes) or word_class.affirmed
    return 2 * _CODES[value] + frame.negated + NEGATED_GOVERNOR_OFFSET * is_negated


def _get_first_conjunct(node: Node) -> Node:
    head = node.head
    is_conjunct = head and head.pos == node.pos == Pos.VERB and node.relation == Relation.CLAUSE
    return head if head and is_conjunct and head.find_child(Relation.COORDINATOR) else node


def encode_governor(frame: Frame, node: Node, negated_tokens: set[int]) -> int:
    """Encode what `negó` implies in `negó haber cobrado`, and what `falso` does in `es falso que cobrara`."""
    top, preposition = _get_first_conjunct(node), ""
    if (head := top.head) and head.pos == Pos.PREPOSITION:
        top, preposition, head = head, head.lemma.replace("del", "de").replace("al", "a"), head.head
    if head is None:
        return _encode_implication(None, False, frame, node)
    is_negated = head.number in negated_tokens or (
        head.relation == Relation.ATTRIBUTE and head.token.head in negated_tokens
    )
    if top.relation == Relation.SUBJECT and head.lemma in ("ser", "ésser"):
        head = head.find_child(Relation.ATTRIBUTE) or head
    word_class = get_word_class(head.lemma, head.pos, preposition)
    if head.pos == Pos.VERB and top.relation not in _COMPLEMENTS and word_class is get_word_class(head.lemma):
        word_class = None  # an adjunct counts only if its preposition is listed: `lo detuvieron por robar`
    return _encode_implication(word_class, is_negated, frame, node)


def encode_auxiliary(frame: Frame, node: Node) -> int:
    """Encode what `dejó de` implies in `dejó de trabajar`."""
    auxiliaries = get_verb_group(node.tokens, node.number)[:-1] if node.pos == Pos.VERB else []
    classes = [get_word_class(member.lemma, "v", member.link) for member in auxiliaries]
    word_class = next(filter(None, classes), None)
    if word_class is None:
        return 0
    first = Node(node.tokens, auxiliaries[0].number).previous
    return _encode_implication(word_class, first is not None and first.lemma == "no", frame, node)


def encode_modifier(frame: Frame, node: Node) -> int:
    """Encode what `supuestamente` implies of its verb, and `supuesto` of its noun."""
    classes = (get_classes_by_lemma().get(child.lemma.lower()) for child in node.children if child.pos != Pos.VERB)
    word_class = next((item for item in classes if item and item.name.startswith("modifying")), None)
    return _encode_implication(word_class, False, frame, node) if word_class else 0
