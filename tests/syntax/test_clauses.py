import pytest
from trees import build_sentence

from papeles.syntax.clauses import format_implicit_subject, get_verb_agreement, is_passive
from papeles.syntax.node import iter_nodes

SIGNED = "firmado=firmar/vmp00sm/0/sentence"


def get_root(tree):
    return next(node for node in iter_nodes(build_sentence(tree, 0).tokens) if node.head is None)


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (f"fue=ser/vsis3s0/2/v {SIGNED}", True),
        (f"ha=haber/vaip3s0/3/v sido=ser/vsp00sm/3/v {SIGNED}", True),
        ("firmado/PART/0/sentence", True),
        ("se/p0000000/2/pass firmó=firmar/V/0/sentence", True),
        (f"ha=haber/vaip3s0/2/v {SIGNED}", False),
        ("firmó=firmar/V/0/sentence", False),
    ],
)
def test_passive_voice(tree, expected):
    assert is_passive(get_root(tree)) == expected


@pytest.mark.parametrize(
    ("tree", "label"),
    [
        ("firmaron/VS/0/sentence", "[3 pl]"),
        (f"he=haber/vaip1s0/2/v {SIGNED}", "[1 sg]"),
        ("firmar/INF/0/sentence", "[implicit]"),
    ],
)
def test_implicit_subject_agrees_with_the_finite_verb(tree, label):
    assert format_implicit_subject(*get_verb_agreement(get_root(tree)) or (None, None)) == label
