"""The article of a saved web page, without its menus and comments. Nothing is fetched."""

import email
import email.policy
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from papeles.document import Document
from papeles.errors import FormatError, require
from papeles.files import Source
from papeles.io.readers import html_text
from papeles.io.readers.page_dates import find_publication_date
from papeles.io.readers.text import read_text
from papeles.io.readers.whole_files import build_document, join_paragraphs, read_bytes

MAX_PAGE_CHARACTERS = 20_000_000
_DECLARATION_BYTES = 1 << 14
# Browsers write the address at the top of a saved page.
_SAVED_FROM = re.compile(rb"(?:<!-- saved from url=\(\d+\)|Snapshot-Content-Location: )(https?://[!-~]+)")
_BODY_CLASS = re.compile(r"(article|entry|post|story)[-_]*(body|content|text)|body-text", re.IGNORECASE)
_CONTROLS = ".//*[self::button or self::time or self::label or self::output]"  # trafilatura deletes their text


def _is_unicode(source: Source) -> bool:
    """An editor that saves a page as UTF-8 leaves its old declaration in place."""
    with suppress(FormatError):
        return source.encoding.startswith("utf")
    return False


def _read_markup(source: Source) -> str:
    if source.extension in (".mht", ".mhtml"):
        part = email.message_from_bytes(read_bytes(source), policy=email.policy.default).get_body(("html",))
        markup = html_text.decode_mime_part(part, source, source.name) if part else ""
        if not 0 < len(markup) <= MAX_PAGE_CHARACTERS:
            raise FormatError(f"{source.name}: holds no web page of under {MAX_PAGE_CHARACTERS:,} characters")
        return markup
    declared = html_text.get_declared_encoding(source.read_start(_DECLARATION_BYTES))
    if declared and not declared.startswith("utf") and not source.given_encoding and not _is_unicode(source):
        source = replace(source, given_encoding=declared)
    return read_text(source, MAX_PAGE_CHARACTERS)


def _unwrap_controls(root: Any) -> None:
    """Keep the text of a control that is part of a sentence, such as a name that opens a tooltip."""
    for element in root.xpath(_CONTROLS):
        previous = element.getprevious()
        context = f"{(element.getparent().text if previous is None else previous.tail) or ''}{element.tail or ''}"
        if not context.strip() and (paragraph := next(element.iterancestors("p"), None)) is not None:
            context = paragraph.text_content().replace(element.text_content(), "", 1)
        if context.strip():
            element.drop_tag()


def _merge_body_blocks(root: Any) -> None:
    """Merge the body blocks of an article that advertisements divide. trafilatura would read only the first."""
    groups = defaultdict(list)
    for element in root.iter("div", "section"):
        match = _BODY_CLASS.search(f"{element.get('class')} {element.get('itemprop')}")
        if match and next(element.iterancestors("aside", "li"), None) is None:
            groups[next(element.iterancestors("article"), None), match[0]].append(element)
    for first, *others in groups.values():
        merged = {first}
        for block in others:
            if merged.isdisjoint(block.iterancestors()):
                merged.add(block)
                previous = block.getprevious()
                if previous is not None and previous.tag in ("h2", "h3", "h4", "p", "blockquote", "ul", "ol"):
                    first.append(previous)
                first.append(block)


def read(source: Source) -> Iterator[Document]:
    with warnings.catch_warnings(action="ignore"):  # about proxy support in its downloader, which is not used
        trafilatura = require("trafilatura", "documents")
    root = html_text.parse_html(_read_markup(source))
    date = find_publication_date(root)
    html_text.apply_presentation(root)
    _unwrap_controls(root)
    _merge_body_blocks(root)
    page = trafilatura.bare_extraction(
        root, with_metadata=True, include_comments=False, date_extraction_params={"extensive_search": False}
    )
    text = page and join_paragraphs(html_text.iter_blocks(page.body))
    if not text:
        raise FormatError(f"{source.name}: no article found in this page; if scripts draw it, print it to PDF instead")
    saved_from = _SAVED_FROM.search(source.read_start(2000))
    url = page.url or (saved_from[1].decode() if saved_from else None)
    yield build_document(source, text, page.title, url=url, date=date.isoformat() if date else None)
