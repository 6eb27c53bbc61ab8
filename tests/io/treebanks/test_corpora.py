"""These need the corpora: set PAPELES_DATA."""

import json
import shutil

import pytest

import papeles
from papeles.evaluation.statistics import score_dependencies

OFFICIAL_NAMES = {
    "labeled attachment score": "las", "unlabeled attachment score": "uas", "label accuracy score": "label_accuracy",
    "exact syntactic match": "exact_syntax_match", "exact semantic match": "exact_semantics_match",
    "exact overall match": "exact_match",
}  # fmt: skip


def get_measure_name(official):
    prefix, _, rest = official.partition(" ")
    name = rest.replace(" ", "_") if " " in rest else f"semantic_{rest}"
    return OFFICIAL_NAMES.get(official) or {"labeled": name, "unlabeled": f"unlabelled_{name}"}.get(
        prefix, f"{prefix}_{rest}"
    )


def test_scorers_give_the_official_figures(cli, data):
    for name, expected in json.loads((data / "scorer/expected.json").read_text()).items():
        file, _, variant = name.partition(" ")
        gold = data / ("scorer/gold.props" if file.endswith("props") else "samples/CoNLL2009-ST-Spanish-trial.txt")
        figures = json.loads(
            cli("evaluate", gold, data / "scorer" / file, "--json", *["--no-punctuation"] * bool(variant)).out
        )
        if file.endswith("props"):
            assert figures["span_f1"] == expected.pop("Overall")["f1"]
            assert figures["roles"] == expected
        else:
            assert {official: figures[get_measure_name(official)] for official in expected} == expected


@pytest.mark.parametrize(("language", "corpus", "min_las"), [("Spanish", "ancora-es", 97), ("Catalan", "cess-ca", 96)])
def test_conversion_agrees_with_the_shared_task(cli, data, language, corpus, min_las):
    trial = data / f"samples/CoNLL2009-ST-{language}-trial.txt"
    converted = {sentence.text: sentence for sentence in papeles.read(data / corpus / "dev")}
    official = [sentence for sentence in papeles.read(trial) if sentence.text in converted]
    assert len(official) >= 49
    assert (
        score_dependencies(official, [converted[sentence.text] for sentence in official]).compute_scores()["las"]
        >= min_las
    )
    assert cli("convert", trial, "--to", "conll09").out.strip() == trial.read_text("utf-8").strip()


@pytest.mark.parametrize(
    "name",
    ["samples/es_ancora-argtem.conllu", "other-languages/en_ewt-up-dev.conllu", "other-languages/fipb-ud-dev.conllu"],
)
def test_conllu_corpora_survive_a_round_trip(cli, data, name):
    written, original = cli("convert", data / name, "--to", "conllu").out, (data / name).read_text("utf-8")
    assert [line.rstrip() for line in written.strip().split("\n")] == [
        line.rstrip() for line in original.strip().split("\n")
    ]


def test_split_restores_the_standard_parts(cli, data, tmp_path):
    for part in ("train", "dev", "test"):
        shutil.copytree(data / "ancora-es" / part / "3LB-CAST", tmp_path / "download/3LB-CAST", dirs_exist_ok=True)
    cli("split", tmp_path / "download", "-o", tmp_path / "split")
    for part in ("train", "dev", "test"):
        converted, standard = (
            {path.name for path in (root / part / "3LB-CAST").iterdir()}
            for root in (tmp_path / "split", data / "ancora-es")
        )
        assert converted == standard


# About two points under each model's scores on these parts of dev.
FLOORS = {
    "fast": {"las": 90, "semantic_f1": 83, "span_f1": 73, "name_f1": 83, "catalan_las": 89},
    "large": {"las": 91, "semantic_f1": 84, "span_f1": 76, "name_f1": 85, "catalan_las": 90},
}


@pytest.mark.parametrize(("model", "documents"), [("fast", 60), ("large", 12)])
def test_built_in_models_keep_their_accuracy(cli, data, tmp_path, model, documents):
    for path in sorted(data.glob("ancora-es/dev/CESS-CAST-A/*"))[:documents]:
        shutil.copy(path, tmp_path)
    nlp, spanish = papeles.load(model), list(papeles.read(tmp_path))
    catalan = list(papeles.read(data / "cess-ca/dev"))[: 8 * documents]
    scores = json.loads(cli("evaluate", tmp_path, "--model", model, "--json").out)  # from raw text
    scores |= score_dependencies(spanish, nlp.label(spanish)).compute_scores()
    scores["catalan_las"] = score_dependencies(catalan, nlp.label(catalan)).compute_scores()["las"]
    assert {name: scores[name] for name, floor in FLOORS[model].items() if scores[name] < floor} == {}
