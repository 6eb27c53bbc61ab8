"""Model 3, which the paper lacks: a linear SVM over the predicate's siblings, as a third input to the combiner.

It has all of Model 2's features, the words of the phrase, and what a rare verb shares with others: its affixes and
its most frequent senses, which in AnCora are classes of verbs.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from papeles.learners.sparse import fit_linear_svm, index_frequent_features, to_matrix
from papeles.numbering import build_index
from papeles.systems.examples import FeatureRow
from papeles.systems.stack.candidates import PredicateInstance, Prediction
from papeles.systems.stack.model2 import FEATURES

REGULARISATION, SHARPNESS = 0.07, 3
_PREFIXES = [f"{column} " for column in range(len(FEATURES))]
_FUNCTION, _MARKED_FUNCTION, _FUNCTION_WITH_CLAUSE, _CONTENT_TAG = map(
    FEATURES.index, ("function", "function with preposition", "function with clause", "content tag")
)


def _get_common_senses(senses: Counter[str]) -> list[str]:
    return [sense for sense, _ in senses.most_common(2)]


def _extract_features(
    instances: Sequence[PredicateInstance], rows: Sequence[FeatureRow], common_senses: Sequence[list[str]]
) -> Iterator[list[str]]:
    """`rows` are Model 2's, one for each of the `argument_indices` of each instance."""
    remaining = iter(rows)
    for instance, senses in zip(instances, common_senses, strict=True):
        verb, top_sense = instance.verb.lemma, senses[0] if senses else "?"
        affixes = [verb, *(f"-{verb[-size:]}" for size in (3, 4, 5)), *(f"{verb[:size]}-" for size in (2, 3, 5))]
        for index in instance.argument_indices:
            row, node = next(remaining), instance.candidates[index].node
            function, marked_function = row[_FUNCTION], row[_MARKED_FUNCTION]
            features = list(map(str.__add__, _PREFIXES, row, strict=True))
            features += [f"verb {function} {affix}" for affix in affixes]
            features += [f"senses {function} {sense}" for sense in senses]
            features += f"sense {top_sense} {marked_function}", f"clause {top_sense} {row[_FUNCTION_WITH_CLAUSE]}"
            if function not in ("suj", "cd"):  # their roles depend on the verb, not on their words
                tokens = instance.tree.tokens[node.first - 1 : node.last]
                lemmas = [token.lemma for token in tokens[:6]]
                features += [f"word {lemma}" for lemma in dict.fromkeys(lemmas)]
                features += f"two {function} {lemmas[:2]}", f"three {lemmas[:3]}", f"last {tokens[-1].lemma}"
                features += f"length {function} {min(len(tokens), 5)}", f"tag {marked_function} {row[_CONTENT_TAG]}"
            yield features


def train_linear_model(
    instances: Sequence[PredicateInstance], rows: Sequence[FeatureRow], labels: Sequence[str]
) -> dict[str, Any]:
    senses = [instance.frame.sense for instance in instances]
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for instance, sense in zip(instances, senses, strict=True):
        counts[instance.verb.lemma].update([sense] if sense else [])
    # Exclude each instance's own sense, which is unknown at prediction time.
    other_senses = [
        _get_common_senses(counts[instance.verb.lemma] - Counter([sense or ""]))
        for instance, sense in zip(instances, senses, strict=True)
    ]
    features_by_row = list(_extract_features(instances, rows, other_senses))
    feature_index = index_frequent_features(features_by_row, 1)
    classes, weights = fit_linear_svm(to_matrix(features_by_row, feature_index), np.array(labels), REGULARISATION)
    return {
        "features": list(feature_index),
        "labels": classes.tolist(),
        "weights": np.ascontiguousarray(weights.T),
        "senses": [(lemma, _get_common_senses(sense_counts)) for lemma, sense_counts in counts.items()],
    }


class LinearModel:
    def __init__(self, parts: dict[str, Any]) -> None:
        self.feature_index, self.labels = build_index(parts["features"]), parts["labels"]
        self.weights, self.senses = parts["weights"], dict(parts["senses"])

    def __call__(self, instances: Sequence[PredicateInstance], rows: Sequence[FeatureRow]) -> list[Prediction]:
        if not rows:
            return []
        senses = [self.senses.get(instance.verb.lemma, []) for instance in instances]
        matrix = to_matrix(list(_extract_features(instances, rows, senses)), self.feature_index)
        shares = softmax(SHARPNESS * (matrix @ self.weights[:-1] + self.weights[-1]), axis=1)
        labels = [self.labels[best] for best in shares.argmax(1).tolist()]
        return list(zip(labels, shares.max(1).tolist(), strict=True))
