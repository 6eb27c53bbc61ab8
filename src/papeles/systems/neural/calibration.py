"""An argument's score is the probability that its role and span are both right: a logistic fit on held-out text."""

from collections.abc import Sequence

import numpy as np

UNFITTED = (1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)  # just the label's own probability


def _compute_logit(probability: np.ndarray) -> np.ndarray:
    probability = probability.clip(1e-3, 1 - 1e-3)
    return np.log(probability / (1 - probability))


def compute_features(
    label: np.ndarray, predicate: np.ndarray, arc: np.ndarray | None = None, doubt: np.ndarray | None = None
) -> np.ndarray:
    """Take labels' log probabilities, predicates' logits and, unless the argument was dropped, its arc's and span's."""
    columns = np.zeros((len(label), len(UNFITTED)))
    columns[:, 0], columns[:, 1], columns[:, -1] = _compute_logit(np.exp(label)), predicate.clip(-6, 6), 1
    if arc is None or doubt is None:
        columns[:, 2] = 1
    else:
        columns[:, 3], columns[:, 4], columns[:, 5] = _compute_logit(arc), np.log(doubt + 0.02), np.minimum(doubt, 1.5)
    return columns


class Calibration:
    def __init__(self, weights: Sequence[float]) -> None:
        self.weights = np.array(weights)

    def __call__(self, columns: np.ndarray) -> np.ndarray:
        return np.round(1 / (1 + np.exp(-(columns * self.weights).sum(1))), 2)
