"""A small file of the shape of UD Catalan-AnCora, through every command that takes a treebank."""

import datetime
import json
from pathlib import Path

import pytest
from treebank_samples import run_evaluate

import papeles
from papeles.systems.stack.candidates import NULL, iter_instances

GOLD = Path(__file__).with_name("ud_catalan.conllu")


@pytest.fixture
def corpus(write):
    return write("train.conllu", GOLD.read_text("utf-8") * 12)


def test_roles_on_copulas_parts_of_tokens_and_empty_nodes():
    roles = {
        f.lemma + str(f.token): {a.role: a.text for a in f.arguments} for s in papeles.read(GOLD) for f in s.frames
    }
    assert roles == {
        "ser3": {"arg1-tem": "Marta Ribas", "arg2-atr": "l'alcaldessa del poble"},
        "comprar2": {"arg0-agt": None, "arg1-pat": "una nau", "argM-loc": "a Vic", "argM-fin": "per obrir-hi un museu"},
        "obrir8": {"argM-loc": "-hi", "arg1-pat": "un museu"},
        "dir4": {"arg0-agt": "El senyor Puig", "arg1-pat": "que ha estat lent"},
        "ser7": {"arg1-tem": None, "arg2-atr": "lent"},
        "culpar10": {"arg1-pat": "Reus"},
    }


def test_roles_on_a_names_article_and_on_an_empty_node_after_its_verb(cli, write):
    content = """\
# global.Entity = eid-etype-head-other
# newdoc id = CESS-CAT-P-20020102-3
# text = Parlaven d'El Punt i li van dir que és Vic
# orig_file_sentence 001#1
1 Parlaven parlar VERB vmii3p0 Number=Plur|Person=3|VerbForm=Fin 0 root 0:root ArgTem=arg1:pat
1.1 _ _ PRON p _ _ _ 1:nsubj ArgTem=arg0:agt|Entity=(c1--1-CorefType:ident)
2 d' de ADP sps00 _ 4 case 4:case SpaceAfter=No
3 El el DET np0000o _ 4 det 4:det MWE=El_Punt|ArgTem=arg1:tem|Entity=(NOCOREF:Gen--2(c2-organization-2-HomoDD
4 Punt Punt PROPN _ _ 1 obl:arg 1:obl:arg Entity=c2)NOCOREF:Gen)
5 i i CCONJ cc _ 8 cc 8:cc _
6 li ell PRON pp3csd00 Case=Dat 8 obl:arg 8:obl:arg ArgTem=arg2:ben|Entity=(c2--1)
7 van anar AUX vaip3p0 _ 8 aux 8:aux _
8 dir dir VERB vmn0000 VerbForm=Inf 1 conj 1:conj _
9 que que SCONJ cs _ 11 mark 11:mark _
9.1 _ _ PRON p _ _ _ 10:nsubj ArgTem=arg1:tem
10 és ser AUX vsip3s0 Number=Sing|Person=3|VerbForm=Fin 11 cop 11:cop ArgTem=arg1:pat
11 Vic Vic PROPN np0000l _ 8 ccomp 8:ccomp ArgTem=arg2:atr

"""
    content = "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in content.splitlines(True))
    path = write("a.conllu", content)
    [document] = papeles.read_documents(path)
    assert [[(a.role, a.text, a.number, a.entity) for a in frame.arguments] for frame in document.frames] == [
        [("arg0-agt", None, "pl", 1), ("arg1-tem", "d'El Punt", None, 2)],
        [("arg2-ben", "li", None, 2), ("arg1-pat", "que és Vic", None, None)],
        [("arg1-tem", None, "sg", None), ("arg2-atr", "Vic", None, None)],
    ]
    assert [name.text for name in document.sentences[0].names] == ["El Punt", "Vic"]
    assert cli("convert", path, "--to", "conllu").out == content
    lines = write("a.jsonl", cli("convert", path, "--to", "jsonl").out)
    assert cli("convert", lines, "--to", "conllu").out == content


def test_documents_keep_their_ids_names_and_chains(cli):
    first, second = papeles.read_documents(GOLD)
    assert (first.id, first.date, second.id) == ("CESS-CAT-A-20010315-1", datetime.date(2001, 3, 15), "3LB-CAT-7-2")
    chains = [(e.name, e.type, [first.text[m.start : m.end] for m in e.mentions]) for e in first.entities]
    assert chains == [
        ("Marta Ribas", "person", ["Marta Ribas", ""]),
        (None, None, ["una nau", "-hi"]),
        ("Vic", "location", ["Vic"]),
    ]
    bought = first.frames[1]
    assert first.entities[0].mentions[1].start == bought.start
    assert [argument.entity for argument in bought.arguments] == [1, 2, 3, None]
    assert [(name.text, name.type) for name in second.sentences[0].names] == [("Puig", "person"), ("Reus", "location")]
    assert len(second.entities) == 2  # NOCOREF is no chain
    assert cli("convert", GOLD, "--to", "conllu").out == GOLD.read_text("utf-8")


def test_every_overt_argument_is_a_candidate_of_the_stack():
    for sentence in papeles.read(GOLD):
        for case, frame in zip(iter_instances(sentence), sentence.frames, strict=True):
            labels = [case.get_labels(frame)[index] for index in case.argument_indices]
            assert [label for label in labels if label != NULL] == [a.role for a in frame.arguments if a.text]


def test_evaluate_scores_empty_nodes_and_gives_no_senses(cli, write):
    figures = run_evaluate(cli, GOLD, GOLD)
    assert figures["argument_f1"] == 100 and figures["counts"]["gold_arguments"] == 13
    assert not [name for name in figures if "sense" in name or "semantic" in name or "macro" in name]
    wrong = write("a.conllu", GOLD.read_text("utf-8").replace("2:nsubj\tArgTem=arg0:agt", "2:nsubj\tArgTem=arg0:cau"))
    assert run_evaluate(cli, GOLD, wrong)["counts"]["arguments"] == 12
    assert run_evaluate(cli, GOLD, wrong, "--no-elliptic")["argument_f1"] == 100


@pytest.mark.parametrize("system", ["memory", "stack", "neural"])
def test_each_system_learns_it(cli, write, corpus, tmp_path, system):
    nearest = write("k.json", json.dumps({"settings": {name: {"k": 1} for name in ("dep", "dir", "mod")}}))
    options = {
        "memory": ["--settings", nearest],
        "stack": ["--rounds", 10],
        "neural": ["--pretrained", "none", "--epochs", 60],
    }
    cli("train", system, corpus, *options[system], "-o", tmp_path / "m")
    cli("parse", GOLD, "--model", tmp_path / "m", "-o", tmp_path / "out.conllu")
    figures = run_evaluate(cli, GOLD, tmp_path / "out.conllu", "--no-elliptic")
    assert figures["las"] > 90 and figures["argument_f1"] > 80
    if system != "neural":  # these get UD's words and tags for raw text
        [sentence] = papeles.load(tmp_path / "m")("Marta Ribas és l'alcaldessa del poble.").sentences
        assert [token.form for token in sentence.tokens][5:7] == ["de", "el"] and sentence.tokens[2].relation == "cop"
