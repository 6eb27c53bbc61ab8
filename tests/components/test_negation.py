import pytest
from trees import build_document

SIGN = "firmó=firmar/V/0/sentence"
TO_SIGN = "firmar/INF/0/sentence"


def get_frame(tree):
    [frame] = [frame for frame in build_document(tree).frames if frame.lemma == "firmar"]
    return frame


@pytest.mark.parametrize(
    "tree",
    [
        f"No/NO/2/mod {SIGN}",
        f"Nadie/pi0cs000/2/suj {SIGN}",
        f"Jama\u0301s/rg/2/mod {SIGN}",
        f"En/S/4/cc ningún/di0ms0/3/spec momento/N/1/sn {SIGN}",
        f"Nunca/rg/6/mod ,/F/3/f en/S/6/cc vida/N/3/sn ,/F/3/f {SIGN}",
        f"No/NO/2/mod solo/rg/4/cc no/NO/4/mod {SIGN}",
        "Salió/V/0/sentence sin/S/1/cc firmar/INF/2/S",
        "No/NO/2/mod leyó/V/0/sentence ni/C/2/coord firmó=firmar/V/2/S",
        f"Dejó=dejar/V/4/v de/S/4/s no/NO/4/mod {TO_SIGN}",
    ],
)
def test_negated(tree):
    assert get_frame(tree).negated


@pytest.mark.parametrize(
    "tree",
    [
        SIGN,
        f"No/NO/3/mod solo/rg/3/cc {SIGN}",
        f"No_obstante/rg/2/et {SIGN}",
        f"No/NO/3/mod ,/F/3/f {SIGN}",
        f"Más/rg/4/cc que/cs/3/conj nunca/rg/4/cc {SIGN}",
        f"Cap/N/2/suj {SIGN}",
        f"Hasta_que/cs/3/conj no/NO/3/mod {SIGN}",
        f"No/NO/2/mod {SIGN} más/rg/2/cd que/cs/5/conj cartas/NS/3/S",
        f"No/NO/4/mod dejó=dejar/V/4/v de/S/4/s {TO_SIGN}",
        "Salió/V/0/sentence no/NO/3/neg sin/S/1/cc firmar/INF/3/S",
        f"No/NO/2/mod leer/INF/3/cc {SIGN}",
    ],
)
def test_not_negated(tree):
    assert not get_frame(tree).negated


@pytest.mark.parametrize(
    ("tree", "modal"),
    [
        (f"Pudo=poder/V/2/v {TO_SIGN}", "poder"),
        (f"Tuvo=tener/V/3/v que/cs/3/c {TO_SIGN}", "tener que"),
        (f"Debió=deber/V/3/v poder/INF/3/v {TO_SIGN}", "deber"),
        ("Ha=haber/V/2/v firmado=firmar/vmp00sm/0/sentence", None),
    ],
)
def test_modal_is_the_first_modal_auxiliary(tree, modal):
    assert get_frame(tree).modal == modal
