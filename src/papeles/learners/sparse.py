"""Named features as sparse matrices, and linear models over them."""

import warnings
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat

import numpy as np
from scipy.sparse import csr_array
from sklearn.svm import LinearSVC

from papeles.numbering import build_index


def index_frequent_features(rows: Iterable[Iterable[str]], min_count: int) -> dict[str, int]:
    """Return an index of the features that occur at least `min_count` times."""
    counts = Counter(chain.from_iterable(rows))
    return build_index(name for name, count in counts.items() if count >= min_count)


def to_matrix(
    rows: Sequence[Sequence[str]] | Sequence[Mapping[str, float]], feature_index: Mapping[str, int]
) -> csr_array:
    """A row is a list of features, each with value 1, or maps features to values. Unindexed ones are dropped."""
    bounds = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter(map(feature_index.get, chain.from_iterable(rows), repeat(-1)), np.int32, bounds[-1])
    values = np.ones(len(columns), np.float32)
    if rows and isinstance(rows[0], Mapping):
        values = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float32, len(columns))  # type: ignore[union-attr]
    known = columns >= 0
    bounds = np.append(0, known.cumsum())[bounds].astype(np.int32)
    return csr_array((values[known], columns[known], bounds), shape=(len(rows), max(1, len(feature_index))))


def fit_linear_svm(rows: csr_array, labels: np.ndarray, c: float) -> tuple[np.ndarray, np.ndarray]:
    """Fit one-against-all linear SVMs. Return the classes, and a row of weights for each with its intercept last."""
    classes = np.unique(labels)
    if len(classes) < 2:
        return classes, np.eye(1, rows.shape[1] + 1, rows.shape[1], np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of slow convergence, or of many classes in a small corpus
        svm = LinearSVC(C=c, dual=True, tol=0.05, random_state=0).fit(rows, labels)
    weights = np.column_stack([svm.coef_, svm.intercept_]).astype(np.float32)
    return classes, np.vstack([-weights, weights]) if len(classes) == 2 else weights
