"""A k-NN classifier over rows of strings, kept in a model file as its training rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from papeles.learners import MemoryClassifier
from papeles.numbering import build_index

type FeatureRow = Sequence[str]


def store_examples(rows: Sequence[FeatureRow], labels: Sequence[str], **settings: Any) -> dict[str, Any]:
    symbols: dict[str, int] = {}
    table = np.array(
        [
            [symbols.setdefault(value, len(symbols)) for value in (*row, label)]
            for row, label in zip(rows, labels, strict=True)
        ],
        np.int32,
    )
    return {"symbols": list(symbols), "table": table, "settings": settings}


class StoredClassifier:
    def __init__(self, parts: dict[str, Any]) -> None:
        self.parts = parts

    @cached_property
    def classifier_and_symbols(self) -> tuple[MemoryClassifier, dict[str, int]]:
        table = self.parts["table"]
        symbols = build_index(self.parts["symbols"])
        return MemoryClassifier(**self.parts["settings"]).fit(table[:, :-1], table[:, -1]), symbols

    def __call__(self, rows: Sequence[FeatureRow], default: str = "", threads: int = 1) -> list[tuple[str, float]]:
        """Return each row's class and its share of the votes."""
        if not rows or not len(self.parts["table"]):
            return [(default, 0.0)] * len(rows)
        classifier, symbols = self.classifier_and_symbols
        classifier.n_jobs = threads
        queries = np.array([[symbols.get(value, -1) for value in row] for row in rows])
        return [
            (self.parts["symbols"][label], float(vote_share))
            for winners, votes in classifier.votes(queries)
            for label, vote_share in zip(classifier.classes_[winners], votes.max(1) / votes.sum(1), strict=True)
        ]
