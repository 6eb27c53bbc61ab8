import gzip
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from treebank_samples import ARGTEM, CESS, FINNISH, UP

import papeles
from papeles import Layer
from papeles.io.common import WriterOptions
from papeles.io.inputs import Inputs, ReadOptions
from papeles.io.registry import FORMATS, READABLE, writer

CONLL = """\
1 _ _ _ p p _ _ 2 2 suj suj _ _ arg0-agt
2 Firmó firmar firmo v n mood=indicative|person=3 _ 0 3 sentence cd Y firmar.a2 _
3 todo todo todo p p _ _ 2 2 cd cd _ _ arg1-pat|argM-adv

1 Nada nada nada p p _ _ 0 0 sentence sentence _ _

""".replace(" ", "\t")
SEMEVAL = """\
El - - el da0ms0 (S(sn-SUJ(espec.ms*) * - - (Arg0-AGT*
juez * - juez ncms000 (grup.nom.ms*)) (PER*) 0123 - *)
firmó - * firmar vmis3s0 (grup.verb*) * - a2 (V*)
. - - . Fp *) * - - *

""".replace(" ", "\t")


def list_frames(sentence):
    return [(f.lemma, f.sense, [(a.role, a.text) for a in f.arguments]) for f in sentence.frames]


def format_arcs(sentence):
    return " ".join(f"{t.text}/{t.head}/{t.relation}" for t in sentence.tokens)


def test_ancora_becomes_dependencies(treebank):
    assert format_arcs(treebank[3]) == "_/2/suj Firmó/0/sentence el/4/spec acuerdo/2/cd en/2/cc Lugo/5/sn ./2/f"
    assert list_frames(treebank[3]) == [
        ("firmar", "a2", [("arg0-agt", None), ("arg1-pat", "el acuerdo"), ("argM-loc", "en Lugo")])
    ]
    assert treebank[1].frames[0].sense == "a32"
    assert format_arcs(treebank[6]).split()[2:4] == ["fue/4/v", "firmado/0/sentence"]
    assert "y/3/coord _/8/suj vendió/3/S" in format_arcs(treebank[13])
    assert pickle.loads(pickle.dumps(treebank)) == treebank


def test_arguments_of_nouns_are_counted(cli, train_file):
    assert "left out 1 arguments of nouns" in cli("convert", train_file, "--to", "conll09").err


def test_cess_shares_ancoras_labels_and_has_no_roles(write):
    [sentence] = papeles.read(write("a.tbf", CESS, "latin-1"))
    assert format_arcs(sentence) == (
        "_/3/suj Va/3/v signar/0/sentence l'/5/spec ordre/3/cd redactada/5/S ahir/6/cc "
        "a/3/cc (/10/f Mataró/8/sn )/10/f ./3/f"
    )
    assert list_frames(sentence) == [("signar", None, []), ("redactat", None, [])]
    assert str(sentence.tokens[1].feats) == "postype=auxiliary|gen=c|num=s|person=3|mood=indicative|tense=present"
    assert Layer.ROLES not in sentence.layers


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("conll09", CONLL, [("firmar", "a2", [("arg0-agt", None), ("arg1-pat", "todo"), ("argM-adv", "todo")])]),
        ("semeval07", SEMEVAL, [("firmar", "a2", [("arg0-agt", "El juez")])]),
        (
            "conllu",
            ARGTEM,
            [
                ("ser", "", [("arg1-tem", "Ana"), ("arg2-atr", "jueza")]),
                ("hablar", "", [("arg0-agt", None), ("arg1-null", "del caso")]),
            ],
        ),
        ("conllu", UP, [("try", "01", [("ARG0", "We"), ("ARG1", "leaving")]), ("leave", "11", [("ARG0", "We")])]),
        ("conllu", FINNISH, [("tulla", "1", [("PBArg_0", "Hän")]), ("syödä", "1", [("PBArg_0", "Hän")])]),
    ],
)
def test_formats_are_recognised_read_and_written_back(cli, write, name, content, expected):
    path = write("corpus.txt", content)
    assert [frame for sentence in papeles.read(path) for frame in list_frames(sentence)] == expected
    assert cli("convert", path, "--to", name).out == content
    assert (
        cli("convert", write("own.jsonl", cli("convert", path, "--to", "jsonl").out), "--to", "conll09").out
        == cli("convert", path, "--to", "conll09").out
    )


@pytest.mark.parametrize("name", ["conll09", "conllu", "semeval07", "props", "jsonl"])
def test_every_format_keeps_the_spans(cli, train_file, treebank, tmp_path, name):
    cli("convert", train_file, "-o", tmp_path / f"out.{name}")
    for before, after in zip(treebank, papeles.read(tmp_path / f"out.{name}"), strict=True):
        first, second = (
            [(f.token, f.lemma, [(a.role, a.span) for a in f.arguments]) for f in s.frames] for s in (before, after)
        )
        assert first == second
        assert name == "props" or format_arcs(before) == format_arcs(after)


def test_a_proposition_with_no_v_mark_is_written_back_as_it_was(cli, write):
    content = UP + UP.replace("try.01\tV", "try.01\t_")
    assert cli("convert", write("a.conllu", content), "--to", "conllu").out == content


def test_dependencies_become_constituents_and_back(cli, train_file, treebank, write):
    conll = write("a.conll09", cli("convert", train_file, "--to", "conll09").out)
    restored = papeles.read(write("a.semeval07", cli("convert", conll, "--to", "semeval07").out))
    assert list(map(format_arcs, restored)) == list(map(format_arcs, treebank))


