"""Who did what to whom, when and where, in Spanish and Catalan."""

from __future__ import annotations  # or `inspect.signature` would look for the names that only type checkers import

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from papeles import telemetry
from papeles.document import (
    Argument,
    Constituent,
    Document,
    Entity,
    Frame,
    Layer,
    Mention,
    Name,
    Phrase,
    Quote,
    Sentence,
    Token,
)
from papeles.errors import ForeignTextWarning, FormatError, ModelError, PapelesError
from papeles.version import __version__ as __version__

if TYPE_CHECKING:
    import pandas

    from papeles.pipeline import Layers, Pipeline

telemetry.switch_off()

__all__ = [
    "Argument", "Constituent", "Document", "Entity", "ForeignTextWarning", "FormatError", "Frame", "Layer", "Mention",
    "ModelError", "Name", "PapelesError", "Phrase", "Quote", "Sentence", "Token", "entity_table", "event_table",
    "link_table", "load", "quote_table", "read", "read_documents", "select",
]  # fmt: skip


def _render_html(document: Document) -> str:
    from papeles.io.writers.html import fragment

    return fragment(document)


Document._repr_html_ = _render_html  # type: ignore[attr-defined]  # set here, as document.py imports no writer


def load(
    model: str | Path = "fast", language: str | None = None, *, layers: Layers = "all", nouns: bool = True
) -> Pipeline:
    """Load `fast`, `large` or a model file. With `language`, all text is taken to be in it.

    `layers="roles"` gives only trees and verbs' roles. `nouns=False` leaves out just the frames of nouns.
    """
    from papeles.pipeline import Pipeline
    from papeles.systems import open_system

    return Pipeline(open_system(model), language, layers, nouns)


def read_documents(
    path: str | Path,
    format: str | None = None,
    *,
    encoding: str | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    date_column: str | None = None,
    nouns: bool | None = None,
) -> Iterator[Document]:
    """Stream the documents of a file or directory. A bad document among many is skipped with a warning."""
    import warnings

    from papeles.errors import ReaderError
    from papeles.io.common import select_noun_frames
    from papeles.io.inputs import Inputs, ReadOptions

    errors: list[FormatError] = []

    def skip(error: FormatError) -> None:
        if isinstance(error, ReaderError):
            raise error
        errors[:] = errors or [error]
        warnings.warn(f"skipped {error}", stacklevel=4)

    found = False
    with Inputs([path], ReadOptions(format, encoding, text_column, id_column, date_column)) as inputs:
        for document in inputs.documents(skip):
            found = True
            yield select_noun_frames(document, nouns)
    if errors and not found:
        raise errors[0]


def read(
    path: str | Path, format: str | None = None, *, encoding: str | None = None, nouns: bool | None = None
) -> Iterator[Sentence]:
    """Stream the sentences of a treebank, or of papeles' own output. AnCora's frames of nouns need `nouns=True`."""
    from papeles.io.common import get_sentences

    for document in read_documents(path, format, encoding=encoding, nouns=nouns):
        yield from get_sentences(document, nouns=True)


def select(documents: Document | Iterable[Document], **conditions: Any) -> Iterator[Document]:
    """Keep the frames and quotations that meet the conditions, which are named as the command's filters are."""
    from papeles.events.dataframes import iter_analysed
    from papeles.events.filters import Filter

    return map(Filter.of(**conditions), iter_analysed(documents))


def _build_table(name: str, documents: Document | Iterable[Document], conditions: dict[str, Any]) -> pandas.DataFrame:
    from papeles.events.dataframes import build_data_frame
    from papeles.events.filters import Filter

    return build_data_frame(name, documents, Filter.of(**conditions))


def event_table(documents: Document | Iterable[Document], **conditions: Any) -> pandas.DataFrame:
    """Make a pandas frame with a row for each frame of the analysed documents. Conditions are those of `select`."""
    return _build_table("events", documents, conditions)


def quote_table(documents: Document | Iterable[Document], **conditions: Any) -> pandas.DataFrame:
    """Make a pandas frame with a row for each quotation."""
    return _build_table("quotes", documents, conditions)


def entity_table(documents: Document | Iterable[Document], **conditions: Any) -> pandas.DataFrame:
    """Make a pandas frame with a row for each name, across all the documents."""
    return _build_table("entities", documents, conditions)


def link_table(documents: Document | Iterable[Document], **conditions: Any) -> pandas.DataFrame:
    """Make a pandas frame of who did what to whom, across all the documents. Only asserted events count by default."""
    return _build_table("links", documents, conditions)
