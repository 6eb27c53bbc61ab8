"""Text that looks the same gets the same analysis, with offsets into the text as given."""

import html
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import papeles
from papeles import Document, Sentence, Token
from papeles.text.markup import normalize_text
from papeles.text.normalization import normalize_document
from papeles.text.offsets import MappedText

TEXT = "María Núñez nunca firmó el contrato de Peña Álvarez en León. Él dijo: «Jamás lo vi». La jueza dimitió ayer."
VARIANTS = {
    "soft hyphens": lambda text: text.replace("un", "un\xad").replace("ez", "\xadez"),
    "decomposed accents": lambda text: unicodedata.normalize("NFD", text),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "zero-width characters": lambda text: "\ufeff" + text.replace("a", "a\u200b").replace(" ", "\u200e "),
    "ligatures": lambda text: text.replace("fi", "\ufb01"),
    "entities": lambda text: text.replace("nunca", "nun&shy;ca").replace("á", "&aacute;").replace("«", "&laquo;"),
    "inline tags": lambda text: text.replace("nunca", "<b>n</b>unca").replace("Núñez", "<i>Núñez</i>"),
    "hyphenation": lambda text: text.replace("nunca", "nun-\nca").replace("Núñez", "Nú\xad\nñez"),
}
SOURCE_COLUMNS = ["sentence", "predicate", "start", "end", "sentence_start", "sentence_end", "event_id", "clause"]


def list_rows(document):
    table = papeles.event_table(document).drop(columns=SOURCE_COLUMNS, errors="ignore")
    return table.astype(object).where(table.notna(), None).to_dict("records")


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_gives_the_rows_of_plain_text(nlp, variant):
    text = VARIANTS[variant](TEXT)
    document, expected = nlp(text, "2024-03-07"), nlp(TEXT, "2024-03-07")
    assert text != TEXT and document.text == text
    assert list_rows(document) == list_rows(expected) and document.frames[0].negated
    assert [entity.name for entity in document.entities] == [entity.name for entity in expected.entities]
    for actual_span, expected_span in zip(list_spans(document), list_spans(expected), strict=True):
        assert actual_span.text == text[actual_span.start : actual_span.end]
        assert normalize_text(actual_span.text).text == expected_span.text


def list_spans(document):
    arguments = [argument for frame in document.frames for argument in frame.arguments]
    spans = [*document.sentences, *document.frames, *document.quotes, *arguments, *(a.referent for a in arguments)]
    spans += [span for sentence in document.sentences for span in (*sentence.tokens, *sentence.names)]
    return [span for span in spans if span and span.text]


def test_given_tokens_are_normalized_too(nlp):
    document = nlp("Llueve. El juez nun\xadca firmo\u0301 la orden.")
    for sentence in (nlp(document).sentences[1], *nlp.label(document.sentences[1:])):
        assert [(t.text, t.start, t.end) for t in sentence.tokens] == [
            (t.text, t.start, t.end) for t in document.sentences[1].tokens
        ]
        assert [(frame.lemma, frame.negated) for frame in sentence.frames] == [("firmar", True)]


def test_a_given_token_that_would_be_deleted_is_kept():
    document = Document("<b> Ana", (Sentence("<b> Ana", 0, (Token("<b>", 0, 3), Token("Ana", 4, 7))),))
    assert normalize_document(document).document is document


def test_clean_text_is_not_copied():
    document = Document("El 3.º pagó 5 € por km² en Castilla-La Mancha…\n\n<p>R&D</p>")
    normalized = normalize_document(document)
    assert normalized.document is document and normalized.restore_original(document) is document


@given(st.lists(st.sampled_from(["a", "b ", "&amp;", "&#233;"])))
def test_each_character_maps_to_what_it_replaced(pieces):
    text = "".join(pieces)
    mapped = normalize_text(text)
    assert mapped.text == html.unescape(text)
    for index, character in enumerate(mapped.text):
        start, end = mapped.to_original(index, index + 1)
        assert html.unescape(text[start:end]) == character and mapped.from_original(start, end) == (index, index + 1)


def test_successive_edits_map_to_the_first_text():
    mapped = MappedText("abcdef").apply_edits([(0, 1, ""), (2, 4, "X")]).apply_edits([(1, 3, "YZ")])
    assert mapped.text == "bYZf"
    assert mapped.to_original_spans([(0, 1), (1, 3), (3, 3), (4, 4)]) == [(1, 2), (2, 5), (5, 5), (6, 6)]
