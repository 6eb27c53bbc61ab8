"""Paper 1's error analysis: the joint and the disjoint system, label by label."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from papeles.document import Sentence
from papeles.evaluation import spans
from papeles.evaluation.dependencies import get_arguments
from papeles.evaluation.statistics import LabelCounts, ScoreStatistics
from papeles.experiments.study import TableRow, run_paired_test
from papeles.syntax.node import Node
from papeles.systems.labels import get_joint_labels

MIN_TESTED_COUNT = 100  # gold items that a label needs for a paired test, as in the paper's Table 10

type Item = tuple[Any, ...]  # an arc (dependent, head, relation) or an argument (predicate, head, role)
type Transform = Callable[[Item, Sentence], Item]
type Kind = Literal["relation", "role"]


def _get_arcs(sentence: Sentence) -> set[Item]:
    return {(number, token.head, token.relation or "_") for number, token in enumerate(sentence.tokens, 1)}


def _sort_by_count[Key: (str, tuple[str, str])](counts: Counter[Key]) -> list[tuple[Key, int]]:
    """Break ties by the key: the items come from sets, whose order differs from run to run."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _add_predicate_tag(argument: Item, sentence: Sentence) -> Item:
    predicate, head, role = argument
    return predicate, head, f"{Node(sentence.tokens, predicate).pos} + {role}"


class Comparison:
    """The `joint` and `disjoint` systems in `outputs` against `gold`, on relations or on roles."""

    def __init__(self, gold: list[Sentence], outputs: dict[str, list[Sentence]], kind: Kind) -> None:
        get_items = get_arguments if kind == "role" else _get_arcs
        self.kind, self.sentences = kind, gold
        self.expected = [get_items(sentence) for sentence in gold]
        self.predicted = {name: [get_items(sentence) for sentence in sentences] for name, sentences in outputs.items()}

    def _score_labels(
        self, measures: Sequence[str], transform: Transform = lambda item, _: item
    ) -> dict[str, TableRow]:
        """Return each gold label's count and `measures`, commonest first, after applying `transform` to each item."""

        def transform_all(item_sets: list[set[Item]]) -> list[set[Item]]:
            return [{transform(item, s) for item in items} for items, s in zip(item_sets, self.sentences, strict=True)]

        expected, tables = transform_all(self.expected), {}
        for name, predicted in self.predicted.items():
            counts = LabelCounts()
            for pair in zip(expected, transform_all(predicted), strict=True):
                counts.add(*pair)
            tables[name] = counts.to_table()
        return {
            label: {"count": count} | {f"{m} {name}": tables[name][label][m] for m in measures for name in tables}
            for label, count in _sort_by_count(Counter(item[-1] for items in expected for item in items))
        }

    def score_by_label(self, training: list[Sentence]) -> Iterator[TableRow]:
        joint_labels = {label for sentence in training for label in get_joint_labels(sentence)}
        class_counts = Counter(role if self.kind == "role" else relation for relation, role in joint_labels)
        for label, row in self._score_labels(("f1", "precision", "recall", "correct", "excess")).items():
            yield {"label": label, "joint classes": class_counts[label], **row}

    def score_without_attachment(self) -> Iterator[TableRow]:
        measures = ("precision", "recall")
        label_only = self._score_labels(measures, lambda arc, _: (arc[0], arc[-1]))
        for label, row in self._score_labels(measures).items():
            yield {"label": label, **row} | {f"label-only {k}": v for k, v in label_only[label].items() if k != "count"}

    def score_by_predicate_tag(self) -> Iterator[TableRow]:
        for label, row in self._score_labels(("f1", "precision", "recall"), _add_predicate_tag).items():
            yield {"label": label, **row}

    def _build_statistics(self, name: str, label: str) -> ScoreStatistics:
        def count_items(expected: set[Item], predicted: set[Item]) -> dict[str, int]:
            sides = {"gold_spans": expected, "system_spans": predicted, "spans": expected & predicted}
            return {key: sum(item[-1] == label for item in items) for key, items in sides.items()}

        counts = map(count_items, self.expected, self.predicted[name], strict=True)
        return ScoreStatistics.from_counts(counts, spans.compute_scores)

    def compare_by_label(self) -> Iterator[TableRow]:
        """Yield the joint system's F1 minus the disjoint one's, for each common label."""
        for label, count in _sort_by_count(Counter(item[-1] for items in self.expected for item in items)):
            if count >= MIN_TESTED_COUNT:
                joint, disjoint = (self._build_statistics(name, label) for name in ("joint", "disjoint"))
                yield {"label": label, **run_paired_test(joint, disjoint, "span_f1")}

    def count_confusions(self) -> Iterator[TableRow]:
        key_length = 2 if self.kind == "role" else 1  # an argument is identified by its predicate too
        counts = {name: Counter[tuple[str, str]]() for name in self.predicted}
        for name, item_sets in self.predicted.items():
            for expected, predicted in zip(self.expected, item_sets, strict=True):
                labels = {item[:key_length]: item[-1] for item in predicted}
                counts[name].update((item[-1], labels.get(item[:key_length], "NONE")) for item in expected - predicted)
        for (label, predicted_label), _ in _sort_by_count(sum(counts.values(), Counter()))[:20]:
            description = "right label, wrong head" if label == predicted_label else predicted_label
            by_system = {name: counter[label, predicted_label] for name, counter in counts.items()}
            yield {"gold": label, "predicted": description, **by_system}

    def count_error_overlap(self) -> dict[str, int]:
        sides = zip(self.expected, self.predicted["joint"], self.predicted["disjoint"], strict=True)
        outcomes = Counter((item in joint, item in disjoint) for gold, joint, disjoint in sides for item in gold)
        return {
            "both right": outcomes[True, True],
            "only joint right": outcomes[True, False],
            "only disjoint right": outcomes[False, True],
            "both wrong": outcomes[False, False],
        }
