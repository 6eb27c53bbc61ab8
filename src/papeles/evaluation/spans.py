"""Count what the CoNLL-2005 scorer `srl-eval.pl` counts: arguments with exactly the right span and label."""

from collections.abc import Mapping

from papeles.document import Sentence
from papeles.evaluation.measures import Counts, Totals, score_items

type Spans = tuple[tuple[int, int], ...]


def get_arguments(sentence: Sentence) -> set[tuple[int, Spans, str]]:
    """List predicate, spans and role. A `C-` piece continues the last argument with its label."""
    arguments = set()
    for frame in sentence.frames:
        pieces: list[tuple[str, list[tuple[int, int]]]] = []
        for span, role in sorted((a.span, a.role) for a in frame.arguments if a.span):
            earlier = [spans for label, spans in pieces if role == f"C-{label}"]
            if earlier:
                earlier[-1].append(span)
            else:
                pieces.append((role.removeprefix("C-"), [span]))
        arguments |= {(frame.token, tuple(spans), role) for role, spans in pieces if role != "V"}
    return arguments


def get_argument_sets(gold: Sentence, system: Sentence, elliptic: bool = True) -> list[set[tuple[int, Spans, str]]]:
    """Return both sides' arguments. A token is elliptic if either side says so, since a `props` file cannot."""
    excluded = {
        ((n, n),)
        for side in (gold, system)
        for n, token in enumerate(side.tokens, 1)
        if token.elliptic and not elliptic
    }
    return [{argument for argument in get_arguments(side) if argument[1] not in excluded} for side in (gold, system)]


def count_matches(gold: Sentence, system: Sentence, elliptic: bool = True) -> Counts:
    expected, predicted = get_argument_sets(gold, system, elliptic)
    return {
        "sentences": 1,
        "gold_spans": len(expected),
        "system_spans": len(predicted),
        "spans": len(expected & predicted),
    }


def compute_scores(totals: Mapping[str, Totals]) -> dict[str, Totals]:
    return score_items("span", totals, "spans")
