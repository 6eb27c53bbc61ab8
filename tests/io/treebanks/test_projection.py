"""`convert --annotations-from`: UD's roles, names and chains on a constituent treebank's trees."""

import json
from pathlib import Path

import pytest
from treebank_samples import CESS

import papeles
from papeles import Layer
from papeles.evaluation.statistics import score_dependencies, score_spans

UD_PATH = Path(__file__).with_name("ud_catalan.conllu")
UD_TEXT = UD_PATH.read_text("utf-8")
TREES = """\
( (S (sn-SUJ (grup.nom (np00000 Marta_Ribas Marta_Ribas))) (grup.verb (vsip3s0 és ser))
     (sn-ATR (espec (da0cs0 l' el)) (grup.nom (ncfs000 alcaldessa alcalde)
        (sp (prep (spcms del del)) (sn (grup.nom (ncms000 poble poble)))))) (Fp . .)) )
( (S (sn.e-SUJ *0*) (grup.verb (vaip3s0 Va anar) (vmn0000 comprar comprar))
     (sn-CD (espec (di0fs0 una un)) (grup.nom (ncfs000 nau nau)))
     (sp-CCL (prep (sps00 a a)) (sn (grup.nom (np00000 Vic Vic))))
     (sp-CC (prep (sps00 per per)) (S (infinitiu (vmn0000 obrir obrir)) (sn-CC (grup.nom (pp3cn000 -hi hi)))
        (sn-CD (espec (di0ms0 un un)) (grup.nom (ncms000 museu museu))))) (Fp . .)) )
"""
DROPPED_SUBJECT_LINE = next(line for line in UD_TEXT.splitlines(keepends=True) if line.startswith("0.1"))


@pytest.fixture
def project(cli, write, tmp_path):
    """Return a function that runs the command, and returns the documents and the log."""

    def run(trees=TREES, ud_text=UD_TEXT, output_name="out.jsonl"):
        treebank, source = write("cess/a.tbf", trees).parent, write("ud.conllu", ud_text)
        log = cli("convert", treebank, "--annotations-from", source, "-o", tmp_path / output_name).err
        return list(papeles.read_documents(tmp_path / output_name)), log

    return run


def list_roles(sentence):
    return {frame.lemma: [(a.role, a.text) for a in frame.arguments] for frame in sentence.frames}


def test_roles_names_and_chains_move_to_the_treebanks_phrases(project):
    [document], log = project()
    first, second = document.sentences
    assert (document.id, str(document.date), first.language) == ("CESS-CAT-A-20010315-1", "2001-03-15", "ca")
    assert list_roles(first) == {"ser": [("arg1-tem", "Marta_Ribas"), ("arg2-atr", "l'alcaldessa del poble")]}
    assert list_roles(second) == {
        "comprar": [
            ("arg0-agt", None), ("arg1-pat", "una nau"), ("argM-loc", "a Vic"), ("argM-fin", "per obrir-hi un museu")
        ],
        "obrir": [("argM-loc", "-hi"), ("arg1-pat", "un museu")],
    }  # fmt: skip
    assert [(n.text, n.type) for s in (first, second) for n in s.names] == [
        ("Marta_Ribas", "person"),
        ("Vic", "location"),
    ]
    chains = [(e.name, [document.text[m.start : m.end] for m in e.mentions]) for e in document.entities]
    assert chains == [("Marta Ribas", ["Marta_Ribas", ""]), (None, ["una nau", "-hi"])]
    assert [argument.entity for argument in second.frames[0].arguments] == [1, 2, None, None]
    assert "1 of 3 sentences" in log and "0 of 8 roles" in log


def test_json_lines_keeps_the_constituents(project, tmp_path):
    [document], _ = project()
    assert [s.tree for s in document.sentences] == [s.tree for s in papeles.read(tmp_path / "cess")]


def test_a_corrected_typing_error_still_aligns(project):
    [document], _ = project(TREES.replace("(ncfs000 nau nau)", "(ncfs000 nnau nau)"))
    assert ("arg1-pat", "una nnau") in list_roles(document.sentences[1])["comprar"]


