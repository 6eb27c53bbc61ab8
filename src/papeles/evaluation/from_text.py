"""Score an analysis of raw text, whose tokens and sentences need not be the gold ones. Every score is an F1."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from papeles.document import Document, Sentence
from papeles.evaluation import dependencies
from papeles.evaluation.alignment import IndexedText, align_words
from papeles.evaluation.dependencies import ScoringPolicy, get_scored_relation, get_sense_label, is_scored_subject
from papeles.evaluation.measures import Counts, Totals, compute_percentage, score_items
from papeles.evaluation.statistics import LabelCounts, ScoreStatistics

_KINDS = (
    "sentences", "tokens", "words", "tags", "features", "lemmas", "attached", "labelled", "predicates", "senses",
    "arguments", "spans",
)  # fmt: skip
_SENTENCES_PER_TEXT = 1000
_UNIVERSAL_FEATURES = frozenset(
    "PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree VerbForm Mood Tense Aspect "
    "Voice Evident Polarity Person Polite".split()
)

type Item = tuple[str, int, Hashable]  # a kind, a character offset, and the fields that must match


def iter_raw_texts(documents: Iterable[Document]) -> Iterator[str]:
    """Join a treebank's sentences into raw text, with a blank line after each one that lacks final punctuation."""
    pairs = enumerate((document, sentence) for document in documents for sentence in document.sentences)

    def get_text_key(pair: tuple[int, tuple[Document, Sentence]]) -> Hashable:
        number, (document, sentence) = pair
        return number // _SENTENCES_PER_TEXT if document.id == sentence.origin else str(document.id)

    for _, group in groupby(pairs, get_text_key):
        texts = (_get_raw_text(sentence) for _, (_, sentence) in group)
        yield "".join(text + (" " if text.rstrip('")»”').endswith((".", "?", "!")) else "\n\n") for text in texts)


def _get_raw_text(sentence: Sentence) -> str:
    text = sentence.text
    return text if "dialect" in sentence.tokens[0].extra else text.replace("'_", "'").replace("_", " ")


def _iter_word_items(text: IndexedText, word_ids: Sequence[Hashable], policy: ScoringPolicy) -> Iterator[Item]:
    yield from (("sentences", span[0], span) for span in text.bounds)
    yield from (("tokens", span[0], span) for span in {word.span for word in text.words})
    for word_id, (span, _, token, sentence, _) in zip(word_ids, text.words, strict=True):
        feats = [item for item in token.feats.items() if item[0] in _UNIVERSAL_FEATURES or not policy.universal]
        yield "words", span[0], word_id
        yield "tags", span[0], (word_id, token.pos)
        yield "features", span[0], (word_id, frozenset(feats))
        yield "lemmas", span[0], (word_id, token.lemma)
        if policy.punctuation or not dependencies.is_punctuation(token):
            word_index = text.word_indices.get((sentence, token.head or 0))
            head = (token.head == 0, None if word_index is None else word_ids[word_index])
            yield "attached", span[0], (word_id, head)
            yield "labelled", span[0], (word_id, head, get_scored_relation(token, policy))


def _iter_frame_items(text: IndexedText, word_ids: Sequence[Hashable], policy: ScoringPolicy) -> Iterator[Item]:
    for index, sentence in enumerate(text.sentences):
        for frame in sentence.frames:
            if frame.sense is None or (word_index := text.word_indices.get((index, frame.token))) is None:
                continue
            verb, offset = word_ids[word_index], text.words[word_index].span[0]
            yield "predicates", offset, verb
            yield "senses", offset, (verb, get_sense_label(frame))
            for argument in frame.arguments:
                if (head := text.word_indices.get((index, argument.head or 0))) is not None:
                    yield "arguments", offset, (verb, word_ids[head], argument.role)
                elif policy.dropped and is_scored_subject(argument):
                    yield "arguments", offset, (verb, None, argument.role)
                if span := argument.span and text.get_trimmed_span(index, *argument.span):
                    yield "spans", offset, (offset, span, argument.role)


def score_raw_text(
    gold: IndexedText, system: IndexedText, policy: ScoringPolicy
) -> tuple[ScoreStatistics, LabelCounts]:
    """Count each item under the gold sentence in which it starts, so that sentences can be resampled."""
    pairs, starts = align_words(gold, system), [start for start, _ in gold.bounds]
    unannotated = dependencies.find_unannotated_sentences(gold.sentences)

    def collect_items(text: IndexedText, word_ids: Sequence[int]) -> set[Item]:
        frame_items = _iter_frame_items(text, word_ids, policy)
        scored = (item for item in frame_items if bisect_right(starts, item[1]) - 1 not in unannotated)
        return {*_iter_word_items(text, word_ids, policy), *scored}

    # An aligned word has its gold index as its id, and any other word a unique negative one.
    expected = collect_items(gold, range(len(gold.words)))
    actual = collect_items(system, [pairs.get(index, -1 - index) for index in range(len(system.words))])
    expected_keys = {(kind, key) for kind, _, key in expected}
    correct = [item for item in actual if (item[0], item[2]) in expected_keys]
    zero_counts = {side + kind: 0 for kind in _KINDS for side in ("gold_", "system_", "")}
    counts: list[Counts] = [zero_counts.copy() for _ in starts]
    for side, items in (("gold_", expected), ("system_", actual), ("", correct)):
        for kind, offset, _ in items:
            counts[bisect_right(starts, offset) - 1][side + kind] += 1
    roles = LabelCounts()
    roles.add(*({key for kind, _, key in items if kind == "arguments"} for items in (expected, actual)))
    return ScoreStatistics.from_counts(counts, compute_scores), roles


def compute_scores(totals: Mapping[str, Totals]) -> dict[str, Totals]:
    f1_kinds = {"las": "labelled", "uas": "attached"} | {f"{kind[:-1]}_f1": kind for kind in _KINDS[:6]}
    return {
        **{name: score_items("", totals, kind)["_f1"] for name, kind in f1_kinds.items()},
        **score_items("predicate", totals, "predicates"),
        **score_items("argument", totals, "arguments"),
        **score_items("semantic", totals, "arguments", "senses"),
        **score_items("span", totals, "spans"),
        "sense_accuracy": compute_percentage(totals["senses"], totals["predicates"]),
    }
