"""A document's analysis as the store keeps it: its JSON Lines record, compressed."""

from compression import zstd

import msgspec

from papeles.document import Document
from papeles.errors import FormatError
from papeles.io import schema
from papeles.store.sql import Store

_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def encode_analysis(document: Document) -> bytes:
    compressor = zstd.ZstdCompressor()
    return b"".join([*map(compressor.compress, schema.encode(document)), compressor.flush()])


def load_analysis(store: Store, document_number: int) -> Document:
    """Return the model's output, with no correction applied."""
    [record] = store.execute("SELECT record FROM analyses WHERE document = ?", [document_number]).fetchone()
    where = f"document {document_number} of the store"
    try:
        line = zstd.decompress(record).decode()
    except zstd.ZstdError as error:
        raise FormatError(f"{where} is damaged ({error})") from error
    return schema.decode(line, _decode_fields(line), where)
