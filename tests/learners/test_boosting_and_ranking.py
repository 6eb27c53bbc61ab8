import numpy as np
import pytest
from scipy.sparse import csr_array

from papeles.learners.boosting import BoostedTrees
from papeles.learners.ranking import fit_ranker


def generate_problem(size, seed=0):
    rng = np.random.default_rng(seed)
    rows = rng.random((size, 12)) < 0.4
    return rows, ((rows[:, 0] ^ rows[:, 1]) & rows[:, 2] | rows[:, 3] & rows[:, 4]) ^ (rng.random(size) < 0.1)


def run_reference_adaboost(rows, signs, rounds):
    weights, total, smoothing = np.full(len(rows), 1 / len(rows)), np.zeros(len(rows)), 1 / len(rows)

    def compute_leaf_value(mask):
        return (
            np.log((weights[mask & (signs > 0)].sum() + smoothing) / (weights[mask & (signs < 0)].sum() + smoothing))
            / 2
        )

    def compute_loss(mask):
        return (weights * np.exp(-signs * compute_leaf_value(mask)))[mask].sum()

    def grow_tree(mask, depth):
        if depth == 3 or len(set(signs[mask])) < 2:
            return mask * compute_leaf_value(mask)
        losses = [compute_loss(mask & column) + compute_loss(mask & ~column) for column in rows.T]
        if min(losses) >= compute_loss(mask) - 1e-12:
            return mask * compute_leaf_value(mask)
        column = rows[:, np.argmin(losses)]
        return grow_tree(mask & column, depth + 1) + grow_tree(mask & ~column, depth + 1)

    for _ in range(rounds):
        tree = grow_tree(np.ones(len(rows), bool), 0)
        total += tree
        weights = weights * np.exp(-signs * tree)
        weights /= weights.sum()
    return total


def test_boosting_equals_reference_adaboost():
    rows, labels = generate_problem(700)
    scores = BoostedTrees(rounds=12, sample=None).fit(rows, labels).decision_function(rows)
    assert scores[:, 1] == pytest.approx(run_reference_adaboost(rows, 2 * labels - 1, 12), abs=1e-4)


def test_sampling_preserves_accuracy():
    (rows, labels), unseen = generate_problem(8000), generate_problem(4000, seed=1)
    plain, sampled = (BoostedTrees(rounds=60, sample=sample).fit(rows, labels).score(*unseen) for sample in (None, 500))
    assert plain > 0.88 and sampled > plain - 0.005


@pytest.mark.parametrize("margin", [10.0, None])
def test_ranker_equals_reference_perceptron(margin):
    rng = np.random.default_rng(0)
    rows, targets, groups = (
        rng.integers(0, 3, (60, 7)).astype(np.float32),
        rng.integers(0, 4, 60),
        np.arange(0, 61, 4),
    )
    weights, history = np.zeros(7), []
    for start in [*groups[:-1]] * 2:
        best, group = start + targets[start : start + 4].argmax(), range(start, start + 4)
        for competitor in (
            [row for row in group if row != best] if margin else [start + (rows[group] @ weights).argmax()]
        ):
            if margin is None or (rows[best] - rows[competitor]) @ weights < margin:
                weights = weights + rows[best] - rows[competitor]
            history.append(weights)
    assert fit_ranker(csr_array(rows), groups, targets, margin) == pytest.approx(np.mean(history, axis=0))