@pytest.mark.parametrize(
    "content",
    [
        CONLL.rstrip().encode(), CONLL.replace("\n", "\r\n").encode(), CONLL.encode("utf-8-sig"),
        CONLL.encode("utf-16"), CONLL.encode("cp1252"), CONLL.replace("\t", "  ").encode(),
        ("\n\n" + CONLL.replace("\n\n", "\n \t\n\n")).encode(),
    ],
)  # fmt: skip
def test_line_endings_encodings_and_separators(cli, write, content):
    assert cli("convert", write("a.conll09", content), "--to", "conll09").out == CONLL
    assert cli("convert", write("a.CONLL09.gz", gzip.compress(content)), "--to", "conll09").out == CONLL


def test_blind_conll_marks_predicates_and_no_more(cli, write):
    blind = "1 Llueve _ _ _ _ _ _ _ _ _ _ Y _\n\n".replace(" ", "\t")
    [sentence] = papeles.read(path := write("a.conll09", blind))
    assert not sentence.is_parsed and sentence.frames[0].sense is None and Layer.ROLES not in sentence.layers
    assert cli("convert", path, "--to", "conll09").out == blind


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", "<article>\n<sentence><n wd='a'/>", "a.xml:2: the XML is truncated"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY e "x">]><article>&e;</article>', "a.xml:1: declares the entity 'e'"),
        ("a.xml", "<sentence>" + "<S>" * 500, "more than 200 levels"),
        ("a.tbf", CESS + CESS.rstrip()[:-1], "a.tbf:6: unbalanced brackets"),
        ("a.tbf", CESS + ")", "a.tbf:6: unbalanced brackets"),
        ("a.tbf", "\0" * 99, "a.tbf:1: NUL bytes"),
        ("a.conll09", CONLL + "1\tsolo\n", "a.conll09:7: 2 columns where 14"),
        ("a.conll09", CONLL.replace("2\t2\tcd", "9\t2\tcd"), "a.conll09:3: HEAD 9 is outside 0..3"),
        ("a.conll09", CONLL.replace("0\t3", "3\t3"), "a.conll09:1: the heads form a cycle"),
        ("a.conll09", CONLL.replace("\n\n", "\n", 1), "a.conll09:4: ID '1' where 4"),
        ("a.conll09", CONLL.replace("\targ0-agt", ""), "a.conll09:1: 14 columns where 15"),
        ("a.conll09", "1\tx\n" * 2000, "more than 1000 tokens"),
        ("a.props", "ir\t(V*)\n-\t(A1*\n", "a.props:2: unbalanced brackets"),
        ("a.conll09.gz", CONLL, "damaged gzip"),
        ("a.txt", "Solo texto.", "raw text"),
    ],
)
def test_bad_input_names_its_line_and_leaves_no_file(cli, write, tmp_path, name, content, message):
    assert message in cli("convert", write(name, content), "-o", tmp_path / "out.conll09", status=2).err
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_bad_document_in_a_directory_is_skipped_whole(cli, write, tmp_path):
    write("in/1.conll09", CONLL + "1\tcut\n")
    write("in/2.conll09", CONLL)
    outcome = cli("convert", tmp_path / "in", "--to", "conll09", status=1)
    assert outcome.out == CONLL and "skipped" in outcome.err and "1.conll09:7" in outcome.err
    assert "1.conll09:7" in cli("evaluate", tmp_path / "in", tmp_path / "in", status=2).err


def test_output_never_replaces_an_input(cli, write):
    path = write("a.conll09", CONLL)
    assert "also an input" in cli("parse", path, "-o", path, status=2).err
    assert path.read_text() == CONLL


@pytest.fixture(scope="module")
def samples(train_file):
    [document] = papeles.read_documents(train_file.with_name("test.tbf.xml"))
    written = {name: writer(name, WriterOptions()).render_document(document).decode() for name in ("props", "jsonl")}
    return written | {
        "conll09": CONLL, "conllu": ARGTEM + UP, "semeval07": SEMEVAL, "cess": CESS, "text": "Llueve.",
        "parquet": "PAR1", "ancora": train_file.with_name("test.tbf.xml").read_text("utf-8"),
        "csv": 'id,text\n1,"a, b"\n2,c\n',
    }  # fmt: skip


edits = st.lists(
    st.tuples(st.floats(0, 1), st.integers(0, 12), st.text('\t\n ()*_<>"-.:|0129Yé\0', max_size=3)),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("name", [name for name in READABLE if FORMATS[name].is_treebank] + ["text", "csv", "jsonl"])
@given(edits)
def test_any_input_gives_a_result_or_a_clear_error(samples, tmp_path_factory, name, changes):
    content = samples[name]
    for fraction, deleted_count, inserted in changes:
        offset = int(fraction * len(content))
        content = content[:offset] + inserted + content[offset + deleted_count :]
    path = tmp_path_factory.getbasetemp() / "edited"
    path.write_bytes(content.encode())
    try:
        with Inputs([path], ReadOptions(name)) as inputs:
            documents = list(inputs.documents())
    except papeles.FormatError as error:
        assert "edited" in str(error)
        return
    for document in documents:
        assert all(t.elliptic or document.text[t.start : t.end] == t.text for s in document.sentences for t in s.tokens)
