"""Conversion of built trees to Universal Dependencies."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from ud_samples import build_sentence, convert_sentence, write_conllu
from udtools import udeval

import papeles
from papeles import Document, Layer
from papeles.errors import FormatError
from papeles.io.treebanks.columns import find_tree_error
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.syntax.ud.conversion import convert_to_ud
from papeles.syntax.ud.converter import WEIGHTS_PATH

SPANISH_TREES = [
    (
        "Habló/vmis3s0/0/sentence/hablar del/spcms/1/creg Banco_de_España/np/2/sn ./fp/1/f",
        "Habló/0/root de/4/case el/4/det Banco/1/obl:arg de/6/case España/4/flat ./1/punct",
    ),
    (
        "Ana/np/3/suj ha/vaip3s0/3/v/haber sido/vsp00sm/0/sentence/ser jueza/ncfs/3/atr",
        "Ana/4/nsubj ha/4/aux sido/4/cop jueza/0/root",
    ),
    (
        "Ana/np/4/suj empezó/vmis3s0/4/v/empezar a/sp/4/s dárselo/vmn/0/sentence/dar",
        "Ana/2/nsubj empezó/0/root a/4/mark dar/2/xcomp se/4/obl:arg lo/4/obj",
    ),
    (
        "Hay/vmip3s0/0/sentence/haber pan/ncms/1/cd ,/fc/2/f vino/ncms/2/grup.nom y/cc/2/coord sal/ncfs/2/grup.nom",
        "Hay/0/root pan/1/obj ,/4/punct vino/2/conj y/6/cc sal/2/conj",
    ),
    (
        "Ganó/vmis3s0/0/sentence/ganar a_pesar_del/spcms/1/cc frío/ncms/2/sn",
        "Ganó/0/root a/6/case pesar/2/fixed de/2/fixed el/6/det frío/1/obl",
    ),
    (
        "Gil/np/3/suj fue/vsis3s0/3/v/ser visto/vmp00sm/0/sentence/ver por/sp/3/cag Marta_Ribas/np/4/sn",
        "Gil/3/nsubj:pass fue/3/aux:pass visto/0/root por/5/case Marta/3/obl:agent Ribas/5/flat",
    ),
    (
        "Le/pp3csd/2/ci/él dio/vmis3s0/0/sentence/dar el/da0ms/4/spec 6%/zp/2/cd",
        "Le/2/obl:arg dio/0/root el/5/det 6/5/nummod %/2/obj",
    ),
    ("Parece/vmip3s0/0/sentence/parecer justo/aq0ms/1/atr", "Parece/0/root justo/1/xcomp"),
    (
        "Vino/vmis3s0/0/sentence/venir el/da0ms/3/spec 6_de_mayo_de_1990/w/1/cc",
        "Vino/0/root el/3/det 6/1/obl de/5/case mayo/3/nmod de/7/case 1990/3/compound",
    ),
    (
        "Dijo/vmis3s0/0/sentence/decir que/cs/4/conj «/fe/4/f llueve/vmip3s0/1/cd/llover »/fe/4/f ./fp/1/f",
        "Dijo/0/root que/4/mark «/4/punct llueve/1/ccomp »/4/punct ./1/punct",
    ),
    ("Ay/i/3/interjeccio ,/fc/1/f llueve/vmip3s0/0/sentence/llover", "Ay/3/discourse ,/1/punct llueve/0/root"),
]
CATALAN_TREES = [
    (
        "Va/vaip3s0/2/v/anar fer/vmn/0/sentence -ho/pp3nn/2/cd a/sp/2/cc casa/ncfs/4/sn",
        "Va/2/aux fer/0/root ho/2/obj a/5/case casa/2/obl",
    ),
    (
        "Anna/np/3/suj es/p0/3/morfema.pronominal queixa/vmip3s0/0/sentence/queixar dels/spcmp/3/creg preus/ncmp/4/sn",
        "Anna/3/nsubj es/3/obj queixa/0/root de/6/case els/6/det preus/3/obl:arg",
    ),
]


def format_arcs(sentence):
    return " ".join(f"{token.form}/{token.head}/{token.relation}" for token in sentence.tokens)


@pytest.mark.parametrize(
    ("language", "tree", "expected"),
    [*(("es", *pair) for pair in SPANISH_TREES), *(("ca", *pair) for pair in CATALAN_TREES)],
)
def test_trees(language, tree, expected):
    assert format_arcs(convert_sentence(build_sentence(tree, language))) == expected


def test_a_batch_gives_the_results_of_its_sentences_and_passes_other_schemes_through():
    sentences = [build_sentence(tree) for tree, _ in SPANISH_TREES * 2]
    sentences.insert(3, in_ud := convert_sentence(sentences[0]))
    converted = list(convert_to_ud(sentences))
    assert converted == list(map(convert_sentence, sentences)) and converted[3] is in_ud


def test_tags_features_and_lemmas():
    tree = "La/da0fs/2/spec/el jueza/ncfs/3/suj/juez quiso/vmis3s0/0/sentence/querer verlas/vmn/3/cd/ver"
    assert [
        (t.lemma, t.pos, str(t.feats), t.extra.get("xpos")) for t in convert_sentence(build_sentence(tree)).tokens
    ] == [
        ("el", "DET", "Definite=Def|Gender=Fem|Number=Sing|PronType=Art", "da0fs0"),
        ("juez", "NOUN", "Gender=Fem|Number=Sing", "ncfs000"),
        ("querer", "VERB", "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin", "vmis3s0"),
        ("ver", "VERB", "VerbForm=Inf", "vmn0000"),
        ("él", "PRON", "Case=Acc|Gender=Fem|Number=Plur|Person=3|PrepCase=Npr|PronType=Prs", None),
    ]


@pytest.mark.parametrize(
    ("code", "mood", "tense"),
    [("ip", "Ind", "Pres"), ("is", "Ind", "Past"), ("ii", "Ind", "Imp"), ("if", "Ind", "Fut"), ("ic", "Cnd", None),
     ("sp", "Sub", "Pres"), ("si", "Sub", "Imp"), ("m0", "Imp", None)],
)  # fmt: skip
def test_every_person_and_number_of_an_unknown_verb_keeps_its_features(code, mood, tense):
    """The training text is news, which has few verbs in the second person."""
    for person in "123":
        for letter, number in (("s", "Sing"), ("p", "Plur")):
            sentence = build_sentence(f"Tuitee/vm{code}{person}{letter}0/0/sentence/tuitear eso/pd0ns/1/cd")
            expected = {"Mood": mood, "Number": number, "Person": person, "Tense": tense, "VerbForm": "Fin"}
            assert convert_sentence(sentence).tokens[0].feats == {k: v for k, v in expected.items() if v}


@pytest.mark.parametrize(("verb", "expected"), [("Dímelo", ("1", "Sing")), ("Sentaos", ("2", "Plur"))])
def test_a_clitic_has_its_own_person_and_number(verb, expected):
    feats = convert_sentence(build_sentence(f"{verb}/vmm02s0/0/sentence/decir")).tokens[1].feats
    assert (feats["Person"], feats["Number"]) == expected


def test_arguments_move_to_content_words():
    sentence = build_sentence("Ana/np/2/suj habló/vmis3s0/0/sentence/hablar del/spcms/2/creg Banco_Central/np/3/sn")
    roles = [Role("arg0-agt", 1), Role("arg1-tem", 3)]
    [frame] = convert_sentence(replace_frames(sentence, [Predicate(2, "hablar", "a2", roles)], Layer.ROLES)).frames
    assert [(a.text, a.head, a.span) for a in frame.arguments] == [("Ana", 1, (1, 1)), ("del Banco_Central", 5, (3, 6))]


def test_skipped_words_depend_on_the_top_word():
    sentence = build_sentence("Ana/np/3/suj 😀/f/3/f llegó/vmis3s0/0/sentence [1]/f/3/f")
    first, _, verb, _ = sentence.tokens
    raw = replace(sentence, tokens=(replace(first, head=2), verb), layers=Layer.NONE)
    assert format_arcs(convert_sentence(raw)) == "Ana/3/nsubj 😀/3/discourse llegó/0/root [1]/3/dep"


def test_a_long_sentence_is_converted_and_one_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("papeles.syntax.ud.converter._MAX_PROJECTIVE_SIZE", 30)
    sentence = build_sentence("pan/ncms/0/sentence" + " y/cc/1/coord sal/ncfs/1/grup.nom" * 20)
    assert find_tree_error(convert_sentence(sentence).tokens) is None
    with pytest.raises(FormatError, match="more than 8000 syntactic words"):
        convert_sentence(build_sentence("Ana" + "_Gil" * 8000 + "/np/0/sentence"))


TOKENS = "ser/vsip3s0 ir/vmip3s0 darle/vmn del/spcms a_pesar_de/sp y/cc como/cs el/da La_Haya/np ,/fc (/fpa )/fpt dos/z"
RELATIONS = "suj cd atr cc v coord conj spec sn S sp f d z grup.nom"


@given(st.data())
def test_any_tree_becomes_a_tree_over_the_same_text(data):
    order = data.draw(st.permutations(range(1, data.draw(st.integers(2, 10)))))
    heads = {number: data.draw(st.sampled_from(order[:index])) if index else 0 for index, number in enumerate(order)}
    token, relation = st.sampled_from(TOKENS.split()), st.sampled_from(RELATIONS.split())
    source = build_sentence(" ".join(f"{data.draw(token)}/{heads[n]}/{data.draw(relation)}" for n in sorted(heads)))
    tokens = convert_sentence(source).tokens
    assert find_tree_error(tokens) is None and [t.head for t in tokens if t.relation == "root" or not t.head] == [0]
    assert "".join(token.text for token in tokens) == source.text.replace("_", "").replace(" ", "")


def test_the_weights_are_small():
    assert WEIGHTS_PATH.stat().st_size < 2_000_000


def test_converted_gold_trees_agree_with_ud_ancora(data, tmp_path):
    def remove_spaces(sentence):
        return "".join(sentence.text.replace("_", "").split())

    sources = {remove_spaces(sentence): sentence for sentence in papeles.read(data / "ancora-es/dev")}
    gold = [s for s in papeles.read(data / "ud-ancora/es_ancora-ud-dev.conllu") if remove_spaces(s) in sources]
    files = []
    for sentences in (gold, [sources[remove_spaces(sentence)] for sentence in gold]):
        path = write_conllu([Document("", tuple(sentences))], tmp_path / "a.conllu", "ud")
        files.append(udeval.load_conllu(io.StringIO(path.read_text("utf-8")), str(path), {}))
    assert len(gold) > 900 and udeval.evaluate(*files)["LAS"].f1 >= 0.96
