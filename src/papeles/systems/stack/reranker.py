"""Re-rank a predicate's k best frames with paper 2's six global features."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from papeles.learners.sparse import to_matrix
from papeles.numbering import build_index
from papeles.systems.stack.candidates import NULL, PredicateInstance
from papeles.systems.stack.lexicon import VerbLexicon, select_numbered_roles
from papeles.systems.stack.model1 import KBestFrames

FEATURE_GROUPS = {
    1: "position",
    2: "repetitions",
    3: "label sequence",
    4: "lexicon overlap",
    5: "mean probability",
    6: "repeated labels",
}


def extract_global_features(
    instance: PredicateInstance, frames: KBestFrames, lexicon: VerbLexicon
) -> list[dict[str, float]]:
    """Each feature's name starts with the number of its group."""
    arguments = [[(index, label) for index, label in enumerate(labels) if label != NULL] for labels in frames.labels]
    counts = Counter([argument for frame in arguments for argument in frame])
    repetition_names = {argument: f"2 {count}" for argument, count in counts.items()}
    lemma, voice = instance.verb.lemma, instance.voice
    before = [candidate.node.last < instance.number for candidate in instance.candidates]
    rows = []
    for position, (frame, probability) in enumerate(zip(arguments, frames.probabilities, strict=True)):
        roles = [label for _, label in frame]
        sequence = " ".join([label + "<" * before[index] for index, label in frame])
        precision, recall, f1 = lexicon.compute_overlap(lemma, select_numbered_roles(roles))
        row = {f"1 {position}": 1.0, f"3 {voice} {sequence}": 1.0, f"3 {lemma} {voice} {sequence}": 1.0}
        row["4 p"], row["4 r"], row["4 f"], row["5"] = precision, recall, f1, probability
        for argument in frame:
            name = repetition_names[argument]
            row[name] = row.get(name, 0) + 1
        if len(set(roles)) < len(roles):
            for role in dict.fromkeys(roles):
                if (count := roles.count(role)) > 1:
                    row[f"6 {role} {count}"] = row[f"6 {lemma} {voice} {role} {count}"] = 1.0
        rows.append(row)
    return rows


def select_feature_groups(rows: csr_array, names: Sequence[str], groups: Collection[int]) -> csr_array:
    selected = rows.multiply(np.array([int(name[0]) in groups for name in names], np.float32)).tocsr()
    selected.eliminate_zeros()
    return selected


def get_group_bounds(frames: Sequence[KBestFrames]) -> np.ndarray:
    return np.cumsum([0, *(len(k_best.labels) for k_best in frames)])


def compute_frame_f1(frames: Sequence[KBestFrames], gold: Sequence[Sequence[str]]) -> np.ndarray:
    """Return each frame's F1. An empty frame that should be empty gets 1."""
    values = []
    for k_best, expected in zip(frames, gold, strict=True):
        size = len(expected) - expected.count(NULL)
        for labels in k_best.labels:
            correct = sum([a == b != NULL for a, b in zip(labels, expected, strict=True)])
            total = size + len(labels) - labels.count(NULL)
            values.append(2 * correct / total if total else 1.0)
    return np.array(values)


def select_best_frames(frames: Sequence[KBestFrames], scores: np.ndarray) -> list[list[str]]:
    return [
        k_best.labels[scores[start:end].argmax()]
        for k_best, (start, end) in zip(frames, pairwise(get_group_bounds(frames)), strict=True)
    ]


class Reranker:
    def __init__(self, parts: dict[str, Any]) -> None:
        self.feature_index, self.weights = build_index(parts["features"]), parts["weights"]

    def __call__(
        self, instances: Sequence[PredicateInstance], frames: Sequence[KBestFrames], lexicon: VerbLexicon
    ) -> list[list[str]]:
        rows = [row for pair in zip(instances, frames, strict=True) for row in extract_global_features(*pair, lexicon)]
        return select_best_frames(frames, to_matrix(rows, self.feature_index) @ self.weights)
