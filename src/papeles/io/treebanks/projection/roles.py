"""Project each `ArgTem` role onto the phrase of the treebank's tree that holds its word."""

from dataclasses import dataclass, field

from papeles.document import Sentence
from papeles.io.treebanks.conllu_roles import find_argtem_roles
from papeles.io.treebanks.projection.alignment import Alignment
from papeles.syntax.node import Node, Relation

# In AnCora, a predicate's dependent with one of these functions has a role.
ARGUMENT_FUNCTIONS = frozenset({"suj", "cd", "ci", "cc", "creg", "atr", "cpred", "cag"})
_VERB_GROUP_RELATIONS = frozenset({"v", "infinitiu", "gerundi", "participi"})


@dataclass
class ProjectedRoles:
    sentence: Sentence
    labels: dict[int, str] = field(default_factory=dict)  # by the number of the argument's head
    unaligned_count: int = 0
    is_complete: bool = True  # no role of the tree's predicates is missing, apart from those of dropped subjects


def find_predicate(alignment: Alignment, source_number: int) -> Node | None:
    """Return the head of the target's verb group: the corpora differ in which verbs are auxiliaries."""
    node = alignment.get_target_node(source_number)
    while node and node.relation in _VERB_GROUP_RELATIONS:
        node = node.head
    return node


def find_dropped_subject(predicate: Node | None) -> Node | None:
    return next((child for child in predicate.children if child.token.elliptic), None) if predicate else None


def _find_argument(word: Node, predicates: set[Node], expected_predicate: Node | None) -> Node | None:
    """Climb from `word` to a dependent of the nearest of `predicates`.

    A phrase with no argument function is accepted only under `expected_predicate`, which the UD tree gives.
    """
    for node in (word, *word.ancestors):
        if node.head in predicates and node.relation not in _VERB_GROUP_RELATIONS:
            return node if node.relation in ARGUMENT_FUNCTIONS or node.head == expected_predicate else None
    return None


def project_roles(alignment: Alignment) -> ProjectedRoles:
    """When two roles reach one phrase, it takes that of its own predicate, or else the one nearer to its head."""
    predicates = {Node(alignment.target.tokens, frame.token) for frame in alignment.target.frames}
    result, candidates = ProjectedRoles(alignment.target), []

    def reject(predicate: Node | None) -> None:
        result.unaligned_count += 1
        result.is_complete &= predicate not in predicates

    for source_predicate, source_word, label in find_argtem_roles(alignment.source):
        predicate = find_predicate(alignment, source_predicate)
        word = alignment.get_target_node(source_word) if source_word else find_dropped_subject(predicate)
        argument = word and _find_argument(word, predicates, predicate)
        if word and argument and label.startswith("arg"):
            rank = argument.head != predicate, len(word.ancestors) - len(argument.ancestors), label
            candidates.append((rank, argument.number, label, predicate))
        else:
            reject(predicate)
    for _, number, label, predicate in sorted(candidates, key=lambda candidate: candidate[0]):
        if number in result.labels:
            reject(predicate)
        else:
            result.labels[number] = label
    for child in (child for predicate in predicates for child in predicate.children):
        if child.relation in ARGUMENT_FUNCTIONS and child.number not in result.labels:
            result.is_complete &= child.token.elliptic and child.relation == Relation.SUBJECT
    return result
