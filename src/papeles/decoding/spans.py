"""The best consistent set of scored arguments in a sentence, by CKY over their boundaries (Surdeanu et al. 2007).

One predicate's arguments may not overlap or repeat a number. Those of different predicates may nest but not cross. A
chart cell keeps its best set for each combination of predicates and numbers used, which makes the search exact. Only
arguments linked by conflicts are searched together, so cells stay small; a cell is pruned to `BEAM_SIZE` entries.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import combinations
from typing import NamedTuple

BEAM_SIZE = 256


class ArgumentSpan(NamedTuple):
    predicate: int
    first: int
    last: int
    slot: int | None  # the argument's number
    label: str


def has_conflict(a: ArgumentSpan, b: ArgumentSpan) -> bool:
    overlap = a.first <= b.last and b.first <= a.last
    if a.predicate == b.predicate:
        return overlap or (a.slot is not None and a.slot == b.slot)
    return overlap and (a.first - b.first) * (a.last - b.last) > 0


def select_greedily(spans: Iterable[ArgumentSpan]) -> list[ArgumentSpan]:
    accepted: list[ArgumentSpan] = []
    for span in spans:
        if not any(has_conflict(span, other) for other in accepted):
            accepted.append(span)
    return accepted


def decode_consistent_spans(scores: dict[ArgumentSpan, float]) -> list[ArgumentSpan]:
    groups = {span: [span] for span, score in scores.items() if score > 0}
    for a, b in combinations(groups, 2):
        if has_conflict(a, b) and groups[a] is not groups[b]:
            merged = groups[a] + groups[b]
            groups.update(dict.fromkeys(merged, merged))
    distinct_groups = (group for span, group in groups.items() if span is group[0])
    return [span for group in distinct_groups for span in (group if len(group) == 1 else _search_chart(group, scores))]


# Maps the predicates and (predicate, slot) pairs used to the best score and its spans.
type Cell = dict[frozenset[Hashable], tuple[float, tuple[ArgumentSpan, ...]]]


def _search_chart(spans: Sequence[ArgumentSpan], scores: dict[ArgumentSpan, float]) -> tuple[ArgumentSpan, ...]:
    def update_cell(cell: Cell, used: frozenset[Hashable], score: float, chosen: tuple[ArgumentSpan, ...]) -> None:
        if used not in cell or score > cell[used][0]:
            cell[used] = score, chosen

    def prune_cell(cell: Cell) -> Cell:
        return cell if len(cell) <= BEAM_SIZE else dict(sorted(cell.items(), key=lambda item: -item[1][0])[:BEAM_SIZE])

    @cache
    def compute_cell(first: int, last: int) -> Cell:
        """Return the best sets within `first` to `last`, including spans that cover exactly that range."""
        cell = dict(combine_adjacent(first, last, last - 1))
        for span in spans:
            if (span.first, span.last) == (first, last):
                keys = {span.predicate} if span.slot is None else {span.predicate, (span.predicate, span.slot)}
                for used, (score, chosen) in list(cell.items()):
                    if span.predicate not in used:
                        update_cell(cell, used | keys, score + scores[span], (*chosen, span))
                cell = prune_cell(cell)
        return cell

    @cache
    def combine_adjacent(first: int, last: int, max_end: int) -> Cell:
        """Return the best sets within `first` to `last`, where a span that starts at `first` ends by `max_end`."""
        later = [span.first for span in spans if first < span.first and span.last <= last]
        cell = dict(combine_adjacent(min(later), last, last)) if later else {frozenset(): (0.0, ())}
        for end in {span.last for span in spans if span.first == first and span.last <= max_end}:
            for used, (score, chosen) in compute_cell(first, end).items():
                slots = {key for key in used if isinstance(key, tuple)}
                for rest_used, (rest_score, rest) in combine_adjacent(end + 1, last, last).items():
                    if slots.isdisjoint(rest_used):
                        update_cell(cell, used | rest_used, score + rest_score, chosen + rest)
        return prune_cell(cell)

    root_cell = compute_cell(min(span.first for span in spans), max(span.last for span in spans))
    return max(root_cell.values(), key=lambda item: item[0])[1]
