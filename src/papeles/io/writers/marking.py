"""Wrap spans of a text in HTML elements, even where the spans overlap. The page and the web app both use it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from markupsafe import Markup, escape

from papeles.io.writers.wording import Mark
from papeles.syntax.roles import get_role_column, get_role_gloss

type Span = tuple[int, int]


class Annotation(NamedTuple):
    """An element around the text from `start` to `end`. `suffix` is HTML that goes inside it, after the text."""

    start: int
    end: int
    tag: str
    attributes: str
    suffix: str = ""


def make_annotation(start: int, end: int, tag: str, suffix: str = "", **attributes: str | None) -> Annotation:
    """Escape the attributes, and `suffix` unless it is `Markup`. `class_` stands for `class`."""
    pairs = (f' {name.rstrip("_")}="{escape(value)}"' for name, value in attributes.items() if value)
    return Annotation(start, end, tag, "".join(pairs), str(escape(suffix)))


def annotate_text(text: str, offset: int, annotations: Iterable[Annotation]) -> Markup:
    """Render `text`, which starts at `offset`. An annotation is cut to the text, and at the edges of earlier ones."""
    limit = offset + len(text)
    starting: defaultdict[int, list[tuple[int, Annotation]]] = defaultdict(list)
    boundaries = {offset, limit}
    for depth, annotation in enumerate(annotations):
        start, end = max(annotation.start, offset), min(annotation.end, limit)
        if start < end or annotation.start == annotation.end == start < limit:
            starting[start].append((depth, annotation))
            boundaries.update((start, end))
    parts: list[str] = []
    stack: list[tuple[int, Annotation]] = []

    def close_elements(position: int, kept_count: int) -> None:
        while len(stack) > kept_count:
            _, annotation = stack.pop()
            parts.append(f"{annotation.suffix if annotation.end == position else ''}</{annotation.tag}>")

    for position, next_position in pairwise(sorted(boundaries)):
        active = sorted(item for item in (*stack, *starting[position]) if item[1].end > position)
        pairs = enumerate(zip(stack, active, strict=False))
        close_elements(position, next((n for n, (old, new) in pairs if old != new), min(len(stack), len(active))))
        parts += [f"<{a.tag}{a.attributes}>{a.suffix}</{a.tag}>" for _, a in starting[position] if a.end == position]
        parts += [f"<{annotation.tag}{annotation.attributes}>" for _, annotation in active[len(stack) :]]
        parts.append(escape(text[position - offset : next_position - offset]))
        stack[:] = active
    close_elements(limit, 0)
    return Markup("".join(parts))


def annotate_event(
    predicate: Span,
    marks: Sequence[Mark],
    get_label: Callable[[str], str],
    render_suffix: Callable[[Mark], Markup] | None = None,
) -> list[Annotation]:
    """Annotate a predicate and the arguments that have words. `get_label` translates a role's gloss, for a tooltip.

    With `render_suffix`, each argument is labelled in the text instead, and its tooltip is its exact role.
    """
    annotations = []
    for mark in sorted((m for m in marks if not m.unspoken), key=lambda m: (m.start or 0) - (m.end or 0)):
        title = mark.role if render_suffix else get_label(get_role_gloss(mark.role))
        suffix, column = render_suffix(mark) if render_suffix else "", get_role_column(mark.role)
        annotations.append(make_annotation(mark.start or 0, mark.end or 0, "mark", suffix, class_=column, title=title))
    return [*annotations, make_annotation(*predicate, "mark", class_="predicate")]
