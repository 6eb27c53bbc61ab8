"""Fit a trained model's probabilities to held-out data: its arguments' scores, and its link model's temperatures."""

import logging
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from papeles.components.linking.graph import LinkGraph
from papeles.components.linking.resolution import NO_ROOT, LinkPrediction, compute_root_distributions
from papeles.document import Document, Layer, Sentence
from papeles.evaluation.statistics import score_dependencies
from papeles.io.references import Reference
from papeles.syntax.frames import remove_nominal_frames
from papeles.systems.linker import Linker
from papeles.systems.neural.calibration import Calibration
from papeles.systems.neural.link_model import softmax
from papeles.systems.neural.system import NeuralSystem
from papeles.systems.stage import SystemStage
from papeles.training.link_targets import UNLISTED_CLASS, WRITER_CLASS, LinkExample, build_link_example

log = logging.getLogger(__name__)
_MIN_EXAMPLES = 200
_TEMPERATURES = np.round(np.arange(0.7, 3, 0.1), 1).tolist()


def judge_arguments(system: NeuralSystem, gold: Sequence[Sentence]) -> list[tuple[float, bool]]:
    """Read gold sentences as raw text, and pair each argument's score with whether its role and span are right."""
    judged = []
    parsed = system.read([s.text.replace("_", " ") for s in gold], [s.start for s in gold])
    for sentence, parts in zip(gold, parsed, strict=True):
        expected = {(f.start, a.role, a.start, a.end) for f in sentence.frames for a in f.arguments}
        judged += [
            (a.score, (frame.start, a.role, a.start, a.end) in expected)
            for part in parts
            for frame in remove_nominal_frames(part).frames
            for a in frame.arguments
            if a.score is not None and (a.text or a.person)
        ]
    return judged


def calibrate_arguments(system: NeuralSystem, dev: Sequence[Sentence]) -> None:
    """Also record the system's scores on `dev` in its manifest."""
    from sklearn.linear_model import LogisticRegression

    dev = [*map(remove_nominal_frames, dev)]
    rows: list[np.ndarray] = []

    def record_features(features: np.ndarray) -> np.ndarray:
        """Give each argument the index of its features in place of a score."""
        rows.extend(features)
        return np.arange(len(rows) - len(features), len(rows))

    system.runtime.calibrate = record_features
    judged = judge_arguments(system, [sentence for sentence in dev if Layer.ROLES in sentence.layers])
    outcomes = [is_right for _, is_right in judged]
    if len(judged) >= _MIN_EXAMPLES and len(set(outcomes)) == 2:
        model = LogisticRegression(fit_intercept=False, max_iter=1000)
        system.file.parts["calibration"] = model.fit([rows[int(row)] for row, _ in judged], outcomes).coef_[0].tolist()
    else:
        log.warning("too few dev arguments to calibrate on; scores will be the labels' own probabilities")
    system.runtime.calibrate = Calibration(system.file.parts["calibration"])
    system.file.manifest.scores["dev"] = score_dependencies(dev, system.label(dev)).compute_scores()


def _apply_temperature(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return softmax(np.log(probabilities) / temperature)


def _compute_slot_loss(graph: LinkGraph, prediction: LinkPrediction, example: LinkExample, temperature: float) -> float:
    """Return the negative log probability that the labelled slots end at any of their right answers."""
    probabilities = _apply_temperature(prediction.probabilities, temperature)
    roots, weights = compute_root_distributions(graph, prediction._replace(probabilities=probabilities))
    classes = np.where(roots == NO_ROOT, WRITER_CLASS, np.maximum(example.node_classes[roots], UNLISTED_CLASS))
    likelihoods = (weights * (np.take_along_axis(example.slot_targets, classes, 1) > 0)).sum(1)
    return -np.log(likelihoods[example.slot_targets.any(1)] + 1e-3).sum()


def _compute_factuality_loss(prediction: LinkPrediction, example: LinkExample, temperature: float) -> float:
    is_right = example.factuality_targets > 0
    return -np.log(
        (_apply_temperature(prediction.factuality, temperature) * is_right).sum(1)[is_right.any(1)] + 1e-3
    ).sum()


def calibrate_links(system: NeuralSystem, dev: Sequence[tuple[Document, Reference]]) -> None:
    """Choose the temperatures that make the reference labels of `dev` likeliest."""
    linker, stage, cases = Linker(system), SystemStage(system), []
    linker.model.temperatures = [1.0, 1.0]
    for document, reference in dev:
        [parses] = stage([replace(document, sentences=())])
        document = replace(document, sentences=tuple([parse.sentence for parse in parses]))
        if result := linker.predict(document, parses):
            cases.append((*result, build_link_example(document, reference)))
    if sum(len(example.frame_rows) for _, _, example in cases) < _MIN_EXAMPLES:
        log.warning("too few reference labels in dev to calibrate the link model on")
    else:
        system.file.parts["links"]["temperatures"] = [
            min(_TEMPERATURES, key=lambda value: sum(_compute_slot_loss(*case, value) for case in cases)),
            min(_TEMPERATURES, key=lambda value: sum(_compute_factuality_loss(*case[1:], value) for case in cases)),
        ]
    linker.model.temperatures = system.file.parts["links"]["temperatures"]
