"""Exact search for the instances at the k nearest distances.

The search is depth first, nearest child first, and drops whatever is already farther than the k-th distance so far.
The entries of many leaves are filtered together, three features at a time, without branching. Distances between values
are kept in a cache of fixed size, so memory does not grow with the queries.

The majority class has one root, and the other classes share another. Once no minority entry can be among the
neighbours, the vote is unanimous whichever they are, so a search for votes stops there.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64

from papeles.jit import compile_kernel
from papeles.learners.trie import CHILD_END, END, FIRST_CHILD, LEAF_SIZE, MAJORITY, MINORITY, START, Trie
from papeles.learners.value_distances import Measure, fill_distances

TOLERANCE = 1e-12  # distances or votes closer than this are equal
MAX_CACHED_DISTANCES, MAX_CACHED_ROWS = 10_000_000, 512  # distances kept by a thread, and rows kept for a feature
ZERO_ROW = np.uint64(0)  # where the row of zeros starts
MIN_BATCH_SIZE, MAX_BATCH_SIZE = 32, 512  # entries filtered together: few at first, to get a bound early
INITIAL_MAJORITY_ENTRIES = 256  # visited before the minority classes, to get a bound


class DistanceCache(NamedTuple):
    """The distances of recent query values from all values of their feature. An LRU cache."""

    distances: np.ndarray  # rows end to end, after one row of zeros
    starts: np.ndarray  # [feature], in `distances`
    slot_counts: np.ndarray
    slot_of: np.ndarray  # [offset + value], or -1
    slot_values: np.ndarray  # [feature, slot]
    last_used: np.ndarray  # [feature, slot]
    clock: np.ndarray


class Workspace(NamedTuple):
    """One thread's scratch arrays."""

    rows: DistanceCache
    pending: np.ndarray  # [root, index, (node, level)]: a stack for each root
    pending_distances: np.ndarray
    survivors: np.ndarray  # [level, index]: entries that are within the bound down to that level
    partial: np.ndarray
    found: np.ndarray  # entries within the k-th distance
    found_distances: np.ndarray


