"""Score analyses against a treebank, as `papeles evaluate` does."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs

from papeles.document import Document, Sentence
from papeles.errors import FormatError
from papeles.evaluation import dependencies, entities, from_text, spans
from papeles.evaluation.alignment import IndexedText
from papeles.evaluation.dependencies import ScoringPolicy
from papeles.evaluation.measures import Counts, Totals
from papeles.evaluation.statistics import LabelCounts, ScoreStatistics, pair_for_scoring
from papeles.io.common import get_sentences
from papeles.io.inputs import Inputs, ReadOptions
from papeles.io.registry import SPAN_FORMATS
from papeles.io.treebanks.props import get_target_lemma
from papeles.syntax.frames import remove_nominal_frames
from papeles.syntax.pairing import pair_sentences
from papeles.syntax.ud.conversion import convert_to_ud, iter_extended_sentences, tokenize_unparsed
from papeles.syntax.ud.scheme import SCHEMES, UD, detect_scheme

type Parser = Callable[[Iterable[str]], Iterable[Document]]
_SENSE_METRICS = ("sense", "semantic", "macro", "micro", "proposition", "exact_match")
_ROLE_METRICS = (*_SENSE_METRICS, "argument", "span", "predicate")


def _detect_scheme(sentences: Sequence[Sentence]) -> str | None:
    return next((detect_scheme(sentence) for sentence in sentences if sentence.is_parsed), None)


def _convert_to_ud(document: Document) -> Iterator[Sentence]:
    sentences = convert_to_ud(map(remove_nominal_frames, iter_extended_sentences(document)))
    return (sentence if sentence.is_parsed else tokenize_unparsed(sentence) for sentence in sentences)


def _check_schemes(gold: Sequence[Sentence], system: Sequence[Sentence]) -> None:
    expected, actual = _detect_scheme(gold), _detect_scheme(system)
    if expected and actual and expected != actual:
        raise FormatError(
            f"the schemes differ: the gold trees are in {SCHEMES[expected]}, and those at {system[0].origin} in "
            f"{SCHEMES[actual]}; `papeles convert --scheme ud` converts AnCora's"
        )


def _keep_gold_targets(gold: Sentence, system: Sentence) -> Sentence:
    """`srl-eval.pl` ignores a predicate that the gold file lacks, or has under another lemma."""
    targets = {(frame.token, get_target_lemma(gold, frame)) for frame in gold.frames}
    frames = tuple(frame for frame in system.frames if (frame.token, get_target_lemma(system, frame)) in targets)
    return structs.replace(system, frames=frames)


def _score_by_tokens(
    gold: Sequence[Sentence], system: Sequence[Sentence], formats: set[str], policy: ScoringPolicy
) -> tuple[ScoreStatistics, LabelCounts]:
    """Span formats get only span scores. Other formats get dependency scores too."""
    roles, by_span = LabelCounts(), not formats.isdisjoint(SPAN_FORMATS)

    def iter_counts() -> Iterator[Counts]:
        for expected, actual in pair_for_scoring(gold, system):
            pair = expected, _keep_gold_targets(expected, actual) if "props" in formats else actual
            if by_span:
                roles.add(*spans.get_argument_sets(*pair, policy.elliptic))
                yield spans.count_matches(*pair, policy.elliptic)
            else:
                roles.add(*(dependencies.get_arguments(sentence, policy.dropped) for sentence in pair))
                yield spans.count_matches(*pair, policy.elliptic) | dependencies.count_matches(*pair, policy)

    def compute_scores(totals: Mapping[str, Totals]) -> dict[str, Totals]:
        return ({} if by_span else dependencies.compute_scores(totals)) | spans.compute_scores(totals)

    return ScoreStatistics.from_counts(iter_counts(), compute_scores), roles


def _has_different_tokens(gold: Sequence[Sentence], system: Sequence[Sentence]) -> bool:
    """Return whether two files tokenize one text differently. Raise `FormatError` if the texts themselves differ."""
    try:
        sum(1 for _ in pair_sentences(gold, system))
    except FormatError as error:
        expected, actual = IndexedText(gold), IndexedText(system)
        if expected.characters != actual.characters:
            raise _describe_first_difference(expected, actual, error) from None
        return True
    return False


def _describe_first_difference(gold: IndexedText, system: IndexedText, token_error: FormatError) -> FormatError:
    pairs = enumerate(zip(gold.characters, system.characters, strict=False))
    offset = next((index for index, (a, b) in pairs if a != b), min(len(gold.characters), len(system.characters)))
    before = [[word.span for word in text.words if word.span[1] <= offset] for text in (gold, system)]
    if before[0] == before[1] or "wordless" in (*gold.words[0].token.extra, *system.words[0].token.extra):
        return token_error
    word = system.words[min(len(before[1]), len(system.words) - 1)]
    expected, actual = (text.characters[offset : offset + 20] for text in (gold, system))
    origin = system.sentences[word.sentence].origin or "the parsed text"
    return FormatError(f"{origin}: the text differs from the gold one, with {actual!r} for {expected!r}")


def _get_unavailable_metrics(gold: Sequence[Sentence]) -> tuple[str, ...]:
    """Return substrings of the names of the scores for which `gold` has no annotation."""
    frames = [frame for sentence in gold for frame in sentence.frames]
    if not any(frame.sense or frame.arguments for frame in frames):
        return _ROLE_METRICS
    return () if any(frame.sense for frame in frames) else _SENSE_METRICS


def compare_sentences(
    gold: Sequence[Sentence], systems: Sequence[Sequence[Sentence]], formats: set[str], policy: ScoringPolicy
) -> dict[str, Any]:
    """Score the first system, and test it against the second if there is one."""
    if formats.isdisjoint(SPAN_FORMATS):
        for system in systems:
            _check_schemes(gold, system)
    differing = [system for system in systems if _has_different_tokens(gold, system)]
    is_raw = "text" in formats or bool(differing)
    subjects = (a for s in gold for f in s.frames for a in f.arguments if dependencies.is_scored_subject(a))
    dropped = policy.elliptic and any(is_raw or argument.head is None for argument in subjects)
    policy = replace(policy, dropped=dropped, universal=_detect_scheme(gold) == UD)
    (statistics, roles), *others = (
        from_text.score_raw_text(IndexedText(gold), IndexedText(system), policy)
        if is_raw
        else _score_by_tokens(gold, system, formats, policy)
        for system in systems
    )
    unavailable = _get_unavailable_metrics(gold)

    def keep_available(scores: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in scores.items() if not any(word in name for word in unavailable)}

    report = keep_available(statistics.compute_scores())
    report["intervals"], report["counts"] = keep_available(statistics.compute_intervals()), statistics.get_totals()
    report["roles"] = {} if unavailable == _ROLE_METRICS else roles.to_table()
    report["aligned"] = "characters" if is_raw else "tokens"
    for other, _ in others:
        report["against"] = keep_available(statistics.compare_with(other))
    return report


def evaluate(
    gold: Path,
    predicted: Path | Parser,
    against: Path | None = None,
    policy: ScoringPolicy | None = None,
    options: ReadOptions | None = None,
) -> dict[str, Any]:
    """`predicted` is a system's output, or a parser such as `nlp.pipe`, which is given the treebank's raw text."""
    formats: set[str] = set()

    def read_file(path: Path) -> list[Document]:
        with Inputs([path], options) as inputs:
            formats.update(inputs.get_format(source) for source in inputs.sources)
            return list(inputs.documents())

    def list_sentences(documents: Iterable[Document]) -> list[Sentence]:
        return [sentence for document in documents for sentence in get_sentences(document)]

    treebank = read_file(gold)
    expected = list_sentences(treebank)
    if callable(predicted):
        if "props" in formats:
            raise FormatError(f"{gold}: a props file has no words to parse")
        formats.add("text")
        documents = list(predicted(from_text.iter_raw_texts(treebank)))
        actual = list_sentences(documents)
        if _detect_scheme(expected) == UD:
            actual = [sentence for document in documents for sentence in _convert_to_ud(document)]
    else:
        actual = list_sentences(documents := read_file(predicted))
    other_documents = [read_file(against)] if against else []
    systems = [actual, *map(list_sentences, other_documents)]
    report = compare_sentences(expected, systems, formats, policy or ScoringPolicy())
    entities.add_to_report(report, treebank, [documents, *other_documents])
    return report
