"""Score names and coreference. The two sides have one text, but need not have the same tokens or sentences."""

from bisect import bisect_right
from collections.abc import Hashable, Iterator, Sequence
from itertools import accumulate, compress
from typing import Any

from papeles.document import Document, Layer
from papeles.evaluation import coreference
from papeles.evaluation.alignment import IndexedText
from papeles.evaluation.measures import score_items
from papeles.evaluation.statistics import ScoreStatistics
from papeles.syntax.mention_heads import iter_chains

type Item = tuple[int, Hashable]  # a character offset, and the other fields that must match


def iter_statistics(gold: Sequence[Document], *systems: Sequence[Document]) -> Iterator[list[ScoreStatistics]]:
    """For each layer that all sides have, yield each system's statistics, over the text where the gold has it."""
    scorers = [
        score
        for layer, score in ((Layer.NAMES, _score_names), (Layer.ENTITIES, _score_coreference))
        if all(any(layer in s.layers for document in side for s in document.sentences) for side in (gold, *systems))
    ]
    sides = [*map(_Analysis, (gold, *systems))] if scorers else []
    return ([score(sides[0], side) for side in sides[1:]] for score in scorers)


def add_to_report(report: dict[str, Any], gold: Sequence[Document], systems: Sequence[Sequence[Document]]) -> None:
    """Add the first system's scores to `report`, and its tests against the second if there is one."""
    for statistics, *others in iter_statistics(gold, *systems):
        report |= statistics.compute_scores()
        report["intervals"] |= statistics.compute_intervals()
        for other in others:
            report["against"] |= statistics.compare_with(other)


class _Analysis:
    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.text = IndexedText([sentence for document in documents for sentence in document.sentences])
        self.first_sentences = [0, *accumulate(len(document.sentences) for document in documents)]

    def iter_names(self) -> Iterator[Item]:
        for index, sentence in enumerate(self.text.sentences):
            for name in sentence.names:
                inside = [n for n, t in enumerate(sentence.tokens, 1) if t.start < name.end and name.start < t.end]
                if span := inside and self.text.get_trimmed_span(index, inside[0], inside[-1]):
                    yield span[0], (span[1], name.type)

    def iter_chains(self) -> Iterator[set[Item]]:
        """A mention is identified by its head. If two chains contain it, only the first keeps it."""
        seen, indices = set[Item](), self.text.word_indices
        for first, document in zip(self.first_sentences, self.documents, strict=False):
            for heads in iter_chains(document):
                positions = ((indices.get((first + head.sentence, head.token)), head.kind) for head in heads)
                chain: set[Item] = {(self.text.words[n].span[0], kind) for n, kind in positions if n is not None}
                yield chain - seen
                seen |= chain


def _score_names(gold: _Analysis, system: _Analysis) -> ScoreStatistics:
    """A name is correct if its span and its type are. Each gold sentence is a unit of resampling."""
    starts = [start for start, _ in gold.text.bounds]
    expected, actual = set(gold.iter_names()), set(system.iter_names())
    counts = [dict.fromkeys(("names", "system_names", "gold_names"), 0) for _ in starts]
    for kind, items in zip(counts[0], (expected & actual, actual, expected), strict=True):
        for offset, _ in items:
            counts[bisect_right(starts, offset) - 1][kind] += 1
    annotated = [
        row for row, sentence in zip(counts, gold.text.sentences, strict=True) if Layer.NAMES in sentence.layers
    ]
    return ScoreStatistics.from_counts(annotated, lambda totals: score_items("name", totals, "names"))


def _score_coreference(gold: _Analysis, system: _Analysis) -> ScoreStatistics:
    """Chains of one mention are left out, as in the CRAC shared tasks. Each gold document is a unit of resampling."""
    pairs = [pair for pair in zip(gold.first_sentences, gold.documents, strict=False) if pair[1].sentences]
    starts = [gold.text.bounds[first][0] for first, _ in pairs]
    chains: list[tuple[list[set[Item]], list[set[Item]]]] = [([], []) for _ in pairs]
    for side_index, side in enumerate((gold, system)):
        for chain in side.iter_chains():
            if len(chain) > 1:
                chains[bisect_right(starts, min(offset for offset, _ in chain)) - 1][side_index].append(chain)
    annotated = (any(Layer.ENTITIES in s.layers for s in document.sentences) for _, document in pairs)
    counts = [coreference.count_matches(*pair) for pair in compress(chains, annotated)]
    return ScoreStatistics.from_counts(counts, coreference.compute_scores)
