"""Train the stack, and label a test set with each stage and variant that paper 2 compares."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, hstack

from papeles.document import Sentence
from papeles.learners.ranking import fit_ranker
from papeles.learners.sparse import to_matrix
from papeles.numbering import build_index
from papeles.systems.stack import reranker
from papeles.systems.stack.candidates import NULL, Proposal, group_by_sentence, list_instances
from papeles.systems.stack.combination import Combiner, combine_by_votes, train_combiner
from papeles.systems.stack.features import extract_binary_features
from papeles.systems.stack.model1 import KBestFrames
from papeles.systems.stack.system import StackSystem
from papeles.training.stack import StackTrainer

COMBINER_FEATURE_SETS = ("FS1", "+ FS2", "+ FS3", "+ FS4", "+ FS5")

type Predictions = dict[str, list[Proposal]]  # each variant's arguments, by sentence


def _conjoin_with_labels(frames: Sequence[KBestFrames], rows: csr_array, labels: Sequence[str]) -> csr_array:
    """Return Toutanova's features for each frame: its arguments' local `rows`, conjoined with their labels."""
    label_ids, candidate_count, frame_count = build_index(labels), 0, 0
    arguments = []
    for k_best in frames:
        for labelling in k_best.labels:
            for index, label in enumerate(labelling):
                if label != NULL:
                    arguments.append((frame_count, candidate_count + index, label_ids[label]))
            frame_count += 1
        candidate_count += len(k_best.labels[0])
    frame_ids, candidate_ids, argument_labels = np.array(arguments, np.int32).reshape(-1, 3).T
    blocks = []
    for label_id in range(1, len(labels)):
        mask = argument_labels == label_id
        cells = np.ones(mask.sum(), np.float32), (frame_ids[mask], candidate_ids[mask])
        blocks.append(csr_array(cells, (frame_count, candidate_count)) @ rows)
    return csr_array(hstack(blocks, "csr"))


def _predict_reranker_variants(trainer: StackTrainer, system: StackSystem, test: list[Sentence]) -> Predictions:
    instances = list_instances(test)
    frames, feature_names = system.predict_frames(instances), list(trainer.ranking_features)
    test_features = [
        row
        for instance, k_best in zip(instances, frames, strict=True)
        for row in reranker.extract_global_features(instance, k_best, system.lexicon)
    ]
    global_rows = trainer.ranking_rows, to_matrix(test_features, trainer.ranking_features)

    def rerank(training_rows: csr_array, test_rows: csr_array, margin: float | None = 10.0) -> list[Proposal]:
        weights = fit_ranker(training_rows, reranker.get_group_bounds(trainer.frames), trainer.frame_f1, margin)
        best_frames = reranker.select_best_frames(frames, test_rows @ weights)
        return group_by_sentence(test, instances, [*map(KBestFrames.get_predictions, frames, best_frames, strict=True)])

    predictions = {"Collins and Duffy's update": rerank(*global_rows, margin=None)}
    local_test_rows = to_matrix(list(extract_binary_features(instances)), trainer.features)
    local_rows = (
        _conjoin_with_labels(trainer.frames, trainer.rows, trainer.labels),
        _conjoin_with_labels(frames, local_test_rows, trainer.labels),
    )
    training_rows, test_rows = (
        csr_array(hstack([reranker.select_feature_groups(rows, feature_names, (3, 6)), local], "csr"))
        for rows, local in zip(global_rows, local_rows, strict=True)
    )
    predictions["Toutanova's features"] = rerank(training_rows, test_rows)
    for group, name in reranker.FEATURE_GROUPS.items():
        groups = reranker.FEATURE_GROUPS.keys() - {group}
        training_rows, test_rows = (reranker.select_feature_groups(rows, feature_names, groups) for rows in global_rows)
        predictions[f"without ({group}) {name}"] = rerank(training_rows, test_rows)
    return predictions


def predict_variants(trainer: StackTrainer, system: StackSystem, test: list[Sentence]) -> Predictions:
    """Run the paper's whole pipeline, whichever stages `system` keeps by default."""
    stages = {
        "Model 1": "model1",
        "+ re-ranking": "reranked",
        "+ patterns": "patterns",
        "Model 2": "model2",
        "Model 3": "model3",
        "default": system.stage,
    }
    predictions = {name: system.predict_spans(test, stage) for name, stage in stages.items()}
    training_pairs = list(zip(trainer.predict_branch1(rerank=True, patterns=True), trainer.branch2, strict=True))
    test_pairs = list(zip(predictions["+ patterns"], predictions["Model 2"], strict=True))
    for count, name in enumerate(COMBINER_FEATURE_SETS, 1):
        combiner = Combiner(train_combiner(trainer.sentences, training_pairs, trainer.gold_spans, range(1, count + 1)))
        predictions[name] = combiner(test, test_pairs)
    predictions["+ combination"] = predictions["+ FS3"]
    for name, min_votes in ("Baseline R", 1), ("Baseline P", 2):
        predictions[name] = [combine_by_votes(pair, min_votes, system.stage_settings["ranks"]) for pair in test_pairs]
    return predictions | _predict_reranker_variants(trainer, system, test)
