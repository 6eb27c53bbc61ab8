import math
import pickle
import re
import shutil
import subprocess
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import check_estimator

from papeles.learners import MemoryClassifier, search, trie, tuning
from papeles.learners.value_distances import METRICS, WEIGHTINGS
from papeles.learners.voting import VOTES


def compute_entropy(items):
    return -sum(n / len(items) * math.log2(n / len(items)) for n in Counter(items).values())


def compute_reference_distances(rows, labels, query, model):
    distances = np.zeros(len(rows))
    for column, query_value in zip(zip(*rows, strict=True), query, strict=True):
        classes = {
            value: [label for v, label in zip(column, labels, strict=True) if v == value]
            for value in {*column, query_value}
        }
        gain = max(
            0,
            compute_entropy(labels)
            - sum(len(value_labels) / len(rows) * compute_entropy(value_labels) for value_labels in classes.values()),
        )
        weight = {"none": 1, "information-gain": gain, "gain-ratio": gain / (compute_entropy(column) or 1)}[
            model.weighting
        ]
        value_distances = {}
        for value, value_labels in classes.items():
            if (
                value == query_value
                or model.metric == "overlap"
                or min(len(value_labels), len(classes[query_value])) < model.threshold
            ):
                value_distances[value] = value != query_value
                continue
            shares = [
                (value_labels.count(c) / len(value_labels), classes[query_value].count(c) / len(classes[query_value]))
                for c in set(labels)
            ]
            jeffrey = model.metric == "jeffrey"
            value_distances[value] = (
                sum((p - q) * math.log2(p / q) if jeffrey and p and q else abs(p - q) for p, q in shares) / 2
            )
        distances += [weight * value_distances[value] for value in column]
    return distances


def count_reference_votes(distances, labels, k, vote):
    levels = []
    for distance in sorted(distances):
        if not levels or distance > levels[-1] + 1e-12:
            levels.append(distance)
    levels, votes = levels[:k], Counter()
    for distance, label in zip(distances, labels, strict=True):
        if distance <= levels[-1] + 1e-12:
            linear = max(0, (levels[-1] - distance) / (levels[-1] - levels[0])) if len(levels) == k > 1 else 1
            inverse = 1 / ((distance if distance > 1e-13 else 0) + 2.220446049250313e-16)
            votes[label] += {
                "equal": 1,
                "inverse-linear": linear,
                "exponential": math.exp(-distance),
                "inverse-distance": inverse,
            }[vote]
    return votes


def predict_reference(distances, labels, model):
    def get_leaders(votes):
        return [label for label in votes if votes[label] >= max(votes.values()) * (1 - 1e-12)]

    first, second = (count_reference_votes(distances, labels, k, model.vote) for k in (model.k, model.k + 1))
    votes = second if len(get_leaders(first)) > 1 and len(get_leaders(second)) == 1 else first
    return min(get_leaders(votes), key=lambda label: (-labels.count(label), labels.index(label))), votes


def generate_problem(seed, size, features=4, queries=6):
    rng = np.random.default_rng(seed)
    values = rng.zipf(1.5, (size + queries, features)) % rng.integers(1, 30, features)
    labels = ((values[:size, 0] + values[:size, -1] + (rng.random(size) < 0.3)) % 4).tolist()
    rows = [[f"v{value}" for value in row] for row in values]
    return rows[:size], [f"c{label}" for label in labels], [*rows[size:], ["unseen", *rows[0][1:]]]


settings = st.builds(
    MemoryClassifier, k=st.integers(1, 12), metric=st.sampled_from(METRICS), weighting=st.sampled_from(WEIGHTINGS),
    vote=st.sampled_from(VOTES), threshold=st.integers(1, 3), n_jobs=st.sampled_from([1, 2]),
)  # fmt: skip


@given(settings, st.integers(0, 10**6), st.integers(1, 400), st.integers(1, 6), st.sampled_from([1, 8, trie.LEAF_SIZE]))
def test_search_equals_brute_force(model, seed, size, features, leaf_size):
    rows, labels, queries = generate_problem(seed, size, features)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trie, "LEAF_SIZE", leaf_size)
        patch.setattr(search, "MAX_CACHED_ROWS", 2)  # so that cached rows are evicted too
        model.fit(rows, labels)
        results = zip(
            queries, model.predict(queries), model.predict_proba(queries), model.neighbours(queries), strict=True
        )
    for query, label, shares, neighbours in results:
        distances = compute_reference_distances(rows, labels, query, model)
        expected, votes = predict_reference(distances, labels, model)
        assert label == expected
        assert shares == pytest.approx([votes[name] / votes.total() for name in model.classes_], abs=1e-7)
        assert [n.row for n in neighbours] and {n.row for n in neighbours} == set(
            np.flatnonzero(distances <= neighbours[-1].distance + 1e-11)
        )
        assert [n.distance for n in neighbours] == pytest.approx(distances[[n.row for n in neighbours]])


