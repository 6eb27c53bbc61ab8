"""Model 2: memory-based classification of the predicate's siblings, with features of their whole clause."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from papeles.learners import MemoryClassifier
from papeles.progress import track_progress
from papeles.syntax.node import Pos
from papeles.systems.stack.candidates import NULL, PredicateInstance, Prediction
from papeles.systems.stack.features import get_fine_tag

SETTINGS: dict[str, Any] = {"k": 11, "metric": "jeffrey", "weighting": "gain-ratio", "vote": "inverse-linear"}
_POSITION_FUNCTIONS = ("suj", "cag", "cd", "ci", "atr", "cpred", "creg")
BASIC_FEATURES = ("function", "head lemma", "head tag", "verb lemma", "verb tag")
FEATURES = (
    *BASIC_FEATURES, "verb with function", "verb with function and clause", "function with preposition",
    "content lemma", "function with content", "function with clause", "category", "voice", "verbal se", "side",
    "preposition", "content tag", *(f"{function} position" for function in _POSITION_FUNCTIONS), "adjuncts", "sisters",
    "agreement", "content gender and number", "content tags", "first word", "tag before", "tag after",
    "verb form", "content ending",
)  # fmt: skip
_CONTENT_POS = frozenset({Pos.NOUN, Pos.VERB, Pos.ADJECTIVE, Pos.ADVERB, Pos.DATE, Pos.NUMBER})
SELECTION_ROWS, SELECTION_FOLDS, TEST_ROWS_PER_FOLD = 30_000, 10, 600


def extract_symbolic_features(instance: PredicateInstance) -> Iterator[tuple[str, ...]]:
    """Yield a row of `FEATURES` for each candidate in `instance.argument_indices`."""
    tree, verb, tokens, siblings = instance.tree, instance.verb, instance.tree.tokens, instance.clause.children
    sides = {child.function: "<" if child.last < instance.number else ">" for child in siblings}
    positions = [sides.get(function, "-") for function in _POSITION_FUNCTIONS]
    se = next((child.function or "pronominal" for child in siblings if child.category.startswith("morfema")), "-")
    clause = f"{instance.voice} {se} {'cd' in sides}"
    for index in instance.argument_indices:
        node = instance.candidates[index].node
        head, content = tree.get_head(node), tree.get_content_head(node)
        function, preposition = node.function or f"no {node.category}", head.lemma if node.category == "sp" else "-"
        marked_function = f"{function} {preposition}"
        content_tags = "".join(
            [t.pos for t in tokens[node.first - 1 : min(node.last, node.first + 5)] if t.pos in _CONTENT_POS]
        )
        yield (
            function, head.lemma, get_fine_tag(head), verb.lemma, get_fine_tag(verb),
            f"{verb.lemma} {marked_function}", f"{verb.lemma} {marked_function} {clause}", marked_function,
            content.lemma, f"{marked_function} {content.lemma}", f"{function} {clause}", node.category,
            instance.voice, se, "<" if node.last < instance.number else ">", preposition, get_fine_tag(content),
            *positions, str(instance.functions.count("cc")), str(len(siblings)),
            str(content.feats.get("num") == verb.feats.get("num")),
            content.feats.get("gen", "") + content.feats.get("num", ""), content_tags,
            tokens[node.first - 1].text.lower(), tokens[node.first - 2].pos if node.first > 1 else "",
            tokens[node.last].pos if node.last < len(tokens) else "", verb.text.lower(), content.lemma[-3:],
        )  # fmt: skip


def select_features(rows: np.ndarray, labels: np.ndarray) -> list[int]:
    """Start from the basic features, and keep each further one that raises cross-validated accuracy."""
    rows, labels = rows[:SELECTION_ROWS], labels[:SELECTION_ROWS]
    folds = np.array_split(np.arange(len(rows)), min(SELECTION_FOLDS, len(rows)))

    def count_correct(columns: list[int]) -> int:
        total = 0
        for fold in folds:
            test_rows = fold[:: -(-len(fold) // TEST_ROWS_PER_FOLD)]
            classifier = MemoryClassifier(**SETTINGS).fit(np.delete(rows[:, columns], fold, 0), np.delete(labels, fold))
            total += int((classifier.predict(rows[test_rows][:, columns]) == labels[test_rows]).sum())
        return total

    selected = list(range(len(BASIC_FEATURES)))
    best = count_correct(selected)
    for feature in track_progress(range(len(BASIC_FEATURES), len(FEATURES)), "Selecting Model 2's features"):
        if (score := count_correct([*selected, feature])) > best:
            selected, best = [*selected, feature], score
    return selected


def expand_predictions(
    instances: Sequence[PredicateInstance], predictions: Sequence[Prediction]
) -> list[list[Prediction]]:
    """Expand `predictions`, which cover each instance's `argument_indices`, with `NULL` for its other candidates."""
    remaining, results = iter(predictions), []
    for instance in instances:
        expanded: list[Prediction] = [(NULL, None)] * len(instance.candidates)
        for index in instance.argument_indices:
            expanded[index] = next(remaining)
        results.append(expanded)
    return results
