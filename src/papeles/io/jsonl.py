"""Writing JSON Lines, a document a line. `documents.json` reads them back."""

import re
from collections.abc import Iterator

from papeles.document import Document
from papeles.io import common, schema

_SEPARATORS = re.compile(rb"\xe2\x80[\xa8\xa9]")


class Writer(common.Writer):
    def render_parts(self, document: Document) -> Iterator[bytes]:
        yield from map(_one_line, schema.encode(document))
        yield b"\n"


def _one_line(encoded: bytes) -> bytes:
    """Escape the characters that JSON allows and `str.splitlines` breaks at."""
    if 0xE2 in encoded:  # a pattern's first byte is found far faster than `replace` finds three
        encoded = _SEPARATORS.sub(lambda match: b"\\u%04x" % ord(match[0].decode()), encoded)
    return encoded.replace(b"\xc2\x85", b"\\u0085") if 0x85 in encoded else encoded
