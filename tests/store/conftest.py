import csv
import io

import pytest
from fixtures import ARCHIVE

from papeles.store.database import open_store
from papeles.store.updates import add_documents


@pytest.fixture
def make_store(tmp_path):
    def add_to_store(documents, name="a.db"):
        with open_store(tmp_path / name, write=True, create=True) as store:
            add_documents(store, documents)
        return tmp_path / name

    return add_to_store


@pytest.fixture
def path(make_store):
    return make_store(ARCHIVE)


@pytest.fixture
def store(path):
    with open_store(path, write=True) as connection:
        yield connection


@pytest.fixture
def read_table(cli):
    """Run a command with `--to csv`, and return `columns` of each row, joined by slashes."""

    def run_command(columns, *arguments):
        rows = csv.DictReader(io.StringIO(cli(*arguments, "--to", "csv").out.removeprefix("\ufeff"), newline=""))
        return ["/".join(row[name] for name in columns.split()) for row in rows]

    return run_command
