"""Reduce the HTML in a text cell, as publishing systems export it, to the text that a browser shows."""

import re

from papeles.io.readers.html_text import HIDING_STYLE, STRUCK_TAGS
from papeles.text.markup import BREAK, strip_markup

_MARKUP = re.compile(r"(?i)<(script|style|sup)\b(?:[^<]++|<(?!/?\1))*+</\1>|<[^<>]*+>|&(?:amp;)?#?\w{1,9};")
_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[a-zA-Z]\w*+)(?P<attributes>[^<>]*+)>")
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|\S*+))?""")


def strip_html(text: str) -> str:
    """Remove tags, and struck or hidden elements. A `<` that starts no known tag is text.

    >>> strip_html("<p>El juez <del>no </del>firm&oacute;.</p><p>Si a < b, paga.</p>")
    'El juez firmó.\\n\\nSi a < b, paga.'
    """
    if "<" not in text and "&" not in text:
        return text
    stripped = _MARKUP.sub(lambda match: strip_markup(match[0]).text, _remove_hidden_elements(text))
    return text if stripped == text else "\n\n".join(filter(None, map(str.strip, stripped.split(BREAK))))


def _is_hidden(name: str, attribute_text: str) -> bool:
    attributes = dict(_ATTRIBUTE.findall(attribute_text.lower()))
    style = attributes.get("style", "").strip("\"'")
    return name in STRUCK_TAGS or "hidden" in attributes or bool(HIDING_STYLE.search(style))


def _remove_hidden_elements(text: str) -> str:
    """An element with no end tag is kept. So is everything, if nothing else remains: corpora mark sentences `<s>`."""
    open_tags: dict[str, list[re.Match[str]]] = {}
    hidden_spans = []
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        stack = open_tags.setdefault(name, [])
        if not tag["slash"]:
            stack.append(tag)
        elif stack and _is_hidden(name, (start_tag := stack.pop())["attributes"]):
            hidden_spans.append((start_tag.start(), tag.end()))
    pieces, offset = [], 0
    for start, end in sorted(hidden_spans):
        pieces.append(text[offset:start])
        offset = max(offset, end)
    visible = "".join(pieces) + text[offset:]
    return visible if not hidden_spans or _TAG.sub("", visible).strip() else text
