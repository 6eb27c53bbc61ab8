"""A PDF's visible text in reading order, in paragraphs, and without its running headers."""

import ctypes
from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from papeles.document import Document
from papeles.errors import MAX_DOCUMENT_CHARACTERS, FormatError, require
from papeles.files import Source
from papeles.io.readers.pdf.layout import order_blocks
from papeles.io.readers.pdf.pages import Page, read_page
from papeles.io.readers.pdf.paragraphs import REDACTION_PLACEHOLDER, join_blocks
from papeles.io.readers.pdf.running_text import remove_running_text
from papeles.io.readers.whole_files import build_document, make_damaged_error, make_encrypted_error, read_bytes

MAX_PAGES = 5000
_OCR_ADVICE = "it looks like a scan, so run OCR on it first, as with ocrmypdf"


def _read_title(file: Any) -> str:
    """`get_metadata_value` raises an error on a title that was truncated inside a surrogate pair."""
    from pypdfium2 import raw

    buffer = ctypes.create_string_buffer(raw.FPDF_GetMetaText(file, b"Title\0", None, 0))
    raw.FPDF_GetMetaText(file, b"Title\0", buffer, len(buffer))
    return buffer.raw.decode("utf-16-le", "ignore").rstrip("\0")


def _read_pages(file: Any, source: Source) -> list[Page]:
    if len(file) > MAX_PAGES:
        raise FormatError(f"{source.name}: over {MAX_PAGES:,} pages; split it")
    pages, character_count = [], 0
    for page in file:
        character_count += (text_page := page.get_textpage()).count_chars()
        if character_count > MAX_DOCUMENT_CHARACTERS:
            raise FormatError(f"{source.name}: over {MAX_DOCUMENT_CHARACTERS:,} characters; split it")
        pages.append(read_page(page, text_page))
        page.close()
    return pages


def _format_pages(numbers: list[int]) -> str:
    listed = ", ".join(map(str, numbers[:10])) + (", …" if len(numbers) > 10 else "")
    return f"pages {listed}" if len(numbers) > 1 else f"page {listed}"


def _report_hidden_words(pages: list[Page], source: Source) -> None:
    if count := sum(page.hidden_word_count for page in pages):
        numbers = [number for number, page in enumerate(pages, 1) if page.hidden_word_count]
        source.session.log_once(
            f"{source.name}: left out {count} covered or invisible word{'s' * (count > 1)} on {_format_pages(numbers)};"
            f" text under a dark box is read as {REDACTION_PLACEHOLDER}"
        )


def read(source: Source) -> Iterator[Document | FormatError]:
    pdfium = require("pypdfium2", "documents")
    try:
        with pdfium.PdfDocument(read_bytes(source)) as file:
            pages, title = _read_pages(file, source), _read_title(file)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise make_encrypted_error(source) from error
        raise make_damaged_error(source, "a PDF file", error) from error
    _report_hidden_words(pages, source)
    bodies = remove_running_text(pages)
    text, page_offsets = join_blocks([order_blocks(body) for body in bodies])
    is_stamped_scan = all(page.image_coverage > 0.7 for page in pages) and len(text.split()) < 8 * len(pages)
    if not text or is_stamped_scan:
        raise FormatError(f"{source.name}: no text; {_OCR_ADVICE}")
    yield replace(build_document(source, text, title), pages=page_offsets)
    if scans := [n for n, page in enumerate(pages, 1) if page.image_coverage > 0.2 and not bodies[n - 1]]:
        yield FormatError(f"{source.name}: {_format_pages(scans)}, with no text; {_OCR_ADVICE}")
