"""The best dependency tree with one root, crossing arcs allowed (Chu and Liu 1965; Edmonds 1967), in O(n²) time."""

import numpy as np

from papeles.jit import kernel_with_cost


@kernel_with_cost(lambda scores: 10 * scores.size)
def decode_spanning_tree(scores: np.ndarray) -> np.ndarray:
    """Return each word's head, with -1 as item 0. `scores[head, dependent]` must be finite, with the root at 0.

    Cycles of best incoming arcs are contracted until one group is left, and only that takes an arc from the root. This
    makes the root's dependent unique (Gabow and Tarjan 1984).
    """
    size = len(scores)
    heads = np.full(size, -1, np.int64)
    if size == 1:
        return heads
    # Words are the first groups. Each group has its best arc from each word: the score, and the word that it enters.
    incoming = np.empty((2 * size, size))
    entered = np.empty((2 * size, size), np.int64)
    for word in range(size):
        for head in range(size):
            incoming[word, head], entered[word, head] = scores[head, word], word
    group_of = np.arange(size)
    parent = np.full(2 * size, -1, np.int64)
    source = np.zeros(2 * size, np.int64)
    path, group_count = [1], size
    while True:
        group, best = path[-1], 0
        for word in range(1, size):
            if group_of[word] != group and (best == 0 or incoming[group, word] > incoming[group, best]):
                best = word
        source[group] = best
        if best == 0:
            break
        if group_of[best] not in path:
            path.append(group_of[best])
            continue
        cycle_start, member = group_of[best], -1
        incoming[group_count] = -np.inf
        while member != cycle_start:
            member = path.pop()
            parent[member] = group_count
            for word in range(size):
                gain = incoming[member, word] - incoming[member, source[member]]
                if gain > incoming[group_count, word]:
                    incoming[group_count, word], entered[group_count, word] = gain, entered[member, word]
        for word in range(1, size):
            if parent[group_of[word]] == group_count:
                group_of[word] = group_count
        path.append(group_count)
        group_count += 1

    # Outermost first: an arc into a group displaces the cycle arcs of all the groups that it passes through.
    displaced = np.zeros(group_count, np.bool_)
    for group in range(group_count - 1, 0, -1):
        if not displaced[group]:
            inner = entered[group, source[group]]
            heads[inner] = source[group]
            while inner != group:
                displaced[inner] = True
                inner = parent[inner]
    return heads
