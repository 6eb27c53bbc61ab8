"""The store as an input format."""

from collections.abc import Iterator

import msgspec

from papeles.document import Document
from papeles.files import Source
from papeles.store.database import open_store
from papeles.store.documents import load_document


def read(source: Source) -> Iterator[Document]:
    """Stream the documents in the order that they were added, with their merges and corrections applied."""
    with open_store(source.path) as store:
        for number, fields in store.execute("SELECT id, fields FROM documents ORDER BY id"):
            yield (
                load_document(store, number)
                if source.session.needs_text
                else Document("", meta=msgspec.json.decode(fields))
            )
