"""Memory-based classification of symbolic rows, with the semantics of TiMBL's IB1."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from papeles.learners.search import allocate_workspace, search_neighbours
from papeles.learners.symbols import Codebook, Numbers, validate_rows
from papeles.learners.trie import build_trie
from papeles.learners.value_distances import (
    METRICS,
    WEIGHTINGS,
    Measure,
    compute_distributions,
    estimate_mean_distances,
    merge_equivalent_values,
    transpose_distributions,
)
from papeles.learners.voting import VOTES, classify_queries, compute_vote_weight

CHUNK_QUERIES = 4096
CHUNK_VOTES = 1 << 21


class Neighbour(NamedTuple):
    row: int  # in the training data
    label: Any
    distance: float
    vote: float


class MemoryClassifier(ClassifierMixin, BaseEstimator):
    """An exact k-nearest-neighbour classifier. Every value is a symbol, numbers too.

    Args:
        k: How many distinct distances vote. Every instance at one of them does.
        metric: `overlap`, `mvdm` or `jeffrey`.
        weighting: `none`, `information-gain` or `gain-ratio`.
        vote: `equal`, `inverse-distance`, `inverse-linear` or `exponential`.
        threshold: Values seen fewer times than this are compared by overlap (TiMBL's `-L`).
        n_jobs: Threads that search; -1 for every core.
    """

    def __init__(
        self,
        k: int = 9,
        metric: str = "mvdm",
        weighting: str = "gain-ratio",
        vote: str = "inverse-linear",
        threshold: int = 1,
        n_jobs: int | None = -1,
    ) -> None:
        self.k, self.metric, self.weighting, self.vote = k, metric, weighting, vote
        self.threshold, self.n_jobs = threshold, n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        self._check_settings()
        rows = validate_rows(X)
        if not len(rows) or not len(rows[0]):
            dimension = "feature" if len(rows) else "sample"
            raise ValueError(f"found 0 {dimension}(s) (shape={np.shape(rows)}) while a minimum of 1 is required.")
        validate_data(self, X, y, skip_check_array=True)
        self._learn_classes(y, len(rows))
        self.codebook_ = Codebook()
        coded = self.codebook_.learn(rows)
        self.distributions_, self.information_gains_, self.gain_ratios_ = compute_distributions(coded, self.targets_)
        self.comparison_ = (METRICS.index(self.metric), int(self.threshold))
        if self.metric != "overlap":
            self.distributions_, new_codes = merge_equivalent_values(self.distributions_, self.threshold)
            self.codebook_.merge(coded, new_codes)
        self.holders_ = transpose_distributions(self.distributions_, len(self.classes_))
        self._build_trie(coded)
        return self

    def _build_trie(self, coded: np.ndarray) -> None:
        sizes = np.diff(self.distributions_.offsets)
        # The top levels are the features that add the most distance, and so prune most, relative to their branching.
        levels = np.argsort(-estimate_mean_distances(self._build_measure(), coded) / np.log2(sizes + 1), kind="stable")
        summed = np.argsort(-self.gain_ratios_ / sizes, kind="stable")
        self.trie_ = build_trie(coded, self.targets_, levels, summed)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "trie_" in state and self.trie_.first_rival < 0:  # pickled by version 0.1.0
            self.codebook_.symbols = Numbers(self.codebook_.symbols)
            self._build_trie(self.trie_.get_instances())

    def _check_settings(self) -> None:
        for name, choices in (("metric", METRICS), ("weighting", WEIGHTINGS), ("vote", VOTES)):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, got {getattr(self, name)!r}")
        for name in ("k", "threshold"):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < 1:
                raise ValueError(f"{name} must be a positive integer, got {value!r}")

    def _learn_classes(self, y: Any, row_count: int) -> None:
        if isinstance(y, list | tuple) and set(map(type, y)) == {str}:
            numbers: dict[str, int] = defaultdict(count().__next__)  # far smaller than a fixed-width array of them all
            label_ids = np.fromiter(map(numbers.__getitem__, y), np.int32, len(y))
            self.classes_, ranks = np.unique(list(numbers), return_inverse=True)
            targets = ranks[label_ids]
        else:
            y = column_or_1d(y, warn=True)
            check_classification_targets(y)
            self.classes_, targets = np.unique(y, return_inverse=True)
        if len(targets) != row_count:
            raise ValueError(f"there are {row_count} rows but {len(targets)} labels")
        self.targets_ = targets.astype(np.int32)
        first_seen = np.full(len(self.classes_), row_count)
        np.minimum.at(first_seen, targets, np.arange(row_count))
        self.precedence_ = np.lexsort((first_seen, -np.bincount(targets)))

    @property
    def weights_(self) -> np.ndarray:
        choices = (np.ones(len(self.gain_ratios_)), self.information_gains_, self.gain_ratios_)
        return choices[WEIGHTINGS.index(self.weighting)]

    def _build_measure(self) -> Measure:
        """Like `k` and `vote`, `weighting` can change without fitting again."""
        check_is_fitted(self)
        self._check_settings()
        return Measure(self.distributions_, self.holders_, self.weights_, *self.comparison_)

    def _validate_queries(self, X: Any) -> Any:
        rows = validate_rows(X)
        if len(rows):
            validate_data(self, X, reset=False, skip_check_array=True)
        return rows

    def votes(self, X: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield, for each chunk of rows, the winners' indices in `classes_` and every class's votes, on any scale."""
        return ((winners[:, 0], votes) for winners, votes in self._classify_chunks(X, [(self.k, self.vote)]))

    def predict_each(self, X: Any, settings: Sequence[tuple[int, str]]) -> np.ndarray:
        """Predict [row, setting] for several pairs of `k` and `vote`, at the cost of one search."""
        return self.classes_[np.vstack([winners for winners, _ in self._classify_chunks(X, settings)])]

    def _classify_chunks(self, X: Any, settings: Sequence[tuple[int, str]]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        measure, rows = self._build_measure(), self._validate_queries(X)
        options = np.array([(k, VOTES.index(vote)) for k, vote in settings], np.int64)
        threads, local = effective_n_jobs(self.n_jobs), threading.local()
        size = max(1, min(CHUNK_QUERIES, CHUNK_VOTES // len(self.classes_), max(64, -(-len(rows) // threads))))

        def classify_chunk(first: int) -> tuple[np.ndarray, np.ndarray]:
            if not hasattr(local, "workspace"):
                local.workspace = allocate_workspace(self.trie_, measure)
            queries = self.codebook_.encode(rows[first : first + size])
            order = np.lexsort(queries.T[self.trie_.features[::-1]])  # similar queries reuse the CPU cache
            return classify_queries(self.trie_, measure, queries, order, options, self.precedence_, local.workspace)[:2]

        with ThreadPoolExecutor(threads) as pool:
            yield from pool.map(classify_chunk, range(0, len(rows), size), buffersize=2 * threads)

    def predict(self, X: Any) -> np.ndarray:
        winners = np.concatenate([np.zeros(0, np.int64), *(winners for winners, _ in self.votes(X))])
        return self.classes_[winners]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return the class distributions, in the order of `classes_`."""
        shares = [votes / votes.sum(1, keepdims=True) for _, votes in self.votes(X)]
        return np.vstack([np.zeros((0, len(self.classes_))), *shares])

    def neighbours(self, X: Any) -> list[list[Neighbour]]:
        """List the training rows that voted on each query, nearest first."""
        measure, trie, vote = self._build_measure(), self.trie_, VOTES.index(self.vote)
        workspace, queries = allocate_workspace(trie, measure), self.codebook_.encode(self._validate_queries(X))
        options, results = np.array([[self.k, vote]], np.int64), []
        for query in queries:
            *_, deciding_k = classify_queries(
                trie, measure, query[None], np.arange(1), options, self.precedence_, workspace
            )
            k = int(deciding_k[0])
            nearest, found = search_neighbours(trie, measure, query, k, workspace, False)
            voters = [
                Neighbour(
                    int(row),
                    self.classes_[[trie.classes[entry]]].tolist()[0],
                    float(distance),
                    compute_vote_weight(distance, nearest, k, vote),
                )
                for entry, distance in zip(workspace.found[:found], workspace.found_distances[:found], strict=True)
                for row in trie.members[trie.member_bounds[entry] : trie.member_bounds[entry + 1]]
            ]
            results.append(sorted(voters, key=lambda voter: (round(voter.distance, 11), voter.row)))
        return results
