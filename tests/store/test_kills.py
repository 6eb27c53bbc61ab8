"""A process that is killed in an update or a migration leaves a store that is whole."""

import gzip
import itertools
import os
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from fixtures import ARCHIVE
from store_samples import dump_store

from papeles.store import database
from papeles.store.database import open_store
from papeles.store.updates import add_documents

OLD_STORE = Path(__file__).parent.parent / "frozen" / "0.2.0" / "archive.db.gz"

pytestmark = [
    pytest.mark.skipif(not hasattr(os, "fork"), reason="needs os.fork"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]


def run_until_statement(statement_count, path, documents):
    """Add `documents` in a child process that kills itself at that SQL statement. Return whether it was killed."""
    if process_id := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(process_id, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)
    counter, connect, status = itertools.count(1), database._connect_to_uri, 1

    def connect_with_trace(uri):
        store = connect(uri)
        store.execute("PRAGMA cache_size = 1")  # so that uncommitted pages reach the disk
        store.set_trace_callback(lambda _: next(counter) == statement_count and os.kill(os.getpid(), signal.SIGKILL))
        return store

    try:
        database._connect_to_uri = connect_with_trace
        with open_store(path, write=True) as store:
            add_documents(store, documents)
        status = 0
    finally:
        os._exit(status)


def dump_path(path):
    with open_store(path) as store:
        assert store.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        return dump_store(store)


def test_an_update_is_all_or_nothing(make_store):
    path = make_store(ARCHIVE[:1])
    before, after, statement_count = dump_path(path), dump_path(make_store(ARCHIVE, "complete.db")), 1
    while run_until_statement(statement_count, path, ARCHIVE):
        assert dump_path(path) in (before, after)
        statement_count += 23
    assert statement_count > 100 and dump_path(path) == after


def test_a_migration_is_all_or_nothing(write):
    def dump_old_rows():
        with closing(sqlite3.connect(path)) as old:
            return [old.execute(f"SELECT * FROM {table}").fetchall() for table in ("events", "sentences_fts('ribas')")]

    path, complete = (write(name, gzip.decompress(OLD_STORE.read_bytes())) for name in ("a.db", "complete.db"))
    before, after, statement_count = dump_old_rows(), dump_path(complete), 1
    while run_until_statement(statement_count, path, []) and dump_old_rows() == before:
        statement_count = statement_count * 3 // 2 + 5
    assert statement_count > 500 and dump_path(path) == after
