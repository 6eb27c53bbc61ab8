"""Train the stack. The global models learn from cross-validated output, never from a model's own training rows."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import batched, compress
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from papeles.document import Layer, Sentence
from papeles.errors import PapelesError
from papeles.evaluation.statistics import score_spans
from papeles.learners.boosting import BoostedTrees, Trees
from papeles.learners.ranking import fit_ranker
from papeles.learners.sparse import index_frequent_features, to_matrix
from papeles.numbering import build_index
from papeles.progress import track_progress
from papeles.systems.base import build_manifest
from papeles.systems.examples import StoredClassifier, store_examples
from papeles.systems.labels import get_joint_labels
from papeles.systems.model_file import ModelFile
from papeles.systems.predicates import learn_predicates
from papeles.systems.requirements import check_trees, select_sentences_with_roles
from papeles.systems.stack import model2, reranker
from papeles.systems.stack.candidates import NULL, Proposal, get_argument_spans, group_by_sentence, list_instances
from papeles.systems.stack.features import EXTRA_FEATURES, build_feature_matrix, extract_binary_features
from papeles.systems.stack.lexicon import VerbLexicon
from papeles.systems.stack.model1 import KBestFrames, find_k_best_frames
from papeles.systems.stack.model3 import LinearModel, train_linear_model
from papeles.systems.stack.patterns import apply_patterns, learn_patterns
from papeles.systems.stack.system import BRANCHES, POOLED, StackSystem
from papeles.systems.stack.tuning import CombinerData, compute_span_f1, tune_combiner

log = logging.getLogger(__name__)
FOLD_COUNT = 5
ROUND_CHOICES = (100, 200, 300, 400)
MIN_FEATURE_COUNT, MIN_LABEL_COUNT = 5, 10  # rarer labels are left to Model 2
_BATCH_SIZE = 2000  # predicates whose features are held as strings at one time


class StackTrainer:
    """Holds the training instances and each stage's cross-validated output, which the experiments reuse."""

    def __init__(
        self, sentences: Sequence[Sentence], lexicon: VerbLexicon | None, paper_features: bool = False
    ) -> None:
        check_trees(sentences)
        self.sentences = sentences = [s for s in select_sentences_with_roles(sentences) if s.frames]
        if len(sentences) < FOLD_COUNT:
            raise PapelesError(f"the stack needs at least {FOLD_COUNT} sentences with roles, one for each fold")
        self.given_lexicon, self.paper_features = lexicon, paper_features
        self.instances = list_instances(sentences)
        self.gold = [instance.get_labels(instance.frame) for instance in self.instances]
        self.gold_spans = [get_argument_spans(sentence) for sentence in sentences]
        if missed := sum(map(len, self.gold_spans)) - sum(label != NULL for labels in self.gold for label in labels):
            log.warning(
                "%d roles are left out of training: they are not on a phrase of a clause over their predicate", missed
            )
        # Folds are contiguous, to keep a document's sentences together.
        self.sentence_folds = np.arange(len(sentences)) * FOLD_COUNT // len(sentences)
        self.folds = np.repeat(self.sentence_folds, [len(sentence.frames) for sentence in sentences])
        self.parts: dict[str, Any] = {}

    def iter_folds(self, description: str) -> Iterator[np.ndarray]:
        """Yield each fold as a mask over `instances`."""
        return (self.folds == fold for fold in track_progress(range(FOLD_COUNT), description))

    def build_lexicon(self, mask: np.ndarray) -> VerbLexicon:
        examples = compress(zip(self.instances, self.gold, strict=True), mask)
        return self.given_lexicon or VerbLexicon.induce((instance.verb.lemma, labels) for instance, labels in examples)

    def train_model1(self, rounds: int | None, dev: Sequence[Sentence]) -> None:
        features = index_frequent_features(extract_binary_features(self.instances), MIN_FEATURE_COUNT)
        if self.paper_features:
            features = build_index([name for name in features if name.partition(" ")[0] not in EXTRA_FEATURES])
        batches = batched(self.instances, _BATCH_SIZE, strict=False)
        self.features = features
        self.rows = rows = csr_array(vstack([build_feature_matrix(batch, features) for batch in batches]))
        targets = np.array([label for labels in self.gold for label in labels])
        counts, min_count = Counter(targets.tolist()), min(MIN_LABEL_COUNT, 1 + len(targets) // 1000)
        self.labels = [NULL, *sorted(label for label, count in counts.items() if label != NULL and count >= min_count)]
        row_folds = np.repeat(self.folds, [len(labels) for labels in self.gold])

        def fit_trees(mask: np.ndarray, round_count: int | None) -> Trees:
            return BoostedTrees(round_count or ROUND_CHOICES[-1]).fit(rows[mask], targets[mask], self.labels).trees_

        trees = fit_trees(row_folds >= 0, rounds)
        if not rounds and dev:
            instances = list_instances(dev)
            expected = np.array([label for instance in instances for label in instance.get_labels(instance.frame)])
            rounds = self.select_round_count(trees, build_feature_matrix(instances, features), expected)
        self.frames: list[KBestFrames] = []
        self.lexicons = []
        for fold, held_out in enumerate(self.iter_folds("Boosting")):
            fold_trees, test_rows = fit_trees(row_folds != fold, rounds), row_folds == fold
            rounds = rounds or self.select_round_count(fold_trees, rows[test_rows], targets[test_rows])
            self.lexicons.append(lexicon := self.build_lexicon(~held_out))
            scores = fold_trees.truncate(rounds).compute_scores(rows[test_rows])
            self.frames += find_k_best_frames([*compress(self.instances, held_out)], scores, self.labels, lexicon)
        lexicon = self.build_lexicon(self.folds >= 0)
        self.rounds = rounds or ROUND_CHOICES[-1]
        self.parts |= {"features": list(features), "labels": self.labels}
        self.parts |= {"trees": trees.truncate(self.rounds)._asdict(), "lexicon": [lexicon.entries, lexicon.complete]}

    def select_round_count(self, trees: Trees, rows: csr_array, targets: np.ndarray) -> int:
        def count_correct(round_count: int) -> int:
            return (np.array(self.labels)[trees.truncate(round_count).compute_scores(rows).argmax(1)] == targets).sum()

        return max(ROUND_CHOICES, key=count_correct)

    def train_reranker(self) -> None:
        features = [
            row
            for instance, frames, fold in zip(self.instances, self.frames, self.folds, strict=True)
            for row in reranker.extract_global_features(instance, frames, self.lexicons[fold])
        ]
        self.ranking_features = index_frequent_features(features, 2)
        self.ranking_rows = rows = to_matrix(features, self.ranking_features)
        self.frame_f1 = reranker.compute_frame_f1(self.frames, self.gold)
        row_folds = np.repeat(self.folds, [len(frames.labels) for frames in self.frames])
        self.reranked: list[list[str]] = []
        for fold, held_out in enumerate(self.iter_folds("Re-ranking")):
            train_rows, bounds = row_folds != fold, reranker.get_group_bounds([*compress(self.frames, ~held_out)])
            weights = fit_ranker(rows[train_rows], bounds, self.frame_f1[train_rows])
            scores = rows[~train_rows] @ weights
            self.reranked += reranker.select_best_frames([*compress(self.frames, held_out)], scores)
        weights = fit_ranker(rows, reranker.get_group_bounds(self.frames), self.frame_f1)
        self.parts["reranker"] = {"features": list(self.ranking_features), "weights": weights}

    def train_patterns(self) -> None:
        examples = list(zip(self.instances, self.gold, strict=True))
        self.patterns = [learn_patterns(compress(examples, ~held_out)) for held_out in self.iter_folds("Patterns")]
        self.parts["patterns"] = list(learn_patterns(examples).items())

    def predict_branch1(self, rerank: bool, patterns: bool) -> list[Proposal]:
        labels = self.reranked if rerank else [frames.labels[0] for frames in self.frames]
        if patterns:
            fold_patterns = [self.patterns[fold] for fold in self.folds]
            labels = list(map(apply_patterns, self.instances, labels, fold_patterns, strict=True))
        predictions = list(map(KBestFrames.get_predictions, self.frames, labels, strict=True))
        return group_by_sentence(self.sentences, self.instances, predictions)

    def build_symbolic_examples(self) -> tuple[list[tuple[str, ...]], list[str], np.ndarray]:
        """Return the training rows of Models 2 and 3, their labels and their folds."""
        rows = [row for instance in self.instances for row in model2.extract_symbolic_features(instance)]
        indices = [instance.argument_indices for instance in self.instances]
        labels = [gold[index] for gold, selected in zip(self.gold, indices, strict=True) for index in selected]
        row_folds = np.repeat(self.folds, [*map(len, indices)])
        if len(set(row_folds)) < 2:
            raise PapelesError("too few predicates have phrases in their clause to train the stack on")
        return rows, labels, row_folds

    def train_model2(self) -> None:
        rows, labels, row_folds = self.build_symbolic_examples()
        examples = store_examples(rows, labels, **model2.SETTINGS)
        table = examples["table"]
        columns, predictions = model2.select_features(table[:, :-1], table[:, -1]), []
        selected = [[row[column] for column in columns] for row in rows]
        for fold in track_progress(range(FOLD_COUNT), "Model 2"):
            classifier = StoredClassifier(examples | {"table": table[:, [*columns, -1]][row_folds != fold]})
            predictions += classifier(list(compress(selected, row_folds == fold)), NULL, threads=-1)
        expanded = model2.expand_predictions(self.instances, predictions)
        self.branch2 = group_by_sentence(self.sentences, self.instances, expanded)
        self.parts |= {"columns": columns, "sisters": store_examples(selected, labels, **model2.SETTINGS)}

    def train_model3(self) -> None:
        rows, labels, row_folds = self.build_symbolic_examples()

        def train_without_fold(fold: int | None) -> dict[str, Any]:
            instances, mask = [*compress(self.instances, self.folds != fold)], row_folds != fold
            return train_linear_model(instances, [*compress(rows, mask)], [*compress(labels, mask)])

        predictions = []
        for fold, held_out in enumerate(self.iter_folds("Model 3")):
            model = LinearModel(train_without_fold(fold))
            predictions += model([*compress(self.instances, held_out)], [*compress(rows, row_folds == fold)])
        expanded = model2.expand_predictions(self.instances, predictions)
        self.branch3 = group_by_sentence(self.sentences, self.instances, expanded)
        self.parts["linear"] = train_without_fold(None)

    def select_steps(self, system: StackSystem, dev: Sequence[Sentence]) -> tuple[bool, bool]:
        """Return whether re-ranking and patterns improve Model 1: on `dev` if given, else in cross-validation."""
        instances, gold = list_instances(dev), [*map(get_argument_spans, dev)]

        def score_steps(steps: tuple[bool, bool]) -> float:
            if not dev:
                return compute_span_f1(self.predict_branch1(*steps), self.gold_spans)
            return compute_span_f1(group_by_sentence(dev, instances, system.predict_branch1(instances, *steps)), gold)

        return max(((False, False), (True, False), (False, True), (True, True)), key=score_steps)

    def train_combiners(self, system: StackSystem, dev: Sequence[Sentence]) -> dict[str, float]:
        """Return each possible final stage's F1: on `dev`, or else on the last fold, trained on the other folds."""
        branch1 = self.predict_branch1(system.stage_settings["rerank"], system.stage_settings["patterns"])
        outputs = list(zip(branch1, self.branch2, self.branch3, strict=True))
        all_data = train_data = CombinerData(self.sentences, outputs, self.gold_spans)
        if dev:
            test_data = CombinerData(dev, system.predict_branches(dev, BRANCHES), [*map(get_argument_spans, dev)])
        else:
            train_data, test_data = all_data.split_at(int(np.searchsorted(self.sentence_folds, FOLD_COUNT - 1)))
        scores = {
            name: compute_span_f1([proposals[index] for proposals in test_data.outputs], test_data.gold)
            for index, name in enumerate(BRANCHES)
        }
        for stage in POOLED:
            self.parts[stage], scores[stage] = tune_combiner(stage, train_data, test_data, all_data)
        return scores

    def run(self, dev: Sequence[Sentence], rounds: int | None, name: str) -> StackSystem:
        """Train every stage, and make the one with the best held-out F1 the default."""
        dev = [sentence for sentence in dev if Layer.ROLES in sentence.layers]
        self.train_model1(rounds, dev)
        self.train_reranker()
        self.train_patterns()
        self.train_model2()
        self.train_model3()
        self.parts["predicates"] = learn_predicates(self.sentences, [*map(get_joint_labels, self.sentences)])
        settings: dict[str, Any] = {"rounds": self.rounds, "lexicon": "given" if self.given_lexicon else "induced"}
        settings["model2_features"] = [model2.FEATURES[column] for column in self.parts["columns"]]
        manifest = build_manifest("stack", name, settings, self.sentences)
        manifest.stages["final"] = "branch1"
        system = StackSystem(ModelFile(manifest, self.parts))
        manifest.stages["rerank"], manifest.stages["patterns"] = self.select_steps(system, dev)
        scores = self.train_combiners(system, dev)
        manifest.stages["ranks"] = [round(scores[stage], 2) for stage in POOLED["combined"]]
        system.stage = manifest.stages["final"] = max(scores, key=scores.__getitem__)
        summary = ", ".join(f"{stage} {score:.2f}" for stage, score in scores.items())
        log.info("held-out span F1: %s; the default is %s", summary, system.stage)
        if dev:
            manifest.scores["dev"] = score_spans(dev, system.label(dev)).compute_scores()
        return system


def train(
    sentences: Sequence[Sentence],
    dev: Sequence[Sentence] = (),
    rounds: int | None = None,
    lexicon: VerbLexicon | None = None,
    name: str = "stack",
) -> StackSystem:
    return StackTrainer(sentences, lexicon).run(dev, rounds, name)
