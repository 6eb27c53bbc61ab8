"""One self-contained page with no scripts: every sentence with its frames and tree or, with a filter, only the hits."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any

from markupsafe import Markup, escape

from papeles.document import Document, Sentence, Token
from papeles.errors import PapelesError
from papeles.events.columns import get_document_id, get_page_number
from papeles.events.participants import Entities, entities_by_id
from papeles.events.rows import Event, events_of, iter_attributed_quotations
from papeles.io import common
from papeles.io.writers.templating import create_environment, get_system_language
from papeles.io.writers.wording import Mark, get_title, get_url, make_mark, remove_referents

_LETTER_WIDTH, _GAP, _LEVEL_HEIGHT, _MIN_WIDTH = 8.5, 18, 20, 50  # pixels


def _make_marks(event: Event, entities: Entities) -> list[Mark]:
    marks = [make_mark(argument, event.sentence, entities) for argument in event.frame.arguments]
    return remove_referents(marks) if event.frame.override and event.frame.override.source == "edited" else marks


def draw_tree(sentence: Sentence) -> tuple[int, int, str, Markup]:
    """Return an SVG's width, height, path and text. Each arc is one level above those under it."""
    centres, edge = [], 0.0
    for token in sentence.tokens:
        width = max(len(token.text) * _LETTER_WIDTH + _GAP, len(token.relation or "") * 6.5, _MIN_WIDTH)
        centres.append(round(edge + width / 2))
        edge += width
    heights, levels = [0] * (len(centres) + 1), {}
    for number, token in sorted(enumerate(sentence.tokens, 1), key=lambda item: abs(item[0] - (item[1].head or 0))):
        if token.head:
            left, right = sorted((number, token.head))
            levels[number] = max(heights[left:right]) + 1
            heights[left:right] = [levels[number]] * (right - left)
    base = (max(heights) + 1) * _LEVEL_HEIGHT + 14
    strokes, columns = [], []
    for number, (token, end) in enumerate(zip(sentence.tokens, centres, strict=True), 1):
        start = centres[token.head - 1] + (6 if number > token.head else -6) if token.head else end
        top = base - levels[number] * _LEVEL_HEIGHT if token.head else 14
        strokes.append(f"M{start} {base}V{top}H{end}V{base}l-3-6m3 6l3-6")
        columns.append(_draw_token(end, (start + end) // 2, top - 3, base, token))
    return round(edge), base + 38, "".join(strokes), Markup("".join(columns))


_escape_cached = lru_cache(maxsize=1 << 14)(escape)


def _draw_token(x: int, label_x: int, label_y: int, base: int, token: Token) -> str:
    """Render a token's word, tag and relation. In the template, this loop took as long as parsing."""
    return (
        f'<text class="label" x="{label_x}" y="{label_y}">{_escape_cached(token.relation)!s}</text>'
        f'<text x="{x}" y="{base + 17}">{_escape_cached(token.text)!s}</text>'
        f'<text class="label" x="{x}" y="{base + 32}">{_escape_cached(token.pos)!s}</text>'
    )


@cache
def _load_macros(language: str) -> Any:
    helpers = {"make_marks": _make_marks, "draw_tree": draw_tree, "get_page_number": get_page_number}
    return create_environment(language).get_template("page.html", globals=helpers).module


def _render_heading(macros: Any, document: Document) -> str:
    return macros.heading(get_title(document), get_document_id(document), document.date, get_url(document))


def _render_document(macros: Any, document: Document) -> Iterator[str]:
    yield _render_heading(macros, document)
    entities, events = entities_by_id(document), events_of(document)
    for sentence in document.sentences:
        yield macros.sentence(sentence, [next(events) for _ in sentence.frames], entities)


class Writer(common.Writer):
    """`title` and `conditions`, which has each filter's values, head the page. A caller may replace them."""

    takes_table = True

    def __init__(self, options: common.WriterOptions) -> None:
        super().__init__(options)
        if options.table not in (None, "events", "quotes"):
            raise PapelesError(f"a page shows events or quotes, not {options.table!r}; write CSV, Parquet or Excel")
        self.only_hits = bool(options.filter or options.table)
        self.macros = _load_macros(options.page_language or get_system_language())
        self.title: str | None = None
        values = {name: getattr(options.filter, name) for name in sorted(options.filter.conditions, reverse=True)}
        self.conditions: Mapping[str, Sequence[object]] = {
            name: value if isinstance(value, tuple) else [value] for name, value in values.items()
        }

    def render_header(self) -> bytes:
        return self.macros.header(self.title, self.conditions).encode()

    def render_parts(self, document: Document) -> Iterator[bytes]:
        parts = self._render_hits(document) if self.only_hits else _render_document(self.macros, document)
        return (common.replace_controls(part).encode() for part in parts)

    def _render_hits(self, document: Document) -> Iterator[str]:
        entities = entities_by_id(document)
        if self.options.table == "quotes":
            hits = (self.macros.quotation(quotation) for quotation in iter_attributed_quotations(document))
        else:
            hits = (self.macros.hit(event, entities) for event in events_of(document))
        if first := next(hits, None):
            yield _render_heading(self.macros, document)
            yield first
            yield from hits

    def render_footer(self) -> bytes:
        return self.macros.footer(self.only_hits).encode()


def fragment(document: Document) -> str:
    """Render a document for a notebook."""
    macros = _load_macros(get_system_language())
    parts = _render_document(macros, document) if document.sentences else [_render_heading(macros, document)]
    return str(macros.fragment(Markup("").join(parts)))
