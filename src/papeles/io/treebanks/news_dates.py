"""AnCora and CESS put a news item's publication date in its name."""

import datetime
import re
from contextlib import suppress

from msgspec.structs import replace

from papeles.document import Document

_DATED_NAME = re.compile(r"\d+_(\d{8})(?:_\w+)?\.tbf|CESS-CAS?T-[A-Z]+-(\d{8})-")  # a file's name, or UD's document id


def add_date(document: Document, name: str) -> Document:
    if match := _DATED_NAME.match(name):
        with suppress(ValueError):
            return replace(document, date=datetime.date.fromisoformat(match[1] or match[2]))
    return document
