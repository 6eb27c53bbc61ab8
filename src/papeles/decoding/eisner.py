"""The best projective dependency tree with one root (Eisner 2000), in O(n³) time and O(n²) memory.

`scores[head, dependent]` has the root at 0. A chart item [head, end] covers the words from `head` to `end`, on either
side. It is `incomplete` while `end` may still take dependents farther out, and `complete` once it may not.
"""

import numpy as np

from papeles.jit import kernel, kernel_with_cost


@kernel
def decode_eisner(scores: np.ndarray) -> np.ndarray:
    """Return each word's head; item 0 is -1."""
    heads = _find_greedy_heads(scores)
    if _is_projective_tree(heads):  # true of about 90% of sentences, with a network's scores
        return heads
    return decode_eisner_with_bonuses(scores, np.zeros((0, 0)), np.zeros((0, 0), np.int64))


@kernel
def _find_greedy_heads(scores: np.ndarray) -> np.ndarray:
    """Return each word's highest-scoring head, or -1 where two heads tie."""
    heads = np.full(len(scores), -1, np.int64)
    for word in range(1, len(scores)):
        best = -np.inf
        for head in range(len(scores)):
            if head != word and scores[head, word] >= best:
                heads[word] = head if scores[head, word] > best else -1
                best = scores[head, word]
    return heads


@kernel
def _is_projective_tree(heads: np.ndarray) -> bool:
    """Return whether `heads` has exactly one root, no crossing arcs and no cycle."""
    root_count = 0
    for word in range(1, len(heads)):
        head = heads[word]
        left, right = min(head, word), max(head, word)
        if head < 0 or left <= heads[head] <= right:
            return False
        for between in range(left + 1, right):
            if not left <= heads[between] <= right:
                return False
        root_count += head == 0
        for _ in range(len(heads)):
            head = heads[head] if head > 0 else head
        if head:  # a cycle
            return False
    return root_count == 1


@kernel_with_cost(lambda scores, *_: len(scores) ** 3)
def decode_eisner_with_bonuses(scores: np.ndarray, bonuses: np.ndarray, bonus_masks: np.ndarray) -> np.ndarray:
    """Decode with `bonuses[head, dependent]`, each added at most once on each side of a head.

    `bonus_masks[head, dependent]` has one bit, which identifies the bonus; arcs with the same bit compete for it. A
    chart item keeps only its best derivation and the bits that it used, so the search is exact only without bonuses.
    """
    size = len(scores)
    complete, incomplete = np.zeros((size, size)), np.zeros((size, size))
    complete_split, incomplete_split = np.zeros((size, size), np.int64), np.zeros((size, size), np.int64)
    complete_masks, incomplete_masks = np.zeros_like(bonus_masks), np.zeros_like(bonus_masks)
    has_bonuses = len(bonus_masks) > 0
    for width in range(1, size - 1):
        for left in range(1, size - width):
            for step in (1, -1):
                head, end = (left, left + width) if step == 1 else (left + width, left)
                mask = bonus_masks[head, end] if has_bonuses else 0
                best, best_split = -np.inf, head
                for distance in range(width):
                    split = head + step * distance
                    score = complete[head, split] + complete[end, split + step]
                    if mask and not mask & complete_masks[head, split]:
                        score += bonuses[head, end]
                    if score > best:
                        best, best_split = score, split
                incomplete[head, end], incomplete_split[head, end] = best + scores[head, end], best_split
                if has_bonuses:
                    incomplete_masks[head, end] = complete_masks[head, best_split] | mask

                best, best_split = -np.inf, end
                for distance in range(1, width + 1):
                    split = head + step * distance
                    score = incomplete[head, split] + complete[split, end]
                    if score > best:
                        best, best_split = score, split
                complete[head, end], complete_split[head, end] = best, best_split
                if has_bonuses:
                    complete_masks[head, end] = incomplete_masks[head, best_split]

    heads = np.full(size, -1, np.int64)
    if size == 1:
        return heads
    best, root = -np.inf, 1
    for word in range(1, size):
        score = scores[0, word] + complete[word, 1] + complete[word, size - 1]
        if score > best:
            best, root = score, word
    heads[root] = 0
    pending = [(root, 1), (root, size - 1)]
    while pending:
        head, end = pending.pop()
        if head != end:
            dependent = complete_split[head, end]
            split = incomplete_split[head, dependent]
            heads[dependent] = head
            pending.append((dependent, end))
            pending.append((head, split))
            pending.append((dependent, split + (1 if end > head else -1)))
    return heads
