"""Every document is written or named, and a run says how many of each."""

import json
import pickle

import pytest

from papeles import Document, FormatError, read_documents, shards
from papeles.batch import run, workers
from papeles.batch.job import Job, PipelineConfig, get_model_identity
from papeles.io import jsonl
from papeles.io.common import WriterOptions
from papeles.io.readers import text as text_reader

TEXTS = ["Ana Gil firmó.", "Aquí FALLA.", "Luis Paz dimitió."]


@pytest.fixture
def source(write):
    return write("in.csv", "id,text\n" + "".join(f"d{index},{text}\n" for index, text in enumerate(TEXTS)))


def list_ids(output):
    return [json.loads(line)["id"] for line in output.splitlines()]


def test_legal_numbering_ends_no_run(cli, write):
    assert "firmar" in cli("parse", "--text", "2º.- Ana Gil firmó el contrato.").out
    outcome = cli("parse", write("a.csv", "id,text\n1,Llueve.\n2,2º.- Ana Gil firmó.\n3,Nieva.\n"), "--to", "jsonl")
    assert len(list_ids(outcome.out)) == 3
    assert outcome.err.endswith("papeles: 3 documents read, 3 written, 0 skipped\n")


@pytest.mark.parametrize("error", [StopIteration, KeyError("x"), RecursionError])
def test_a_failing_document_is_named_and_the_rest_finish(cli, source, break_stage, error):
    break_stage(error)
    outcome = cli("parse", source, "--to", "jsonl", status=1)
    assert list_ids(outcome.out) == ["d0", "d2"] and "skipped document 'd1': internal error in" in outcome.err
    assert outcome.err.endswith("3 documents read, 2 written, 1 skipped\n")


@pytest.mark.parametrize("command", ["parse", "convert"])
def test_a_document_that_fails_to_render_writes_nothing(cli, source, monkeypatch, command):
    render = jsonl.Writer.render_parts

    def render_or_raise(writer, document):
        yield from render(writer, document)
        if document.id == "d1":
            raise IndexError

    monkeypatch.setattr(jsonl.Writer, "render_parts", render_or_raise)
    assert list_ids(cli(command, source, "--to", "jsonl", status=1).out) == ["d0", "d2"]


def test_a_file_whose_reader_fails_is_named(cli, write, tmp_path, monkeypatch):
    read = text_reader.read
    monkeypatch.setattr(text_reader, "read", lambda source: 1 / 0 if source.path.stem == "b" else read(source))
    for name in "abc":
        write(f"{name}.txt", "Llueve.")
    error = cli("parse", tmp_path, status=1).err
    assert "b.txt: internal error" in error and error.endswith("3 documents read, 2 written, 1 skipped\n")
    with pytest.raises(FormatError, match="ZeroDivisionError"):
        list(read_documents(tmp_path))


def test_a_workers_task_returns_a_failure_as_data(break_stage):
    break_stage(StopIteration)
    job = Job(PipelineConfig("fast", get_model_identity("fast")), "jsonl", WriterOptions())
    task = workers._Task(job, [Document(text, id=index) for index, text in enumerate(TEXTS)])
    results = pickle.loads(pickle.dumps(task()))
    assert [bool(result.parts) for result in results] == [True, False, True] and "document 1" in results[1].error


def test_an_output_is_kept_if_every_document_fails(cli, break_stage, tmp_path):
    cli("parse", "--text", "Llueve.", "-o", output := tmp_path / "a.jsonl")
    expected = output.read_bytes()
    break_stage(KeyError)
    assert "0 written, 1 skipped" in cli("parse", "--text", "FALLA", "-o", output, status=2).err
    assert output.read_bytes() == expected


def test_a_lost_document_fails_the_run(cli, source, monkeypatch, tmp_path):
    monkeypatch.setattr(run, "iter_shards", lambda documents: iter([list(documents)[:-1]]))
    error = cli("parse", source, "-o", tmp_path / "a.jsonl", status=2).err
    assert "do not add up: 3 documents read, 2 written, 0 skipped" in error and not (tmp_path / "a.jsonl").exists()


def test_a_resumed_run_counts_what_was_done_before(cli, source, break_stage, monkeypatch, tmp_path):
    command, run_shard = ["parse", source, "-o", tmp_path / "a.jsonl", "--jobs", 1], Job.__call__
    monkeypatch.setattr(shards, "SHARD_CHARACTERS", 1)
    break_stage(KeyError)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Job, "__call__", lambda job, shard: 1 / 0 if shard[0].id == "d2" else run_shard(job, shard))
        cli(*command)
    error = cli(*command, status=1).err
    assert "resuming" in error and error.endswith("3 documents read, 2 written, 1 skipped\n")


def test_python_raises_after_the_documents_before_the_failure(nlp, break_stage):
    break_stage(StopIteration)
    documents = nlp.pipe(TEXTS)
    assert next(documents).text == TEXTS[0]
    with pytest.raises(RuntimeError, match="while analysing item 1"):
        next(documents)
    with pytest.raises(RuntimeError):
        list(map(nlp, TEXTS))


def test_windows_gets_no_more_workers_than_it_allows():
    assert [workers.limit_process_count(128, platform) for platform in ("win32", "linux")] == [61, 128]
