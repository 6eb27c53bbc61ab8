"""Choose a combiner's feature sets and threshold on held-out output."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from papeles.document import Sentence
from papeles.systems.stack.candidates import Proposal
from papeles.systems.stack.combination import PAPER_SETS, Combiner, SystemOutputs, train_combiner
from papeles.systems.stack.system import POOLED

# The feature sets to try for each combiner, and the SVM scores above which it may keep an argument.
COMBINERS: dict[str, tuple[list[tuple[int, ...]], list[float]]] = {
    "combined": ([PAPER_SETS], [0.0]),
    "extended": ([(*PAPER_SETS, 5), (*PAPER_SETS, 4, 5)], [0.0, -0.2, -0.4, -0.6]),
}


class CombinerData(NamedTuple):
    """Sentences, the local models' output on them, and the gold arguments."""

    sentences: Sequence[Sentence]
    outputs: Sequence[SystemOutputs]
    gold: Sequence[Proposal]

    def split_at(self, index: int) -> tuple[CombinerData, CombinerData]:
        before = CombinerData(self.sentences[:index], self.outputs[:index], self.gold[:index])
        return before, CombinerData(self.sentences[index:], self.outputs[index:], self.gold[index:])

    def keep_first_models(self, model_count: int) -> CombinerData:
        return self._replace(outputs=[proposals[:model_count] for proposals in self.outputs])


def compute_span_f1(predicted: Sequence[Proposal], gold: Sequence[Proposal]) -> float:
    correct = sum(len(set(a) & set(b)) for a, b in zip(predicted, gold, strict=True))
    return 200 * correct / max(1, sum(map(len, predicted)) + sum(map(len, gold)))


def tune_combiner(
    stage: str, train_data: CombinerData, test_data: CombinerData, all_data: CombinerData
) -> tuple[dict[str, Any], float]:
    """Return the combiner with the best F1 on `test_data`, retrained on `all_data`, and that F1."""
    (choices, thresholds), model_count, scores = COMBINERS[stage], len(POOLED[stage]), {}
    held_out = test_data.keep_first_models(model_count)
    for sets in choices:
        parts = train_combiner(*train_data.keep_first_models(model_count), sets)
        for threshold in thresholds:
            predicted = Combiner(parts | {"threshold": threshold})(held_out.sentences, held_out.outputs)
            scores[sets, threshold] = compute_span_f1(predicted, held_out.gold)
    sets, threshold = best = max(scores, key=scores.__getitem__)
    return train_combiner(*all_data.keep_first_models(model_count), sets) | {"threshold": threshold}, scores[best]
