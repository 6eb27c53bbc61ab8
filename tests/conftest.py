import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest
from browsing import browser, page  # noqa: F401 (fixtures)
from hypothesis import HealthCheck, settings

import papeles
from papeles.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=100, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
EXAMPLES = Path(__file__).parent.parent / "examples"


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run the command in this process, and check its exit status."""

    def run_command(*arguments, status=0):
        with pytest.raises(SystemExit) as exit_info:
            main([str(argument) for argument in arguments])
        result = CommandResult(exit_info.value.code or 0, *capsys.readouterr())
        assert result.status == status, result.err
        return result

    return run_command


@pytest.fixture
def evaluate(cli):
    """Run `papeles evaluate --json`, and return its report."""
    return lambda *arguments: json.loads(cli("evaluate", *arguments, "--json").out)


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("PAPELES_DATA"):
        pytest.skip("PAPELES_DATA does not name the unpacked corpora")
    return Path(os.environ["PAPELES_DATA"])


@pytest.fixture(scope="session")
def train_file():
    return EXAMPLES / "train.tbf.xml"


@pytest.fixture(scope="session")
def test_file():
    return EXAMPLES / "test.tbf.xml"


@pytest.fixture(scope="session")
def treebank(train_file):
    return list(papeles.read(train_file))


@pytest.fixture(scope="session")
def nlp():
    return papeles.load()


@pytest.fixture(scope="session")
def memory_model(treebank, tmp_path_factory):
    from papeles.systems.memory.system import train

    path = tmp_path_factory.mktemp("models") / "memory.papeles"
    train(treebank).save(path)
    return path


@pytest.fixture(scope="session")
def stack_model(treebank, tmp_path_factory):
    from papeles.training.stack import train

    path = tmp_path_factory.mktemp("models") / "stack.papeles"
    train(treebank, rounds=30).save(path)
    return path


@pytest.fixture
def write(tmp_path):
    def write_file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture
def break_stage(monkeypatch):
    """Make the pipeline raise the given exception for each document that has the word FALLA."""
    from papeles.components.stage import Stage

    def install(error):
        run_stage = Stage.__call__

        def run_or_raise(stage, document, *arguments):
            if "FALLA" in document.text:
                raise error
            return run_stage(stage, document, *arguments)

        monkeypatch.setattr(Stage, "__call__", run_or_raise)

    return install
