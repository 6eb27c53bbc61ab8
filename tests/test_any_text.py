"""Any text goes through the whole pipeline and every writer, with one document out for each in."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from papeles.io.common import WriterOptions
from papeles.io.registry import writer

FRAGMENTS = (
    "2º 1ª 3.º º ª ° .- .º IV. a) b.- 1.1 § nº Art. PRIMERO FALLO : ; , . … ¿ ? ¡ ! « » \" ' ( ) [ ] — - _ / % € 5 "
    "2024 Ana Gil Sr. EE.UU. ß İ ǅ ŉ dijo que no firmó según ayer el la de a y se lo él va fer -ho l' d' haver sido "
    "<p> <b> </b> &shy; &amp; &#0; [1] ¹ 🎉 • \xad \u200b \u0301 \ufb01 \x00"
).split(" ")
SEPARATORS = ["", " ", " ", " ", "\n", "-\n", "\n\n", "\xa0", "\t"]
texts = st.one_of(
    st.text(max_size=20),
    st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from(SEPARATORS)).map("".join), max_size=12).map("".join),
)


@pytest.mark.filterwarnings("ignore::papeles.ForeignTextWarning")
@settings(max_examples=40)
@given(st.lists(texts, min_size=10, max_size=10))
def test_every_text_gives_one_document(nlp, batch):
    documents = list(nlp.pipe(batch, ["2024-03-07"] * len(batch)))
    assert [document.text for document in documents] == batch
    for document in documents:
        tokens = [token for sentence in document.sentences for token in sentence.tokens]
        assert all(token.text and token.text == document.text[token.start : token.end] for token in tokens)
        assert [token.start for token in tokens] == sorted(token.start for token in tokens)
    for name in ("jsonl", "csv", "text", "html", "conllu"):
        b"".join(writer(name, WriterOptions()).render_file(documents)).decode()
