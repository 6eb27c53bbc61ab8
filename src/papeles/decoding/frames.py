"""The k best ways to label a predicate's candidates such that no numbered argument repeats (Toutanova et al. 2005).

Candidates do not overlap, so a partial frame constrains the remaining ones only through the slots that it has filled.
It is pruned when k better ones fill a subset of its slots, or outscore it by more than the remaining candidates could
gain from any slots. Both rules keep the search exact.
"""

import numpy as np

from papeles.jit import kernel, kernel_with_cost


@kernel_with_cost(lambda scores, slots, k: 10 * k * scores.size)
def decode_k_best_frames(scores: np.ndarray, slots: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Return up to k rows of labels, best first, and their total scores.

    `scores[candidate, label]` is -inf where forbidden. `slots[candidate, label]` has a bit for each slot it fills.
    """
    candidate_count, label_count = scores.shape
    frames, totals, filled = np.zeros((1, candidate_count), np.int64), np.zeros(1), np.zeros(1, np.int64)
    gains = _compute_max_slot_gains(scores, slots)
    for candidate in range(candidate_count):
        allowed_labels = [label for label in range(label_count) if scores[candidate, label] > -np.inf]
        extended = np.empty(len(totals) * len(allowed_labels))
        origins = np.empty(len(extended), np.int64)
        count = 0
        for frame in range(len(totals)):
            for label in allowed_labels:
                if not filled[frame] & slots[candidate, label]:
                    extended[count] = totals[frame] + scores[candidate, label]
                    origins[count] = frame * label_count + label
                    count += 1
        new_frames = np.empty((count, candidate_count), np.int64)
        new_totals, new_filled = np.empty(count), np.empty(count, np.int64)
        kept_count = 0
        for index in _argsort_descending(extended[:count]):
            if kept_count >= k and extended[index] + gains[candidate + 1] + 1e-9 < new_totals[k - 1]:
                break
            frame, label = divmod(origins[index], label_count)
            used = filled[frame] | slots[candidate, label]
            better_count = 0
            for other in range(kept_count):
                better_count += candidate == candidate_count - 1 or not new_filled[other] & ~used
                if better_count == k:
                    break
            if better_count < k:
                for earlier in range(candidate):
                    new_frames[kept_count, earlier] = frames[frame, earlier]
                new_frames[kept_count, candidate], new_totals[kept_count], new_filled[kept_count] = (
                    label,
                    extended[index],
                    used,
                )
                kept_count += 1
        frames, totals, filled = new_frames[:kept_count], new_totals[:kept_count], new_filled[:kept_count]
    return frames, totals


@kernel
def _compute_max_slot_gains(scores: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Return, for each suffix of the candidates, how far its best score exceeds its best score with no slot filled."""
    gains = np.zeros(len(scores) + 1)
    for candidate in range(len(scores) - 1, -1, -1):
        best = best_without_slot = -np.inf
        for label in range(scores.shape[1]):
            best = max(best, scores[candidate, label])
            best_without_slot = (
                best_without_slot if slots[candidate, label] else max(best_without_slot, scores[candidate, label])
            )
        gains[candidate] = gains[candidate + 1] + (best - best_without_slot if best > best_without_slot else 0.0)
    return gains


@kernel
def _argsort_descending(values: np.ndarray) -> np.ndarray:
    return np.argsort(-values, kind="mergesort")
