"""The training corpus as arrays, and the training instances of C_dep, C_dir and C_mod."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from papeles.document import Sentence
from papeles.numbering import build_index
from papeles.systems.labels import JointLabel, get_joint_labels
from papeles.systems.memory.features import RESERVED, TokenColumns, extract_pair_features, extract_token_features
from papeles.systems.memory.settings import MemorySettings, Task

NONE = 0  # C_dep's class for an unrelated pair
LEFT, RIGHT, TO_ROOT = range(3)  # C_dir's classes: where the head is
DIRECTIONS = ("LEFT", "RIGHT", "ROOT")
DUMMY = "dummy"


def get_task_labels(sentence: Sentence, task: Task) -> list[JointLabel]:
    """The three tasks differ in their labels and in nothing else."""
    return [
        (DUMMY if task == "roles" else relation, "" if task == "syntax" else role)
        for relation, role in get_joint_labels(sentence)
    ]


def format_label(label: JointLabel) -> str:
    return ":".join(filter(None, label)) or "NONE"


def get_head_indices(sentences: Sequence[Sentence], columns: TokenColumns) -> np.ndarray:
    """Return each token's head as an index into the corpus, or -1 for the root."""
    heads = np.array([token.head or 0 for sentence in sentences for token in sentence.tokens])
    return np.where(heads > 0, heads - 1 + columns.bounds[columns.get_sentence_indices()], -1).astype(np.int32)


def get_directions(heads: np.ndarray) -> np.ndarray:
    return np.where(heads < 0, TO_ROOT, np.where(heads < np.arange(len(heads)), LEFT, RIGHT))


def get_modifier_sets(heads: np.ndarray, arc_labels: np.ndarray) -> list[tuple[int, ...]]:
    """Return, for each token, the sorted distinct labels of its dependents."""
    label_sets: list[set[int]] = [set() for _ in range(len(heads) + 1)]
    for head, label in zip(heads.tolist(), arc_labels.tolist(), strict=True):
        label_sets[head].add(label)
    return [tuple(sorted(labels)) for labels in label_sets[:-1]]


@dataclass(frozen=True)
class EncodedCorpus:
    """The syntactic training data that a `memory` model stores."""

    symbols: list[str]
    labels: list[JointLabel]  # item 0 is NONE
    columns: TokenColumns
    heads: np.ndarray
    arc_labels: np.ndarray
    pairs: np.ndarray  # [(dependent, head), instance]: those that down-sampling kept

    @classmethod
    def from_sentences(cls, sentences: Sequence[Sentence], settings: MemorySettings) -> EncodedCorpus:
        symbols, labels = build_index(RESERVED), {("", ""): NONE}
        columns = TokenColumns.from_sentences(sentences, symbols, learn=True)
        arcs = [labels.setdefault(label, len(labels)) for s in sentences for label in get_task_labels(s, settings.task)]
        heads = get_head_indices(sentences, columns)
        dependents, candidates = columns.list_pairs(settings.max_distance)
        is_sampled = heads[dependents] == candidates
        unrelated = np.flatnonzero(~is_sampled)
        negative_count = min(len(unrelated), round(settings.negatives * is_sampled.sum()))
        is_sampled[np.random.default_rng(settings.seed).choice(unrelated, negative_count, replace=False)] = True
        pairs = np.array([dependents[is_sampled], candidates[is_sampled]])
        return cls(list(symbols), list(labels), columns, heads, np.array(arcs, np.int32), pairs)

    def to_parts(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)} | {"columns": vars(self.columns)}

    @classmethod
    def from_parts(cls, parts: dict[str, Any]) -> EncodedCorpus:
        labels = [(relation, role) for relation, role in parts["labels"]]
        arrays = (parts[name] for name in ("heads", "arc_labels", "pairs"))
        return cls(parts["symbols"], labels, TokenColumns(**parts["columns"]), *arrays)

    def compute_modifier_classes(self) -> tuple[list[tuple[int, ...]], np.ndarray]:
        """Return C_mod's compound classes, and each token's class index."""
        classes: dict[tuple[int, ...], int] = {}
        targets = [
            classes.setdefault(labels, len(classes)) for labels in get_modifier_sets(self.heads, self.arc_labels)
        ]
        return list(classes), np.array(targets)

    def get_instances(self, classifier: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows and classes of `dep`, `dir` or `mod`."""
        if classifier == "dep":
            dependents, heads = self.pairs
            classes = np.where(self.heads[dependents] == heads, self.arc_labels[dependents], NONE)
            return extract_pair_features(self.columns, dependents, heads), classes
        classes = get_directions(self.heads) if classifier == "dir" else self.compute_modifier_classes()[1]
        return extract_token_features(self.columns), classes
