"""Whatever the link model decides, the pipeline gives valid ids and offsets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import papeles
from papeles.events.participants import entities_by_id

PIECES = [
    *"\"“”«»'—-:,.?()\n ", "dijo ", "que ", "según ", "Ana Ruiz", "yo firmé ", "\nP. ", "\nR. ", "\nJUEZ: ",
    "el experto ", "\n\nThe judge said that he would not sign it.\n\n",
]  # fmt: skip


@pytest.mark.filterwarnings("ignore::papeles.ForeignTextWarning")
@settings(max_examples=80)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from([None, None, "Eva"]))
def test_any_text_gives_valid_offsets_and_ids(nlp, text, speaker):
    document = nlp(papeles.Document(text, speaker=speaker))
    ids = {None, *entities_by_id(document)}
    assert all(0 <= q.start < q.end <= len(text) and q.text[0] == text[q.start] for q in document.quotes)
    assert {item.said_by for item in (*document.quotes, *document.frames)} <= ids
    assert {argument.entity for frame in document.frames for argument in frame.arguments} <= ids
