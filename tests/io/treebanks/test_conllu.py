"""The CoNLL-U reader and its dialects."""

import pytest
from treebank_samples import SHORT_ARGTEM, to_tab_separated

import papeles
from papeles.io.treebanks import columns

UP_FLAGGED = to_tab_separated("""\
1 Ana Ana PROPN PROPN _ 2 nsubj _ _ A0
2 firmó firmar VERB VERB _ 0 root Y sign.01 _
3-4 del _ _ _ _ _ _ _ _ _
3 de de ADP ADP _ 5 case _ _ _
4 el el DET DET _ 5 det _ _ _
5 todo todo PRON PRON _ 2 nmod _ _ AM-EXT

""")


def test_spanish_universal_propositions(cli, write):
    path = write("es.conllu", UP_FLAGGED)
    [frame] = next(papeles.read(path)).frames
    assert (frame.lemma, [(a.role, a.text) for a in frame.arguments]) == (
        "sign",
        [("A0", "Ana"), ("AM-EXT", "del todo")],
    )
    assert cli("convert", path, "--to", "conllu").out == UP_FLAGGED
    parsed = cli("parse", path, "--to", "conllu").out
    assert "A0" not in parsed and "sign.01" not in parsed
    assert next(papeles.read(write("out.conllu", parsed))).frames[0].arguments[0].role == "arg0-agt"


def test_the_whole_spanish_file_of_universal_propositions(data):
    assert sum(len(sentence.frames) for sentence in papeles.read(data / "ud/es-up-test.conllu")) == 847


@pytest.mark.parametrize("name", ["es.conllup", "es.txt"])
def test_universal_propositions_2_is_refused(cli, write, name):
    content = "# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS\n1\t_\t_\t_\n2\tsign.01\tA0:1\tA0:1-1\n\n"
    assert "CoNLL-U Plus" in cli("parse", write(name, content), status=2).err


def test_conll_2009_gets_no_comments_from_conllu(cli, write):
    assert "#" not in cli("convert", write("a.conllu", SHORT_ARGTEM), "--to", "conll09").out


def test_a_filter_applies_to_conllu(cli, write):
    path = write("a.conllu", SHORT_ARGTEM + SHORT_ARGTEM.replace("firmar", "sellar"))
    kept = write("b.conllu", cli("convert", path, "--lemma", "sellar", "--to", "conllu").out)
    assert [[frame.lemma for frame in sentence.frames] for sentence in papeles.read(kept)] == [[], ["sellar"]]


def test_a_corpus_marked_as_one_document_or_none_is_read_at_any_size(write, monkeypatch):
    monkeypatch.setattr(columns, "MAX_DOCUMENT_CHARACTERS", 50)
    assert [len(d.sentences) for d in papeles.read_documents(write("a.conllu", SHORT_ARGTEM * 5))] == [1] * 5
    documents = list(papeles.read_documents(write("b.conllu", "# newdoc id = all\n" + SHORT_ARGTEM * 5)))
    assert [(d.id, len(d.sentences)) for d in documents] == [("all", 2), ("all", 2), ("all", 1)]
    assert all(d.text[t.start : t.end] == t.text for d in documents for s in d.sentences for t in s.tokens)
