import json
from pathlib import Path

import pytest

from papeles.training.stack import StackTrainer

GOLD = Path(__file__).parents[1] / "io/treebanks/ud_catalan.conllu"


@pytest.fixture
def corpus(write):
    return write("train.conllu", GOLD.read_text("utf-8") * 12)


@pytest.mark.parametrize(
    ("name", "table", "plot"),
    [
        ("joint-vs-disjoint", "Table 1: dependency parsing", "learning-curves.png"),
        ("stacking", "Table 4: stacking", "stages.png"),
    ],
)
def test_experiments_write_tables_and_resume(cli, train_file, test_file, tmp_path, name, table, plot):
    command = ("experiment", name, train_file, "--test", test_file, "-o", tmp_path)
    first_log, results = cli(*command).err, json.loads((tmp_path / "results.json").read_text())
    assert max(row.get("las", row.get("F1")) for row in results["tables"][table]) > 75
    assert f"## {table}" in (tmp_path / "results.md").read_text() and (tmp_path / plot).stat().st_size
    assert len(cli(*command).err) < len(first_log)
    assert json.loads((tmp_path / "results.json").read_text()) == results


def test_paper_1_has_its_tables_and_none_of_senses(cli, corpus, tmp_path):
    cli("experiment", "joint-vs-disjoint", corpus, "--test", GOLD, "--every", 1, "-o", tmp_path / "run")
    tables = json.loads((tmp_path / "run/results.json").read_text())["tables"]
    assert "semantic_f1" not in json.dumps(tables) and tables["Table 2: role labelling"][0]["argument_f1"] > 50
    assert (
        tables["Table 2: role labelling"][0]["f1_with_predicates"] > tables["Table 2: role labelling"][0]["argument_f1"]
    )
    by_tag = {row["label"]: row["count"] for row in tables["Table 10: by the predicate's tag and role"]}
    assert (by_tag["VERB + arg1-pat"], by_tag["AUX + arg2-atr"]) == (4, 2)
    rows = tables["Table 8: with and without attachment"]
    assert all(row["label-only recall joint"] >= row["recall joint"] for row in rows) and len(rows) > 10


def test_paper_2_takes_its_domains_from_document_ids(cli, corpus, tmp_path):
    options = ["--rounds", 10, "--model1-features", "paper"]
    cli("experiment", "stacking", corpus, "--test", GOLD, *options, "-o", tmp_path / "run")
    results = json.loads((tmp_path / "run/results.json").read_text())
    assert results["settings"]["training sentences"] == 24
    scores = {row["test"]: row["F1"] for row in results["tables"]["Table 4: stacking"] if row["system"] == "Model 1"}
    assert scores["in domain"] > 90 > scores["out of domain"]


def test_the_papers_model_1_does_not_see_the_clauses_functions(treebank):
    ours, papers = (StackTrainer(treebank, None, paper_features) for paper_features in (False, True))
    for training in (ours, papers):
        training.train_model1(2, ())
    assert "has suj" in ours.features and "has suj" not in papers.features and "function suj" in papers.features


@pytest.mark.parametrize(("name", "options"), [("joint-vs-disjoint", []), ("stacking", ["--rounds", 5])])
def test_sentences_with_unknown_roles_are_dropped(cli, corpus, write, tmp_path, name, options):
    record = json.loads(cli("convert", GOLD, "--to", "jsonl").out.splitlines()[0])
    record["sentences"][0]["layers"].remove("roles")
    cli("experiment", name, corpus, "--test", write("test.jsonl", json.dumps(record)), *options, "-o", tmp_path / "run")
    assert json.loads((tmp_path / "run/results.json").read_text())["settings"]["test sentences"] == 1