def allocate_workspace(trie: Trie, measure: Measure) -> Workspace:
    """Size the arrays for the worst case; pages that the search never touches cost nothing."""
    sizes = np.diff(measure.distributions.offsets)
    slots = np.minimum(
        sizes, (MAX_CACHED_DISTANCES // max(1, int((sizes > MAX_CACHED_ROWS).sum())) // sizes).clip(1, MAX_CACHED_ROWS)
    )
    starts, slot_values = np.cumsum([sizes.max(), *(slots * sizes)]), np.full((len(sizes), slots.max()), -1)
    slot_of, last_used, clock = np.full(sizes.sum(), -1), np.zeros_like(slot_values), np.zeros(1, np.int64)
    rows = DistanceCache(np.zeros(starts[-1]), starts, slots, slot_of, slot_values, last_used, clock)
    pending, entries = int(sizes.sum()) + 2, len(trie.classes)
    batch = (len(sizes) + 1, MAX_BATCH_SIZE + LEAF_SIZE + int(trie.classes.max()) + 2)
    return Workspace(
        rows,
        np.empty((2, pending, 2), np.int32),
        np.empty((2, pending)),
        np.empty(batch, np.uint32),
        np.empty(batch),
        np.empty(entries, np.int32),
        np.empty(entries),
    )


@compile_kernel(nogil=True)
def _load_distance_rows(rows: DistanceCache, measure: Measure, query: np.ndarray) -> np.ndarray:
    """Return where each feature's row of distances starts, filling the cache. Unseen values get zeros."""
    distances, starts, slot_counts, slot_of, slot_values, last_used, clock = rows
    offsets = measure.distributions.offsets
    found = np.zeros(len(query), np.uint64)
    clock[0] += 1
    for feature, value in enumerate(query):
        if value < 0:
            continue
        offset, size = offsets[feature], offsets[feature + 1] - offsets[feature]
        slot = slot_of[offset + value]
        if slot < 0:
            slot = last_used[feature, : slot_counts[feature]].argmin()
            if slot_values[feature, slot] >= 0:
                slot_of[offset + slot_values[feature, slot]] = -1
            slot_values[feature, slot], slot_of[offset + value] = value, slot
            start = starts[feature] + slot * size
            fill_distances(measure, feature, value, distances[start : start + size])
        last_used[feature, slot], found[feature] = clock[0], starts[feature] + slot * size
    return found


@compile_kernel(nogil=True)
def _filter_entries(
    values: np.ndarray,
    distances: np.ndarray,
    starts: np.ndarray,
    survivors: np.ndarray,
    partial: np.ndarray,
    queue_sizes: np.ndarray,
    bound: float,
) -> None:
    """Add the remaining levels' distances to the entries queued at each level, and drop those that exceed `bound`.

    Adding and dropping are separate loops. In one loop, each store's address would depend on the lookups before it,
    and a processor that holds loads back until it knows it would do one entry at a time.
    """
    last = len(starts) - 1
    for level in range(last + 1):
        first, second, third = uint64(level), uint64(min(level + 1, last)), uint64(min(level + 2, last))
        first_row = starts[first]
        second_row = starts[second] if level + 1 <= last else ZERO_ROW
        third_row = starts[third] if level + 2 <= last else ZERO_ROW
        below, count = third + uint64(1), queue_sizes[first]
        for index in range(count):
            entry = survivors[first, index]
            partial[first, index] = (
                partial[first, index]
                + distances[first_row + values[first, entry]]
                + distances[second_row + values[second, entry]]
                + distances[third_row + values[third, entry]]
            )
        kept = queue_sizes[below]
        for index in range(count):
            reached = partial[first, index]
            survivors[below, kept], partial[below, kept] = survivors[first, index], reached
            kept += uint64(reached <= bound)
        queue_sizes[first], queue_sizes[below] = 0, kept


@compile_kernel(nogil=True)
def _move_nearest_to_top(pending: np.ndarray, distances: np.ndarray, bottom: int, top: int) -> None:
    """Move the nearest of some siblings to the top of their stack."""
    best = last = top - 1
    for index in range(bottom, last):
        best = index if distances[uint64(index)] < distances[uint64(best)] else best
    if best != last:
        pending[best, 0], pending[last, 0] = pending[last, 0], pending[best, 0]
        distances[best], distances[last] = distances[last], distances[best]


@compile_kernel(nogil=True)
def _insert_distance(nearest: np.ndarray, distance: float) -> float:
    """Insert `distance` into `nearest`, the smallest distinct distances in order, and return the last of them."""
    rank, k = 0, len(nearest)
    while rank < k and nearest[rank] < distance - TOLERANCE:
        rank += 1
    if rank < k and nearest[rank] > distance + TOLERANCE:
        for later in range(k - 1, rank, -1):
            nearest[later] = nearest[later - 1]
        nearest[rank] = distance
    return nearest[k - 1]


@compile_kernel(nogil=True)
def search_neighbours(
    trie: Trie, measure: Measure, query: np.ndarray, k: int, workspace: Workspace, until_unanimous: bool
) -> tuple[np.ndarray, int]:
    """Return the nearest distances, and how many entries at them are now in `workspace.found`.

    `query[feature]` is -1 for an unseen value. That is equally far from all, so it is added only at the end.
    With `until_unanimous`, neighbours that all have the majority class may be replaced by farther ones with it.
    """
    features, values, nodes, node_values = trie.features, trie.values, trie.nodes, trie.node_values
    rows, stacks, stack_distances, survivors, partial, found, found_distances = workspace
    distances, depth = rows.distances, uint64(len(features))
    starts = _load_distance_rows(rows, measure, query)[features]  # [level]
    constant = 0.0
    for feature, value in enumerate(query):
        constant += measure.weights[feature] * (value < 0)

    nearest, tops = np.full(k, np.inf), np.ones(2, np.int64)
    bound, nearest_minority, count = np.inf, np.inf, 0
    for root in (MAJORITY, MINORITY):
        stacks[root, 0, 0], stacks[root, 0, 1], stack_distances[root, 0] = root, 0, 0.0
    queue_sizes, visited_count, batch = np.zeros(len(features) + 1, np.uint64), 0, MIN_BATCH_SIZE
    while tops[MINORITY] or (tops[MAJORITY] and not (until_unanimous and nearest_minority > bound)):
        root = (
            MINORITY
            if tops[MINORITY] and (visited_count >= INITIAL_MAJORITY_ENTRIES or not tops[MAJORITY])
            else MAJORITY
        )
        pending, pending_distances, top, queued = stacks[root], stack_distances[root], tops[root], 0
        while top and queued < batch:
            top -= 1
            distance = pending_distances[uint64(top)]
            if distance > bound:
                continue
            node, level = uint64(pending[uint64(top), 0]), uint64(pending[uint64(top), 1])
            if nodes[node, FIRST_CHILD] < nodes[node, CHILD_END]:
                bottom, row = top, starts[level]
                for child in range(uint64(nodes[node, FIRST_CHILD]), uint64(nodes[node, CHILD_END])):
                    index, reached = uint64(top), distance + distances[row + node_values[child]]
                    pending[index, 0], pending[index, 1], pending_distances[index] = child, level + 1, reached
                    top += reached <= bound
                _move_nearest_to_top(pending, pending_distances, bottom, top)
            else:
                start, size, first = (
                    uint64(nodes[node, START]),
                    nodes[node, END] - nodes[node, START],
                    queue_sizes[level],
                )
                for index in range(uint64(size)):
                    survivors[level, first + index], partial[level, first + index] = start + index, distance
                queue_sizes[level] += uint64(size)
                queued += size
        tops[root], visited_count, batch = top, visited_count + queued, min(2 * batch, MAX_BATCH_SIZE)

        _filter_entries(values, distances, starts, survivors, partial, queue_sizes, bound)
        arrived_count, queue_sizes[depth] = queue_sizes[depth], 0
        for index in range(arrived_count):
            reached = partial[depth, index]
            if reached <= bound:
                found[count], found_distances[count] = survivors[depth, index], reached
                count += 1
                bound = _insert_distance(nearest, reached) + TOLERANCE
                if survivors[depth, index] >= trie.first_rival:
                    nearest_minority = min(nearest_minority, reached)

    # Votes' last bits can settle a tie between two trees, so they must not depend on the order of the levels.
    nearest, within = np.full(k, np.inf), 0
    for index in range(count):
        if found_distances[index] <= bound:
            entry, distance = found[index], 0.0
            for summed in trie.summed:
                distance += distances[starts[summed] + values[summed, entry]]
            _insert_distance(nearest, distance)
            found[within], found_distances[within] = entry, distance + constant
            within += 1
    distinct = 0
    while distinct < k and nearest[distinct] < np.inf:
        nearest[distinct] += constant
        distinct += 1
    return nearest[:distinct], within
