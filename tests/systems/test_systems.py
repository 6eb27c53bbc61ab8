import json
import zipfile

import pytest
from treebank_samples import ARGTEM, CESS, FINNISH, UP

import papeles


def get_roles(frame):
    return [(argument.role, argument.text) for argument in frame.arguments]


def remove_annotations(conll, keep_predicates=True):
    rows = [line.split("\t") for line in conll.split("\n")]
    return "\n".join(
        "\t".join([*row[:8], "_", "_", "_", "_", row[12] if keep_predicates else "_", "_"] if row[1:] else row)
        for row in rows
    )


@pytest.mark.parametrize("model", ["memory", "fast"])
def test_gold_annotation_is_never_read(cli, write, test_file, memory_model, model):
    model = memory_model if model == "memory" else model
    gold = cli("convert", test_file, "--to", "conll09").out
    inputs = (gold, remove_annotations(gold), remove_annotations(gold, keep_predicates=False))
    outputs = {cli("parse", write("in.conll09", text), "--model", model, "--to", "conll09").out for text in inputs}
    assert len(outputs) == 1 and "firmar.a2" in outputs.pop()


@pytest.mark.parametrize("model", ["memory_model", "stack_model"])
def test_trained_models_read_raw_text(request, model):
    text = "El juez firmó la orden en Madrid. Compró un billete."
    document = papeles.load(request.getfixturevalue(model))(text)
    assert get_roles(document.frames[0]) == [
        ("arg0-agt", "El juez"),
        ("arg1-pat", "la orden"),
        ("argM-loc", "en Madrid"),
    ]
    assert get_roles(document.frames[1]) == [("arg0-agt", None), ("arg1-pat", "un billete")]
    assert all(text[t.start : t.end] == t.text for sentence in document.sentences for t in sentence.tokens)


@pytest.mark.parametrize("system", ["memory", "stack"])
def test_roles_cannot_be_learned_from_a_corpus_without_them(cli, write, tmp_path, system):
    assert "has no roles" in cli("train", system, write("a.tbf", CESS), "-o", tmp_path / "m", status=2).err
    assert not (tmp_path / "m").exists()


def test_corrupt_model_error_names_the_file(cli, write, memory_model, test_file, tmp_path):
    content = memory_model.read_bytes()
    with zipfile.ZipFile(memory_model) as original, zipfile.ZipFile(tmp_path / "manifest_only", "w") as manifest_only:
        manifest_only.writestr("manifest.json", original.read("manifest.json"))
    for path in (
        write("cut", content[:2000]),
        write("altered", content[:900] + bytes(200) + content[1100:]),
        tmp_path / "manifest_only",
    ):
        assert f"{path}: damaged" in cli("parse", test_file, "--model", path, status=2).err


CROSSING = """\
1 a a X _ _ 3 one _ _ _ _
2 b b Y _ _ 4 two _ _ _ ARG1
3 c c Z _ _ 0 root _ _ _ _
4 d d V _ _ 3 three _ _ d.01 V

""".replace(" ", "\t")


@pytest.mark.parametrize("corpus", [UP.replace(".11", ".01") + CROSSING, FINNISH], ids=["up", "finnish"])
@pytest.mark.parametrize("system", ["memory", "neural"])
def test_crossing_arcs_and_roles_off_the_tree_are_learned(cli, evaluate, write, tmp_path, system, corpus):
    nearest_only = write("tuned.json", json.dumps({"settings": {name: {"k": 1} for name in ("dep", "dir", "mod")}}))
    options = ["--settings", nearest_only] if system == "memory" else ["--pretrained", "none", "--epochs", 30]
    cli("train", system, write("train.conllu", corpus * 60), *options, "-o", tmp_path / "m")
    gold = write("gold.conllu", corpus)
    cli("parse", gold, "--model", tmp_path / "m", "-o", tmp_path / "out.conllu")
    scores = evaluate(gold, tmp_path / "out.conllu")
    assert scores["las"] == scores["semantic_f1"] == 100


def test_parsed_conllu_has_none_of_the_gold_roles(cli, write, train_file, tmp_path):
    cli("train", "memory", train_file, "--task", "syntax", "-o", tmp_path / "m")
    parsed = cli("parse", write("a.conllu", ARGTEM), "--model", tmp_path / "m", "--to", "conllu").out
    assert (
        "ArgTem" not in parsed and "Other=1\tunknown" in parsed and "2-3\tdel" in parsed and "# sent_id = 1" in parsed
    )
