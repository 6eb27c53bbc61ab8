import json

import pytest

import papeles
from papeles.syntax.trees import get_children, sort_top_down


@pytest.mark.parametrize(
    ("task", "measures"), [("joint", ["las", "semantic_f1"]), ("syntax", ["las"]), ("roles", ["uas", "argument_f1"])]
)
def test_memory_learns_each_task(cli, evaluate, train_file, test_file, tmp_path, task, measures):
    cli("train", "memory", train_file, "--task", task, "-o", tmp_path / "m")
    cli("parse", test_file, "--model", tmp_path / "m", "-o", tmp_path / "out.conll09")
    scores = evaluate(test_file, tmp_path / "out.conll09")
    assert all(scores[measure] > 75 for measure in measures)
    assert (scores["argument_f1"] == 0) == (task == "syntax") and (scores["las"] == 0) == (task == "roles")


def test_memory_gives_a_tree_for_unknown_words_beyond_max_distance(write, memory_model):
    rows = "".join(f"{n} w{n} _ _ x x _ _ _ _ _ _ _ _\n" for n in range(1, 60))
    [sentence] = papeles.load(memory_model).label(papeles.read(write("a.conll09", rows)))
    heads = [token.head for token in sentence.tokens]
    assert heads.count(0) == 1 and len(sort_top_down(get_children(sentence.tokens))) == 59


def test_explain_shows_neighbours_and_constraints(cli, memory_model, test_file):
    [report] = json.loads(cli("explain", test_file, "--model", memory_model, "--token", "contrato", "--json").out)
    assert (report["head_text"], report["label"]) == ("firmó", "cd:arg1-pat")
    votes = [neighbour["vote"] for neighbour in report["neighbours"] if neighbour["label"] == report["label"]]
    [constraint] = [c for c in report["constraints"] if c["kind"] == "C_dep" and c["satisfied"]]
    assert constraint["weight"] == pytest.approx(sum(votes) / sum(n["vote"] for n in report["neighbours"]), abs=1e-3)
    assert "[" in report["neighbours"][0]["sentence"]
    assert "satisfied" in cli("explain", "--text", "El juez firmó la orden.", "--model", memory_model, "--token", 2).out


def test_train_uses_tuned_settings(cli, test_file, tmp_path):
    cli("tune", test_file, "-o", tmp_path / "tuned.json")
    cli("train", "memory", test_file, "--settings", tmp_path / "tuned.json", "-o", tmp_path / "m")
    tuned = json.loads((tmp_path / "tuned.json").read_text())["settings"]["dir"]
    assert tuned.items() <= papeles.load(tmp_path / "m").system.classifiers["dir"].get_params().items()
