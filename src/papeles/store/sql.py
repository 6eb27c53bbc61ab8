"""Transactions, and lists as SQL parameters."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

type Store = sqlite3.Connection

IN_LIST = "IN (SELECT value FROM json_each(?))"  # its parameter comes from `encode_list`


def encode_list(values: Iterable[object]) -> str:
    return msgspec.json.encode(list(values)).decode()


@contextmanager
def write_transaction(store: Store) -> Iterator[None]:
    """Commit the block's changes, or none of them. A nested block joins the outer transaction."""
    if store.in_transaction:
        yield
        return
    store.execute("BEGIN IMMEDIATE")
    try:
        yield
        store.execute("COMMIT")
    finally:
        if store.in_transaction:
            store.execute("ROLLBACK")
