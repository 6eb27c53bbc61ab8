"""The `who`, `whom` and `where` cells, with the link model's decisions and without them."""

from pathlib import Path

import pytest
from links import link_document
from msgspec.structs import replace
from trees import build_document, get_participants

import papeles
from papeles import Entity, Mention
from papeles.events.participants import entities_by_id, participants


@pytest.mark.parametrize(
    ("tree", "edges", "expected"),
    [
        ("El/D/2/spec juez/N/4/suj Gil/PER/2/sn llegó=x/V/0/sentence", {"juez": "Gil"}, ("Gil", None)),
        ("El/D/2/spec hijo/N/5/suj de/S/2/sp Gil/PER/3/sn llegó=x/V/0/sentence", {}, ("El hijo de Gil", None)),
        ("Gil/PER/2/suj vio=x/V/0/sentence al/S/2/cd hombre/N/3/sn que/REL/6/suj huyó/V/4/S", {}, ("Gil", "hombre")),
        ("Gil/PER/2/suj vio=x/V/0/sentence a/S/2/cd quien/REL/5/suj huyó/V/3/S", {}, ("Gil", "quien huyó")),
        ("Gil/PER/4/suj y/C/1/coord Paz/PER/1/sn ríen=x/VS/0/sentence", {}, ("Gil | Paz", None)),
        (
            "El/D/2/spec juez/N/7/suj Gil/PER/2/sn y/C/2/coord un/D/6/spec niño/N/2/sn ríen=x/VS/0/sentence",
            {"juez": "Gil"},
            ("Gil | un niño", None),
        ),
        (
            "La/D/2/spec Dra._Ana_Gil/PER/5/suj y/C/2/coord Dra._Gil/PER/2/sn ríen=x/VS/0/sentence",
            {},
            ("Ana Gil", None),
        ),
        ("carta/N/0/sentence firmada=x/PART/1/S por/S/2/cag Gil/PER/3/sn", {"whom:x": "carta"}, ("Gil", "carta")),
        ("Se/p0000000/2/pass intentó=x/V/0/sentence huir/INF/2/cd", {}, (None, None)),
        ("Pasen=x/vmm03p0/0/sentence", {}, ("[2 pl]", None)),
        ("Me/pp1cs000/2/cd detuvo=x/V/0/sentence", {}, ("[3 sg]", "[1 sg]")),
        ("Gil/PER/2/suj decidió/V/0/sentence detenerlas=x/INF/2/cd", {"who:x": "Gil"}, ("Gil", "[3 pl]")),
        ("Gil/PER/2/suj vio=x/V/0/sentence a/S/2/cd Paz/PER/3/sn", {"who:x": "Paz", "whom:x": "Gil"}, ("Paz", "Gil")),
        ("Gil/PER/2/suj vio=x/V/0/sentence a/S/2/cd Paz/PER/3/sn", {"who:x": {"Gil": 0.5}}, (None, "Paz")),
    ],
)
def test_who_and_whom(tree, edges, expected):
    assert get_participants(link_document(build_document(tree), edges), "x")[:2] == expected


def test_types_ids_location_and_score():
    document = build_document(
        "Efe/ORG/2/suj vio=ver/V/0/sentence a/S/2/cd Gil/PER/3/sn en/S/2/cc=argM-loc Lugo/LOC/5/sn"
    )
    row = get_participants(link_document(document, {"who:ver": {"Efe": 0.9}}), "ver")
    assert row == ("Efe", "Gil", "organization", "person", (1,), (2,), "Lugo", 0.9)
    assert get_participants(document, "ver") == ("Efe", "Gil", None, None, (), (), "Lugo", 0.81)


def test_a_coordination_has_its_members_types_and_ids():
    row = get_participants(
        link_document(build_document("Gil/PER/4/suj y/C/1/coord Efe/ORG/1/sn ríen/VS/0/sentence")), "ríen"
    )
    assert (row.who_type, row.who_ids) == ("person | organization", (1, 2))


@pytest.mark.parametrize(("entity_score", "expected"), [(None, "Gil"), (0.6, "Gil"), (0.4, "[3 sg]")])
def test_a_frame_with_no_link_score_takes_its_arguments_entity(entity_score, expected):
    [sentence] = build_document("Huyó/V/0/sentence").sentences
    [frame] = sentence.frames
    frame = replace(frame, arguments=(replace(frame.arguments[0], entity=1, entity_score=entity_score),))
    assert participants(frame, sentence, {1: Entity(1, "Gil", "person", (Mention(0, 0),))}).who == expected


def test_json_lines_of_schema_2_keep_their_participants():
    document = next(iter(papeles.read_documents(Path(__file__).parent.parent / "frozen/0.2.0/archivo.jsonl")))
    row = participants(document.frames[0], document.sentences[0], entities_by_id(document))
    assert (row.who, row.who_type) == ("Marta Ribas", "person")
