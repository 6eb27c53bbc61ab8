"""The reading order of a page's spans. A PDF records neither columns nor tables."""

from collections import Counter
from collections.abc import Iterable
from functools import reduce
from itertools import accumulate, groupby, pairwise

from papeles.io.readers.pdf.pages import Span

_MAX_COLUMN_COUNT = 8
_MARGIN_TOLERANCE = 2  # in points

type Line = list[Span]
type Block = list[Span]  # one span per line


def group_into_lines(spans: Iterable[Span]) -> list[Line]:
    lines: list[Line] = []
    for span in sorted(spans, key=lambda span: span.middle):
        if lines and lines[-1][0].is_on_line_with(span):
            lines[-1].append(span)
        else:
            lines.append([span])
    return [sorted(line, key=lambda span: span.left) for line in lines]


def merge_line(line: Line) -> Span:
    return reduce(Span.concatenate, line)


def _split_into_strips(spans: list[Span]) -> list[list[Span]]:
    """Cut `spans`, in drawing order, wherever all earlier spans are above all later ones.

    A strip is a line of prose, a table row that is drawn cell by cell, or whole columns that are drawn one by one.
    """
    highest_remaining = list(accumulate((span.top for span in reversed(spans)), min))[::-1]
    strips: list[list[Span]] = []
    lowest = float("-inf")
    for span, highest in zip(spans, highest_remaining, strict=True):
        if lowest < highest:
            strips.append([])
        strips[-1].append(span)
        lowest = max(lowest, span.middle)
    return strips


def _are_row_starts(spans: list[Span]) -> bool:
    """Whether `spans` start with capitals or digits, as table rows do and wrapped lines of prose do not."""
    return len(spans) > 1 and sum(not span.text[0].islower() for span in spans) > 0.8 * len(spans)


def _is_table(spans: list[Span], boundary: float) -> bool:
    """Whether the spans on the two sides of `boundary` are paired in rows."""
    rows = [s for s in _split_into_strips(spans) if s[0].left < boundary <= max(span.left for span in s)]
    if len(rows) < 2:  # a table may also be drawn column by column
        rows = group_into_lines(spans)
        if not all(row[0].left < boundary <= row[-1].left for row in rows):
            return False
    return _are_row_starts([row[0] for row in rows]) and not all(span.text.isupper() for span in spans)


def _is_prose(lines: list[Line]) -> bool:
    """Tell a column of text from one of numbers, bullets or speakers' names, and from widely justified words."""
    longest = [max((span.text for span in line), key=len) for line in lines]
    phrase_count = sum(text.count(" ") >= 2 and not text.isupper() and not text.endswith(":") for text in longest)
    justified_count = sum(
        " " not in text and sum(span.text.islower() for span in line) > 2
        for text, line in zip(longest, lines, strict=True)
    )
    return phrase_count >= 1 and phrase_count + justified_count >= len(lines) / 3


def _split_into_columns(spans: list[Span], boundary: float) -> list[list[Span]]:
    """Return the spans on each side of `boundary` if both sides are columns of prose, else []."""
    sides = [[span for span in spans if span.left < boundary], [span for span in spans if span.left >= boundary]]
    left, right = map(group_into_lines, sides)
    if len(left) < 2 or not right or right[0][0].top > left[-1][0].bottom or left[0][0].top > right[-1][0].bottom:
        return []
    is_aligned = sum(line[0].left < boundary + 2 * _MARGIN_TOLERANCE for line in right) >= 2
    is_prose = (is_aligned or len(left) > 3) and _is_prose(left) and _is_prose(right)
    return sides if is_prose and not _is_table(spans, boundary) else []


