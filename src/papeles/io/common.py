"""What readers and writers share."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from msgspec.structs import replace

from papeles.document import Document, Sentence
from papeles.errors import check_tokenized
from papeles.events.filters import NO_FILTER, Filter
from papeles.syntax.frames import remove_nominal_frames

CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f"  # all but tabs and line ends
_CONTROL = re.compile(f"[{CONTROLS}]")
_SECTION_SIZE = 200


def replace_controls(text: str) -> str:
    """Replace each control character with a space, so that offsets still hold."""
    return _CONTROL.sub(" ", text)


def get_next_offset(sentences: Sequence[Sentence]) -> int:
    """Return the offset of the sentence after these: a treebank document has one sentence a line."""
    return sentences[-1].end + 1 if sentences else 0


def join_sentences(sentences: Sequence[Sentence], name: str) -> Document:
    return Document("\n".join(sentence.text for sentence in sentences), tuple(sentences), name)


def get_sentences(document: Document, nouns: bool = False) -> tuple[Sentence, ...]:
    check_tokenized(document)
    return document.sentences if nouns else tuple(map(remove_nominal_frames, document.sentences))


def select_noun_frames(document: Document, nouns: bool | None) -> Document:
    """By default, leave out a constituent treebank's own frames of nouns, as the shared tasks do, and keep others."""
    if nouns:
        return document
    sentences = [remove_nominal_frames(s) if nouns is False or s.tree else s for s in document.sentences]
    return replace(document, sentences=tuple(sentences))


@dataclass(frozen=True)
class WriterOptions:
    colour: bool = False
    delimiter: str = ","
    meta: Mapping[str, Any] = field(default_factory=dict)  # a table's columns from the input: `events.columns.Field`s
    table: str | None = None
    filter: Filter = NO_FILTER  # already applied to the documents
    nouns: bool | None = None  # whether to write nouns' frames; by default, all but the treebank formats do
    scheme: str | None = None  # for CoNLL-U: `ud` or `ancora`; by default, UD for raw text and a treebank's own
    on_terminal: bool = False
    page_language: str | None = None  # for HTML: `es`, `ca` or `en`; by default, the locale's


def iter_sections(document: Document) -> Iterator[Document]:
    """Yield the document with a few of its sentences at a time, so that a long one's output is never held whole."""
    for first in range(0, len(document.sentences), _SECTION_SIZE):
        yield replace(document, sentences=document.sentences[first : first + _SECTION_SIZE])


class Writer:
    """A file is the header, each document's parts, and the footer. Documents are rendered in any process."""

    needs_meta = takes_table = False
    convert: Callable[[Path, IO[bytes]], None] | None = None  # builds the output file from the staged parts

    def __init__(self, options: WriterOptions) -> None:
        self.options = options

    def render_header(self) -> bytes:
        return b""

    def render_parts(self, document: Document) -> Iterable[bytes]:
        """Render `document` in chunks, so that a long one needs little memory."""
        raise NotImplementedError

    def render_footer(self) -> bytes:
        return b""

    def check_parts(self, parts: Iterable[bytes]) -> Iterable[bytes]:
        """Validate or adjust the parts in the process that writes them, where every document passes in order."""
        return (replace_controls(part.decode()).encode() for part in parts) if self.options.on_terminal else parts

    def render_document(self, document: Document) -> bytes:
        return b"".join(self.render_parts(document))

    def render_file(self, documents: Iterable[Document]) -> Iterator[bytes]:
        yield self.render_header()
        for document in documents:
            yield from self.check_parts(self.render_parts(document))
        yield self.render_footer()


class TreebankWriter(Writer):
    """For formats that have a block of lines for each sentence."""

    def format_sentence(self, sentence: Sentence) -> str:
        raise NotImplementedError

    def render_parts(self, document: Document) -> Iterable[bytes]:
        sentences = document.sentences if self.options.nouns else map(remove_nominal_frames, document.sentences)
        return (self.format_sentence(sentence).encode() for sentence in sentences)
