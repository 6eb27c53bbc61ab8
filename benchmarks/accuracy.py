"""Score a built-in model for its card: python benchmarks/accuracy.py DATA [MODEL] [PART]

DATA holds ancora-es/PART, cess-ca/PART and, for PART `test`, samples/CoNLL2009-ST-Catalan-trial.txt.
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
from msgspec.structs import replace

import papeles
from papeles.evaluation import spans
from papeles.evaluation.statistics import ScoreStatistics, score_dependencies
from papeles.syntax.trees import find_span_head

UNACCENTED = str.maketrans("áéíóúüÁÉÍÓÚÜ", "aeiouuAEIOUU")
NOISE = {"No accents": lambda text: text.translate(UNACCENTED), "Lower case": str.lower, "Capitals": str.upper}


def print_scores(title, statistics, *measures):
    scores, intervals = statistics.compute_scores(), statistics.compute_intervals()
    figures = (f"{name} {scores[name]:.2f} ({intervals[name][0]:.1f} to {intervals[name][1]:.1f})" for name in measures)
    print(f"{title}: {', '.join(figures)}", flush=True)


def print_scores_by_domain(title, statistics, documents, *measures):
    in_3lb = np.array(["3LB" in document.id for document in documents for _ in document.sentences])
    for name, selection in (("all", slice(None)), ("news", ~in_3lb), ("3LB", in_3lb)):
        print_scores(
            f"{title}, {name}",
            ScoreStatistics(statistics.names, statistics.counts[selection], statistics.formula),
            *measures,
        )


def convert_to_prose(document):
    """Run the sentences together. Only one with no final stop keeps its line end, which then reads as a blank line."""
    text = list(document.text.replace("_", " "))
    shifts, shift = [], 0
    for sentence in document.sentences:
        shifts.append(shift)
        if sentence.end < len(text):
            ended = sentence.text.rstrip('")').endswith((".", "?", "!"))
            text[sentence.end] = " " if ended else "\n\n"
            shift += not ended
    return "".join(text), shifts


def collect_arguments(frames, shift=0):
    return {(f.start + shift, a.role, a.start + shift, a.end + shift) for f in frames for a in f.arguments if a.text}


def collect_chains(sentence):
    """Map each token's offset to the coreference chains of the phrases that it heads."""
    result = {}
    for node in sentence.tree.walk():
        if node.entity:
            result.setdefault(find_span_head(sentence.tokens, node.first, node.last), set()).add(node.entity)
    return result


def count_referents(sentence, shift, document, counts):
    """Judge the pronouns and elliptic subjects that the treebank puts in a chain."""
    chains, tokens = collect_chains(sentence), sentence.tokens
    by_offset = {tokens[n - 1].start + shift: own for n, own in chains.items() if not tokens[n - 1].elliptic}
    result = {frame.start: (own, frame) for own in document.sentences for frame in own.frames}
    for frame in sentence.frames:
        verb = tokens[frame.token - 1]
        is_conjunct = verb.relation == "S" and verb.head < frame.token and tokens[verb.head - 1].pos == "v"
        for argument in frame.arguments:
            inside = range(argument.span[0], argument.span[1] + 1)
            relatives = [n for n in inside if tokens[n - 1].feats.get("postype") == "relative" and n < frame.token]
            if argument.text is None and is_conjunct and argument.head in chains:
                kind, expected_chains = "coordination", chains[argument.head]
                findable = any(
                    expected_chains & own for offset, own in by_offset.items() if offset < frame.start + shift
                )
            elif (
                relatives
                and len(inside) <= 5
                and (expected_chains := chains.get(relatives[0]) or chains.get(argument.head))
            ):
                kind, findable = "relatives", True
            else:
                continue
            counts[kind, "findable"] += findable
            own, predicted = result.get(frame.start + shift, (None, None))
            for other in predicted.arguments if predicted else ():
                overlaps = (
                    other.text
                    and argument.text
                    and other.start < argument.end + shift
                    and argument.start + shift < other.end
                )
                if other.referent and (overlaps or other.text is argument.text is None):
                    counts[kind, "given"] += 1
                    counts[kind, "right"] += bool(
                        expected_chains & by_offset.get(own.tokens[other.referent.head - 1].start, set())
                    )


