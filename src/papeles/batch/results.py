"""Each document's rendered output, or the reason that it has none."""

from collections import deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from papeles.document import Document
from papeles.errors import ForeignTextWarning, PapelesError, describe_document, describe_error
from papeles.io.common import Writer

_MAX_BUFFERED_CHARACTERS = 1_000_000


class DocumentResult(NamedTuple):
    """Plain data, so that it can come back from a worker whatever the exception was."""

    parts: Iterable[bytes] = ()
    foreign_count: int = 0  # sentences in an unsupported language
    warning: str | None = None
    error: str | None = None


def make_error_result(document: Document, error: Exception) -> DocumentResult:
    return DocumentResult(error=f"{describe_document(document)}: {describe_error(error)}")


def render_document(document: Document, writer: Writer, transform: Callable[[Document], Document]) -> DocumentResult:
    """Render `transform(document)` completely before any of it is written, so that a failure writes nothing.

    A `PapelesError` or `OSError` here concerns the options or the machine, and so ends the run.
    """
    parts: Iterable[bytes]
    try:
        transformed = transform(document)
        if len(document.text) <= _MAX_BUFFERED_CHARACTERS:
            parts = list(writer.render_parts(transformed))
        else:  # the output may take gigabytes, so render it twice instead of buffering it
            deque(writer.render_parts(transformed), maxlen=0)
            parts = writer.render_parts(transformed)
    except PapelesError, OSError:
        raise
    except Exception as error:
        return make_error_result(document, error)
    foreign_count = len(document.foreign)
    return DocumentResult(
        parts, foreign_count, str(ForeignTextWarning.for_document(document)) if foreign_count else None
    )
