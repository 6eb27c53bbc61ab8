"""Percentages from counts. They work on numbers and on arrays of resampled totals alike."""

from collections.abc import Mapping
from typing import Any

import numpy as np

type Counts = dict[str, int]
type Totals = Any


def compute_percentage(part: Totals, total: Totals) -> Totals:
    return 100 * part / np.maximum(total, 1)


def compute_f1(name: str, precision: Totals, recall: Totals) -> dict[str, Totals]:
    """Return `name`'s precision and recall, with their harmonic mean."""
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    return {f"{name}_precision": precision, f"{name}_recall": recall, f"{name}_f1": f1}


def compute_precision_recall_f1(name: str, correct: Totals, predicted: Totals, expected: Totals) -> dict[str, Totals]:
    return compute_f1(name, compute_percentage(correct, predicted), compute_percentage(correct, expected))


def score_items(name: str, totals: Mapping[str, Totals], *kinds: str) -> dict[str, Totals]:
    """Score the items of `kinds` together. For each kind, `totals` has `KIND`, `system_KIND` and `gold_KIND`."""
    counts = (sum(totals[side + kind] for kind in kinds) for side in ("", "system_", "gold_"))
    return compute_precision_recall_f1(name, *counts)
