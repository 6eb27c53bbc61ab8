import shutil

import pytest
from fixtures import ARCHIVE
from starlette.testclient import TestClient
from web_samples import AWKWARD, TOKEN

from papeles.store.database import open_store
from papeles.store.updates import add_documents
from papeles.web.app import create_app


@pytest.fixture(scope="session")
def store_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("web") / "archive.db"
    with open_store(path, write=True, create=True) as store:
        add_documents(store, [*ARCHIVE, AWKWARD])
    return path


@pytest.fixture
def store_path(store_template, tmp_path):
    return shutil.copy(store_template, tmp_path / "archive.db")


@pytest.fixture
def anonymous(store_path):
    """A client with no token. It calls the app in this process, without a socket."""
    with TestClient(create_app(store_path, TOKEN, ["127.0.0.1"]), "http://127.0.0.1:8001") as client:
        yield client


@pytest.fixture
def client(anonymous):
    anonymous.headers["Authorization"] = f"Bearer {TOKEN}"
    return anonymous
