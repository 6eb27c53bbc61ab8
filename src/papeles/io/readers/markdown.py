"""The prose of a Markdown file, without its markup and fenced code."""

import re
from collections.abc import Iterator
from typing import Any

from papeles.document import Document
from papeles.errors import FormatError, require
from papeles.files import Source
from papeles.io.readers.columns import DATE_NAMES, fold_heading
from papeles.io.readers.html_text import extract_text, parse_html
from papeles.io.readers.text import read_text
from papeles.io.readers.whole_files import build_document

_MAX_NESTING = 200  # a list level takes two; the parser drops what is deeper
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n\s*([\w-]+ *[:=].*?\n)\1[ \t]*$", re.DOTALL | re.MULTILINE)
_FIELD = re.compile(r"^([\w-]+) *[:=](.*)", re.MULTILINE)
_TITLE_NAMES = ("title", "titulo", "titol")
_FENCE = re.compile(r"^ *(```|~~~).*", re.MULTILINE)
_FOOTNOTE_DEFINITION = re.compile(r"^ {0,3}\[\^[^\]\s]+\]: *", re.MULTILINE)
_FOOTNOTE_REFERENCE = re.compile(r"\[\^[^\]\s]{1,100}\]")


def _split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """A block between two rules is front matter if it has a lowercase or known key, unlike `Madrid: El juez…`."""
    match = _FRONT_MATTER.match(text)
    fields = _FIELD.findall(match[2]) if match else []
    if not match or not any(key[0].islower() or fold_heading(key) in (*_TITLE_NAMES, *DATE_NAMES) for key, _ in fields):
        return {}, text
    return {fold_heading(key): value.strip().strip("\"'") for key, value in fields}, text[match.end() :]


def _render(text: str, source: Source) -> str:
    parser = require("markdown_it", "documents").MarkdownIt(options_update={"maxNesting": _MAX_NESTING})
    parser.enable(["table", "strikethrough"])

    def render_fence(renderer: Any, tokens: list[Any], index: int, *_: Any) -> str:
        """Keep the text after an unclosed fence, or after a `~~~` and a blank line: writers use it as a separator."""
        token = tokens[index]
        is_closed = token.map[1] - token.map[0] > len(token.content.removesuffix("\n").split("\n")) + 1
        is_separator = token.markup[0] == "~" and not token.info and token.content.startswith("\n")
        return parser.render(_FENCE.sub("", token.content)) if is_separator or not is_closed else ""

    def render_indented(renderer: Any, tokens: list[Any], index: int, *_: Any) -> str:
        """In an article, an indented block is a paragraph."""
        return "".join(f"<p>{parser.renderInline(paragraph)}</p>" for paragraph in tokens[index].content.split("\n\n"))

    parser.add_render_rule("fence", render_fence)
    parser.add_render_rule("code_block", render_indented)
    tokens = parser.parse(_FOOTNOTE_REFERENCE.sub("", _FOOTNOTE_DEFINITION.sub("\n", text)))
    if any(token.level >= _MAX_NESTING - 1 for token in tokens):
        raise FormatError(f"{source.name}: lists or quotations are nested over {_MAX_NESTING // 2 - 1} levels deep")
    return parser.renderer.render(tokens, parser.options, {})


def read(source: Source) -> Iterator[Document]:
    fields, text = _split_front_matter(re.sub(r"\r\n?", "\n", read_text(source)))
    root = parse_html(f"<body>{_render(text, source)}")
    text = extract_text(root)
    headings = (heading.text_content() for heading in root.iter("h1", "h2", "h3", "h4", "h5", "h6"))
    title = next((fields[name] for name in _TITLE_NAMES if fields.get(name)), None) or next(headings, None)
    date = next((value for name, value in fields.items() if name in DATE_NAMES and re.search(r"\d", value)), None)
    declared = {"url": fields.get("url") or fields.get("link"), "date": date}
    yield build_document(source, text, title, **{name: value for name, value in declared.items() if value})
