"""The store as an output format. Workers prepare each document's rows, and `batch.store_sink` commits them."""

from collections.abc import Iterator

import msgspec

from papeles.document import Document
from papeles.io import common
from papeles.store.indexing import PreparedDocument, prepare_document

decode_part = msgspec.msgpack.Decoder(PreparedDocument).decode


class Writer(common.Writer):
    def render_parts(self, document: Document) -> Iterator[bytes]:
        """With a filter, a document that has no hit is left out. One that has keeps its text, as their context."""
        if not self.options.filter or document.quotes or document.frames:
            yield msgspec.msgpack.encode(prepare_document(document))
