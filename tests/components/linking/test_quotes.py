import pytest
from links import get_entity_label, link_document
from msgspec.structs import replace
from trees import build_document, get_participants

DIRECT = "«/F/3/f No/NO/3/mod firmaré=firmar/vmif1s0/6/cd »/F/3/f ,/F/3/f dijo=decir/V/0/sentence Gil/PER/6/suj"
INDIRECT = "Gil/PER/2/suj {}/V/0/sentence que/cs/5/conj Paz/PER/5/suj cobró=cobrar/V/2/cd"
NESTED = (
    "«/F/3/f Paz/PER/3/suj gritó=gritar/V/10/cd :/F/6/f “/F/6/f Huí=huir/V1/3/cd ”/F/6/f »/F/3/f ,/F/3/f "
    "dijo=decir/V/0/sentence Gil/PER/10/suj"
)


def list_quotes(document):
    return [(quote.text, get_entity_label(document, quote.said_by), quote.direct) for quote in document.quotes]


def test_a_direct_quotation_has_the_source_of_its_verb_and_that_probability():
    document = link_document(build_document(DIRECT), {"source:firmar": {"who:decir": 0.9}})
    [quote] = document.quotes
    assert list_quotes(document) == [("No firmaré", "Gil", True)]
    assert (document.text[quote.start : quote.end], quote.score) == ("No firmaré", 0.9)


def test_a_doubtful_speaker_is_left_out():
    [quote] = link_document(build_document(DIRECT), {"source:firmar": {"Gil": 0.5}}).quotes
    assert (quote.text, quote.said_by, quote.score) == ("No firmaré", None, None)


def test_the_writers_own_words_are_no_quotation():
    assert link_document(build_document(DIRECT), {"source:firmar": "writer"}).quotes == ()


def test_a_quotation_without_a_verb_has_a_source_slot():
    document = build_document("Gil/PER/0/sentence :/F/4/f «/F/4/f Jamás/rg/1/cc »/F/4/f")
    assert list_quotes(link_document(document, {"source:Jamás": "Gil"})) == [("Jamás", "Gil", True)]


def test_a_title_is_no_quotation_whatever_its_source():
    tree = (
        "Gil/PER/2/suj leyó/V/0/sentence el/D/4/spec libro/N/2/cd «/F/7/f Nadie/N/7/suj escribe/V/4/S cartas/NS/7/cd "
        "»/F/7/f"
    )
    assert link_document(build_document(tree), {"source:escribe": "Gil"}).quotes == ()


@pytest.mark.parametrize(
    "tree",
    [
        "«/F/2/f Firmaré=firmar/V1/5/cd »/F/2/f ,/F/2/f dijo=decir/V/0/sentence Gil/PER/5/suj ,/F/5/f «/F/9/f "
        "hoy/rg/2/cc »/F/9/f",
        "«/F/2/f Firmaré=firmar/V1/0/sentence —/F/4/f dijo=decir/V/2/inc Gil/PER/4/suj —/F/4/f hoy/rg/2/cc »/F/2/f",
    ],
)
def test_a_reporting_clause_inside_a_quotation_is_left_out(tree):
    assert list_quotes(link_document(build_document(tree), {"source:firmar": "Gil"})) == [("Firmaré hoy", "Gil", True)]


def test_an_indirect_quotation_is_the_reported_clause():
    document = link_document(build_document(INDIRECT.format("dijo=decir")), {"source:cobrar": "Gil"})
    assert list_quotes(document) == [("Paz cobró", "Gil", False)]


@pytest.mark.parametrize(("verb", "value"), [("negó=negar", "asserted"), ("dirá=decir", "planned")])
def test_what_is_denied_or_not_yet_said_is_no_quotation(verb, value):
    assert link_document(build_document(INDIRECT.format(verb)), {"source:cobrar": "Gil"}, {"decir": value}).quotes == ()


def test_a_source_phrase_is_left_out_of_its_quotation():
    document = build_document("Según/S/5/ao Gil/PER/1/sn ,/F/1/f Paz/PER/5/suj cobró=cobrar/V/0/sentence ./F/5/f")
    assert list_quotes(link_document(document, {"source:cobrar": "Gil"})) == [("Paz cobró", "Gil", False)]


def test_marks_inside_marks_belong_to_the_outer_quotation():
    document = link_document(build_document(NESTED), {"source:gritar": "Gil", "source:huir": "Paz"})
    assert list_quotes(document) == [("Paz gritó: “Huí”", "Gil", True)]
    assert [get_entity_label(document, frame.said_by) for frame in document.frames] == ["Gil", "Paz", None]


@pytest.mark.parametrize(("source", "expected"), [("Gil", ["Eva", "Gil"]), ("speaker:0", ["Eva"]), ({}, ["Eva"])])
def test_a_quotation_inside_a_turn_is_kept_only_with_another_speaker(source, expected):
    document = link_document(replace(build_document(DIRECT), speaker="Eva"), {"source:firmar": source})
    assert [speaker for _, speaker, _ in list_quotes(document)] == expected


def test_a_clause_in_marks_is_not_also_an_indirect_quotation():
    tree = "Gil/PER/2/suj dijo=decir/V/0/sentence que/cs/6/conj «/F/6/f Paz/PER/6/suj cobró=cobrar/V/2/cd »/F/6/f"
    assert list_quotes(link_document(build_document(tree), {"source:cobrar": "Gil"})) == [("Paz cobró", "Gil", True)]


def test_each_turn_is_a_quotation_of_its_heading():
    turns = ["ALCALDESA_ANA_RUIZ/PER/0/sentence :/F/1/f Firmé=firmar/V1/1/S", "JUEZ/N/0/sentence :/F/1/f Bien/rg/1/cc"]
    document = link_document(build_document(*turns, separator="\n"), {"who:firmar": "speaker:0"})
    assert list_quotes(document) == [("Firmé", "ANA RUIZ", True), ("Bien", "JUEZ", True)]
    assert get_participants(document, "firmar").who == "ANA RUIZ"


def test_a_documents_speaker_joins_the_cluster_of_that_name():
    document = replace(build_document("Firmé=firmar/V1/0/sentence", "Ruiz/PER/0/sentence"), speaker="Ana Ruiz")
    linked = link_document(document, {"who:firmar": "speaker:0", "source:firmar": "speaker:0"})
    [entity], [frame] = linked.entities, linked.frames
    assert (entity.name, frame.who, frame.said_by) == ("Ana Ruiz", entity.id, entity.id)
    assert list_quotes(linked) == [(linked.text, "Ana Ruiz", True)]


def test_a_turn_with_a_named_speaker_has_score_one():
    [quote] = link_document(replace(build_document("Firmé/V1/0/sentence"), speaker="Ana Ruiz")).quotes
    assert quote.score == 1
