"""CoNLL-U output of analysed text: validity, round trips and UD input."""

import csv
import io
import json
import subprocess
import sys

import pytest
from msgspec.structs import replace
from ud_samples import TEXTS, build_sentence, convert_sentence, write_conllu
from udtools import udeval

import papeles
from papeles import Document, Layer
from papeles.events.participants import participants


@pytest.fixture(scope="module")
def documents(nlp):
    return nlp.analyse([Document(text, id=f"a b/{number}") for number, text in enumerate(TEXTS)])


def test_raw_text_passes_the_official_validator(documents, tmp_path):
    ids = ["a b", "a%20b", "a\u00a0b", "a/b", "a:b", "ñ", "n\u0303", 1, 1, "1", None, None]
    path = write_conllu([*documents, *(replace(documents[0], id=name) for name in ids)], tmp_path / "a.conllu")
    command = [sys.executable, "-c", "import sys, udtools.cli as c; sys.exit(c.main())", "--lang", "es", "--level", "2"]
    outcome = subprocess.run([*command, path], capture_output=True, text=True)
    assert "*** PASSED ***" in outcome.stdout + outcome.stderr, outcome.stdout + outcome.stderr


def test_a_top_word_with_another_relation_is_converted_too(tmp_path):
    [actual] = papeles.read(write_conllu([Document("?", (build_sentence("?/fit/0/f"),))], tmp_path / "a.conllu"))
    assert [(token.pos, token.relation) for token in actual.tokens] == [("PUNCT", "root")]


def test_words_lose_their_markup_and_keep_their_emoji(documents, tmp_path):
    sentences = list(papeles.read(write_conllu(documents[4:], tmp_path / "a.conllu")))
    assert " ".join(token.form for sentence in sentences for token in sentence.tokens) == (
        "😀 El presidente de el Tribunal Supremo [1] quiso dar se lo a Gil . 👍🏽 Va fer ho . ★"
    )
    assert (sentences[0].tokens[0].pos, sentences[0].tokens[0].relation) == ("SYM", "discourse")


def test_a_treebank_with_emoji_is_scored_from_raw_text(cli, write):
    text = "Ana firmó[1] la orden. 😀\n\n" + TEXTS[2].replace("said", "said 👍")
    gold = write("gold.conllu", cli("parse", "--text", text, "--to", "conllu").out)
    assert all(f"\t{mark}\t" in gold.read_text("utf-8") for mark in ("[1]", "😀", "👍"))
    assert json.loads(cli("evaluate", gold, "--model", "fast", "--json").out)["word_f1"] == 100


def summarize_analysis(document):
    def get_text(item):
        return item.start is not None and document.text[item.start : item.end]

    arguments = [
        (f.lemma, f.sense, sorted((a.role, get_text(a) or "", a.person or "", a.entity or 0) for a in f.arguments))
        for f in document.frames
    ]
    entities = [
        (e.id, e.name, e.type, e.description, sorted(map(get_text, e.mentions)))
        for e in document.entities
        if e.mentions
    ]
    return document.id, arguments, entities, [(name.text, name.type) for s in document.sentences for name in s.names]


def test_roles_dropped_subjects_and_entities_read_back_whole(documents, tmp_path):
    path = write_conllu(documents[:2], tmp_path / "a.conllu")
    assert all(mark in path.read_text() for mark in ("ArgTem=arg", "\tdárselo\t_\t_", ".1\t_\t_\tPRON", "Entity=("))
    for before, after in zip(documents[:2], papeles.read_documents(path), strict=True):
        in_ud = [
            convert_sentence(replace(s, frames=tuple(f for f in s.frames if not f.nominal))) for s in before.sentences
        ]
        assert summarize_analysis(after) == summarize_analysis(replace(before, sentences=tuple(in_ud)))
        assert [s.text for s in after.sentences] == [s.text for s in before.sentences]


@pytest.mark.parametrize("options", [["conllu"], ["conllu", "--scheme", "ancora"], ["conll09"]])
def test_a_foreign_sentence_reads_back_as_not_annotated(cli, write, options):
    path = write(f"a.{options[0]}", cli("parse", "--text", TEXTS[2] + " Ana lo firmó.", "--to", *options).out)
    foreign, *others = papeles.read(path)
    assert foreign.layers == Layer.NONE and not foreign.is_parsed
    assert all(Layer.ROLES in other.layers for other in others)
    assert cli("convert", path, "--to", options[0]).out == path.read_text("utf-8")