def _split_at(margin: float, lines: list[Line], drawing_order: dict[Span, int]) -> tuple[int, list[list[Span]]]:
    """Split `lines` into full-width regions and pairs of columns. Also return the number of spans in the columns."""
    regions: list[list[Span]] = [[]]
    span_count, boundary = 0, margin - _MARGIN_TOLERANCE
    for crosses, band in groupby(lines, lambda line: any(s.left < boundary < s.right + 1 for s in line)):
        spans = sorted((span for line in band for span in line), key=drawing_order.__getitem__)
        if crosses or not _split_into_columns(spans, boundary):
            regions[-1] += spans
            continue
        # Short lines that are drawn after both columns are not the end of the left one.
        strips = _split_into_strips(spans)
        for group in strips if any(_split_into_columns(strip, boundary) for strip in strips) else [spans]:
            if columns := _split_into_columns(group, boundary):
                regions += [*columns, []]
                span_count += len(group)
            else:
                regions[-1] += group
    return span_count, [sorted(region, key=drawing_order.__getitem__) for region in regions if region]


def _split_into_cells(strip: list[Span]) -> list[list[Span]]:
    """Return the cells of a table row with wrapped text, or [] if `strip` must be read line by line."""
    cells = [[strip[0]]]
    for previous, span in pairwise(strip):
        if span.middle < previous.middle - previous.height / 3:
            cells.append([])
        cells[-1].append(span)
    if len(cells) < 2 or any(min(s.left for s in b) < max(s.right for s in a) for a, b in pairwise(cells)):
        return []
    first, last = group_into_lines(cells[0]), group_into_lines(cells[-1])
    is_one_row_per_line = len(first) > 2 or (len(last) > 1 and last[0][-1].text.endswith("."))
    return [] if is_one_row_per_line and _are_row_starts([line[0] for line in first]) else cells


def _merge_lines(spans: list[Span]) -> Block:
    """Merge each line's spans. A line starts a row if it is capitalized and shares a tab stop with another line."""
    lines = group_into_lines(spans)
    tab_stops = Counter(round(line[1].left) for line in lines if len(line) > 1)
    return [
        merge_line(line)._replace(
            starts_row=len(line) > 1 and tab_stops[round(line[1].left)] > 1 and not line[0].text[0].islower()
        )
        for line in lines
    ]


def _is_line_above(span: Span, other: Span) -> bool:
    return abs(span.left - other.left) < _MARGIN_TOLERANCE and 0 < other.top - span.top < 1.3 * other.height


def _order_rows(spans: list[Span]) -> list[Block]:
    """Read a region with no columns line by line, except for table rows with wrapped cells."""
    blocks: list[Block] = []
    pending: list[Span] = []
    for strip in _split_into_strips(spans):
        if cells := _split_into_cells(strip):
            while pending and _is_line_above(pending[-1], cells[0][0]):  # the other cells are vertically centered
                cells[0].insert(0, pending.pop())
            first, *others = map(_merge_lines, cells)
            blocks += [_merge_lines(pending), [first[0]._replace(starts_row=True), *first[1:]], *others]
            pending = []
        else:
            pending += strip
    return [block for block in (*blocks, _merge_lines(pending)) if block]


def order_blocks(spans: list[Span], depth: int = 0) -> list[Block]:
    """Return the blocks of `spans` in reading order. A column's margin is an x at which many spans start."""
    lines = group_into_lines(spans)
    drawing_order = {span: index for index, span in enumerate(spans)}
    start_counts = Counter(round(span.left) for span in spans)
    margins = {round(span.left) for line in lines for span in line[1:]}
    margins |= {x for x, count in start_counts.items() if count > 2}
    candidates = sorted(margins, key=lambda x: (-start_counts[x], x))[:_MAX_COLUMN_COUNT]
    splits = (_split_at(margin, lines, drawing_order) for margin in candidates if depth < _MAX_COLUMN_COUNT)
    span_count, regions = max(splits, key=lambda split: split[0], default=(0, []))
    if span_count:
        return [block for region in regions for block in order_blocks(region, depth + 1)]
    return _order_rows(spans)
