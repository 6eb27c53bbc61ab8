"""Decode HTML, and extract the text that a browser displays. Pages, mail, Markdown and Word files all contain HTML."""

import re
from collections.abc import Iterator
from email.message import Message
from typing import Any

from papeles.errors import require
from papeles.files import Source, repair_mojibake
from papeles.io.readers.whole_files import SUPERSCRIPT_DIGITS, join_paragraphs

_BLOCK_TAGS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt figcaption figure footer h1 h2 h3 h4 "
    "h5 h6 header hr li main nav ol p pre section summary table td th tr ul "
    "cell head item list quote row".split()  # trafilatura's output has these too, and `lb` for `br`
)
STRUCK_TAGS = frozenset({"del", "s", "strike"})
_NON_TEXT_TAGS = ("head", "title", "script", "style", "template")
HIDING_STYLE = re.compile(
    r"(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden|text-decoration(?:-line)?\s*:[^;]*line-through)",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # or a terminal color code
_WHITESPACE = re.compile(r"[ \t\r\n]+")


def get_declared_encoding(content: bytes, charset: str | None = None) -> str | None:
    """Return the codec that a byte order mark, a MIME `charset` or an HTML `meta` element declares, as browsers do."""
    encodings = require("w3lib.encoding", "documents")
    return (
        encodings.read_bom(content)[0]
        or (charset and encodings.resolve_encoding(charset))
        or encodings.html_body_declared_encoding(content)
    )


def decode_text(content: bytes, source: Source, location: str, charset: str | None = None) -> str:
    """Decode a part of a mail message or an archive. `location` names it in the warning about invalid bytes."""
    encoding = source.given_encoding or get_declared_encoding(content, charset) or "utf-8"
    text = content.decode(encoding, "replace")
    if "\ufffd" in text:
        source.session.log_once(
            f"{location}: some bytes are not valid {encoding}, and are read as \ufffd; try --encoding"
        )
    return repair_mojibake(text.removeprefix("\ufeff"))


def decode_mime_part(part: Message, source: Source, location: str) -> str:
    content = part.get_payload(decode=True)
    return decode_text(content, source, location, part.get_content_charset()) if isinstance(content, bytes) else ""


def parse_html(markup: str) -> Any:
    """Return the lxml tree of a page or a fragment."""
    html = require("lxml.html", "documents")
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = html.etree.fromstring(markup.encode(errors="replace"), parser)
    if root is None:
        return html.Element("html")
    for element in root.iter():  # lxml parses control characters, but raises an error when a text with one is edited
        if element.text and _CONTROL.search(element.text):
            element.text = _CONTROL.sub(" ", element.text)
        if element.tail and _CONTROL.search(element.tail):
            element.tail = _CONTROL.sub(" ", element.tail)
    return root


def _is_hidden(element: Any) -> bool:
    is_hidden = element.get("hidden", "until-found") != "until-found" or HIDING_STYLE.search(element.get("style", ""))
    is_revealed_by_script = is_hidden and (element.find(".//h1") is not None or len(element.findall(".//p")) > 2)
    return element.tag in STRUCK_TAGS or bool(is_hidden and not is_revealed_by_script)


def apply_presentation(root: Any) -> None:
    """Edit the tree so that its text is the displayed text: no hidden or struck words, and no source line breaks."""
    for element in root.xpath(".//body//*[self::del or self::s or self::strike or @hidden or @style]"):
        if _is_hidden(element):
            element.drop_tree()
    for quotation in root.findall(".//q"):
        quotation.text, quotation.tail = f"«{quotation.text or ''}", f"»{quotation.tail or ''}"
        quotation.drop_tag()
    for superscript in root.findall(".//sup"):
        if (text := superscript.text_content().strip()).isdecimal():  # it would become part of a name or a number
            superscript[:], superscript.text = [], text.translate(SUPERSCRIPT_DIGITS)
    preformatted = set(root.xpath(".//pre | .//pre//* | .//script"))
    for element in root.iter():
        if element.text and element not in preformatted:
            element.text = _WHITESPACE.sub(" ", element.text)
        if element.tail and element.getparent() not in preformatted:
            element.tail = _WHITESPACE.sub(" ", element.tail)


def iter_blocks(root: Any) -> Iterator[str]:
    """Yield the text between the boundaries of block elements."""
    parts: list[str] = []
    for event, element in require("lxml.etree", "documents").iterwalk(root, ("start", "end")):
        if element.tag in _BLOCK_TAGS or element is root:
            yield "\n".join(" ".join(line.split()) for line in "".join(parts).split("\n"))
            parts = []
        if event == "end":
            parts.append(element.tail or "")
        else:
            parts.append("\n" if element.tag in ("br", "lb") else element.text or "")


def extract_text(root: Any) -> str:
    """Return all the displayed text of the tree, which this modifies."""
    require("lxml.etree", "documents").strip_elements(root, *_NON_TEXT_TAGS, with_tail=False)
    apply_presentation(root)
    return join_paragraphs(iter_blocks(root))