def test_a_table_gets_document_and_sentence_ids(cli, write):
    table = write("a.csv", "id,texto\na 1,Ana llegó. Luis no.\n2,Llueve.\n")
    lines = cli("parse", table, "--to", "conllu").out.splitlines()
    assert [line for line in lines if line.startswith(("# newdoc", "# sent_id"))] == [
        "# newdoc id = a 1", "# sent_id = a%201-s1", "# sent_id = a%201-s2", "# newdoc id = 2", "# sent_id = 2-s1",
    ]  # fmt: skip


def test_the_scheme_follows_the_input_unless_it_is_named(cli, write, test_file):
    def get_root_relations(*arguments):
        rows = (line.split("\t") for line in cli(*arguments, "--to", "conllu").out.splitlines())
        return {row[7] for row in rows if row[6:7] == ["0"]}

    raw = ("parse", "--text", "Ana llegó.")
    native, ud = (write(f"a.{name}", cli(*raw, "--to", name).out) for name in ("jsonl", "conllu"))
    assert (
        get_root_relations(*raw)
        == get_root_relations("parse", ud)
        == get_root_relations("convert", native, "--scheme", "ud")
        == {"root"}
    )
    assert (
        get_root_relations(*raw, "--scheme", "ancora")
        == get_root_relations("parse", ud, "--scheme", "ancora")
        == {"sentence"}
    )
    assert (
        get_root_relations("parse", test_file)
        == get_root_relations("convert", test_file)
        == get_root_relations("convert", native)
        == {"sentence"}
    )
    assert "cannot be converted" in cli("convert", ud, "--to", "conllu", "--scheme", "ancora", status=2).err
    assert "for CoNLL-U" in cli(*raw, "--to", "csv", "--scheme", "ud", status=2).err


def test_ud_input_keeps_its_text_and_words_and_gets_the_same_layers(cli, nlp, write):
    text = "El juez que firmó el auto quiso dárselo al Tribunal Supremo."
    path = write("a.conllu", cli("parse", "--text", text, "--to", "conllu").out)
    [given] = papeles.read_documents(path)
    again, raw = nlp(given), nlp(text)

    def summarize_arguments(document):
        arguments = (a for frame in document.frames for a in frame.arguments)
        return [(a.role, a.referent and a.referent.text, a.entity) for a in arguments], document.sentences[0].layers

    assert again.text == text and sorted(summarize_arguments(again)[0], key=str) == sorted(
        summarize_arguments(raw)[0], key=str
    )
    assert summarize_arguments(again)[1] == summarize_arguments(raw)[1] and "El juez" in [
        referent for _, referent, _ in summarize_arguments(again)[0]
    ]
    before, after = ([(t.form, t.pos, t.head, t.relation) for t in d.sentences[0].tokens] for d in (given, again))
    assert before == after
    tables = (cli("parse", *source, "--to", "csv").out for source in ([path], ["--text", text]))
    from_ud, from_text = ([(row["who"], row["whom"]) for row in csv.DictReader(io.StringIO(t))] for t in tables)
    assert from_ud == from_text


@pytest.mark.parametrize(
    "text",
    [
        "Ana dijo que el plan era malo.",
        "El juez nos vio.",
        "La ley goza de apoyo.",
        "Luis parece cansado.",
        "Ana ha sido jueza.",
    ],
)
def test_a_ud_tree_has_the_participants_of_our_own(nlp, text):
    [native] = nlp(text).sentences
    converted = convert_sentence(native)
    expected = [participants(frame, native, {})[:2] for frame in native.frames]
    assert [participants(frame, converted, {})[:2] for frame in converted.frames] == expected


def run_udeval(gold, system):
    return udeval.evaluate(*(udeval.load_conllu(io.StringIO(p.read_text("utf-8")), str(p), {}) for p in (gold, system)))


def test_evaluate_counts_as_udeval_does(cli, documents, write, tmp_path):
    gold = write_conllu(documents[:2], tmp_path / "gold.conllu")
    retokenized = " ".join(TEXTS[:2]).replace("al juez", "a l juez").replace("junio. Dijo", "junio.Dijo")
    system = write("system.conllu", cli("parse", "--text", retokenized, "--to", "conllu").out)
    scores, expected = json.loads(cli("evaluate", gold, system, "--json").out), run_udeval(gold, system)
    names = {"token_f1": "Tokens", "sentence_f1": "Sentences", "word_f1": "Words", "tag_f1": "UPOS"}
    names |= {"feature_f1": "UFeats", "lemma_f1": "Lemmas", "uas": "UAS", "las": "LAS"}
    assert {name: scores[name] for name in names} == {k: round(100 * expected[v].f1, 2) for k, v in names.items()}
    assert scores["las"] <= scores["word_f1"] < 100
