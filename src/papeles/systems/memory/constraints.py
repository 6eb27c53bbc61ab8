"""Paper 1's weighted constraints, and the tree that satisfies the most weight."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from papeles.decoding.eisner import decode_eisner_with_bonuses
from papeles.decoding.spanning_tree import decode_spanning_tree
from papeles.systems.memory.classifiers import LEFT, NONE, RIGHT, TO_ROOT

UNLICENSED = -0.5  # a label that lost to NONE has under half the votes, so such an arc always scores below 0
_MASK_BITS = 62


class Constraints(NamedTuple):
    """For one sentence. Square arrays are [head, dependent]. All but `modifier_classes` have the root at 0."""

    winners: np.ndarray  # C_dep's class; NONE licenses nothing
    weights: np.ndarray  # the share of the votes for the best class but NONE
    labels: np.ndarray  # the label that the arc gets if it is chosen, licensed or not
    directions: np.ndarray  # C_dir: [token, direction]
    modifiers: list[dict[int, float]]  # C_mod: the labels that each token should have dependents with, weighted
    modifier_classes: np.ndarray  # C_mod's winning compound class


def solve_constraints(constraints: Constraints, projective: bool = True, without: Collection[str] = ()) -> np.ndarray:
    """Return each token's head. `without` may name `dir` and `mod`, to leave those constraints out."""
    winners, size = constraints.winners, len(constraints.winners)
    licensed = winners != NONE
    directions = constraints.directions * ("dir" not in without)
    precedes = np.arange(size)[:, None] < np.arange(size)
    agreeing = np.where(precedes, directions[:, LEFT], directions[:, RIGHT])
    scores = constraints.weights + np.where(licensed, agreeing, UNLICENSED)
    scores[0] = directions[:, TO_ROOT] + constraints.weights[0] * licensed[0]

    bonuses, masks = np.zeros((size, size)), np.zeros((size, size), np.int64)
    for head, label_weights in enumerate([] if "mod" in without else constraints.modifiers):
        for bit, (label, weight) in zip(range(_MASK_BITS), label_weights.items(), strict=False):
            satisfying = winners[head] == label
            bonuses[head, satisfying], masks[head, satisfying] = weight, 1 << bit
    if projective:
        return decode_eisner_with_bonuses(scores, bonuses, masks)[1:]
    # A spanning tree's arcs are independent, so the arcs that could satisfy one C_mod constraint share it by weight.
    for head in np.flatnonzero(masks.any(1)).tolist():
        competing = masks[head][:, None] == masks[head]
        bonuses[head] *= constraints.weights[head] / np.maximum(competing @ constraints.weights[head], 1e-9)
    return decode_spanning_tree(scores + bonuses)[1:]
