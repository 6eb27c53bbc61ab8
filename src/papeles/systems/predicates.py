"""Find predicates and their senses in a parsed sentence. Paper 1 describes neither, so both use its learner."""

from collections.abc import Sequence
from typing import Any

from papeles.document import Layer, Sentence
from papeles.syntax.node import Node, Relation, iter_nodes
from papeles.systems.examples import FeatureRow, StoredClassifier, store_examples
from papeles.systems.labels import JointLabel

YES, NO = "Y", "_"
_DIATHESIS_RELATIONS = (Relation.DIRECT_OBJECT, Relation.PASSIVE_MARKER, Relation.PRONOMINAL_MARKER)


def _extract_predicate_features(node: Node, labels: Sequence[JointLabel]) -> FeatureRow:
    children, following = node.children, node.next or Node(node.tokens, 1)
    has_roles = any(labels[child.number - 1][1] for child in children)
    return (
        node.lemma, node.pos, str(node.feats), labels[node.number - 1][0], str(has_roles), str(bool(children)),
        following.pos, str(following.feats),
    )  # fmt: skip


def _extract_sense_features(node: Node, labels: Sequence[JointLabel]) -> FeatureRow:
    arcs = sorted({labels[child.number - 1] for child in node.children})
    core_roles = " ".join(role for _, role in arcs if role and "argm" not in role.lower())
    relations = {relation for relation, _ in arcs}
    flags = [str(relation in relations) for relation in _DIATHESIS_RELATIONS]
    mood = node.feats.get("mood", node.pos) + node.pos
    return node.lemma, f"{node.lemma} {node.pos} {flags}", core_roles, mood, " ".join(flags)


def learn_predicates(sentences: Sequence[Sentence], labels: Sequence[Sequence[JointLabel]]) -> dict[str, Any]:
    tags = {Node(sentence.tokens, frame.token).pos for sentence in sentences for frame in sentence.frames}
    candidates, is_predicate, predicates, senses = [], [], [], []
    for sentence, arcs in zip(sentences, labels, strict=True):
        frames = {frame.token: frame for frame in sentence.frames}
        for node in iter_nodes(sentence.tokens):
            frame = frames.get(node.number)
            if node.pos in tags and Layer.PREDICATES in sentence.layers:
                candidates.append(_extract_predicate_features(node, arcs))
                is_predicate.append(YES if frame else NO)
            if frame and frame.sense is not None:
                predicates.append(_extract_sense_features(node, arcs))
                senses.append(frame.sense)
    return {
        "tags": sorted(tags),
        "finder": store_examples(candidates, is_predicate, k=5),
        "senses": store_examples(predicates, senses, k=7),
    }


class PredicateModel:
    def __init__(self, parts: dict[str, Any]) -> None:
        self.tags = set(parts["tags"])
        self.finder, self.senses = StoredClassifier(parts["finder"]), StoredClassifier(parts["senses"])

    def __call__(
        self, sentences: Sequence[Sentence], labels: Sequence[Sequence[JointLabel]]
    ) -> list[dict[int, str | None]]:
        """Map each sentence's predicates to their senses. Predicates that the input marks are kept."""
        candidates, predicates = list[tuple[int, Node]](), list[tuple[int, Node]]()
        for index, sentence in enumerate(sentences):
            if Layer.PREDICATES in sentence.layers:
                predicates += [(index, Node(sentence.tokens, frame.token)) for frame in sentence.frames]
            else:
                candidates += [(index, node) for node in iter_nodes(sentence.tokens) if node.pos in self.tags]
        predictions = self.finder([_extract_predicate_features(node, labels[index]) for index, node in candidates])
        predicates += [item for item, (label, _) in zip(candidates, predictions, strict=True) if label == YES]
        senses = self.senses([_extract_sense_features(node, labels[index]) for index, node in predicates])
        results: list[dict[int, str | None]] = [{} for _ in sentences]
        for (index, node), (sense, _) in zip(predicates, senses, strict=True):
            results[index][node.number] = sense
        return results
