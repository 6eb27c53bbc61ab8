"""Wrapped progressive sampling (van den Bosch 2004): try every setting on little data, and the best ones on more."""

from collections.abc import Sequence
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import KFold

from papeles.learners.memory import MemoryClassifier
from papeles.learners.value_distances import WEIGHTINGS
from papeles.learners.voting import VOTES
from papeles.progress import track_progress

K_VALUES = (1, 3, 5, 7, 9, 11, 15, 19, 25, 35)
MAX_TEST_ROWS = 8000  # some settings make every row a neighbour, and a fifth of a corpus would take them an hour
INITIAL_SAMPLE_SIZE, STEP_COUNT, BIN_COUNT, MIN_SETTING_COUNT, MIN_ROWS_FOR_SAMPLING = 500, 20, 10, 4, 1000


class Hyperparameters(NamedTuple):
    metric: str
    threshold: int
    weighting: str
    k: int
    vote: str


DEFAULT = Hyperparameters("overlap", 1, "gain-ratio", 1, "equal")
GRID = [
    Hyperparameters(*comparison, weighting, k, vote)
    for comparison, weighting, k, vote in product(
        [("overlap", 1), *product(("mvdm", "jeffrey"), (1, 2))], WEIGHTINGS, K_VALUES, VOTES
    )
    if k > 1 or vote == "equal"
]


class TuningRound(NamedTuple):
    size: int
    settings: int
    best_accuracy: float


def compute_accuracies(
    settings: Sequence[Hyperparameters], rows: np.ndarray, labels: np.ndarray, train: Any, test: Any
) -> np.ndarray:
    """Settings share a fitted classifier, and those that differ only in `k` and `vote` share a search."""
    scores: list[float] = []
    for (metric, threshold), group in groupby(settings, lambda setting: setting[:2]):
        classifier = MemoryClassifier(metric=metric, threshold=threshold).fit(rows[train], labels[train])
        for weighting, same_weighting in groupby(group, lambda setting: setting.weighting):
            classifier.weighting = weighting
            predictions = classifier.predict_each(rows[test], [(setting.k, setting.vote) for setting in same_weighting])
            scores += (predictions == labels[test][:, None]).mean(0).tolist()
    return np.array(scores)


def select_best_settings(scores: np.ndarray) -> np.ndarray:
    """Bin `scores` into tenths of their range. Keep the top bin, and each lower one until a bin has fewer settings."""
    score_range = scores.max() - scores.min()
    bins = np.minimum((scores - scores.min()) / (score_range or 1) * BIN_COUNT, BIN_COUNT - 1).astype(int)
    filled, counts = np.unique(bins, return_counts=True)
    lowest = len(filled) - 1
    while lowest and counts[lowest - 1] >= counts[lowest]:
        lowest -= 1
    return np.flatnonzero(bins >= filled[lowest])


def get_sample_sizes(count: int) -> list[int]:
    steps = (round((0.8 * count) ** (step / STEP_COUNT)) for step in range(1, STEP_COUNT + 1))
    return [INITIAL_SAMPLE_SIZE, *(size for size in steps if size > INITIAL_SAMPLE_SIZE)]


def tune_settings(
    rows: np.ndarray, labels: np.ndarray, seed: int = 0, grid: Sequence[Hyperparameters] = GRID
) -> tuple[Hyperparameters, list[TuningRound]]:
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(rows))
    rows, labels, settings, history = rows[order], labels[order], list(grid), []
    if len(rows) < MIN_ROWS_FOR_SAMPLING:
        folds = list(KFold(min(10, len(rows))).split(rows))
        scores = np.mean(
            [compute_accuracies(settings, rows, labels, *fold) for fold in track_progress(folds, "Cross-validating")],
            axis=0,
        )
        history.append(TuningRound(len(rows), len(settings), float(scores.max())))
    else:
        for size in track_progress(get_sample_sizes(len(rows)), "Sampling"):
            scores = compute_accuracies(
                settings, rows, labels, slice(size), slice(-min(size // 5, MAX_TEST_ROWS), None)
            )
            history.append(TuningRound(size, len(settings), float(scores.max())))
            selected = select_best_settings(scores)
            settings, scores = [settings[index] for index in selected], scores[selected]
            if len(settings) < MIN_SETTING_COUNT:
                break
    best = [setting for setting, score in zip(settings, scores, strict=True) if score == scores.max()]
    return (DEFAULT if DEFAULT in best else best[rng.integers(len(best))]), history
