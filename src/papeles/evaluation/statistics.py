"""Per-sentence counts, from which scores, confidence intervals and paired tests are computed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from papeles.document import Sentence
from papeles.errors import FormatError
from papeles.evaluation import dependencies, spans
from papeles.evaluation.measures import Totals, compute_precision_recall_f1
from papeles.syntax.pairing import pair_sentences

RESAMPLES = 1000
_BATCH_SIZE = 100


@dataclass(frozen=True)
class ScoreStatistics:
    names: list[str]
    counts: np.ndarray  # [sentence, name]
    formula: Callable[[Mapping[str, Totals]], dict[str, Totals]]

    @classmethod
    def from_counts(
        cls, counts: Iterable[Mapping[str, float]], formula: Callable[[Mapping[str, Totals]], dict[str, Totals]]
    ) -> ScoreStatistics:
        names, rows = [], []
        for sentence in counts:
            names = list(sentence)
            rows.append(tuple(sentence.values()))
        if not rows:
            raise FormatError("there are no sentences to score")
        return cls(names, np.array(rows, np.float64), formula)

    def _apply_formula(self, totals: np.ndarray) -> dict[str, Totals]:
        return self.formula(dict(zip(self.names, totals.T, strict=True)))

    def get_totals(self) -> dict[str, int]:
        return {name: int(total) for name, total in zip(self.names, self.counts.sum(0), strict=True)}

    def compute_scores(self) -> dict[str, float]:
        return {name: round(float(value), 2) for name, value in self._apply_formula(self.counts.sum(0)).items()}

    def _resample_scores(self, seed: int) -> dict[str, np.ndarray]:
        rng, size = np.random.default_rng(seed), len(self.counts)
        draws = (rng.multinomial(size, np.full(size, 1 / size), _BATCH_SIZE) for _ in range(RESAMPLES // _BATCH_SIZE))
        return self._apply_formula(np.vstack([weights @ self.counts for weights in draws]))

    def compute_intervals(self, seed: int = 0) -> dict[str, tuple[float, float]]:
        """Return 95% bootstrap intervals, resampling sentences."""
        return {name: _compute_interval(values) for name, values in self._resample_scores(seed).items()}

    def compare_with(self, other: ScoreStatistics, seed: int = 0) -> dict[str, dict[str, Totals]]:
        """Return each score of `other`, the difference, its bootstrap interval and a two-sided permutation p-value."""
        rng, differences = np.random.default_rng(seed), other.counts - self.counts
        shape, batch_count = (_BATCH_SIZE, len(differences)), 10 * RESAMPLES // _BATCH_SIZE
        swapped = np.vstack([rng.integers(0, 2, shape) @ differences for _ in range(batch_count)])
        totals, other_totals = self.counts.sum(0), other.counts.sum(0)
        shuffled, other_shuffled = self._apply_formula(totals + swapped), self._apply_formula(other_totals - swapped)
        resampled, other_resampled = self._resample_scores(seed), other._resample_scores(seed)
        result, other_scores = {}, self._apply_formula(other_totals)
        for name, score in self._apply_formula(totals).items():
            difference = float(score - other_scores[name])
            as_extreme = np.abs(shuffled[name] - other_shuffled[name]) >= abs(difference) - 1e-9
            result[name] = {
                "other": round(float(other_scores[name]), 2),
                "difference": round(difference, 2),
                "interval": _compute_interval(resampled[name] - other_resampled[name]),
                "p": round(float(as_extreme.sum() + 1) / (as_extreme.size + 1), 4),
            }
        return result


def _compute_interval(values: np.ndarray) -> tuple[float, float]:
    low, high = np.percentile(values, [2.5, 97.5])
    return round(float(low), 2), round(float(high), 2)


def pair_for_scoring(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[tuple[Sentence, Sentence]]:
    """Pair the sentences, and remove the system's frames where the gold roles are unknown."""
    gold = list(gold)
    unannotated = dependencies.find_unannotated_sentences(gold)
    for index, (expected, actual) in enumerate(pair_sentences(gold, system)):
        yield expected, replace(actual, frames=()) if index in unannotated else actual


def score_dependencies(
    gold: Iterable[Sentence], system: Iterable[Sentence], punctuation: bool = True
) -> ScoreStatistics:
    policy = dependencies.ScoringPolicy(punctuation)
    counts = (dependencies.count_matches(*pair, policy) for pair in pair_for_scoring(gold, system))
    return ScoreStatistics.from_counts(counts, dependencies.compute_scores)


def score_spans(gold: Iterable[Sentence], system: Iterable[Sentence], elliptic: bool = True) -> ScoreStatistics:
    counts = (spans.count_matches(*pair, elliptic) for pair in pair_for_scoring(gold, system))
    return ScoreStatistics.from_counts(counts, spans.compute_scores)


class LabelCounts:
    """Counts gold and predicted tuples by their label, which is each tuple's last item."""

    def __init__(self) -> None:
        self.correct, self.predicted, self.expected = Counter[str](), Counter[str](), Counter[str]()

    def add(self, gold: set[Any], system: set[Any]) -> None:
        for counter, items in ((self.correct, gold & system), (self.predicted, system), (self.expected, gold)):
            counter.update(item[-1] for item in items)

    def to_table(self) -> dict[str, dict[str, float]]:
        table: dict[str, dict[str, float]] = {}
        for label in sorted(self.expected | self.predicted):
            correct, predicted, expected = self.correct[label], self.predicted[label], self.expected[label]
            scores = compute_precision_recall_f1("", correct, predicted, expected)
            table[label] = {"correct": correct, "excess": predicted - correct, "missed": expected - correct}
            table[label] |= {name[1:]: round(float(value), 2) for name, value in scores.items()}
        return table
