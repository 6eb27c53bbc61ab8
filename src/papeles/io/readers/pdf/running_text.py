"""Remove page numbers, and the headers, footers and watermarks that a PDF repeats on its pages."""

import re
from collections import Counter
from collections.abc import Sequence

from papeles.io.readers.pdf.layout import Line, group_into_lines, merge_line
from papeles.io.readers.pdf.pages import Page, Span

_MARGIN = 0.16  # the fraction of the page's height, at each edge, that can hold running text
_OUTER_MARGIN = 0.07  # the fraction in which a sentence can be running text too
_MIN_FULL_PAGE_SPANS = 15
_SENTENCE_END = re.compile(r"\b[a-z]+ \S*\w\w\.( [A-Z]|$)")
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(p[aáà]g(ina|e)?\.? ?\d{1,4}|\d{1,3})( ?(/|de|of) ?\d{1,3})?[-–—\]) ]*", re.IGNORECASE
)
_NUMBERED_HEADING = re.compile(r"(art[ií]c|cap[ií]t|t[ií]t|secci|anex|annex)\w+ \d+\W*", re.IGNORECASE)
# A speaker's heading or a short utterance, which a transcript repeats by chance.
_DIALOGUE = re.compile(r"\D{0,80}:|(\D{0,40}[ ¿¡—-])?[^\W\d]{2,}[.?!…]+\)?")


def _get_signatures(text: str, page_index: int) -> set[str]:
    """Return the keys that `text` shares with the same running text on other pages.

    Any number may be a page counter, which `#` and its offset from `page_index` replace. Tokens are sorted, because
    odd and even pages mirror their order.
    """
    tokens = re.findall(r"\d{1,9}|[^\d\s]+", text)
    numbers = [index for index, token in enumerate(tokens) if token.isdecimal()]
    counter_choices: list[list[int]] = [[]]
    if not _NUMBERED_HEADING.fullmatch(text):
        counter_choices += [numbers, *([index] for index in numbers[:10])]
    return {
        " ".join(sorted(f"#{int(token) - page_index}" if i in counters else token for i, token in enumerate(tokens)))
        for counters in counter_choices
    }


def _find_fixed_spans(pages: Sequence[Page]) -> set[tuple[str, int]]:
    """Return the (text, top) pairs that most full pages have."""
    full_pages = [page for page in pages if len(page.spans) >= _MIN_FULL_PAGE_SPANS]
    counts = Counter(key for page in full_pages for key in {(span.text, round(span.top)) for span in page.spans})
    return {key for key, count in counts.items() if count > max(1, len(full_pages) / 2)}


def _find_edge_lines(page: Page, lines: list[Line], fixed_spans: set[tuple[str, int]]) -> list[list[Line]]:
    """Return the lines of the top margin and of the bottom margin, outermost first, that a gap separates."""
    edges = []
    for inwards, edge in ((lines, page.top), (lines[::-1], page.bottom)):
        line_count = 0
        for index, line in enumerate(inwards):
            span = merge_line(line)
            depth = abs(span.middle - edge) / max(page.bottom - page.top, 1)
            may_be_prose = _SENTENCE_END.search(span.text) and (line[0].text, round(line[0].top)) not in fixed_spans
            if depth > (_OUTER_MARGIN if may_be_prose else _MARGIN):
                break
            following = inwards[index + 1][0] if index + 1 < len(inwards) else None
            if not following or abs(following.middle - span.middle) > 1.6 * span.height or depth < _OUTER_MARGIN / 2:
                line_count = index + 1
        edges.append(inwards[:line_count])
    return edges


def remove_running_text(pages: Sequence[Page]) -> list[list[Span]]:
    """Return the spans of each page's body."""
    fixed_spans = _find_fixed_spans(pages)
    edges = []
    signature_counts: Counter[str] = Counter()
    body_counts: Counter[str] = Counter()
    for page_index, page in enumerate(pages):
        lines = group_into_lines(page.spans)
        header, footer = _find_edge_lines(page, lines, fixed_spans)
        edges.append((header, footer))
        texts = [page.rotated_text, *(merge_line(line).text for line in header + footer)]
        signature_counts.update({signature for text in texts for signature in _get_signatures(text, page_index)})
        body_counts.update(merge_line(line).text for line in lines[len(header) : len(lines) - len(footer)])

    def is_running(text: str, page_index: int) -> bool:
        if _PAGE_NUMBER.fullmatch(text):
            return True
        min_count = 2 if len(pages) < 6 else 3
        if _DIALOGUE.fullmatch(text):
            min_count = max(4, len(pages) * 4 // 5)
        if body_counts[text] > 1:  # a title occurs once in the body, and a speaker's heading many times
            min_count = max(min_count, 2 * body_counts[text])
        signatures = _get_signatures(text, page_index)
        return any(signature_counts[key] >= (2 if "#" in key else min_count) for key in signatures)

    bodies = []
    for page_index, page in enumerate(pages):
        running_spans: set[Span] = set()
        for lines in edges[page_index]:
            for line in lines:
                if not is_running(merge_line(line).text, page_index):
                    break
                running_spans.update(line)
        body = [span for span in page.spans if span not in running_spans]
        if page.rotated_text and not is_running(page.rotated_text, page_index):
            body.append(Span(page.rotated_text, 0, 0, page.bottom, page.bottom + 1))
        bodies.append(body)
    if not any(bodies) and not any(page.image_coverage for page in pages):  # the repeated text is all there is
        return [page.spans for page in pages]
    return bodies
