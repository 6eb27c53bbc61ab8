"""A frame's agent and patient, which a frame with no link score shows as its own words."""

import pytest
from msgspec.structs import replace
from trees import build_document

from papeles.components.sides import get_agent_and_patient
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.syntax.node import Node, get_content_head


def get_side_heads(frame, sentence):
    sides = get_agent_and_patient(frame, sentence)
    return tuple(a and (get_content_head(Node(sentence.tokens, a.head)).text if a.head else "dropped") for a in sides)


def get_noun_side_heads(tree, number, verb, role):
    [sentence] = build_document(tree).sentences
    sentence = replace_frames(sentence, [Predicate(number, sentence.tokens[number - 1].lemma, roles=[role])])
    return get_side_heads(replace(sentence.frames[0], verb=verb, nominal=True), sentence)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("Gil/PER/3/suj=arg1-pat fue=ser/V/3/v detenido=x/vmp00sm/0/sentence", (None, "Gil")),
        ("Gil/PER/3/suj=arg1-tem ha=haber/V/3/v llegado=x/vmp00sm/0/sentence", ("Gil", None)),
        ("Gil/PER/2/suj pidió=x/V/0/sentence a/S/2/ci Paz/PER/3/sn dimitir/INF/2/cd", ("Gil", "Paz")),
        ("Gil/PER/2/suj prestó=x/V/0/sentence atención/N/2/cd=argL-null", ("Gil", "atención")),
        ("Se/p0000000/2/pass intentó=x/V/0/sentence huir/INF/2/cd", (None, None)),
        ("Gil/PER/2/suj habló=x/V/0/sentence del/S/2/creg plan/N/3/sn", ("Gil", "plan")),
        ("Se/p0000000/2/pass dijo=x/V/0/sentence que/cs/4/conj huyó/V/2/suj=arg1-pat", (None, None)),
        ("Gil/PER/2/suj=arg1-tem sobrevivió=x/V/0/sentence al/S/2/creg=arg2-atr fuego/N/3/sn", ("Gil", "fuego")),
        ("Gil/PER/2/suj=arg1-tem devino=x/V/0/sentence en/S/2/creg=arg2-efi juez/N/3/sn", ("Gil", None)),
        ("Gil/PER/2/suj=arg1-tem falló=x/V/0/sentence a/S/2/ci Paz/PER/3/sn", ("Gil", "Paz")),
        ("Li/N/3/ci Gil/PER/3/suj=arg1-tem murió=x/V/0/sentence", ("Gil", None)),
        ("Me/pp1cs000/2/cd ofrecí=x/V1/0/sentence", ("dropped", None)),
        ("Me/pp1cs000/2/cd detuvo=x/V/0/sentence", ("dropped", "Me")),
        ("A/S/4/cd Paz/PER/1/sn la/pp3fsa00/4/cd vio=x/V/0/sentence Gil/PER/4/suj", ("Gil", "Paz")),
    ],
)
def test_a_verbs_sides(tree, expected):
    [sentence] = build_document(tree).sentences
    [frame] = [frame for frame in sentence.frames if frame.lemma == "x"]
    assert get_side_heads(frame, sentence) == expected


@pytest.mark.parametrize(
    ("noun", "verb", "rest", "score", "expected"),
    [
        ("llegada", "llegar", "de/S/1/sp=arg1-tem Gil/PER/2/sn", 0.9, ("Gil", None)),
        ("cierre", "cerrar", "de/S/1/sp=arg1-tem Efe/ORG/2/sn", 0.9, (None, "Efe")),
        ("aumento", "aumentar", "en/S/1/sp=arg1-tem precios/NS/2/sn", 0.9, (None, "precios")),
        ("condena", "condenar", "de/S/1/sp=arg0-agt Gil/PER/2/sn", 0.9, (None, "Gil")),
        ("condena", "condenar", "de/S/1/sp=arg0-agt Efe/ORG/2/sn", 0.9, ("Efe", None)),
        ("apoyo", "apoyar", "de/S/1/sp=arg0-agt Gil/PER/2/sn", 0.9, ("Gil", None)),
        ("apoyo", "apoyar", "de/S/1/sp=arg0-agt Gil/PER/2/sn", 0.4, (None, None)),
        ("cambio", "cambiar", "climático/aq0ms0/1/s.a=arg1-tem", 0.9, (None, None)),
        ("carga", "cargar", "policial/aq0cs0/1/s.a=arg0-agt", 0.9, (None, None)),
        ("visita", "visitar", "en/S/1/sp=arg1-loc Lugo/LOC/2/sn", 0.9, (None, None)),
    ],
)
def test_a_nouns_sides(noun, verb, rest, score, expected):
    role = Role(rest.split()[0].rpartition("=")[2], 2, score)
    assert get_noun_side_heads(f"{noun}/N/0/sentence {rest}", 1, verb, role) == expected


@pytest.mark.parametrize(("preposition", "expected"), [("en", (None, "Gil")), ("con", ("Gil", None))])
def test_a_nouns_sides_depend_on_its_preposition(preposition, expected):
    tree = f"{preposition}/S/0/sentence apoyo/N/1/sn de/S/2/sp Gil/PER/3/sn"
    assert get_noun_side_heads(tree, 2, "apoyar", Role("arg0-agt", 3, 0.9)) == expected
