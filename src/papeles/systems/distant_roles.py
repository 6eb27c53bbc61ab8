"""Roles that are not on the tree's arcs: controlled subjects, a relative clause's noun, a copula's arguments.

Joint labels cannot express them, so a k-NN classifier labels each word that a short path joins to a predicate. It is
part of a `memory` or `neural` model only if the training corpus has such roles.
"""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from papeles.document import Frame, Sentence
from papeles.syntax.frames import Role, extract_predicates, get_argument_number, replace_frames
from papeles.syntax.node import Node
from papeles.syntax.trees import get_children, get_path_to_root
from papeles.systems.examples import FeatureRow, StoredClassifier, store_examples
from papeles.systems.labels import get_roles_by_head

log = logging.getLogger(__name__)
NO_ROLE = "_"


class _TreePath(NamedTuple):
    """The path from a predicate to token `end`: the tokens whose arcs it follows up, and then down."""

    end: int
    up: list[int]
    down: list[int]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.up), len(self.down)


def _iter_paths(sentence: Sentence, frame: Frame) -> Iterator[_TreePath]:
    """Yield the path to each token that is not a dependent of the predicate."""
    to_root = get_path_to_root(sentence.tokens, frame.token)
    children = get_children(sentence.tokens)
    for height, top in enumerate(to_root):
        queue: list[tuple[int, list[int]]] = [(top, [])]
        for end, down in queue:
            if (height, len(down)) != (0, 1):
                yield _TreePath(end, to_root[:height], down)
            queue += [(child, [*down, child]) for child in children[end] if not height or child != to_root[height - 1]]


def _extract_features(sentence: Sentence, frame: Frame, path: _TreePath) -> FeatureRow:
    tokens = sentence.tokens
    predicate, candidate = Node(tokens, frame.token), Node(tokens, path.end)
    top = [predicate, *predicate.ancestors][len(path.up)]
    up, down = (" ".join(Node(tokens, n).relation or "" for n in part) for part in (path.up, path.down))
    relations, side = f"{up}/{down}", "<" if path.end < frame.token else ">"
    dependents = get_children(tokens)[frame.token]
    numbers = {get_argument_number(argument.role) for argument in frame.arguments if argument.head in dependents}
    filled = "".join(str(number) for number in range(3) if number in numbers)
    voice = "".join(predicate.feats.get(name, "") for name in ("VerbForm", "Voice", "PartForm"))
    marker = next((child.lemma for child in candidate.children if child.relation in ("case", "mark")), "")
    return (
        relations, f"{relations}{side}{filled}", f"{relations} {voice}", f"{down} {predicate.lemma}",
        f"{down} {candidate.lemma}", f"{down} {marker} {candidate.feats.get('Case', '')}",
        f"{len(path.up)} {down}{side}", up, filled, voice + predicate.pos, candidate.pos, top.pos,
    )  # fmt: skip


def learn_distant_roles(sentences: Sequence[Sentence]) -> dict[str, Any] | None:
    frames = [(s, frame, get_roles_by_head(s, frame, on_arcs=False)) for s in sentences for frame in s.frames]
    if not (role_count := sum(len(roles) for _, _, roles in frames)):
        return None
    shapes = Counter(
        path.shape for s, frame, roles in frames if roles for path in _iter_paths(s, frame) if path.end in roles
    )
    if unreachable := role_count - shapes.total():
        log.warning("%d roles are left out of training: no path joins them to their predicate", unreachable)
    examples = [
        (_extract_features(sentence, frame, path), roles.get(path.end, NO_ROLE))
        for sentence, frame, roles in frames
        for path in _iter_paths(sentence, frame)
        if path.shape in shapes
    ]
    # Only the sequences of relations that have had a role are classified.
    paths = {row[0] for row, label in examples if label != NO_ROLE}
    examples = [(row, label) for row, label in examples if row[0] in paths]
    stored = store_examples([row for row, _ in examples], [label for _, label in examples], k=15)
    return {"shapes": sorted(shapes), "paths": sorted(paths), "examples": stored}


class DistantRoles:
    def __init__(self, parts: dict[str, Any]) -> None:
        self.shapes, self.paths = {tuple(shape) for shape in parts["shapes"]}, set(parts["paths"])
        self.classifier = StoredClassifier(parts["examples"])

    def __call__(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Add distant roles to sentences that already have their trees and the roles on their arcs."""
        queries = [
            (index, frame.token, path.end, row)
            for index, sentence in enumerate(sentences)
            for frame in sentence.frames
            for path in _iter_paths(sentence, frame)
            if path.shape in self.shapes and (row := _extract_features(sentence, frame, path))[0] in self.paths
        ]
        predictions = zip(queries, self.classifier([row for *_, row in queries], NO_ROLE), strict=True)
        roles = {(index, p.token): list(p.roles) for index, s in enumerate(sentences) for p in extract_predicates(s)}
        for (index, predicate, head, _), (labels, share) in sorted(predictions, key=lambda item: -item[1][1]):
            frame_roles = roles[index, predicate]
            for label in labels.split("|") if labels != NO_ROLE else ():
                number = get_argument_number(label)
                if number is None or number not in [get_argument_number(role.label) for role in frame_roles]:
                    frame_roles.append(Role(label, head, round(share, 2)))
        for frame_roles in roles.values():
            frame_roles.sort(key=lambda role: role.head or 0)
        return [
            replace_frames(sentence, [p._replace(roles=roles[index, p.token]) for p in extract_predicates(sentence)])
            for index, sentence in enumerate(sentences)
        ]
