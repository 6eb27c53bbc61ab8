"""How the terminal, the page and the explorer put a document and its frames into words."""

import html
import re
from collections.abc import Iterable

from msgspec import Struct

from papeles.document import Argument, Document, Sentence
from papeles.events.participants import Entities, is_doubtful, label
from papeles.events.rows import format_dropped_subject
from papeles.text.names import fold_text

_TITLE_FIELDS = ("title", "titulo", "titol", "titular", "headline")
_URL_FIELDS = ("url", "link", "enlace", "enllac")
_HTTP_URL = re.compile(r"https?://\S+", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\[(implicit|[123]|([123] )?(sg|pl))\]")
_MAX_TITLE_LENGTH = 300


class Mark(Struct, array_like=True, omit_defaults=True, gc=False):
    """An argument, as much as it takes to show it in its sentence."""

    role: str
    start: int | None
    end: int | None
    unspoken: str | None = None  # in place of a text
    meant: str | None = None  # whom the words stand for, if they do not say so themselves
    inferred: bool = False  # by the model, from elsewhere in the document


def make_mark(argument: Argument, sentence: Sentence, entities: Entities) -> Mark:
    result = Mark(
        argument.role, argument.start, argument.end, None if argument.text else format_dropped_subject(argument)
    )
    words = argument.referent.text if argument.referent else argument.text or ""
    entity = entities.get(argument.entity) if argument.entity else None
    name = label(entity, entities) if entity and not is_doubtful(argument) else None
    if name and any(fold_text(part) not in fold_text(words) for part in name.split("|") if part not in words):
        result.meant, result.inferred = name, True
    elif argument.referent:
        result.meant = argument.referent.text
    return result


def remove_referents(marks: Iterable[Mark]) -> list[Mark]:
    """Keep only what is written, for a row whose participants a user has edited."""
    return [Mark(mark.role, mark.start, mark.end) for mark in marks if not mark.unspoken]


def is_unnamed(cell: str) -> bool:
    """Test for a placeholder such as `[3 sg]` or `[implicit]`, as opposed to words of the text."""
    return bool(_PLACEHOLDER.fullmatch(cell))


def _get_field(document: Document, names: tuple[str, ...]) -> str | None:
    values = {fold_text(name): value for name, value in document.meta.items() if isinstance(value, str)}
    return next((value for name in names if (value := values.get(name, "").strip())), None)


def get_title(document: Document) -> str | None:
    title = html.unescape(_get_field(document, _TITLE_FIELDS) or "") or None
    return title[:_MAX_TITLE_LENGTH] + "…" if title and len(title) > _MAX_TITLE_LENGTH else title


def get_url(document: Document) -> str | None:
    """Return the document's HTTP URL. Any other scheme, such as `javascript:`, gives None."""
    url = _get_field(document, _URL_FIELDS)
    return url if url and _HTTP_URL.fullmatch(url) else None
