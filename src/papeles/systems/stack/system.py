"""The `stack` system of paper 2: two local models, a re-ranker over the first, and a combination of both."""

from collections.abc import Sequence

from msgspec.structs import replace

from papeles.decoding.spans import ArgumentSpan
from papeles.document import Layer, Sentence
from papeles.errors import PapelesError
from papeles.learners.boosting import Trees
from papeles.numbering import build_index
from papeles.syntax.frames import Predicate, Role, extract_predicates, replace_frames
from papeles.syntax.node import Node
from papeles.syntax.source_annotations import remove_source_roles
from papeles.syntax.trees import find_span_head
from papeles.systems.base import System
from papeles.systems.examples import StoredClassifier
from papeles.systems.labels import get_joint_labels
from papeles.systems.model_file import ModelFile
from papeles.systems.predicates import PredicateModel
from papeles.systems.stack import model2
from papeles.systems.stack.candidates import (
    NULL,
    PredicateInstance,
    Prediction,
    Proposal,
    group_by_sentence,
    list_instances,
)
from papeles.systems.stack.combination import Combiner, combine_by_votes
from papeles.systems.stack.features import build_feature_matrix
from papeles.systems.stack.lexicon import VerbLexicon
from papeles.systems.stack.model1 import KBestFrames, find_k_best_frames
from papeles.systems.stack.model3 import LinearModel
from papeles.systems.stack.patterns import apply_patterns
from papeles.systems.stack.reranker import Reranker

STEPS = {"model1": (False, False), "reranked": (True, False), "patterns": (True, True)}  # re-ranking, and patterns
BRANCHES = ("branch1", "model2", "model3")  # `branch1` is Model 1 with the steps selected in training
POOLED = {"combined": BRANCHES[:2], "extended": BRANCHES}  # the paper's combination, and ours
BASELINE_VOTES = {"recall": 1, "precision": 2}
STAGES = (*STEPS, *BRANCHES, *POOLED, *BASELINE_VOTES)


def replace_arguments(
    sentence: Sentence, spans: Proposal, heads: dict[ArgumentSpan, int | None] | None = None
) -> Sentence:
    """Replace the arguments of the sentence's predicates with `spans`."""
    roles: dict[int, list[Role]] = {frame.token: [] for frame in sentence.frames}
    for span in sorted(spans, key=lambda span: span.first):
        head = heads[span] if heads else find_span_head(sentence.tokens, span.first, span.last)
        roles[span.predicate].append(Role(span.label, head, None, (span.first, span.last)))
    predicates = [Predicate(frame.token, frame.lemma, frame.sense, roles[frame.token]) for frame in sentence.frames]
    return replace_frames(sentence, predicates, Layer.ROLES)


def _replace_senses(sentence: Sentence, senses: dict[int, str | None]) -> Sentence:
    predicates = [
        predicate._replace(sense=senses[predicate.token], lemma=Node(sentence.tokens, predicate.token).lemma)
        for predicate in extract_predicates(sentence)
    ]
    return replace_frames(sentence, predicates)


class StackSystem(System):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        parts = file.parts
        self.features, self.labels = build_index(parts["features"]), parts["labels"]
        self.trees = Trees(**parts["trees"])
        self.lexicon, self.reranker = VerbLexicon(*parts["lexicon"]), Reranker(parts["reranker"])
        self.patterns, self.columns = dict(parts["patterns"]), parts["columns"]
        self.memory, self.linear = StoredClassifier(parts["sisters"]), LinearModel(parts["linear"])
        self.predicates = PredicateModel(parts["predicates"])
        self.combiners: dict[str, Combiner] = {}  # built on first use, as training adds them last
        self.stage_settings = file.manifest.stages
        self.stage = self.stage_settings["final"]

    def stop_at(self, stage: str) -> None:
        if stage not in STAGES:
            raise PapelesError(f"there is no stage {stage!r}; choose from {', '.join(STAGES)}")
        self.stage = stage

    def can_label(self, sentence: Sentence) -> bool:
        return sentence.is_parsed and Layer.PREDICATES in sentence.layers and any(t.pos != "_" for t in sentence.tokens)

    def fill_missing_layers(self, sentence: Sentence, parsed: Sentence) -> Sentence:
        if not sentence.is_parsed:
            return parsed
        tokens = tuple(
            replace(token, lemma=t.lemma, pos=t.pos, feats=t.feats)
            for token, t in zip(sentence.tokens, parsed.tokens, strict=True)
        )
        return replace(sentence, tokens=tokens, frames=parsed.frames, layers=sentence.layers | Layer.PREDICATES)

    def predict_frames(self, instances: Sequence[PredicateInstance]) -> list[KBestFrames]:
        scores = self.trees.compute_scores(build_feature_matrix(instances, self.features))
        return find_k_best_frames(instances, scores, self.labels, self.lexicon)

    def predict_branch1(
        self, instances: Sequence[PredicateInstance], rerank: bool, patterns: bool
    ) -> list[list[Prediction]]:
        frames = self.predict_frames(instances)
        labels = self.reranker(instances, frames, self.lexicon) if rerank else [k_best.labels[0] for k_best in frames]
        if patterns:
            labels = [apply_patterns(*pair, self.patterns) for pair in zip(instances, labels, strict=True)]
        return list(map(KBestFrames.get_predictions, frames, labels, strict=True))

    def predict_branches(self, sentences: Sequence[Sentence], stages: Sequence[str]) -> list[tuple[Proposal, ...]]:
        """Return each sentence's arguments from each of `stages`, which all precede combination."""
        instances = list_instances(sentences)
        rows = [row for instance in instances for row in model2.extract_symbolic_features(instance)]

        def predict_stage(stage: str) -> list[list[Prediction]]:
            if stage == "model2":
                selected = [[row[column] for column in self.columns] for row in rows]
                return model2.expand_predictions(instances, self.memory(selected, NULL, self.threads))
            if stage == "model3":
                return model2.expand_predictions(instances, self.linear(instances, rows))
            steps = STEPS.get(stage) or (self.stage_settings["rerank"], self.stage_settings["patterns"])
            return self.predict_branch1(instances, *steps)

        outputs = [group_by_sentence(sentences, instances, predict_stage(stage)) for stage in stages]
        return list(zip(*outputs, strict=True))

    def predict_spans(self, sentences: Sequence[Sentence], stage: str) -> list[Proposal]:
        if stage in POOLED:
            if stage not in self.combiners:
                self.combiners[stage] = Combiner(self.file.parts[stage])
            return self.combiners[stage](sentences, self.predict_branches(sentences, POOLED[stage]))
        if stage in BASELINE_VOTES:
            outputs = self.predict_branches(sentences, POOLED["combined"])
            return [combine_by_votes(pair, BASELINE_VOTES[stage], self.stage_settings["ranks"]) for pair in outputs]
        return [proposal for (proposal,) in self.predict_branches(sentences, [stage])]

    def label(self, sentences: Sequence[Sentence], language: str | None = None) -> list[Sentence]:
        outputs = zip(sentences, self.predict_spans(sentences, self.stage), strict=True)
        labelled = [replace_arguments(remove_source_roles(sentence), spans) for sentence, spans in outputs]
        senses = self.predicates(labelled, [get_joint_labels(sentence) for sentence in labelled])
        return list(map(_replace_senses, labelled, senses, strict=True))
