"""From the probabilities of a graph's edges to each node's distribution over entities.

A node follows edges at random until it stops, or until it reaches a name. The node where it ends is its root, and
stands for an entity. Summing over all paths makes two weak routes to a name count as one strong one.
"""

from typing import NamedTuple

import numpy as np

from papeles.components.linking.candidates import CANDIDATE_COUNT
from papeles.components.linking.graph import Kind, LinkGraph
from papeles.jit import kernel

# The two columns after the candidates. Only a source slot can choose WRITER.
STOP, WRITER = CANDIDATE_COUNT, CANDIDATE_COUNT + 1
NO_ROOT = -1  # the root of WRITER
_ROOTS_KEPT = 5
_SWEEP_COUNT = 5
_MIN_EDGE_PROBABILITY = 0.002


class LinkPrediction(NamedTuple):
    candidates: np.ndarray  # (nodes, CANDIDATE_COUNT)
    probabilities: np.ndarray  # (nodes, CANDIDATE_COUNT + 2)
    factuality: np.ndarray  # (frames, 6): the probability of each value, and of the word naming no event


@kernel
def propagate(
    order: np.ndarray, offsets: np.ndarray, targets: np.ndarray, probabilities: np.ndarray, roots: np.ndarray,
    weights: np.ndarray,
) -> None:  # fmt: skip
    """Update each node of `order` to the mixture of its targets' distributions, keeping the likeliest roots.

    The edges of node `n` are `offsets[n]:offsets[n + 1]`. An edge to `n` itself or to NO_ROOT ends there.
    """
    kept_count = roots.shape[1]
    totals, reached = np.zeros(len(roots) + 1), np.zeros((CANDIDATE_COUNT + 2) * kept_count, np.int64)
    for node in order:
        reached_count = 0
        for edge in range(offsets[node], offsets[node + 1]):
            target = targets[edge]
            is_final = target in (node, NO_ROOT)
            for rank in range(1 if is_final else kept_count):
                root = target if is_final else roots[target, rank]
                weight = probabilities[edge] * (1.0 if is_final else weights[target, rank])
                if weight > 0:
                    if totals[root] == 0:
                        reached[reached_count] = root
                        reached_count += 1
                    totals[root] += weight
        for rank in range(min(kept_count, reached_count)):
            best = reached[0]
            for root in reached[:reached_count]:
                if totals[root] > totals[best]:
                    best = root
            roots[node, rank], weights[node, rank] = best, totals[best]
            totals[best] = 0
        for root in reached[:reached_count]:
            totals[root] = 0


def compute_root_distributions(graph: LinkGraph, prediction: LinkPrediction) -> tuple[np.ndarray, np.ndarray]:
    """Return each node's likeliest roots and their probabilities, as two arrays of (nodes, 5), likeliest first."""
    nodes = np.arange(graph.node_count)
    roots, weights = np.zeros((len(nodes), _ROOTS_KEPT), np.int64), np.zeros((len(nodes), _ROOTS_KEPT))
    is_absorbing = graph.is_absorbing[:-1]
    roots[:, 0], weights[:, 0] = graph.root[:-1], is_absorbing
    sources, columns = np.divmod(np.flatnonzero(prediction.probabilities > _MIN_EDGE_PROBABILITY), WRITER + 1)
    targets = prediction.candidates[sources, np.minimum(columns, STOP - 1)]
    targets = np.where(columns == STOP, sources, np.where(columns == WRITER, NO_ROOT, targets))
    offsets = sources.searchsorted(np.arange(len(nodes) + 1))
    order = nodes[~is_absorbing][graph.row[:-1][~is_absorbing].argsort(kind="stable")]  # most edges point backward
    propagate(
        np.tile(order, _SWEEP_COUNT), offsets, targets, prediction.probabilities[sources, columns], roots, weights
    )
    return roots, weights


class Resolution:
    """One root for each node, and the probability that it is right. A node that is not linked is its own root."""

    def __init__(self, graph: LinkGraph, prediction: LinkPrediction, min_name_probability: float) -> None:
        roots, weights = compute_root_distributions(graph, prediction)
        nodes = np.arange(graph.node_count)
        is_name = graph.is_name.copy()
        is_name[list(graph.members)] = [is_name[members].any() for members in graph.members.values()]
        name_weights = weights * is_name[roots]
        is_slot = graph.kind[:-1] >= Kind.WHO
        is_named = name_weights.max(1) >= np.where(is_slot, min_name_probability, 0.5)
        rank = np.where(is_named, name_weights.argmax(1), (weights - name_weights).argmax(1))
        root, probability = roots[nodes, rank], weights[nodes, rank]
        # An unnamed root that is itself linked to a name would show a name that this node is not sure of.
        is_linked = is_named | ((probability >= 0.5) & ~np.append(is_named, False)[root])
        is_linked &= (root != NO_ROOT) | (graph.kind[:-1] == Kind.SOURCE)
        root = np.where(is_linked, root, nodes)
        for _ in range(3):  # the root that a node chose may have chosen an earlier one
            root = np.where(root == NO_ROOT, root, root[root])
        # A frame's two sides are different entities, so the less likely of two equal links is dropped.
        who, whom = (np.flatnonzero(graph.kind == kind) for kind in (Kind.WHO, Kind.WHOM))
        dropped = np.where(probability[who] < probability[whom], who, whom)[root[who] == root[whom]]
        root[dropped], is_named[dropped] = dropped, False
        writer_weights = (weights * (roots == NO_ROOT)).sum(1) * (graph.kind[:-1] == Kind.SOURCE)
        unlinked_probability = 1 - name_weights.sum(1) - writer_weights
        self.roots: list[int] = root.tolist()
        probability = np.where((root == nodes) & ~is_named, unlinked_probability, probability)
        self.probabilities: list[float] = probability.clip(0, 1).tolist()
        best_columns = prediction.probabilities[:, :STOP].argmax(1)
        self.best_targets: list[int] = prediction.candidates[nodes, best_columns].tolist()
