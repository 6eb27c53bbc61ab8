import csv
import datetime
import gzip
import io
import json
import socket
import subprocess
import sys
import time
from html.parser import HTMLParser

import pandas as pd
import pytest

import papeles
from papeles.batch.job import Job

CLEAN = 'id,fecha,texto\na1,2024-03-05,"Ayer, la alcaldesa firmó el contrato."\na2,2024-03-06,Compraron un piso.\n'
SPANISH_EXCEL = "Noticias de marzo;;\r\n;;\r\nID;fecha; Texto \r\n"
SPANISH_EXCEL += "a1;2024-03-05;Ayer, la alcaldesa firmó el contrato.\r\n;;\r\na2;2024-03-06;Compraron un piso.\r\n"


def table(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


def test_event_table(cli, write):
    output = cli("parse", write("a.csv", CLEAN), "--to", "csv").out
    first, second = table(output)
    expected = {
        "id": "a1",
        "lemma": "firmar",
        "arg0": "la alcaldesa",
        "arg1": "el contrato",
        "time": "Ayer",
        "start": "19",
        "fecha": "2024-03-05",
    }
    assert expected.items() <= first.items() and second["arg0"] == "[3 pl]" and output.startswith("\ufeff")
    assert table(cli("parse", write("a.csv", CLEAN), "--to", "csv", "--lemma", "Comprar").out) == [second]
    stored = write("a.jsonl", cli("parse", write("a.csv", CLEAN), "--to", "jsonl").out)
    assert cli("convert", stored, "--to", "csv").out == output
    assert table(cli("convert", stored, "--to", "csv", "--role", "time").out) == [first]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", SPANISH_EXCEL.encode("cp1252")),
        ("a.csv.gz", gzip.compress(("sep=;\n" + SPANISH_EXCEL).encode("utf-8-sig"))),
        ("a.tsv", SPANISH_EXCEL.replace(";", "\t").encode("utf-16")),
        ("a.csv", ("Noticias, marzo\n\n" + CLEAN.rstrip()).encode()),
        (
            "a.jsonl",
            "\r\n\r\n".join(
                json.dumps(row, ensure_ascii=False) for row in table(CLEAN.replace("texto", "Text"))
            ).encode("cp1252"),
        ),
    ],
)
def test_tables_as_people_save_them(write, name, content):
    assert list(papeles.read_documents(write(name, content))) == list(papeles.read_documents(write("clean.csv", CLEAN)))


def test_an_unclear_column_is_asked_for(cli, write):
    header = "id,titular,resumen"
    path, names = write("a.csv", f"{header}\n1,Sube el paro.,Llueve.\n"), header.split(",")
    assert f"'{names[1]}', '{names[2]}'" in cli("parse", path, status=2).err
    record = json.loads(
        cli("parse", path, "--text-column", names[2].upper(), "--id-column", names[1], "--to", "jsonl").out
    )
    assert (record["id"], record["text"], record["meta"]) == ("Sube el paro.", "Llueve.", {"id": "1"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.jsonl",
            '{"id":"a","text":"Llueve."}\n{"id":"b","text":5}\n{"id":"c","text":"Nieva."}\n',
            "a.jsonl:2: document 'b'",
        ),
        (
            "a.jsonl",
            '{"id":"a","text":"Llueve."}\n{"id":"b",\n{"id":"c","text":"Nieva."}\n',
            "a.jsonl:2: not a document",
        ),
        ("a.csv", "id,text\na,Llueve.\nb,Sí, llueve.\nc,Nieva.\n", "a.csv:3: document 'b'"),
    ],
)
def test_a_bad_record_is_named_and_the_rest_finished(cli, write, name, content, message):
    outcome = cli("parse", write(name, content), "--to", "jsonl", status=1)
    assert message in outcome.err and [json.loads(line)["id"] for line in outcome.out.splitlines()] == ["a", "c"]


def test_a_bad_byte_spoils_only_its_record(cli, write):
    content = CLEAN.encode() + b"a3,2024,Cort\xc3\n" + "a4,2024,Nevó.\n".encode()
    outcome = cli("convert", write("a.csv", content), "--to", "jsonl", status=1)
    assert "'a3' is damaged UTF-8" in outcome.err and "firmó" in outcome.out and "Nevó" in outcome.out


def test_a_row_of_data_is_never_taken_for_the_header(cli, write):
    path = write("a.csv", "clave,tipo,resumen\n1,noticia,Llueve.\n2,opinión, Nieva.\n")
    assert "choose from 'clave', 'tipo', 'resumen'" in cli("parse", path, status=2).err
    assert [d.text for d in papeles.read_documents(path, text_column="resumen")] == ["Llueve.", " Nieva."]


def test_json_with_no_text_field_fails_early(cli, write):
    assert cli("parse", write("a.jsonl", '{"resumen": "Llueve."}\n' * 500), status=2).err.count("'resumen'") == 1


