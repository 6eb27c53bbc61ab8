"""Post-processing: word patterns that recover the times and places that Model 1 left unlabelled."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from papeles.syntax.roles import get_role_column
from papeles.systems.stack.candidates import NULL, PredicateInstance

MIN_PRECISION, MIN_MATCHES = 0.6, 2


def _list_patterns(instance: PredicateInstance, index: int) -> list[str]:
    """Return a candidate's patterns, the most specific first."""
    node = instance.candidates[index].node
    head, content = instance.tree.get_head(node).text.lower(), instance.tree.get_content_head(node)
    return [f"{head} {content.text.lower()}", f"{head} <{content.pos}>", head] if node.category == "sp" else [head]


def learn_patterns(examples: Iterable[tuple[PredicateInstance, Sequence[str]]]) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for instance, labels in examples:
        for index in instance.sibling_indices:
            for pattern in _list_patterns(instance, index):
                counts[pattern][labels[index]] += 1
    best = {pattern: labels.most_common(1)[0] for pattern, labels in counts.items()}
    return {
        pattern: label
        for pattern, (label, count) in best.items()
        if get_role_column(label) in ("time", "place")
        and count >= MIN_MATCHES
        and count > MIN_PRECISION * counts[pattern].total()
    }


def apply_patterns(instance: PredicateInstance, labels: Sequence[str], patterns: Mapping[str, str]) -> list[str]:
    result = list(labels)
    for index in instance.sibling_indices:
        if labels[index] == NULL:
            result[index] = next(
                (patterns[pattern] for pattern in _list_patterns(instance, index) if pattern in patterns), NULL
            )
    return result