@pytest.mark.parametrize(("metric", "k", "vote"), [("mvdm", 9, "inverse-linear"), ("jeffrey", 4, "equal")])
def test_stopping_at_a_unanimous_vote_changes_no_prediction(metric, k, vote):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 8, (2530, 5))
    is_minority = rng.random(len(values)) < 0.01 + 0.4 * (values[:, :2].sum(1) > 10)
    rows, queries = values[:2500].tolist(), values[2500:].tolist()
    labels = np.where(is_minority, 1 + values[:, 2] % 2, 0)[:2500].tolist()
    model = MemoryClassifier(k=k, metric=metric, weighting="none", vote=vote).fit(rows, labels)
    results = zip(queries, model.predict(queries), model.predict_proba(queries), model.neighbours(queries), strict=True)
    contested = 0
    for query, label, shares, neighbours in results:
        distances = compute_reference_distances(rows, labels, query, model)
        expected, votes = predict_reference(distances, labels, model)
        assert label == expected
        assert shares == pytest.approx([votes[name] / votes.total() for name in model.classes_], abs=1e-7)
        assert [n.distance for n in neighbours] == pytest.approx(np.sort(distances)[: len(neighbours)])
        contested += len(votes) > 1
    assert 0 < contested < len(queries)

    measure = model._build_measure()
    workspace = search.allocate_workspace(model.trie_, measure)
    assert any(  # or the search never stopped before it had the true neighbours
        search.search_neighbours(model.trie_, measure, query, k, workspace, True)[0][-1]
        > search.search_neighbours(model.trie_, measure, query, k, workspace, False)[0][-1] + 1e-9
        for query in model.codebook_.encode(queries)
    )


@pytest.mark.parametrize(("metric", "expected"), [("mvdm", 0.75), ("jeffrey", 0.896241), ("overlap", 1)])
def test_distance_between_two_values(metric, expected):
    model = MemoryClassifier(k=2, metric=metric, weighting="none").fit([["p"]] * 4 + [["q"]] * 4, list("AAABBBBC"))
    assert model.neighbours([["p"]])[0][-1].distance == pytest.approx(expected)


@pytest.mark.skipif(not shutil.which("timbl"), reason="timbl is not installed")
@pytest.mark.parametrize(("metric", "k"), [("mvdm", 9), ("jeffrey", 11)])
def test_distributions_match_timbl(metric, k, write):
    rows, labels, queries = generate_problem(5, 1500, features=6, queries=25)
    model = MemoryClassifier(k=k, metric=metric).fit(rows, labels)
    train = write("train", "".join(f"{' '.join(row)} {label}\n" for row, label in zip(rows, labels, strict=True)))
    for query, label, shares in zip(queries, model.predict(queries), model.predict_proba(queries), strict=True):
        test = write("test", f"{' '.join(query)} c0\n")  # one a run: after a tie, TiMBL 6.5 stops weighting votes
        flags = ["-F", "Columns", "-a0", f"-m{metric[0].upper()}", "-w1", f"-k{k}", "-dIL", "+vdb"]
        subprocess.run(["timbl", "-f", train, "-t", test, "-o", f"{test}.out", *flags], check=True, capture_output=True)
        answer, distribution = test.with_suffix(".out").read_text().split("{")
        votes = Counter({name: float(vote) for name, vote in re.findall(r"(c\d) ([\d.e+-]+)", distribution)})
        assert answer.split()[-1] == label
        assert shares == pytest.approx([votes[name] / votes.total() for name in model.classes_], abs=1e-4)


def test_predict_each_equals_separate_predictions():
    rows, labels, queries = generate_problem(3, 200, queries=60)
    model, pairs = MemoryClassifier().fit(rows, labels), [(k, vote) for k in (1, 2, 7) for vote in VOTES]
    together = model.predict_each(queries, pairs).T.tolist()
    assert together == [model.set_params(k=k, vote=vote).predict(queries).tolist() for k, vote in pairs]


def test_works_as_a_scikit_learn_estimator():
    rows, labels, queries = generate_problem(1, 300)
    model = clone(MemoryClassifier(k=3)).fit(rows, labels)
    assert cross_val_score(model, rows, labels, cv=3).mean() > 0.45
    expected = model.predict(queries).tolist()
    assert pickle.loads(pickle.dumps(model)).predict(queries).tolist() == expected
    for convert in (np.array, pd.DataFrame):
        assert clone(model).fit(convert(rows), np.array(labels)).predict(convert(queries)).tolist() == expected
    assert model.predict([]).shape == (0,)


@pytest.mark.filterwarnings("ignore")
def test_passes_scikit_learns_own_checks():
    results = check_estimator(MemoryClassifier(), on_fail=None)
    assert results and [result["check_name"] for result in results if result["status"] == "failed"] == []


def test_refuses_bad_rows_and_settings():
    with pytest.raises(ValueError, match="metric must be one of"):
        MemoryClassifier(metric="cosine").fit([["a"]], ["x"])
    with pytest.raises(ValueError, match="every row must have 2 values"):
        MemoryClassifier().fit([["a", "b"], ["a"]], ["x", "y"])
    with pytest.raises(ValueError, match="expecting 1 features"):
        MemoryClassifier().fit([["a"]], ["x"]).predict([["a", "b"]])


def test_tuning_keeps_bins_until_one_has_fewer_settings():
    assert len(tuning.GRID) == 555
    assert tuning.select_best_settings(np.array([1.0, 0.85, 0.85, 0.55, 0.0, 0.0, 0.0])).tolist() == [0, 1, 2]
    assert tuning.get_sample_sizes(100_000)[:2] == [500, 875] and tuning.get_sample_sizes(100_000)[-1] == 80_000


def test_tuning_finds_that_noise_needs_many_neighbours():
    rng = np.random.default_rng(0)
    rows = rng.integers(0, 8, (6000, 4))
    labels = (rows[:, 0] % 2) ^ (rng.random(6000) < 0.25)
    best, rounds = tuning.tune_settings(
        rows, labels, grid=[tuning.DEFAULT, tuning.DEFAULT._replace(k=35, metric="mvdm")]
    )
    assert best.k == 35 and rounds[0].size == 500
