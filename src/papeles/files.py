"""Opening users' files, and writing ours atomically."""

import codecs
import gzip
import io
import logging
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, cast

from papeles.errors import FormatError, PapelesError

SAMPLE_BYTES = 1 << 20
# The first that fits is taken. charset-normalizer cannot tell MacRoman or CP850 from Windows-1252 reliably.
_CODECS = {"utf_8": "utf-8-sig", "utf_16": "utf-16", "cp1252": "cp1252"}
# Text in those two decodes as Windows-1252 with symbols for its accents: `firm¢`, `situaci—n`, `a–o`.
_CP1252_EVIDENCE = re.compile(r"[à-üÃ«“]|[A-Z][À-Ü][A-Z]|(?<!\w)[—–]")
_MISDECODED_ACCENT = re.compile(r"[‡Žˆ˜]|[A-Za-z](?:[œ‚¡¢£¤Š]|—(?:[ .,]|n\b))|[aeiou]–[aeiou]")
# UTF-8 decoded as Windows-1252, MacRoman or CP850, and Windows-1252 decoded as Latin-1. ftfy is slow on clean text.
_MAY_BE_MOJIBAKE = re.compile(r"[\x80-\x9fÂ-ÅÐÑâïð¬√‚├┬Ô](?:(?<=[\x80-\x9f])|(?<=[ÂÃ])[^A-Za-z]|[^\0-\x7f])")

log = logging.getLogger(__name__)


def get_extension(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def repair_mojibake(text: str) -> str:
    """Undo mojibake, such as `firmÃ³`."""
    if not _MAY_BE_MOJIBAKE.search(text):
        return text
    import ftfy

    return ftfy.fix_encoding(text)


@dataclass
class ReadSession:
    """What the files of one run share."""

    has_several_files: bool = False
    needs_text: bool = True  # or only the other fields
    ids: set[int] = field(default_factory=set)  # hashes of the ids in use
    logged_topics: set[str] = field(default_factory=set)

    def log_once(self, message: str, level: int = logging.WARNING, topic: str | None = None) -> None:
        """Log `message` once per `topic`, however many times the files are read."""
        if (topic or message) not in self.logged_topics:
            self.logged_topics.add(topic or message)
            log.log(level, "%s", message)


@dataclass
class Source:
    """One input file, which a reader may open more than once."""

    path: Path
    name: str
    given_encoding: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    session: ReadSession = field(default_factory=ReadSession)

    @property
    def extension(self) -> str:
        return get_extension(self.path)

    def open_binary(self) -> IO[bytes]:
        return cast(IO[bytes], gzip.open(self.path)) if self.path.suffix.lower() == ".gz" else self.path.open("rb")

    def read_start(self, size: int) -> bytes:
        with self.open_binary() as stream:
            return stream.read(size)

    @cached_property
    def encoding(self) -> str:
        if self.given_encoding:
            return "utf-8-sig" if codecs.lookup(self.given_encoding).name == "utf-8" else self.given_encoding
        from charset_normalizer import from_bytes

        sample = self.read_start(SAMPLE_BYTES)
        if len(sample) == SAMPLE_BYTES:  # cut between two characters
            sample = sample[: next((cut for cut in range(SAMPLE_BYTES - 2, 0, -2) if sample[cut] < 0x80), None)]
        matches = from_bytes(  # only whether the bytes decode counts, not how plausible the text is
            sample, steps=1, chunk_size=64, threshold=100.0, cp_isolation=[*_CODECS], preemptive_behaviour=False
        )
        candidates = {name for match in matches for name in match.could_be_from_charset}
        codec = next((codec for name, codec in _CODECS.items() if name in candidates), None)
        if codec is None or (codec == "cp1252" and _is_misdecoded(sample.decode(codec))):
            raise FormatError(
                f"{self.name}: not clean UTF-8, UTF-16 or Windows-1252 text; name its encoding with --encoding: "
                "mac_roman for an old Mac, cp850 for DOS, or utf-8 to find damaged lines or mixed encodings"
            )
        return codec

    def open_text(self, newline: str | None = None, keep_bad_bytes: bool = False) -> IO[str]:
        """A reader of records keeps bad bytes and calls `find_decoding_error`, so that they fail only their record."""
        encoding = self.encoding  # first, or its error would leave the file open
        return io.TextIOWrapper(self.open_binary(), encoding, "surrogateescape" if keep_bad_bytes else None, newline)

    def find_decoding_error(self, text: str, where: str) -> FormatError | None:
        try:
            text.encode()
        except UnicodeError:
            return self.make_encoding_error(where)
        return None

    def make_encoding_error(self, where: str) -> FormatError:
        name = self.encoding.removesuffix("-sig")
        return FormatError(
            f"{where}: not valid {name}; the file is damaged, mixes encodings, or needs another --encoding"
        )


def _is_misdecoded(text: str) -> bool:
    """Whether most accents came out as symbols, as in `firm¢`: such text is refused, not parsed."""
    return len(_MISDECODED_ACCENT.findall(text)) > len(_CP1252_EVIDENCE.findall(text))


@contextmanager
def spool_to_file(stream: Path) -> Iterator[Path]:
    """Copy standard input (`-`) or a pipe to a file, since readers look ahead and start again."""
    with tempfile.TemporaryDirectory(prefix="papeles-") as directory:
        path = Path(directory, "stdin")
        with (
            path.open("wb") as copy,
            nullcontext(sys.stdin.buffer) if str(stream) == "-" else stream.open("rb") as piped,
        ):
            shutil.copyfileobj(piped, copy)
        yield path


def check_writable(path: Path) -> Path:
    """Fail before the work rather than after it. Return the path with links resolved."""
    if path.is_dir():
        raise PapelesError(f"{path} is a directory; name a file to write")
    if not path.resolve().parent.is_dir():
        raise PapelesError(f"cannot write {path}: its directory does not exist")
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise PapelesError(f"cannot write {path}: it is read-only")
    if (path.is_file() or not path.exists()) and not os.access(path.resolve().parent, os.W_OK):
        raise PapelesError(f"cannot write {path}: its directory is read-only")
    return path.resolve()


@contextmanager
def atomic_write(path: Path) -> Iterator[IO[bytes]]:
    """Write to a temporary file, and rename it to `path` only on success."""
    check_writable(path)
    if path.exists() and not path.is_file():  # a device or pipe must not be replaced
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as stream:
            if path.exists():
                shutil.copymode(path, partial)
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
