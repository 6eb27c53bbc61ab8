"""Find every file under a directory, so that each is either read or reported."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from papeles.errors import FormatError
from papeles.files import ReadSession

_HIDDEN = re.compile(  # ~$ marks Office's locks, and Spark writes the names with `_` beside Parquet files
    r"\.|~\$|(__MACOSX|Thumbs\.db|desktop\.ini|Icon\r|_SUCCESS|(_common)?_metadata|_(committed|started)_\d+)$",
    re.IGNORECASE,
)
_PAGE_ASSETS = re.compile(r"(.+)[_-](files|archivos|fitxers|ficheros)")
_LATIN_1 = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}


def format_path(path: Path) -> str:
    """Return `path` as valid Unicode, even if its name is in Latin-1, as in files from old archives."""
    return str(path).translate(_LATIN_1)


class DirectoryWalker:
    """Follows symbolic links, and yields each file once."""

    def __init__(self, session: ReadSession) -> None:
        self.session = session
        self.names_by_inode: dict[tuple[int, int], str] = {}
        with suppress(OSError, ValueError, AttributeError):  # as in `papeles parse input > input/events.csv`
            self._register(os.fstat(sys.stdout.fileno()), "the output")

    def _register(self, status: os.stat_result, name: str) -> bool:
        """Record the file, and return False if it was already visited."""
        key = (status.st_dev, status.st_ino)
        if status.st_ino and key in self.names_by_inode:
            self.session.log_once(f"left out {name}: it is the same as {self.names_by_inode[key]}")
            return False
        self.names_by_inode[key] = name
        return True

    def iter_files(self, path: Path) -> Iterator[Path | FormatError]:
        name = format_path(path)
        try:
            status = path.stat()
            if not self._register(status, name):
                return
            if not stat.S_ISDIR(status.st_mode):
                yield path if stat.S_ISREG(status.st_mode) else FormatError(f"{name}: not a file or a directory")
                return
            children = sorted(child for child in path.iterdir() if not _HIDDEN.match(child.name))
        except OSError as error:
            cause = "a broken link" if isinstance(error, FileNotFoundError) else error.strerror
            yield FormatError(f"{name}: {cause}")
            return
        page_stems = {child.stem for child in children if child.suffix.lower() in (".html", ".htm")}
        for child in children:
            if (match := _PAGE_ASSETS.fullmatch(child.name)) and match[1] in page_stems:
                self.session.log_once(f"left out {format_path(child)}: it holds the images and scripts of a saved page")
            else:
                yield from self.iter_files(child)
