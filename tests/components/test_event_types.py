import pytest
from links import get_frame, link_document
from trees import build_document

from papeles.components.event_types import EVENT_TYPES


@pytest.mark.parametrize(
    ("tree", "lemma", "expected"),
    [
        ("Gil/PER/2/suj firmó=firmar/V/0/sentence", "firmar", "action"),
        ("Gil/PER/2/suj tuvo=tener/V/0/sentence pan/N/2/cd", "tener", "state"),
        ("Gil/PER/2/suj contó=contar/V/0/sentence con/S/2/creg Paz/PER/3/sn", "contar", "state"),
        ("Gil/PER/2/suj apuntó=apuntar/V/0/sentence que/cs/4/conj llovió/V/2/cd", "apuntar", "speech"),
        ("Gil/PER/2/suj apuntó=apuntar/V/0/sentence al/S/2/cd cajero/N/3/sn", "apuntar", "action"),
        ("Gil/PER/2/suj negó=negar/V/0/sentence cobrar/INF/2/cd", "negar", "speech"),
        ("Gil/PER/2/suj negó=negar/V/0/sentence a/S/2/creg cobrar/INF/3/S", "negar", "action"),
        ("Gil/PER/2/suj empezó=empezar/V/0/sentence a/S/2/creg robar/INF/3/S", "empezar", "state"),
        ("Cabe/V/0/sentence señalar/INF/1/suj que/cs/4/conj llovió/V/2/cd", "señalar", "state"),
        ("acta/N/0/sentence firmada=firmar/PART/1/S", "firmar", "state"),
        ("acta/N/0/sentence firmada=firmar/PART/1/S por/S/2/cag Gil/PER/3/sn", "firmar", "action"),
        ("Eso/pd0ns000/2/suj ocurrió=ocurrir/V/0/sentence", "ocurrir", "state"),
        ("El/D/2/spec accidente/N/3/suj ocurrió=ocurrir/V/0/sentence", "ocurrir", "action"),
    ],
)
def test_event_type(tree, lemma, expected):
    assert get_frame(EVENT_TYPES(link_document(build_document(tree))), lemma).event_type == expected


def test_a_word_that_names_no_event_stays_a_state():
    document = link_document(build_document("Firmó=firmar/V/0/sentence"), factuality={"firmar": "no event"})
    assert EVENT_TYPES(document).frames[0].event_type == "state"


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("ha=haber/vaip3s0/2/v firmado=firmar/vmp00sm/0/sentence", "past"),
        ("firma=firmar/vmip3s0/0/sentence", "present"),
        ("firmará=firmar/vmif3s0/0/sentence", "future"),
        ("firmar/INF/0/sentence", None),
    ],
)
def test_tense(tree, expected):
    assert get_frame(EVENT_TYPES(link_document(build_document(tree))), "firmar").tense == expected
