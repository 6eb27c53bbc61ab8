"""Averaged perceptrons that learn to rank each group's best row first."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from papeles.jit import compile_kernel


def fit_ranker(
    rows: csr_array, groups: np.ndarray, targets: np.ndarray, margin: float | None = 10.0, epochs: int = 2
) -> np.ndarray:
    """Return the weights. Group g is the rows from `groups[g]` to `groups[g + 1]`; its best has the highest target.

    With a margin, the best row is compared with each other in turn, and updates continue until it leads by that much
    (Surdeanu et al. 2008). With None, it is compared with the model's choice only (Collins and Duffy 2002).
    """
    best = np.array([start + targets[start:end].argmax() for start, end in pairwise(groups)], np.int64)
    return _fit_perceptron(
        rows.indptr, rows.indices, rows.data, rows.shape[1], groups, best, -1.0 if margin is None else margin, epochs
    )


@compile_kernel(nogil=True)
def _fit_perceptron(
    bounds: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    size: int,
    groups: np.ndarray,
    best: np.ndarray,
    margin: float,
    epochs: int,
) -> np.ndarray:
    weights, average_offsets = np.zeros(size), np.zeros(size)  # offsets: each update times the steps before it

    def score_row(row: int) -> float:
        total = 0.0
        for cell in range(bounds[row], bounds[row + 1]):
            total += weights[features[cell]] * values[cell]
        return total

    def add_row(row: int, sign: int, steps: int) -> None:
        for cell in range(bounds[row], bounds[row + 1]):
            weights[features[cell]] += sign * values[cell]
            average_offsets[features[cell]] += sign * values[cell] * steps

    steps = 0
    for _ in range(epochs):
        for group in range(len(best)):
            competitors = [row for row in range(groups[group], groups[group + 1]) if margin < 0 or row != best[group]]
            if margin < 0:
                competitors = [competitors[np.array([score_row(row) for row in competitors]).argmax()]]
            for competitor in competitors:
                if margin < 0 or score_row(best[group]) - score_row(competitor) < margin:
                    add_row(best[group], 1, steps)
                    add_row(competitor, -1, steps)
                steps += 1
    return weights - average_offsets / max(steps, 1)
