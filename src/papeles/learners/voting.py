"""The nearest instances' votes, with TiMBL's weights and its way of breaking ties."""

from typing import NamedTuple

import numpy as np

from papeles.jit import compile_kernel
from papeles.learners.search import TOLERANCE, Workspace, search_neighbours
from papeles.learners.trie import Trie
from papeles.learners.value_distances import Measure

VOTES = ("equal", "inverse-distance", "inverse-linear", "exponential")
EQUAL, INVERSE_DISTANCE, INVERSE_LINEAR, EXPONENTIAL = range(4)
EPSILON = float(np.finfo(np.float64).eps)


class NeighbourCounts(NamedTuple):
    """A query's neighbours. Of thousands of classes, only the few that they have are listed."""

    nearest: np.ndarray  # the distinct distances
    labels: np.ndarray  # the classes, in order of precedence
    counts: np.ndarray  # [rank in `nearest`, index in `labels`]


@compile_kernel(nogil=True)
def compute_vote_weight(distance: float, nearest: np.ndarray, k: int, vote: int) -> float:
    if vote == INVERSE_DISTANCE:
        return 1 / (distance + EPSILON)
    if vote == EXPONENTIAL:
        return np.exp(-distance)
    if vote == INVERSE_LINEAR and k > 1 and len(nearest) == k:
        margin = nearest[-1] - distance
        return margin / (nearest[-1] - nearest[0]) if margin > 2 * TOLERANCE else 0.0
    return 1.0


@compile_kernel(nogil=True)
def _count_neighbours(
    trie: Trie, measure: Measure, query: np.ndarray, k: int, precedence: np.ndarray, workspace: Workspace
) -> NeighbourCounts:
    nearest, count = search_neighbours(trie, measure, query, k, workspace, True)
    found, distances, bounds, classes = workspace.found, workspace.found_distances, trie.member_bounds, trie.classes
    label_indices = np.zeros(len(precedence), np.int32)  # by class: first whether it occurs, then its index in `labels`
    for entry in found[:count]:
        label_indices[classes[entry]] = 1
    labels, label_count = np.empty(count, np.int64), 0
    for label in precedence:
        if label_indices[label]:
            labels[label_count], label_indices[label] = label, label_count
            label_count += 1
    counts = np.zeros((len(nearest), label_count), np.int32)
    for index in range(count):
        rank, entry = len(nearest) - 1, found[index]
        while rank and distances[index] <= nearest[rank - 1] + TOLERANCE:
            rank -= 1
        counts[rank, label_indices[classes[entry]]] += bounds[entry + 1] - bounds[entry]
    return NeighbourCounts(nearest, labels[:label_count], counts)


@compile_kernel(nogil=True)
def _count_votes(neighbours: NeighbourCounts, k: int, vote: int) -> tuple[int, bool, np.ndarray]:
    """Return the first of the leading classes, whether another ties with it, and the votes of `neighbours.labels`."""
    nearest, labels, counts = neighbours.nearest[:k], neighbours.labels, neighbours.counts
    votes = np.zeros(len(labels))
    for rank, distance in enumerate(nearest):
        weight = compute_vote_weight(distance, nearest, k, vote)
        for index in range(len(labels)):
            votes[index] += weight * counts[rank, index]
    leader_count, winner, min_votes = 0, 0, votes.max() * (1 - TOLERANCE)
    for index in range(len(labels) - 1, -1, -1):
        if votes[index] >= min_votes:
            leader_count, winner = leader_count + 1, labels[index]
    return winner, leader_count > 1, votes


@compile_kernel(nogil=True)
def _select_winner(neighbours: NeighbourCounts, k: int, vote: int) -> tuple[int, int, np.ndarray]:
    """Return the winner, its k and its votes. A tie is retried with k + 1, whose result is used unless it ties too."""
    winner, tied, votes = _count_votes(neighbours, k, vote)
    if tied:
        second, tied, second_votes = _count_votes(neighbours, k + 1, vote)
        if not tied:
            return second, k + 1, second_votes
    return winner, k, votes


@compile_kernel(nogil=True)
def classify_queries(
    trie: Trie,
    measure: Measure,
    queries: np.ndarray,
    order: np.ndarray,
    settings: np.ndarray,
    precedence: np.ndarray,
    workspace: Workspace,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Classify each query for each (k, vote) in `settings`, from one search.

    Return `winners[query, setting]` and, for the first setting, the votes and the k that decided.
    """
    winners, votes = np.empty((len(queries), len(settings)), np.int64), np.zeros((len(queries), len(precedence)))
    deciding_k, largest = np.empty(len(queries), np.int64), settings[:, 0].max()
    for row in order:
        neighbours = _count_neighbours(
            trie, measure, queries[row], largest + (len(settings) > 1), precedence, workspace
        )
        if len(settings) == 1 and _count_votes(neighbours, largest, settings[0, 1])[1]:  # ties are rare
            neighbours = _count_neighbours(trie, measure, queries[row], largest + 1, precedence, workspace)
        for setting in range(len(settings) - 1, -1, -1):
            winners[row, setting], deciding_k[row], label_votes = _select_winner(
                neighbours, settings[setting, 0], settings[setting, 1]
            )
        for index, label in enumerate(neighbours.labels):
            votes[row, label] = label_votes[index]
    return winners, votes, deciding_k
