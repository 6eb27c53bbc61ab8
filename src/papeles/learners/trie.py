"""Training instances in a flat trie. A node splits on the next feature until few instances are left under it."""

from typing import NamedTuple

import numpy as np

from papeles.jit import compile_kernel

LEAF_SIZE = 160
START, END, FIRST_CHILD, CHILD_END = range(4)
MAJORITY, MINORITY = range(2)  # the two roots: for the most frequent class, and for all the others


class Trie(NamedTuple):
    """Entries are the distinct (values, class) rows, sorted, so that a node's entries are a range."""

    features: np.ndarray  # the feature at each level
    values: np.ndarray  # [level, entry]
    classes: np.ndarray
    members: np.ndarray  # training row numbers; entry e has those from member_bounds[e] to member_bounds[e + 1]
    member_bounds: np.ndarray
    nodes: np.ndarray  # [node, START | END | FIRST_CHILD | CHILD_END]
    node_values: np.ndarray
    # A trie that version 0.1.0 pickled lacks these two.
    summed: np.ndarray = np.zeros(0)  # the levels, in the order that a neighbour's distance is added up
    first_rival: int = -1  # entries before this one have the majority class

    def get_instances(self) -> np.ndarray:
        """Return the `values[feature, instance]` that it was built from."""
        values = np.empty((len(self.features), len(self.members)), self.values.dtype)
        values[np.ix_(self.features, self.members)] = self.values.repeat(np.diff(self.member_bounds), axis=1)
        return values


def build_trie(values: np.ndarray, classes: np.ndarray, features: np.ndarray, summed: np.ndarray) -> Trie:
    """Index `values[feature, instance]`. `features` orders the levels, and `summed` the terms of a distance."""
    values = values[features]
    members = _sort_stably(np.arange(len(classes), dtype=np.int32), classes)
    for column in values[::-1]:
        members = _sort_stably(members, column)
    is_minority = (classes != np.bincount(classes).argmax()).astype(np.int32)
    members = _sort_stably(members, is_minority)
    values, classes = values.take(members, axis=1), classes[members]
    firsts = np.flatnonzero(np.append(True, (values[:, 1:] != values[:, :-1]).any(0) | (classes[1:] != classes[:-1])))
    values = values.take(firsts, axis=1)
    bounds, first_rival = np.append(firsts, len(members)), int(np.count_nonzero(is_minority[members[firsts]] == 0))
    nodes, node_values = _build_nodes(values, first_rival, LEAF_SIZE)
    summed_levels = np.argsort(features)[summed]
    return Trie(features, values, classes[firsts], members, bounds, nodes, node_values, summed_levels, first_rival)


@compile_kernel(nogil=True)
def _sort_stably(order: np.ndarray, keys: np.ndarray) -> np.ndarray:
    offsets = np.zeros(keys.max() + 2, np.int64)
    for key in keys:
        offsets[key + 1] += 1
    offsets = offsets.cumsum()
    result = np.empty_like(order)
    for index in order:
        result[offsets[keys[index]]] = index
        offsets[keys[index]] += 1
    return result


@compile_kernel(nogil=True)
def _build_nodes(values: np.ndarray, first_rival: int, leaf_size: int) -> tuple[np.ndarray, np.ndarray]:
    starts, ends, levels = [0, first_rival], [first_rival, values.shape[1]], [0, 0]
    first_children = [0, 0]
    node = 0
    while node < len(starts):
        start, end, level = starts[node], ends[node], levels[node]
        first_children[node] = len(starts)
        if end - start > leaf_size and level < len(values):
            for entry in range(start + 1, end + 1):
                if entry == end or values[level, entry] != values[level, start]:
                    starts.append(start)
                    ends.append(entry)
                    levels.append(level + 1)
                    first_children.append(0)
                    start = entry
        node += 1
    first_children.append(len(starts))
    nodes, node_values = np.empty((len(starts), 4), np.int32), np.zeros(len(starts), values.dtype)
    for node in range(len(starts)):
        nodes[node, START], nodes[node, END] = starts[node], ends[node]
        nodes[node, FIRST_CHILD], nodes[node, CHILD_END] = first_children[node], first_children[node + 1]
        if levels[node]:
            node_values[node] = values[levels[node] - 1, starts[node]]
    return nodes, node_values