def test_a_dropped_subject_that_ud_lacks_gets_an_inferred_role(project):
    without_subject = UD_TEXT.replace(DROPPED_SUBJECT_LINE, "").replace("20010315-1", "20010315-2")
    (known, unknown), log = project(ud_text=UD_TEXT + without_subject)
    assert list_roles(unknown.sentences[1]) == list_roles(known.sentences[1])
    assert [d.sentences[1].tokens[0].extra.get("role") for d in (known, unknown)] == [None, "inferred"]
    assert "1 roles of dropped subjects are inferred" in log


@pytest.mark.parametrize("extension", ["jsonl", "conll09", "conllu", "semeval07"])
@pytest.mark.parametrize(
    ("trees", "ud_text"),
    [
        (TREES.replace("(sn.e-SUJ *0*)", ""), UD_TEXT),  # a role with no phrase
        (TREES, UD_TEXT.replace("ArgTem=argM:fin", "_")),  # a phrase with no role
        (TREES, UD_TEXT.replace(DROPPED_SUBJECT_LINE, "")),  # no example to infer a subject's role from
    ],
    ids=["role", "phrase", "subject"],
)
def test_a_sentence_with_a_missing_role_has_no_roles_layer(project, trees, ud_text, extension):
    documents, log = project(trees, ud_text, f"out.{extension}")
    first, second = (sentence for document in documents for sentence in document.sentences)
    assert Layer.ROLES in first.layers and Layer.ROLES not in second.layers
    assert list_roles(second) == {"comprar": [], "obrir": []}
    assert "1 sentences have no roles layer" in log


@pytest.mark.parametrize("system_trees", [TREES, TREES.replace("(ncms000 poble poble)", "(n po po) (n ble ble)")])
def test_evaluate_ignores_roles_where_the_gold_ones_are_unknown(cli, project, tmp_path, system_trees):
    project(TREES, UD_TEXT.replace("ArgTem=argM:fin", "_"), "gold.jsonl")
    project(system_trees, output_name="system.jsonl")
    figures = json.loads(cli("evaluate", tmp_path / "gold.jsonl", tmp_path / "system.jsonl", "--json").out)
    assert figures["argument_f1"] == figures["span_f1"] == 100 and figures["counts"]["gold_arguments"] == 2


def test_held_out_scores_ignore_roles_where_the_gold_ones_are_unknown(project):
    [gold], _ = project(TREES, UD_TEXT.replace("ArgTem=argM:fin", "_"))
    [system], _ = project()
    assert score_dependencies(gold.sentences, system.sentences).compute_scores()["argument_f1"] == 100
    assert score_spans(gold.sentences, system.sentences).compute_scores()["span_f1"] == 100


def test_a_damaged_treebank_file_is_a_warning(project, write):
    write("cess/b.tbf", "\0" * 9)
    documents, log = project()
    assert len(documents) == 1 and "no trees from" in log and "b.tbf" in log


def test_unsuitable_inputs_are_refused(cli, write, tmp_path):
    def get_error(treebank, source, output=tmp_path / "out.jsonl"):
        return cli("convert", treebank, "--annotations-from", source, "-o", output, status=2).err

    assert "needs constituent trees" in get_error(UD_PATH, UD_PATH)
    assert "no sentence of" in get_error(write("other.tbf", CESS), UD_PATH)
    assert not (tmp_path / "out.jsonl").exists()
    source = write("ud.conllu", UD_TEXT)
    assert "also an input" in get_error(write("a.tbf", TREES), source, source)


def test_projected_roles_agree_with_the_shared_tasks_trial_file(cli, data, tmp_path):
    output = tmp_path / "dev.jsonl"
    cli("convert", data / "cess-ca/dev", "--annotations-from", data / "ud-ancora/ca_ancora-ud-dev.conllu", "-o", output)
    projected = {sentence.text: sentence for sentence in papeles.read(output)}
    trial = [s for s in papeles.read(data / "samples/CoNLL2009-ST-Catalan-trial.txt") if s.text in projected]
    assert len(trial) >= 49
    assert score_dependencies(trial, [projected[s.text] for s in trial]).compute_scores()["argument_f1"] >= 90
