"""Files that earlier versions wrote from `examples/` open whole.

Version 0.1.0 wrote those in `frozen/` (model format 1, schema 1), and 0.2.0 those in `frozen/0.2.0/` (format 2, schema
2). Each model was trained on train.tbf.xml, and the JSON Lines file of its name is its output on test.tbf.xml. The
0.2.0 neural model also learned names and a linker from `fast`'s analysis of archivo.csv.
"""

import json
import pickle
import zipfile
from pathlib import Path

import pytest

import papeles

FROZEN = Path(__file__).parent / "frozen"
VERSION_1, VERSION_2 = FROZEN, FROZEN / "0.2.0"
each_version = pytest.mark.parametrize("directory", [VERSION_1, VERSION_2], ids=["0.1.0", "0.2.0"])
each_system = pytest.mark.parametrize("system", ["memory", "stack", "neural"])


def get_tokens_and_roles(sentence):
    frames = [(f.token, f.lemma, f.sense, [(a.role, a.head, a.span) for a in f.arguments]) for f in sentence.frames]
    return sentence.tokens, frames


def get_scores(sentences):
    return [a.score or 0 for sentence in sentences for frame in sentence.frames for a in frame.arguments]


def read_records(text):
    return [json.loads(line) for line in text.splitlines()]


def is_superset(new, old):
    """Return whether the JSON value `new` equals `old`, apart from added keys."""
    if isinstance(old, dict):
        return all(name in new and is_superset(new[name], value) for name, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(is_superset, new, old, strict=True))
    return new == old


@each_version
@each_system
def test_old_model_reproduces_its_output(directory, system, test_file):
    expected = list(papeles.read(directory / f"{system}.jsonl"))
    actual = list(papeles.load(directory / f"{system}.papeles").label(papeles.read(test_file)))
    assert [*map(get_tokens_and_roles, actual)] == [*map(get_tokens_and_roles, expected)] and get_scores(expected)
    assert get_scores(actual) == pytest.approx(get_scores(expected), abs=0.02)  # rounding differs between processors


@each_version
@each_system
def test_old_model_parses_raw_text(directory, system):
    [frame] = papeles.load(directory / f"{system}.papeles")("El alcalde firmó el bando.").frames
    assert (frame.verb, frame.factuality, frame.arguments[0].text) == ("firmar", "asserted", "El alcalde")


def test_old_model_with_a_linker_reproduces_its_trees_roles_and_names():
    assert any(name.startswith("linker/") for name in zipfile.ZipFile(VERSION_2 / "neural.papeles").namelist())
    [expected] = papeles.read_documents(VERSION_2 / "neural-raw.jsonl")
    actual = papeles.load(VERSION_2 / "neural.papeles")(expected.text)
    assert [*map(get_tokens_and_roles, actual.sentences)] == [*map(get_tokens_and_roles, expected.sentences)]
    names = [[name for sentence in document.sentences for name in sentence.names] for document in (actual, expected)]
    assert names[0] == names[1] and len(names[0]) == 4


@pytest.mark.parametrize(
    ("path", "schema"),
    [
        (VERSION_1 / "noticias.jsonl", 1),
        (VERSION_1 / "stack.jsonl", 1),
        (VERSION_2 / "archivo.jsonl", 2),
        (VERSION_2 / "stack.jsonl", 2),
    ],
)
def test_old_json_lines_keep_every_field(cli, path, schema):
    old, new = read_records(path.read_text("utf-8")), read_records(cli("convert", path, "--to", "jsonl").out)
    assert {record.pop("schema") for record in old} == {schema}
    assert is_superset(new, old)


@pytest.mark.parametrize("name", ["noticias", "stack"])
def test_schema_1_gets_defaults_for_later_fields(name):
    frames = [frame for sentence in papeles.read(VERSION_1 / f"{name}.jsonl") for frame in sentence.frames]
    assert frames and all(frame.verb == frame.lemma and frame.factuality is None for frame in frames)


def test_schema_2_has_every_layer():
    document = next(iter(papeles.read_documents(VERSION_2 / "archivo.jsonl")))
    names = {entity.id: entity.name for entity in document.entities}
    frame, [quote] = document.frames[0], document.quotes
    assert (frame.verb, frame.factuality, frame.when) == ("firmar", "asserted", "2024-03-04")
    assert names[frame.arguments[0].entity] == names[quote.said_by] == "Marta Ribas"
    assert any(frame.nominal for frame in document.frames) and document.meta["medio"] == "Diario del Valle"


@each_version
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_pickled_classifier_reproduces_its_probabilities(directory):
    model, queries, expected = pickle.loads((directory / "classifier.pickle").read_bytes())
    assert model.predict_proba(queries) == pytest.approx(expected)
