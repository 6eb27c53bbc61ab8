"""Count what the CoNLL-2009 scorer `eval09.pl` counts, a sentence at a time, and compute its scores from the sums."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from papeles.document import Argument, Frame, Layer, Sentence, Token
from papeles.evaluation.measures import Counts, Totals, compute_f1, compute_percentage, compute_precision_recall_f1


@dataclass(frozen=True)
class ScoringPolicy:
    punctuation: bool = True
    elliptic: bool = True
    dropped: bool = False  # score the roles of dropped subjects that have no token, as on UD's empty nodes
    universal: bool = False  # `nsubj:pass` counts as `nsubj`, as in UD's own scorer


OFFICIAL = ScoringPolicy()


def is_punctuation(token: Token) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in token.text)


def get_scored_relation(token: Token, policy: ScoringPolicy) -> str | None:
    return token.relation.partition(":")[0] if policy.universal and token.relation else token.relation


def is_scored_subject(argument: Argument) -> bool:
    """The treebanks mark a dropped subject only on a finite verb."""
    return argument.text is None and argument.person is not None and not argument.clitic


def get_sense_label(frame: Frame) -> str:
    """The text after the dot if PRED has exactly one, else all of PRED. Numbers compare as numbers."""
    if not frame.sense or "." in frame.lemma:
        return f"{frame.lemma}.{frame.sense}".rstrip(".")
    return frame.sense.lstrip("0") if frame.sense.isdecimal() else frame.sense


def find_unannotated_sentences(gold: Sequence[Sentence]) -> set[int]:
    """Return the indexes of sentences whose roles are unknown, if others have roles. Their frames are not scored."""
    indexes = {index for index, sentence in enumerate(gold) if Layer.ROLES not in sentence.layers}
    return indexes if len(indexes) < len(gold) else set()


def get_arguments(sentence: Sentence, dropped: bool = False) -> set[tuple[int, int, str]]:
    """List predicate, head and role. With `dropped`, a subject that has no token has the head 0."""
    arguments = ((f.token, a) for f in sentence.frames if f.sense is not None for a in f.arguments)
    return {(verb, a.head or 0, a.role) for verb, a in arguments if a.head or (dropped and is_scored_subject(a))}


def _get_propositions(sentence: Sentence) -> set[tuple[int, str, frozenset[tuple[int | None, str]]]]:
    frames = (frame for frame in sentence.frames if frame.sense is not None)
    return {(f.token, get_sense_label(f), frozenset((a.head, a.role) for a in f.arguments if a.head)) for f in frames}


def count_matches(gold: Sentence, system: Sentence, policy: ScoringPolicy = OFFICIAL) -> Counts:
    pairs = [
        (expected, actual)
        for expected, actual in zip(gold.tokens, system.tokens, strict=True)
        if policy.punctuation or not is_punctuation(expected)
    ]
    same_relation = [(a, b) for a, b in pairs if get_scored_relation(a, policy) == get_scored_relation(b, policy)]
    labelled = sum(a.head == b.head for a, b in same_relation)
    gold_arguments, system_arguments = get_arguments(gold, policy.dropped), get_arguments(system, policy.dropped)
    gold_arcs, system_arcs = (Counter(argument[:2] for argument in side) for side in (gold_arguments, system_arguments))
    gold_frames, system_frames = _get_propositions(gold), _get_propositions(system)
    return {
        "sentences": 1,
        "tokens": len(pairs),
        "labelled": labelled,
        "attached": sum(a.head == b.head for a, b in pairs),
        "relations": len(same_relation),
        "gold_arguments": len(gold_arguments),
        "system_arguments": len(system_arguments),
        "arguments": len(gold_arguments & system_arguments),
        "unlabelled_arguments": (gold_arcs & system_arcs).total(),
        "gold_predicates": len(gold_frames),
        "system_predicates": len(system_frames),
        "predicates": len({frame[0] for frame in gold_frames} & {frame[0] for frame in system_frames}),
        "senses": len({frame[:2] for frame in gold_frames} & {frame[:2] for frame in system_frames}),
        "propositions": len(gold_frames & system_frames),
        "exact_syntax": labelled == len(pairs),
        "exact_semantics": gold_frames == system_frames,
        "exact": labelled == len(pairs) and gold_frames == system_frames,
    }


def compute_scores(totals: Mapping[str, Totals]) -> dict[str, Totals]:
    """Return percentages. Each of `totals` may be an array, with an item for each resampling."""
    predicates = totals["system_predicates"], totals["gold_predicates"]
    arguments = totals["system_arguments"], totals["gold_arguments"]
    predicted, expected, token_count = arguments[0] + predicates[0], arguments[1] + predicates[1], totals["tokens"]
    scores = {
        "las": compute_percentage(totals["labelled"], token_count),
        "uas": compute_percentage(totals["attached"], token_count),
        "label_accuracy": compute_percentage(totals["relations"], token_count),
        **compute_precision_recall_f1("argument", totals["arguments"], *arguments),
        "sense_accuracy": compute_percentage(totals["senses"], totals["predicates"]),
        **compute_precision_recall_f1("proposition", totals["propositions"], *predicates),
    }
    for prefix, arcs, roles in (
        ("", totals["labelled"], totals["arguments"] + totals["senses"]),
        ("unlabelled_", totals["attached"], totals["unlabelled_arguments"] + totals["predicates"]),
    ):
        scores |= compute_precision_recall_f1(f"{prefix}semantic", roles, predicted, expected)
        syntax = compute_percentage(arcs, token_count)
        precision, recall = scores[f"{prefix}semantic_precision"], scores[f"{prefix}semantic_recall"]
        scores |= compute_f1(f"{prefix}macro", (precision + syntax) / 2, (recall + syntax) / 2)
        micro_counts = roles + arcs, predicted + token_count, expected + token_count
        scores |= compute_precision_recall_f1(f"{prefix}micro", *micro_counts)
    for name in ("exact_syntax", "exact_semantics", "exact"):
        scores[f"{name}_match"] = compute_percentage(totals[name], totals["sentences"])
    return scores
