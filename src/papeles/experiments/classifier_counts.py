"""Accuracy of paper 1's three classifiers, before any inference."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from papeles.document import Sentence
from papeles.numbering import build_index
from papeles.systems.memory.classifiers import DUMMY, NONE, get_directions, get_modifier_sets, get_task_labels
from papeles.systems.memory.constraints import Constraints
from papeles.systems.memory.system import MemorySystem


def count_classifier_outcomes(
    system: MemorySystem, gold: Sequence[Sentence], constraints: Sequence[Constraints]
) -> Counter[str]:
    """Count each classifier's instances and correct predictions, and C_dep's outcomes for `NONE` and role-less arcs."""
    label_ids, counts = build_index(system.corpus.labels), Counter[str]()
    for sentence, predictions in zip(gold, constraints, strict=True):
        task_labels = get_task_labels(sentence, system.settings.task)
        labels = np.array([label_ids.setdefault(label, len(label_ids)) for label in task_labels])
        heads, numbers = np.array([token.head for token in sentence.tokens]), np.arange(len(labels) + 1)
        expected = np.full(predictions.winners.shape, NONE)
        expected[heads, numbers[1:]] = labels
        distances = abs(numbers[:, None] - numbers)
        is_instance = (distances > 0) & (distances <= system.settings.max_distance)
        is_instance[0], is_instance[:, 0] = True, False
        expected, predicted = expected[is_instance], predictions.winners[is_instance]
        is_roleless = np.array([bool(relation) and not role for relation, role in label_ids])
        for name, is_expected, is_predicted in (
            ("NONE", expected == NONE, predicted == NONE),
            (DUMMY, is_roleless[expected], is_roleless[predicted]),
        ):
            counts[f"{name} TP"] += int((is_expected & is_predicted).sum())
            counts[f"{name} FP"] += int((is_predicted & ~is_expected).sum())
            counts[f"{name} FN"] += int((is_expected & ~is_predicted).sum())
        modifiers = zip(get_modifier_sets(heads - 1, labels), predictions.modifier_classes, strict=True)
        for name, is_correct in (
            ("dep", expected == predicted),
            ("dir", get_directions(heads - 1) == predictions.directions[1:].argmax(1)),
            ("mod", np.array([label_set == system.modifier_classes[index] for label_set, index in modifiers])),
        ):
            counts[f"{name} total"] += len(is_correct)
            counts[f"{name} correct"] += int(is_correct.sum())
    return counts