def score_raw_text(nlp, documents):
    prose = [convert_to_prose(document) for document in documents]
    rows, judged, counts = [], [], Counter()
    for gold, (_, shifts), result in zip(documents, prose, nlp.pipe(text for text, _ in prose), strict=True):
        lemmas = {token.start: token.lemma for sentence in result.sentences for token in sentence.tokens}
        starts = {sentence.start for sentence in result.sentences}
        counts["boundaries"] += len(starts) + len(shifts)
        for sentence, shift in zip(gold.sentences, shifts, strict=True):
            frames = [frame for frame in result.frames if sentence.start <= frame.start - shift < sentence.end]
            expected, proposed = collect_arguments(sentence.frames, shift), collect_arguments(frames)
            rows.append({"gold_spans": len(expected), "system_spans": len(proposed), "spans": len(expected & proposed)})
            scored = [(f, a) for f in frames for a in f.arguments if a.text]
            judged += [(a.score, (f.start, a.role, a.start, a.end) in expected) for f, a in scored]
            counts["right boundaries"] += 2 * (sentence.start + shift in starts)
            counts.update(("lemma", lemmas.get(t.start + shift) == t.lemma) for t in sentence.tokens if t.pos == "v")
            count_referents(sentence, shift, result, counts)
    print_scores_by_domain(
        "Spanish raw text", ScoreStatistics.from_counts(rows, spans.compute_scores), documents, "span_f1"
    )
    print(f"Sentence F1: {100 * counts['right boundaries'] / counts['boundaries']:.2f}")
    print(f"Verb lemmas: {100 * counts['lemma', True] / (counts['lemma', True] + counts['lemma', False]):.2f}")
    for kind in ("relatives", "coordination"):
        right, given, findable = (counts[kind, name] for name in ("right", "given", "findable"))
        print(
            f"Referents of {kind}: precision {100 * right / given:.1f} of {given}, recall {100 * right / findable:.1f}"
        )
    scores, outcomes = np.array(judged).T
    bins = np.minimum(scores * 10, 9).astype(int)
    print(f"Calibration error: {100 * np.abs(np.bincount(bins, scores - outcomes)).sum() / len(scores):.1f} points")
    for threshold in (0.5, 0.7, 0.9):
        kept = scores >= threshold
        print(f"  score ≥ {threshold}: {kept.mean():.0%} of arguments, {outcomes[kept].mean():.1%} right")


def score_noisy_text(nlp, documents):
    for name, add_noise in NOISE.items():
        spans, starts = Counter(), Counter()
        prose = [convert_to_prose(document) for document in documents]
        for gold, (_, shifts), result in zip(
            documents, prose, nlp.pipe(add_noise(text) for text, _ in prose), strict=True
        ):
            shifted = list(zip(gold.sentences, shifts, strict=True))
            expected = set().union(*(collect_arguments(sentence.frames, shift) for sentence, shift in shifted))
            for counts, actual, reference in (
                (spans, collect_arguments(result.frames), expected),
                (starts, {s.start for s in result.sentences}, {s.start + shift for s, shift in shifted}),
            ):
                counts.update(right=2 * len(actual & reference), total=len(actual) + len(reference))
        span_f1, sentence_f1 = (100 * counts["right"] / counts["total"] for counts in (spans, starts))
        print(f"{name}: span F1 {span_f1:.2f}, sentence F1 {sentence_f1:.2f}", flush=True)


def score_gold_tokens(nlp, gold):
    forms = (replace(s, tokens=tuple(papeles.Token(t.text, t.start, t.end) for t in s.tokens)) for s in gold)
    return score_dependencies(gold, nlp.label(forms))


def main(data, model="fast", part="test"):
    nlp, data = papeles.load(model, layers="roles"), Path(data)
    documents = list(papeles.read_documents(data / "ancora-es" / part))
    spanish = [sentence for document in documents for sentence in document.sentences]
    measures = ("las", "argument_f1", "semantic_f1", "sense_accuracy")
    print_scores_by_domain("Spanish tokens", score_gold_tokens(nlp, spanish), documents, *measures)
    score_raw_text(nlp, documents)
    score_noisy_text(nlp, documents)
    print_scores("Catalan tokens", score_gold_tokens(nlp, list(papeles.read(data / "cess-ca" / part))), "las")
    if part == "test":
        trial = list(papeles.read(data / "samples/CoNLL2009-ST-Catalan-trial.txt"))
        print_scores("Catalan trial file", score_gold_tokens(nlp, trial), *measures)


if __name__ == "__main__":
    main(*sys.argv[1:])
