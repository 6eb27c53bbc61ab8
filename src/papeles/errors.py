"""The errors that papeles raises on purpose, and the limits that cause some of them."""

import importlib
import traceback
from pathlib import Path
from types import ModuleType

from papeles.document import Document

MAX_SENTENCE_TOKENS = 1000
MAX_SENTENCE_WORDS = 4000  # a multiword token has several
MAX_TREE_DEPTH = 200
MAX_DOCUMENT_CHARACTERS = 10_000_000


class PapelesError(ValueError):
    """An error that the user can correct. The message says where, what and how."""


class FormatError(PapelesError):
    """Input that cannot be read."""


class ReaderError(FormatError):
    """A reader raised an unexpected exception, which is this one's cause."""


class ModelError(PapelesError):
    """A model that cannot be found or opened."""


class ForeignTextWarning(UserWarning):
    """Sentences that seem to be in another language were given no frames."""

    @classmethod
    def for_document(cls, document: Document, default_name: str = "the text") -> ForeignTextWarning:
        count, offset = len(document.foreign), document.foreign[0].start
        name = describe_document(document, default_name)
        return cls(
            f"{name}: {count} sentence{'s' * (count > 1)} in another language got no frames, from offset {offset}"
        )


def describe_document(document: Document, default_name: str = "the text") -> str:
    """Name `document` in a message: by its id, or as `default_name` if it has none."""
    return default_name if document.id is None else f"document {document.id!r}"


def describe_error(error: Exception) -> str:
    """Return a `PapelesError`'s message or, for an unexpected exception, what was raised and where."""
    if isinstance(error, PapelesError):
        return str(error)
    origin = traceback.extract_tb((error.__cause__ or error).__traceback__ or error.__traceback__)[-1]
    return f"internal error in {Path(origin.filename).name}:{origin.lineno}: {error!r}"


def check_tokenized(document: Document) -> None:
    if not document.sentences and document.model is None and document.text.strip():
        raise FormatError(
            f"{document.id}: this is raw text, with no tokens; parse it first, or name its format with --from"
        )


def require(module: str, extra: str) -> ModuleType:
    """Import a library that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise PapelesError(
            f'this needs {error.name}: in the papeles directory, run pip install ".[{extra}]"'
        ) from error
