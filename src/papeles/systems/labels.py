"""Joint labels such as `suj:arg0-agt`: paper 1's way of putting a role on a tree's arc."""

from papeles.document import Frame, Sentence
from papeles.syntax.node import Node

type JointLabel = tuple[str, str]  # relation, and role or ""


def get_roles_by_head(sentence: Sentence, frame: Frame, on_arcs: bool) -> dict[int, str]:
    """Map argument heads to their roles, joined by `|`: the predicate's dependents if `on_arcs`, or else the others."""
    roles: dict[int, str] = {}
    for argument in frame.arguments:
        if argument.head and (Node(sentence.tokens, argument.head).token.head == frame.token) == on_arcs:
            roles[argument.head] = f"{roles.get(argument.head, '')}|{argument.role}".lstrip("|")
    return roles


def get_joint_labels(sentence: Sentence) -> list[JointLabel]:
    """Label each token's arc with its relation and the role that it plays for its head."""
    roles: dict[int, str] = {}
    for frame in sentence.frames:
        roles |= get_roles_by_head(sentence, frame, on_arcs=True)
    return [(token.relation or "_", roles.get(number, "")) for number, token in enumerate(sentence.tokens, 1)]
