"""One-against-all confidence-rated AdaBoost (Schapire and Singer 1999) over trees of three levels on binary features.

A tree is complete: node n tests `splits[n]` and leads to 2n + 1 if that feature is absent, 2n + 2 if present. A split
of -1 is never present. A round picks its splits on a sample drawn by weight, and sets its leaves from all the rows.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import effective_n_jobs
from numba import uint64
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, ClassifierMixin

from papeles.jit import compile_kernel

NODE_COUNT, LEAF_COUNT = 7, 8
_BLOCK_SIZE = 256


class Trees(NamedTuple):
    splits: np.ndarray  # [class, round, node]
    leaves: np.ndarray  # [class, round, leaf]

    def truncate(self, rounds: int) -> Trees:
        return Trees(self.splits[:, :rounds].copy(), self.leaves[:, :rounds].copy())

    def compute_scores(self, rows: csr_array) -> np.ndarray:
        """Sum each class's trees: [row, class]."""
        used, splits = np.unique(self.splits, return_inverse=True)
        dense_indices = np.full(rows.shape[1], len(used), np.uint32)  # unused features share one extra row
        dense_indices[used[used >= 0]] = np.flatnonzero(used >= 0)
        splits = splits.reshape(self.splits.shape).astype(np.uint32)
        return _sum_tree_scores(rows.indptr, dense_indices[rows.indices], len(used) + 1, splits, self.leaves)


class BoostedTrees(ClassifierMixin, BaseEstimator):
    """`sample` is about how many rows choose a round's splits; None takes all, which is plain AdaBoost."""

    def __init__(self, rounds: int = 400, sample: int | None = 5000, n_jobs: int | None = -1) -> None:
        self.rounds, self.sample, self.n_jobs = rounds, sample, n_jobs

    def fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """`classes` may name those to learn; rows of any other count against them all."""
        rows, y = csr_array(X), np.asarray(y)
        columns = rows.tocsc()
        self.classes_ = np.unique(y) if classes is None else np.asarray(classes)
        by_row = rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32)
        arrays = *by_row, columns.indptr.astype(np.uint32), columns.indices.astype(np.uint32)
        with ThreadPoolExecutor(effective_n_jobs(self.n_jobs)) as pool:
            forests = pool.map(
                lambda label: _fit_trees(*arrays, (y == label).astype(np.uint8), self.rounds, self.sample or 0),
                self.classes_,
            )
            self.trees_ = Trees(*map(np.array, zip(*forests, strict=True)))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return self.trees_.compute_scores(csr_array(X))

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self.decision_function(X).argmax(1)]


@compile_kernel(nogil=True, error_model="numpy", inline="always")
def _compute_leaf_loss(negative: float, positive: float, smoothing: float) -> float:
    """A leaf's share of the normaliser Z."""
    odds = np.sqrt((max(positive, 0.0) + smoothing) / (max(negative, 0.0) + smoothing))
    return positive / odds + negative * odds


