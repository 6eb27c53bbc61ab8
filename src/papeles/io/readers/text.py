"""Read a plain text file as one document."""

import re
from collections.abc import Iterator

from papeles.document import Document
from papeles.errors import MAX_DOCUMENT_CHARACTERS, FormatError
from papeles.files import Source, repair_mojibake

_NUL_INSIDE_LINE = re.compile(r"\0[^\0\r\n]|\A\0")  # fixed-width exports pad the ends of lines with NUL


def read_text(source: Source, limit: int = MAX_DOCUMENT_CHARACTERS) -> str:
    with source.open_text(newline="") as stream:
        text = stream.read(limit + 1)
    if len(text) > limit:
        raise FormatError(f"{source.name}: over {limit:,} characters; split it")
    if "\0" in text and (match := _NUL_INSIDE_LINE.search(text)):
        line = text.count("\n", 0, match.start()) + 1
        raise FormatError(
            f"{source.name}:{line}: NUL bytes; this is not text, or it needs an --encoding such as utf-16-le"
        )
    return repair_mojibake(text)


def read(source: Source) -> Iterator[Document]:
    yield Document(read_text(source), id=source.name)
