"""Nothing leaks, and no run spoils an input or another run's output."""

import os
import shutil
import subprocess
import sys
import types
from dataclasses import replace

import pytest

from papeles import ModelError, telemetry
from papeles.batch import workers
from papeles.batch.job import Job, PipelineConfig, get_model_identity
from papeles.batch.output import open_sink
from papeles.document import Document
from papeles.io.common import Writer, WriterOptions

# Stops at any use of the network, and at either library loading while its telemetry is on.
WATCHED = """
import os, sys
SWITCHES = {"onnxruntime": "ORT_DISABLE_TELEMETRY", "huggingface_hub": "HF_HUB_DISABLE_TELEMETRY"}

def watch(event, details):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        os._exit(7)
    if event == "import" and details[0] in SWITCHES and os.environ.get(SWITCHES[details[0]]) != "1":
        os._exit(8)

sys.addaudithook(watch)
from papeles.cli import main
try:
    main(["parse", "--text", "El juez firmó la orden."])
finally:
    import huggingface_hub
    print("loaded:", *sorted({"onnxruntime", "numba", "scipy", "sklearn", "pandas", "torch"} & set(sys.modules)))
"""


def test_a_fresh_process_keeps_nothing_at_home_and_loads_little(tmp_path):
    kept = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name and "XDG" not in name}
    run = subprocess.run(
        [sys.executable, "-c", WATCHED], env=kept | {"HOME": str(tmp_path)}, capture_output=True, text=True, check=True
    )
    assert "firmar" in run.stdout and run.stdout.endswith("loaded: onnxruntime\n")
    assert not list(tmp_path.iterdir())


def test_libraries_that_were_loaded_first_are_told(monkeypatch):
    calls, hub = [], types.SimpleNamespace(HF_HUB_DISABLE_TELEMETRY=False)
    monkeypatch.setitem(
        sys.modules, "onnxruntime", types.SimpleNamespace(disable_telemetry_events=lambda: calls.append(1))
    )
    monkeypatch.setitem(sys.modules, "huggingface_hub.constants", hub)
    telemetry.switch_off()
    assert calls and hub.HF_HUB_DISABLE_TELEMETRY


def test_a_second_run_on_one_output_is_refused(cli, tmp_path):
    with open_sink(tmp_path / "a.csv", Writer(WriterOptions())) as sink:
        sink.stream.write(b"the first run's")
        assert "another run is writing" in cli("parse", "--text", "Llueve.", "-o", tmp_path / "a.csv", status=2).err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"the first run's"]


@pytest.mark.parametrize(
    "command",
    [
        "parse IN --to text -o IN",
        "parse --text Llueve. --model IN --to text -o IN",
        "convert IN --to jsonl -o LINK",
        "convert FOLDER --to jsonl -o IN",
        "combine IN IN --to conll09 -o IN",
        "combine OTHER OTHER --gold IN --on-gold OTHER --on-gold OTHER --to conll09 -o IN",
        "tune IN -o IN",
        "tune FOLDER -o IN",
        "train memory IN -o LINK",
        "train memory OTHER --settings IN -o IN",
        "train stack OTHER --dev FOLDER -o IN",
        "train neural OTHER --silver IN -o IN",
        "experiment stacking FOLDER --test OTHER -o FOLDER",
        "experiment joint-vs-disjoint OTHER --test FOLDER -o FOLDER",
    ],
)
def test_no_command_overwrites_its_input(cli, train_file, tmp_path, command):
    (folder := tmp_path / "corpus").mkdir()
    source = shutil.copy(train_file, folder)
    (tmp_path / "link").symlink_to(source)
    paths = {"IN": source, "FOLDER": folder, "LINK": tmp_path / "link", "OTHER": train_file}
    assert "is also an input" in cli(*(paths.get(word, word) for word in command.split()), status=2).err
    assert [path.read_bytes() for path in folder.iterdir()] == [train_file.read_bytes()]


@pytest.mark.parametrize("name", ["events.zip", "events.xls", "events.xml", "events.pdf"])
def test_an_unknown_output_extension_is_refused(cli, tmp_path, name):
    assert ".csv" in cli("parse", "--text", "Llueve.", "-o", tmp_path / name, status=2).err
    assert not list(tmp_path.iterdir())


def test_a_read_only_output_is_refused_and_nothing_is_left(cli, write, tmp_path):
    (output := write("a.jsonl", "kept")).chmod(0o444)
    assert "read-only" in cli("parse", "--text", "Llueve.", "-o", output, status=2).err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


def test_a_worker_with_another_model_or_version_refuses(memory_model, stack_model, tmp_path):
    path = str(shutil.copy(memory_model, tmp_path / "model.papeles"))
    choice = PipelineConfig(path, get_model_identity(path))
    with pytest.raises(ModelError, match="install the same"):
        Job(replace(choice, identity=("0.0.0", choice.identity[1])), "jsonl", WriterOptions())([Document("Llueve.")])
    shutil.copy(stack_model, path)
    with pytest.raises(ModelError, match="not the model that this run has"):
        Job(choice, "jsonl", WriterOptions())([Document("Llueve.")])


@pytest.fixture
def empty_cluster(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(workers, "SCHEDULER_TIMEOUT", 1)
    with LocalCluster(n_workers=0, host="127.0.0.1", protocol="tcp", dashboard_address="127.0.0.1:0") as cluster:
        yield cluster


def test_a_cluster_finishes_the_documents_that_do_not_fail(cli, write, break_stage):
    from distributed import LocalCluster

    break_stage(StopIteration)
    source = write("a.csv", "id,text\n1,Llueve.\n2,FALLA\n3,Nieva.\n")
    options = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as cluster:
        outcome = cli("parse", source, "--scheduler", cluster.scheduler_address, status=1)
    assert "Nieva" in outcome.out and "3 documents read, 2 written, 1 skipped" in outcome.err


def test_a_cluster_with_no_workers_is_reported(cli, empty_cluster, monkeypatch):
    monkeypatch.setattr(workers, "WORKER_TIMEOUT", 1)
    message = cli("parse", "--text", "Llueve.", "--scheduler", empty_cluster.scheduler_address, status=2).err
    assert "has no workers; waiting" in message and "dask worker" in message


def test_a_scheduler_that_stops_is_reported(cli, empty_cluster, monkeypatch):
    monkeypatch.setattr(workers, "time", types.SimpleNamespace(sleep=lambda seconds: empty_cluster.close()))
    message = cli("parse", "--text", "Llueve.", "--scheduler", empty_cluster.scheduler_address, status=2).err
    assert "lost the Dask scheduler" in message and "Traceback" not in message
