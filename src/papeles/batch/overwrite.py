"""Refuse an output path whose replacement would destroy another program's data."""

import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from papeles.document import Document
from papeles.errors import PapelesError
from papeles.files import Source
from papeles.io.recognition import is_own_output
from papeles.io.registry import FORMATS

_SETTINGS_START = re.compile(rb'\{\s*"settings": \{\s*"(dep|dir|mod)"')  # what `papeles tune` writes
_WAL_MODE = b"\2\2"  # bytes 18 and 19 of an SQLite file's header


def check_replaceable(path: Path | None, format_name: str, overwrite: bool) -> None:
    """Raise unless `path` is new, empty, earlier output of papeles in `format_name`, or `overwrite` is set.

    `format_name` is a writable format, `model` or `settings`.
    """
    if path is None:
        return
    has_content = path.is_file() and path.stat().st_size > 0
    if has_content and not overwrite and not _may_be_own_output(path, format_name):
        raise PapelesError(
            f"{path} exists and is not papeles' {format_name} output; name another file, or give --overwrite"
        )
    if format_name == "sqlite":
        _check_sqlite_journals(path.resolve(), is_updated=has_content and not overwrite)


def _may_be_own_output(path: Path, format_name: str) -> bool:
    """A treebank does not say which program wrote it, so any file that can be read as `format_name` passes."""
    source = Source(path, str(path))
    with suppress(PapelesError, OSError, EOFError, UnicodeError, zlib.error, zipfile.BadZipFile):
        if format_name == "model":
            from papeles.systems.model_file import MANIFEST  # which loads NumPy

            return zipfile.Path(path, MANIFEST).is_file()
        if format_name == "settings":
            return _SETTINGS_START.match(source.read_start(100)) is not None
        if FORMATS[format_name].is_treebank:
            return isinstance(next(FORMATS[format_name].read(source), None), Document)
        return is_own_output(source, format_name)
    return False


def _check_sqlite_journals(path: Path, is_updated: bool) -> None:
    """SQLite applies any journal that it finds beside a database, even one that belongs to an earlier file."""
    own_suffix = None
    if is_updated:
        own_suffix = "-wal" if Source(path, str(path)).read_start(20)[18:] == _WAL_MODE else "-journal"
    for suffix in ("-wal", "-journal"):
        journal = path.with_name(path.name + suffix)
        if suffix != own_suffix and journal.is_file() and journal.stat().st_size:
            raise PapelesError(
                f"{journal} would corrupt {path.name}: it is the journal of a database that is open or was not "
                "closed; close that program, move the journal away, or name another file"
            )
