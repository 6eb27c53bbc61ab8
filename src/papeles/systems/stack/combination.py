"""Pool any systems' arguments, score each with its label's SVM, and keep the best consistent set."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from papeles.decoding.spans import ArgumentSpan, decode_consistent_spans, select_greedily
from papeles.document import Sentence
from papeles.learners.sparse import fit_linear_svm, index_frequent_features, to_matrix
from papeles.numbering import build_index
from papeles.syntax.node import Node, get_content_head
from papeles.syntax.trees import find_span_head
from papeles.systems.stack.candidates import Proposal

type SystemOutputs = Sequence[Proposal]  # one sentence's arguments, from each system
type Pool = dict[ArgumentSpan, list[int]]  # the systems that propose each argument
PAPER_SETS = (1, 2, 3)
CONFIDENCE_LEVELS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)
REGULARISATION = 0.03
MIN_EXAMPLES = 20  # a rarer label shares one SVM with all labels


def pool_proposals(outputs: SystemOutputs) -> Pool:
    voters: Pool = defaultdict(list)
    for system, spans in enumerate(outputs):
        for span in spans:
            voters[span].append(system)
    return dict(voters)


def combine_by_votes(outputs: SystemOutputs, min_votes: int, ranks: Sequence[float] | None = None) -> Proposal:
    """Select arguments greedily by votes, length and system F1. `min_votes=1` is baseline R; all votes is P."""
    voters, quality = pool_proposals(outputs), ranks or [-system for system in range(len(outputs))]
    accepted = [span for span in voters if len(voters[span]) >= min_votes]
    accepted.sort(key=lambda s: (len(voters[s]), s.last - s.first, max(quality[v] for v in voters[s])), reverse=True)
    return dict.fromkeys(select_greedily(accepted))


def _extract_local_features(sentence: Sentence, span: ArgumentSpan) -> list[str]:
    """FS4: the phrase, its head word, the word that a preposition governs, and the path to the predicate."""
    head = Node(sentence.tokens, find_span_head(sentence.tokens, span.first, span.last))
    content, predicate = get_content_head(head), Node(sentence.tokens, span.predicate)
    nodes = [predicate, *predicate.ancestors]
    parent, path = head.head, "?"
    if parent and parent in nodes:
        path = " ".join(node.relation or "" for node in nodes[: nodes.index(parent)])
    return [
        f"4 phrase {head.relation} {head.pos}", f"4 head {head.lemma}", f"4 content {content.lemma}",
        f"4 tag {content.pos}", f"4 path {head.relation} {path}",
    ]  # fmt: skip


def _get_overlap_type(other: ArgumentSpan, span: ArgumentSpan) -> str:
    starts, ends = other.first - span.first, span.last - other.last
    if starts == ends == 0:
        return "same"
    return "inside" if min(starts, ends) >= 0 else "around" if max(starts, ends) <= 0 else "crossing"


def _extract_confidence_features(
    name: str, outputs: SystemOutputs, span: ArgumentSpan, systems: list[int]
) -> list[str]:
    """FS5, which the paper lacks: each level of confidence that a system reaches."""
    return [
        feature
        for system in systems
        for feature in _get_level_names(name, system)[: bisect_left(CONFIDENCE_LEVELS, outputs[system][span] or 0)]
    ]


@lru_cache(maxsize=4096)
def _get_level_names(name: str, system: int) -> tuple[str, ...]:
    return tuple(f"5 {name} {system} {level}" for level in CONFIDENCE_LEVELS)


def extract_pool_features(
    sentence: Sentence, outputs: SystemOutputs, voters: Pool, sets: Collection[int]
) -> Iterator[list[str]]:
    sequences: dict[tuple[int, int], str] = defaultdict(str)
    for system, spans in enumerate(outputs):
        for span in sorted(spans, key=lambda span: span.first):
            sequences[system, span.predicate] += f" {span.label}{'<' * (span.last < span.predicate)}"
    for span, systems in voters.items():
        features = [f"1 label {span.label}", f"1 votes {len(systems)}", f"1 by {systems}"]
        features += [f"1 frame {system}{sequences[system, span.predicate]}" for system in systems]
        related: dict[str, set[int]] = defaultdict(set)
        for other, other_systems in voters.items():
            group = 2 if other.predicate == span.predicate else 3
            if other.first <= span.last and span.first <= other.last and other is not span and group in sets:
                related[kind := f"{group} {_get_overlap_type(other, span)}"].update(other_systems)
                if kind == "2 same":
                    features.append(f"2 rival {other_systems} {other.label}")
                    features += (
                        _extract_confidence_features("rival", outputs, other, other_systems) if 5 in sets else []
                    )
        for kind, other_voters in related.items():
            features += f"{kind} {len(other_voters)}", f"{kind} by {sorted(other_voters)}"
        features += _extract_local_features(sentence, span) if 4 in sets else []
        features += _extract_confidence_features(f"own {len(systems)}", outputs, span, systems) if 5 in sets else []
        yield features


def _build_rows(
    sentences: Sequence[Sentence], outputs: Sequence[SystemOutputs], sets: Collection[int]
) -> tuple[list[Pool], list[list[str]]]:
    pools = [*map(pool_proposals, outputs)]
    inputs = zip(sentences, outputs, pools, strict=True)
    return pools, [row for items in inputs for row in extract_pool_features(*items, sets)]


def train_combiner(
    sentences: Sequence[Sentence],
    outputs: Sequence[SystemOutputs],
    gold: Sequence[Collection[ArgumentSpan]],
    sets: Collection[int] = PAPER_SETS,
) -> dict[str, Any]:
    """`outputs` must come from systems that were not trained on these sentences."""
    pools, rows = _build_rows(sentences, outputs, sets)
    feature_index = index_frequent_features(rows, 2)
    matrix = to_matrix(rows, feature_index)
    labels = np.array([span.label for pool in pools for span in pool])
    is_correct = np.array([span in expected for pool, expected in zip(pools, gold, strict=True) for span in pool], bool)
    names = sorted(label for label, count in Counter(labels.tolist()).items() if count >= MIN_EXAMPLES)
    weights = np.zeros((len(names) + 1, matrix.shape[1] + 1), np.float32)
    for row, mask in enumerate([*(labels == name for name in names), np.ones(len(labels), bool)]):
        classes, fitted = fit_linear_svm(matrix[mask], is_correct[mask], REGULARISATION)
        weights[row] = fitted[-1] if True in classes else -fitted[-1]
    if 5 in sets:  # confidence means much the same for every label, so each SVM is averaged with the shared one
        weights = (weights + weights[-1]) / 2
    features = list(feature_index)
    return {"features": features, "labels": names, "weights": weights, "sets": sorted(sets), "threshold": 0.0}


class Combiner:
    def __init__(self, parts: dict[str, Any]) -> None:
        self.feature_index, self.labels = build_index(parts["features"]), build_index(parts["labels"])
        self.weights, self.sets = parts["weights"], parts["sets"]
        self.threshold = parts["threshold"]

    def __call__(self, sentences: Sequence[Sentence], outputs: Sequence[SystemOutputs]) -> list[Proposal]:
        pools, rows = _build_rows(sentences, outputs, self.sets)
        svm_indices = [self.labels.get(span.label, len(self.labels)) for pool in pools for span in pool]
        all_scores = to_matrix(rows, self.feature_index) @ self.weights[:, :-1].T + self.weights[:, -1] - self.threshold
        scores = iter(all_scores[np.arange(len(svm_indices)), np.array(svm_indices, np.int64)].tolist())
        return [dict.fromkeys(decode_consistent_spans({span: next(scores) for span in pool})) for pool in pools]
