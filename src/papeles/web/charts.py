"""The bars of an entity's mentions over time."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_MAX_MONTHS = 72  # a longer span gets a bar for each year


class Bar(NamedTuple):
    period: str  # `2024-03` or `2024`
    mention_count: int


def build_timeline(counts_by_month: Sequence[tuple[str, int]]) -> list[Bar]:
    """Return a bar for every period from the first to the last, so that a gap shows. The input is in order."""
    if not counts_by_month:
        return []
    first, last = (int(month[:4]) * 12 + int(month[5:]) - 1 for month, _ in (counts_by_month[0], counts_by_month[-1]))
    length = len("2024-03") if last - first < _MAX_MONTHS else len("2024")
    counts = Counter[str]()
    for month, count in counts_by_month:
        counts[month[:length]] += count
    periods = dict.fromkeys(f"{index // 12:04}-{index % 12 + 1:02}"[:length] for index in range(first, last + 1))
    return [Bar(period, counts[period]) for period in periods]
