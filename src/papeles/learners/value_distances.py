"""Feature weights, and the distance between two values of a feature, as TiMBL defines them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import uint64

from papeles.jit import compile_kernel

METRICS = ("overlap", "mvdm", "jeffrey")
OVERLAP, MVDM, JEFFREY = range(3)
WEIGHTINGS = ("none", "information-gain", "gain-ratio")
QUERY_SAMPLE_SIZE, SAMPLE_SIZE = 32, 1000  # instances that `estimate_mean_distances` compares


class Distributions(NamedTuple):
    """P(class | value) for every feature's values, as sparse rows. Value v of feature f is row `offsets[f] + v`."""

    offsets: np.ndarray
    frequencies: np.ndarray
    bounds: np.ndarray
    classes: np.ndarray
    shares: np.ndarray


class Holders(NamedTuple):
    """The transpose of `Distributions`: row `feature * classes + class` lists the values that occur with that class."""

    bounds: np.ndarray
    values: np.ndarray
    shares: np.ndarray


class Measure(NamedTuple):
    distributions: Distributions
    holders: Holders
    weights: np.ndarray
    metric: int
    threshold: int


def _compute_entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())


def compute_distributions(values: np.ndarray, classes: np.ndarray) -> tuple[Distributions, np.ndarray, np.ndarray]:
    """Return the class distributions, information gains and gain ratios of `values[feature, instance]`."""
    class_counts = np.bincount(classes)
    frequencies, lengths, value_classes, shares, gains, ratios = [], [], [], [], [], []
    for column in values:
        cells, counts = np.unique(column.astype(np.int64) * len(class_counts) + classes, return_counts=True)
        cell_values, cell_classes = np.divmod(cells, len(class_counts))
        frequencies.append(np.bincount(cell_values, counts).astype(np.int64))
        lengths.append(np.bincount(cell_values))
        value_classes.append(cell_classes.astype(np.int32))
        shares.append(counts / frequencies[-1][cell_values])
        split = _compute_entropy(frequencies[-1])
        gain = _compute_entropy(class_counts) + split - _compute_entropy(counts)
        gains.append(gain if gain > 1e-14 else 0.0)
        ratios.append(gains[-1] / split if split else 0.0)
    offsets, bounds = np.cumsum([0, *map(len, frequencies)]), np.append(0, np.concatenate(lengths).cumsum())
    distributions = Distributions(
        offsets, np.concatenate(frequencies), bounds, np.concatenate(value_classes), np.concatenate(shares)
    )
    return distributions, np.array(gains), np.array(ratios)


def merge_equivalent_values(distributions: Distributions, threshold: int) -> tuple[Distributions, list[np.ndarray]]:
    """Merge values with the same class distribution. Also return each feature's new value numbers."""
    offsets, frequencies, bounds, classes, shares = distributions
    cells = np.column_stack([classes.astype(np.float64), shares])
    content, ends = cells.tobytes(), (bounds * cells.strides[0]).tolist()
    keys: list[object] = [content[start:end] for start, end in pairwise(ends)]
    for rare in np.flatnonzero(frequencies < threshold).tolist():
        keys[rare] = rare
    numbers = []
    for first, end in pairwise(offsets):
        seen: dict[object, int] = {}
        numbers.append(np.array([seen.setdefault(key, len(seen)) for key in keys[first:end]], np.int32))
    kept = np.zeros(len(frequencies), bool)
    for first, feature_numbers in zip(offsets, numbers, strict=False):
        kept[first + np.unique(feature_numbers, return_index=True)[1]] = True
    in_kept, lengths = np.repeat(kept, np.diff(bounds)), np.diff(bounds)[kept]
    offsets, bounds = np.append(0, kept.cumsum())[offsets], np.append(0, lengths.cumsum())
    return Distributions(offsets, frequencies[kept], bounds, classes[in_kept], shares[in_kept]), numbers


def transpose_distributions(distributions: Distributions, class_count: int) -> Holders:
    offsets, _, bounds, classes, shares = distributions
    rows = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    features = np.searchsorted(offsets, rows, side="right") - 1
    keys = features * class_count + classes
    order = np.argsort(keys, kind="stable")
    bounds = np.searchsorted(keys[order], np.arange((len(offsets) - 1) * class_count + 1))
    return Holders(bounds, (rows - offsets[features])[order].astype(np.uint32), shares[order])


@compile_kernel(nogil=True, error_model="numpy")
def fill_distances(measure: Measure, feature: int, value: int, row: np.ndarray) -> None:
    """Write a value's weighted distance from each value of its feature.

    Both MVDM and Jeffrey divergence are 1 plus a term for each class that the two values share.
    """
    offsets, frequencies, bounds, classes, shares = measure.distributions
    holder_bounds, holders, holder_shares = measure.holders
    first, weight = offsets[feature], measure.weights[feature]
    class_count = (len(holder_bounds) - 1) // (len(offsets) - 1)
    for other in range(len(row)):
        row[other] = weight
    if measure.metric != OVERLAP and frequencies[first + value] >= measure.threshold:
        for cell in range(bounds[first + value], bounds[first + value + 1]):
            p, key = shares[cell], feature * class_count + classes[cell]
            start, end = uint64(holder_bounds[key]), uint64(holder_bounds[key + 1])
            if measure.metric == MVDM:
                for holder in range(start, end):
                    row[holders[holder]] -= weight * min(p, holder_shares[holder])
            else:
                for holder in range(start, end):
                    q = holder_shares[holder]
                    row[holders[holder]] += weight * ((p - q) * np.log2(p / q) - p - q) / 2
        if measure.threshold > 1:
            for other in range(len(row)):
                if frequencies[first + other] < measure.threshold:
                    row[other] = weight
    row[value] = 0.0


def estimate_mean_distances(measure: Measure, values: np.ndarray) -> np.ndarray:
    """Estimate each feature's mean contribution to the distance between two of `values[feature, instance]`."""
    sample = values[:, np.random.default_rng(0).integers(values.shape[1], size=SAMPLE_SIZE)]
    means = np.zeros(len(values))
    for feature, size in enumerate(np.diff(measure.distributions.offsets)):
        row = np.empty(size)
        for value in sample[feature, :QUERY_SAMPLE_SIZE].tolist():
            fill_distances(measure, feature, value, row)
            means[feature] += row[sample[feature]].sum() / (QUERY_SAMPLE_SIZE * SAMPLE_SIZE)
    return means
