"""Open a store, creating or migrating it if need be."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path, PurePath
from urllib.parse import quote_from_bytes

from papeles.errors import FormatError, PapelesError
from papeles.events.resolution import registry
from papeles.store.sql import Store, write_transaction

APPLICATION_ID = int.from_bytes(b"ppls")
SCHEMA_VERSION = 2
_LOCK_TIMEOUT_SECONDS = 60
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SYSTEM_CODES = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR),
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM),
)

log = logging.getLogger(__name__)


def make_uri(path: PurePath) -> str:
    """Return the SQLite URI of an absolute `path`. SQLite refuses a host, so a Windows share's stays in the path."""
    posix_path = path.as_posix()
    return "file://" + "/" * (not posix_path.startswith("/")) + quote_from_bytes(os.fsencode(posix_path), safe="/:")


@contextmanager
def open_store(path: Path | str, *, write: bool = False, create: bool = False) -> Iterator[Store]:
    """Yield a connection to the store at `path`, after migrating it if its schema is older.

    Without `write`, the connection sees one snapshot, whatever other processes change meanwhile. With `write`, each
    function that changes the store is one transaction. `create` makes an empty store if `path` is missing or empty.
    """
    path = Path(path)
    if not path.is_file() and not create:
        raise PapelesError(f"{path}: no such file")
    try:
        with closing(_connect(path, create)) as store:
            if not write:
                store.executescript("PRAGMA query_only = ON; BEGIN; SELECT 1 FROM documents LIMIT 1")
            yield store
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE_CODES:
            raise FormatError(f"{path}: damaged, or not a store ({error})") from error
        if code in _SYSTEM_CODES:
            raise PapelesError(f"{path}: cannot use the store: {error}") from error
        raise


def _connect(path: Path, create: bool) -> Store:
    resolved = path.resolve()
    is_writable = os.access(resolved.parent, os.W_OK) and (not resolved.exists() or os.access(resolved, os.W_OK))
    # With no log to replay, a read-only store needs no lock files, which its directory may not allow.
    is_immutable = not os.access(resolved.parent, os.W_OK) and not Path(f"{resolved}-wal").exists()
    store = _connect_to_uri(make_uri(resolved) + "?immutable=1" * is_immutable)
    try:
        version = _read_version(store, path, create)
        if version < SCHEMA_VERSION:
            if version and not is_writable:
                store = _copy_to_temporary_file(store)
            if not version:  # so that a kill leaves no journal beside an empty file
                store.execute("PRAGMA journal_mode = MEMORY")
            with write_transaction(store):
                _upgrade(store, path, _read_version(store, path, create))  # another process may have done it meanwhile
        if is_writable:  # only now, so that the file's own header says that it is a store
            store.execute("PRAGMA journal_mode = WAL")
        store.executescript("PRAGMA cache_size = -65536; PRAGMA mmap_size = 2147418112; PRAGMA temp_store = MEMORY")
    except BaseException:
        store.close()
        raise
    return store


def _connect_to_uri(uri: str) -> Store:
    store = sqlite3.connect(uri, timeout=_LOCK_TIMEOUT_SECONDS, uri=True, autocommit=True, check_same_thread=False)
    store.row_factory = sqlite3.Row
    return store


def _copy_to_temporary_file(store: Store) -> Store:
    with closing(store):
        copy = _connect_to_uri("")
        store.backup(copy)
    return copy


def _read_version(store: Store, path: Path, create: bool) -> int:
    """Return 0 for an empty database that may become a store."""
    application_id, version, has_tables = store.execute(
        """SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version"""
    ).fetchone()
    if application_id != APPLICATION_ID and (has_tables or not create):
        raise FormatError(f"{path}: not a store; `papeles parse` writes one to a .db file")
    if version > SCHEMA_VERSION:
        raise FormatError(f"{path}: this store has schema {version}, which needs a newer papeles")
    return version if has_tables else 0


def _upgrade(store: Store, path: Path, version: int) -> None:
    if version == 0:
        _create_tables(store)
    elif version == 1:
        from papeles.store import migration

        log.info("%s: migrating the store to schema %d", path, SCHEMA_VERSION)
        migration.rename_old_tables(store)
        _create_tables(store)
        migration.move_old_rows(store)


def _create_tables(store: Store) -> None:
    store.executescript(registry.SCHEMA + files(__package__).joinpath("schema.sql").read_text("utf-8"))
    store.executescript(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION}")
