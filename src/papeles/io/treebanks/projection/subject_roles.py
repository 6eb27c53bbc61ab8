"""Infer the roles of the dropped subjects that UD AnCora lacks: it keeps only those in a coreference chain."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from papeles.io.treebanks.projection.roles import ProjectedRoles
from papeles.syntax.frames import get_argument_number
from papeles.syntax.node import Node, Relation


class _Subject(NamedTuple):
    node: Node
    contexts: list[Hashable]  # from the most specific to the least
    used_numbers: set[int | None]  # of the predicate's other arguments


def _marks_voice(node: Node) -> bool:
    if node.relation == Relation.AUXILIARY:
        return node.lemma == "ser"
    return node.relation in (Relation.PASSIVE_MARKER, Relation.PRONOMINAL_MARKER)


def _iter_subjects(roles: ProjectedRoles) -> Iterator[_Subject]:
    for frame in roles.sentence.frames:
        children = Node(roles.sentence.tokens, frame.token).children
        voice = frozenset(child.relation for child in children if _marks_voice(child))
        for subject in (child for child in children if child.relation == Relation.SUBJECT):
            labels = (roles.labels.get(child.number, "") for child in children if child != subject)
            core = sorted(label for label in labels if get_argument_number(label) in (0, 1, 2))
            contexts: list[Hashable] = [(frame.lemma, voice, *core), (frame.lemma, voice), (voice, *core), (voice,), ()]
            yield _Subject(subject, contexts, set(map(get_argument_number, core)))


class SubjectRoleModel:
    """Predicts the commonest role among the subjects in `examples` with the same verb, voice and core arguments."""

    def __init__(self, examples: Iterable[ProjectedRoles]) -> None:
        self.counts: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for roles in examples:
            for node, contexts, _ in _iter_subjects(roles):
                for context in contexts if node.number in roles.labels else ():
                    self.counts[context][roles.labels[node.number]] += 1

    def infer_roles(self, roles: ProjectedRoles) -> dict[int, str | None]:
        """Return a role for each dropped subject that has none, or None if no example applies."""
        inferred = {}
        for node, contexts, used_numbers in _iter_subjects(roles):
            if node.token.elliptic and node.number not in roles.labels:
                labels = (label for context in contexts for label, _ in self.counts[context].most_common())
                unused = (label for label in labels if get_argument_number(label) not in used_numbers)
                inferred[node.number] = next(unused, None)
        return inferred