@compile_kernel(nogil=True, error_model="numpy")
def _grow_tree(
    bounds: np.ndarray,
    features: np.ndarray,
    signs: np.ndarray,
    sampled: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> np.ndarray:
    """Pick a tree's splits on the `sampled` rows. `sums[node, feature, sign]` is scratch."""
    smoothing, splits = 1 / len(signs), np.full(NODE_COUNT, -1, np.int32)
    node_of = np.zeros(len(sampled), np.int32)
    totals, sizes = np.zeros((2 * NODE_COUNT + 1, 2)), np.zeros(2 * NODE_COUNT + 1, np.int64)
    for index in range(len(sampled)):
        totals[0, signs[sampled[index]]] += weights[index]
    for node in range(NODE_COUNT):
        if node == 0 or node % 2:  # count the smaller of two siblings, and get the other from their parent
            counted = node + (node > 0 and sizes[node + 1] < sizes[node])
            histogram = sums[counted].reshape(-1)
            histogram[:] = 0
            for index in range(len(sampled)):
                if node_of[index] == counted:
                    row, weight = sampled[index], weights[index]
                    for cell in range(uint64(bounds[row]), uint64(bounds[row + uint64(1)])):
                        histogram[uint64(2) * features[cell] + signs[row]] += weight
            if node:
                rest, parent = sums[2 * node + 1 - counted].reshape(-1), sums[node // 2].reshape(-1)
                for cell in range(len(histogram)):
                    rest[cell] = parent[cell] - histogram[cell]
        negative, positive = totals[node]
        if negative > 0 and positive > 0:
            losses, node_sums = np.empty(sums.shape[1]), sums[node].reshape(-1)
            for feature in range(len(losses)):
                negative_sum, positive_sum = node_sums[2 * feature], node_sums[2 * feature + 1]
                losses[feature] = _compute_leaf_loss(negative_sum, positive_sum, smoothing) + _compute_leaf_loss(
                    negative - negative_sum, positive - positive_sum, smoothing
                )
            best = losses.argmin()
            if losses[best] < _compute_leaf_loss(negative, positive, smoothing) - 1e-12:
                splits[node] = best
        for index in range(len(sampled)):
            if node_of[index] == node:
                row, present = sampled[index], False
                for cell in range(uint64(bounds[row]), uint64(bounds[row + uint64(1)])):
                    present |= np.int32(features[cell]) == splits[node]
                node_of[index] = 2 * node + 1 + present
                totals[node_of[index], signs[row]] += weights[index]
                sizes[node_of[index]] += 1
    return splits


@compile_kernel(nogil=True, error_model="numpy")
def _fit_trees(
    bounds: np.ndarray,
    features: np.ndarray,
    column_bounds: np.ndarray,
    column_rows: np.ndarray,
    signs: np.ndarray,
    rounds: int,
    sample: int,
) -> tuple[np.ndarray, np.ndarray]:
    count = len(signs)
    splits, leaves = np.empty((rounds, NODE_COUNT), np.int32), np.zeros((rounds, LEAF_COUNT), np.float32)
    weights, sums = np.full(count, 1 / count), np.empty((NODE_COUNT, len(column_bounds) - 1, 2))
    sampled, sampled_weights = np.empty(count, np.uint32), np.empty(count)
    leaf_of = np.zeros(256, np.uint8)  # indexed by a row's bits: one for each node whose feature it has, then its sign
    for bits in range(256):
        node = 0
        while node < NODE_COUNT:
            node = 2 * node + 1 + (bits >> node & 1)
        leaf_of[bits] = node - NODE_COUNT
    factors, row_bits = np.ones(256), np.zeros(count, np.uint8)
    min_weight = 1 / sample if 0 < sample < count else 0.0
    for step in range(rounds):
        # Systematic sampling: a row under `min_weight` is sampled in proportion to its weight, with `min_weight`.
        sample_count, accumulated = 0, min_weight * (step * 0.618034 % 1)
        for row in range(count):
            weight = weights[row] = weights[row] * factors[row_bits[row]]
            accumulated += min(weight, min_weight)
            if accumulated >= min_weight:
                sampled[sample_count], sampled_weights[sample_count] = row, max(weight, min_weight)
                sample_count, accumulated = sample_count + 1, accumulated - min_weight
        splits[step] = _grow_tree(bounds, features, signs, sampled[:sample_count], sampled_weights[:sample_count], sums)

        for row in range(count):
            row_bits[row] = signs[row] << NODE_COUNT
        for node, feature in enumerate(splits[step]):
            if feature >= 0:
                for cell in range(uint64(column_bounds[feature]), uint64(column_bounds[feature + 1])):
                    row_bits[column_rows[cell]] |= 1 << node
        sums_by_bits, totals = np.zeros((4, 256)), np.zeros((LEAF_COUNT, 2))
        for row in range(count):
            sums_by_bits[row & 3, row_bits[row]] += weights[
                row
            ]  # four sums, so that additions need not wait for each other
        for bits in range(256):
            totals[leaf_of[bits], bits >> NODE_COUNT] += sums_by_bits[:, bits].sum()
        odds = np.sqrt((totals[:, 1] + 1 / count) / (totals[:, 0] + 1 / count))
        leaves[step] = np.log(odds)
        normaliser = (totals[:, 1] / odds + totals[:, 0] * odds).sum()
        for bits in range(256):
            factors[bits] = (1 / odds[leaf_of[bits]] if bits >> NODE_COUNT else odds[leaf_of[bits]]) / normaliser
    return splits, leaves


@compile_kernel(nogil=True)
def _sum_tree_scores(
    bounds: np.ndarray, features: np.ndarray, feature_count: int, splits: np.ndarray, leaves: np.ndarray
) -> np.ndarray:
    """Convert each block of rows to a dense array, so that each tree is a few vector selections."""
    count = len(bounds) - 1
    scores = np.empty((count, len(splits)), np.float32)
    present, total = np.empty((feature_count, _BLOCK_SIZE), np.uint8), np.empty(_BLOCK_SIZE, np.float32)
    for first in range(0, count, _BLOCK_SIZE):
        size = min(_BLOCK_SIZE, count - first)
        present[:] = 0
        for row in range(size):
            for cell in range(bounds[first + row], bounds[first + row + 1]):
                present[features[cell], row] = 1
        for label in range(len(splits)):
            total[:] = 0
            for step in range(splits.shape[1]):
                s, v = splits[label, step], leaves[label, step]
                s0, s1, s2, s3, s4, s5, s6 = s[0], s[1], s[2], s[3], s[4], s[5], s[6]
                v0, v1, v2, v3, v4, v5, v6, v7 = v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]
                for row in range(_BLOCK_SIZE):
                    p0, p1, p2, p3 = present[s0, row], present[s1, row], present[s2, row], present[s3, row]
                    p4, p5, p6 = present[s4, row], present[s5, row], present[s6, row]
                    a, b, c, d = (v1 if p3 else v0), (v3 if p4 else v2), (v5 if p5 else v4), (v7 if p6 else v6)
                    if_absent, if_present = (b if p1 else a), (d if p2 else c)
                    total[row] += if_present if p0 else if_absent
            for row in range(size):
                scores[first + row, label] = total[row]
    return scores
