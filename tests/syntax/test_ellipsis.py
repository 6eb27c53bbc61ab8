import pytest
from trees import build_sentence

from papeles.syntax.ellipsis import insert_elliptic_tokens, remove_elliptic_tokens


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("Ayer/rg/2/cc firmó/V/0/sentence", "Ayer _ firmó"),
        ("Ayer/rg/5/cc no/NO/5/mod lo/pp3msa00/5/cd ha/vaip3s0/5/v visto/vmp00sm/0/sentence", "Ayer _ no lo ha visto"),
        ("Dijo/V/0/sentence que/cs/3/conj firmó/V/1/cd", "_ Dijo que _ firmó"),
        ("Gil/PER/2/suj quiso/V/0/sentence firmar/INF/2/cd", "Gil quiso firmar"),
    ],
)
def test_elliptic_tokens_precede_the_verb_group_and_can_be_removed(tree, expected):
    original = build_sentence(tree, 0)
    expanded = insert_elliptic_tokens(original)
    assert " ".join(token.text for token in expanded.tokens) == expected
    assert all(argument.head for frame in expanded.frames for argument in frame.arguments)
    assert remove_elliptic_tokens(expanded) == original
