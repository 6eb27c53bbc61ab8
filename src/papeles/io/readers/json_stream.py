"""Stream the values of a JSON or JSON Lines file in bounded memory."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from papeles.errors import FormatError
from papeles.io.readers.records import MAX_RECORD_CHARACTERS

MAX_VALUE_CHARACTERS = 200_000_000  # an outermost array is streamed, but any other value is read whole
_CHUNK_SIZE = 1 << 16
_NON_SPACE = re.compile(r"\S|\Z")
_ANALYSED_START = re.compile(r'\s*\{\s*"schema"')
# Python's own decoder, since the streaming ones refuse the NaN that Python writes for a missing value.
DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name), strict=False)


def read_lines(stream: IO[str]) -> Iterator[str | None]:
    """Yield each line, or None for one over MAX_RECORD_CHARACTERS. papeles' own output has no limit."""
    while line := stream.readline(MAX_RECORD_CHARACTERS + 1):
        if len(line) <= MAX_RECORD_CHARACTERS or line.endswith("\n"):
            yield line
        elif _ANALYSED_START.match(line):
            yield line + stream.readline()
        else:
            yield None
            while line and not line.endswith("\n"):
                line = stream.readline(_CHUNK_SIZE)


class ValueReader:
    """Yields a file's top-level values and the members of its top-level arrays, each with its line number."""

    def __init__(self, stream: IO[str], name: str) -> None:
        self.stream, self.name = stream, name
        self.is_in_array = False
        self._buffer, self._offset, self._line_number = "", 0, 1

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        while character := self._peek():
            if character == ("]" if self.is_in_array else "["):
                self.is_in_array = not self.is_in_array
                self._offset += 1
            elif character == ",":
                self._offset += 1
            else:
                yield self._line_number, self._read_value()
        if self.is_in_array:
            raise FormatError(f"{self.name}:{self._line_number}: the JSON array is cut short")

    def _extend_buffer(self) -> bool:
        unread_count = len(self._buffer) - self._offset
        is_record = self.is_in_array and not _ANALYSED_START.match(self._buffer, self._offset)
        limit = MAX_RECORD_CHARACTERS if is_record else MAX_VALUE_CHARACTERS
        if unread_count > limit:
            advice = "split its text" if self.is_in_array else "save its records as an array"
            raise FormatError(
                f"{self.name}:{self._line_number}: this value is over {limit:,} characters, "
                f"so the rest of the file is not read; {advice}"
            )
        if chunk := self.stream.read(min(max(_CHUNK_SIZE, unread_count), limit + 1 - unread_count)):
            self._buffer, self._offset = self._buffer[self._offset :] + chunk, 0
        return bool(chunk)

    def _advance(self, offset: int) -> None:
        self._line_number += self._buffer.count("\n", self._offset, offset)
        self._offset = offset

    def _peek(self) -> str:
        """Skip white space and return the next character, or "" at the end of the file."""
        while match := _NON_SPACE.search(self._buffer, self._offset):
            self._advance(match.start())
            if match[0] or not self._extend_buffer():
                return match[0]
        return ""

    def _read_value(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._offset)
            except json.JSONDecodeError as error:
                may_be_truncated = error.pos > len(self._buffer) - 16 or error.msg.startswith("Unterminated")
                if not (may_be_truncated and self._extend_buffer()):
                    self._advance(error.pos)
                    location = f"{self.name}:{self._line_number}"
                    excerpt = self._buffer[error.pos : error.pos + 20].partition("\n")[0]
                    raise FormatError(f"{location}: not valid JSON from {excerpt!r} on ({error.msg})") from error
            else:
                self._advance(end)
                return value
