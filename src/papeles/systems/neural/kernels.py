"""Decode the network's scores. An array has a row for each sentence's root and tokens, sentence after sentence."""

from collections.abc import Callable, Sequence

import numpy as np

from papeles.decoding.frames import decode_k_best_frames
from papeles.jit import kernel

SUBJECT_SLOT = 1 << 20
CLITIC_SHIFT = 10  # clitics have slots of their own, since a clitic may double a phrase


def decode_trees(
    arcs: Sequence[np.ndarray],
    starts: np.ndarray,
    sentences: Sequence[slice],
    decoder: Callable[[np.ndarray], np.ndarray],
) -> tuple[np.ndarray, ...]:
    """Give each token the number of its head, that arc's probability, and the doubt about its subtree's extent."""
    heads = np.empty(len(starts), np.int64)
    confidence, doubt = np.ones(len(starts), np.float32), np.zeros(len(starts), np.float32)
    for between_words, rows in zip(arcs, sentences, strict=True):
        scores = _select_token_arcs(between_words, starts[rows])
        heads[rows] = tree = decoder(scores)
        _measure_uncertainty(scores, tree, confidence[rows], doubt[rows])
    return heads, confidence, doubt


@kernel
def _select_token_arcs(arcs: np.ndarray, starts: np.ndarray) -> np.ndarray:
    scores = np.empty((len(starts), len(starts)))
    for head in range(len(starts)):
        for dependent in range(len(starts)):
            scores[head, dependent] = arcs[starts[head], starts[dependent]]
    return scores


@kernel
def _measure_uncertainty(scores: np.ndarray, tree: np.ndarray, confidence: np.ndarray, doubt: np.ndarray) -> None:
    """Doubt is the expected number of tokens that are on the wrong side of a subtree's edges."""
    size = len(tree)
    below = np.zeros((size + 1, size))  # [h, d]: the probability that d's head is before h
    firsts, lasts = np.arange(size), np.arange(size)
    for token in range(1, size):
        top = -np.inf
        for head in range(size):
            top = max(top, scores[head, token])
        for head in range(size):
            gap = scores[head, token] - top
            below[head + 1, token] = below[head, token] + (np.exp(gap) if gap > -10 else 0.0)
        for head in range(size + 1):
            below[head, token] /= below[size, token]
        above = tree[token]
        confidence[token] = below[above + 1, token] - below[above, token]
        while above > 0:
            firsts[above], lasts[above] = min(firsts[above], token), max(lasts[above], token)
            above = tree[above]
    for token in range(1, size):
        first, last, expected = firsts[token], lasts[token], 0.0
        for other in range(1, size):
            if other != token:
                expected += abs(below[last + 1, other] - below[first, other] - (first <= other <= last))
        doubt[token] = expected


def decode_frames(
    scores: tuple[np.ndarray, np.ndarray],
    heads: np.ndarray,
    predicates: np.ndarray,
    clitics: np.ndarray,
    slots: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Choose each arc's label and each predicate's dropped subject (0 for none) so that no slot is filled twice.

    `heads` and `predicates` hold rows. The subjects' scores have a row a predicate.
    """
    label_scores, subject_scores = scores
    labels, subjects = label_scores[:, 1:].argmax(-1) + 1, subject_scores.argmax(-1)
    taken = np.zeros_like(heads)
    taken[predicates] = slots[subjects]
    for frame in _find_repeated_slots(_shift_clitic_slots(slots[labels], clitics), heads, taken)[predicates].nonzero()[
        0
    ]:
        children = np.flatnonzero(heads == predicates[frame])
        options = np.vstack([label_scores[children], subject_scores[frame]]).astype(np.float64)
        options[:-1, 0] = -np.inf
        options[(options < options.max(1, keepdims=True) - 12) & (slots != 0)] = -np.inf
        [best], _ = decode_k_best_frames(
            options, _shift_clitic_slots(slots[None], np.append(clitics[children], False)[:, None]), 1
        )
        labels[children], subjects[frame] = best[:-1], best[-1]
    return labels, subjects


@kernel
def _find_repeated_slots(filled: np.ndarray, heads: np.ndarray, taken: np.ndarray) -> np.ndarray:
    """Add each token's slot to those that its head has `taken`, and say which heads have one twice."""
    repeats = np.zeros(len(heads), np.bool_)
    for child, head in enumerate(heads):
        if head >= 0:
            repeats[head] |= (taken[head] & filled[child]) != 0
            taken[head] |= filled[child]
    return repeats


def _shift_clitic_slots(slots: np.ndarray, clitic: np.ndarray) -> np.ndarray:
    return np.where(clitic, (slots & ~SUBJECT_SLOT) << CLITIC_SHIFT, slots)
