"""Model 1: boosted trees score each candidate's labels, and a decoder finds the k best valid frames."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from papeles.decoding.frames import decode_k_best_frames
from papeles.numbering import build_index
from papeles.syntax.frames import get_argument_number
from papeles.systems.stack.candidates import PredicateInstance, Prediction
from papeles.systems.stack.features import get_row_ranges
from papeles.systems.stack.lexicon import VerbLexicon

FRAME_COUNT, LABELS_PER_CANDIDATE, TEMPERATURE = 15, 10, 0.1
SHARPNESS = 4  # the paper's temperature leaves the probabilities too flat to use as confidences


class KBestFrames(NamedTuple):
    """One predicate's best frames, best first."""

    labels: list[list[str]]  # [frame][candidate]
    probabilities: list[float]  # the mean over each frame's arguments
    confidences: np.ndarray  # [candidate, column]
    columns: dict[str, int]

    def get_predictions(self, labels: Sequence[str]) -> list[Prediction]:
        return [
            (label, float(row[self.columns[label]]) if label in self.columns else None)
            for label, row in zip(labels, self.confidences, strict=True)
        ]


def find_k_best_frames(
    instances: Sequence[PredicateInstance], scores: np.ndarray, labels: Sequence[str], lexicon: VerbLexicon
) -> list[KBestFrames]:
    """Decode each instance's rows of `scores[candidate, label]`, where label 0 is `NULL`."""
    numbers = [get_argument_number(label) for label in labels]
    slots = np.array([0 if number is None else 1 << number for number in numbers])
    ranges, names = get_row_ranges(instances), np.array(labels, object)
    scores = TEMPERATURE * scores.astype(np.float64)
    columns, modifiers_only = build_index(labels), np.where(slots, -np.inf, 0)
    penalties: dict[str, np.ndarray] = {}
    for instance, rows in zip(instances, ranges, strict=True):
        if (allowed := lexicon.allowed.get(lemma := instance.verb.lemma)) is not None:
            if lemma not in penalties:
                penalties[lemma] = modifiers_only.copy()
                penalties[lemma][[columns[label] for label in allowed if label in columns]] = 0
            scores[rows] += penalties[lemma]
    if len(scores):
        scores = log_softmax(scores, axis=1)
    cutoffs = np.sort(scores, axis=1)[:, -min(LABELS_PER_CANDIDATE, len(labels))]
    scores[:, 1:][scores[:, 1:] < cutoffs[:, None]] = -np.inf
    all_slots = np.tile(slots, (max((len(instance.candidates) for instance in instances), default=0), 1))
    probabilities = np.exp(scores)
    confidences = probabilities**SHARPNESS
    confidences /= confidences.sum(1, keepdims=True)
    results = []
    for rows in ranges:
        frames, _ = decode_k_best_frames(scores[rows], all_slots, FRAME_COUNT)
        is_argument = frames > 0
        label_probabilities = probabilities[np.arange(rows.start, rows.stop), frames]
        means = (label_probabilities * is_argument).sum(1) / np.maximum(is_argument.sum(1), 1)
        results.append(KBestFrames(names[frames].tolist(), means.tolist(), confidences[rows], columns))
    return results
