import pytest
from trees import build_document

from papeles.components.clitics import CLITICS


@pytest.mark.parametrize(
    ("word", "others", "expected"),
    [
        ("detenerlo", "", [("arg1-pat", "lo")]),
        ("dárselas", "", [("arg1-pat", "las")]),
        ("ayudarle", "", [("arg1-pat", "le")]),
        ("darles", "pan/N/1/cd", [("arg2-ben", "les")]),
        ("darle", "pan/N/1/cd a/S/1/ci Gil/PER/3/sn", []),
        ("serlo=ser", "", []),
        ("irse", "", []),
    ],
)
def test_a_pronoun_inside_the_verb_is_an_argument(word, others, expected):
    [frame] = CLITICS(build_document(f"{word}/INF/0/sentence {others}")).frames
    assert [(a.role, a.clitic) for a in frame.arguments if a.clitic] == expected