def test_parquet_keeps_the_other_columns_types(cli, nlp, tmp_path):
    pd.DataFrame(
        {"text": ["El juez firmó la orden."], "day": [datetime.date(2024, 3, 5)], "views": [7], "place": ["p. 3"]}
    ).to_parquet(tmp_path / "in.parquet")
    cli("parse", tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    [row] = pd.read_parquet(tmp_path / "out.parquet").to_dict("records")
    assert (row["arg0"], row["day"], row["views"], row["meta_place"], row["negated"]) == (
        "El juez",
        datetime.date(2024, 3, 5),
        7,
        "p. 3",
        False,
    )
    [in_memory] = papeles.event_table(nlp.pipe(papeles.read_documents(tmp_path / "in.parquet"))).to_dict("records")
    assert list(in_memory) == list(row) and in_memory["arg1"] == row["arg1"] == "la orden"


def test_users_text_stays_text(cli, write):
    record = {
        "id": "=1+1<script>",
        "text": "-El juez firmó <img src=x> \x1b[2J la orden.",
        "@url": " +cmd|x",
        "change": "-3.5",
    }
    path = write("a.jsonl", json.dumps(record))
    row = table(cli("parse", path, "--to", "csv").out)[0]
    assert (row["id"], row["sentence"][:3], row["'@url"], row["change"]) == ("'=1+1<script>", "'-E", "' +cmd|x", "-3.5")
    assert "\x1b" not in cli("parse", path).out
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(cli("parse", path, "--to", "html").out + papeles.load()(record["text"])._repr_html_())
    assert {"mark", "svg", "path"} <= tags and not tags & {"script", "img"}


def test_a_document_past_the_limit_is_refused(cli, write):
    assert "over 10,000,000 characters" in cli("parse", write("a.txt", "a " * 5_000_001), status=2).err


def test_a_missing_extra_names_its_install_command(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert 'pip install ".[tables]"' in cli("parse", "--text", "Llueve.", "-o", tmp_path / "a.parquet", status=2).err


@pytest.fixture(scope="module")
def archive(tmp_path_factory, treebank):
    """Several shards of work, with a document longer than a shard, and the output of one process."""
    folder, prose = tmp_path_factory.mktemp("archive"), " ".join(sentence.text for sentence in treebank) + "\n\n"
    records = [{"id": number, "text": prose * (200 if number % 100 == 50 else 3)} for number in range(150)]
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    subprocess.run(make_command(folder / "in.jsonl", folder / "one.jsonl", "--jobs", "1"), check=True)
    expected = (folder / "one.jsonl").read_bytes()
    assert [json.loads(line)["id"] for line in expected.splitlines()] == list(range(150))
    return folder / "in.jsonl", expected


def make_command(source, target, *options):
    return [sys.executable, "-m", "papeles", "parse", source, "-o", target, *options]


def wait_until(condition):
    for _ in range(12_000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("waited two minutes in vain")


def test_a_killed_run_resumes_in_several_processes(archive, tmp_path):
    source, expected = archive
    with subprocess.Popen(make_command(source, tmp_path / "out.jsonl", "--jobs", "1")) as process:
        wait_until((tmp_path / ".out.jsonl.journal").exists)
        process.kill()
    assert not (tmp_path / "out.jsonl").exists()
    with (tmp_path / ".out.jsonl.partial").open("ab") as partial:
        partial.write(b"half a shard")
    resumed = subprocess.run(
        make_command(source, tmp_path / "out.jsonl", "--jobs", "2"), check=True, capture_output=True, text=True
    )
    assert "resuming" in resumed.stderr
    assert (tmp_path / "out.jsonl").read_bytes() == expected and len(list(tmp_path.iterdir())) == 1


def test_a_stopped_run_is_not_resumed_with_other_options(cli, archive, tmp_path, monkeypatch):
    calls, work = iter([True]), Job.__call__
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Job, "__call__", lambda job, shard: work(job, shard) if next(calls, False) else 1 / 0)
        cli("parse", archive[0], "-o", tmp_path / "out.jsonl", "--jobs", 1, "--lemma", "ser")
    assert (tmp_path / ".out.jsonl.journal").exists()
    cli("parse", archive[0], "-o", tmp_path / "out.jsonl", "--jobs", 1)
    assert (tmp_path / "out.jsonl").read_bytes() == archive[1]


def test_a_cluster_survives_losing_a_worker(archive, tmp_path):
    from distributed import Client

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [
        [*dask, "scheduler", "--port", str(port), *local],
        *[[*dask, "worker", address, "--no-nanny", "--nthreads", "1", *local]] * 2,
    ]
    cluster = [subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.DEVNULL) for arguments in commands]
    try:
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        cluster.append(
            run := subprocess.Popen(make_command(archive[0], tmp_path / "out.jsonl", "--scheduler", address))
        )
        wait_until((tmp_path / ".out.jsonl.journal").exists)
        cluster[1].kill()
        assert run.wait(120) == 0
    finally:
        for process in cluster:
            process.kill()
            process.wait()
    assert (tmp_path / "out.jsonl").read_bytes() == archive[1]
