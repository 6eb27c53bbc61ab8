import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from papeles.document import Sentence, Token
from papeles.syntax.frames import FrameBuilder
from papeles.text.markup import get_display_text
from papeles.text.sentences import split_passages, split_sentences
from papeles.text.words import split_token


def join_words(text):
    return " ".join(word for sentence in split_sentences(text) for word in sentence.words)


@pytest.mark.parametrize(
    "text",
    [
        "el tren llegó tarde. |los pasajeros protestaron. |qué pasó? |el sr. garcía no lo sabe.",
        "EL TREN LLEGÓ TARDE. |LOS PASAJEROS PROTESTARON.",
        "Los Excmos. Sres. Magistrados firmaron el decreto No. 57 en la pl. Catalunya.",
        "Lo recoge el subap. 4 y el parágr. 12 del texto.",
        "A las 3 p. m. la policía cerró la avenida. |Reabrió a las 7 a. m. |Nadie protestó.",
        "El Gobierno activó el plan B. |Los sindicatos lo rechazan. |George W. Bush no opinó.",
        "Lo escribió H. G. Wells para niños. |Detuvieron a Eloy V. M. en Kiev. |Putin calló.",
        "SECRETARIO DE EDUCACIÓN, LUIS MORA\n|…creada por ellos.",
        "Les eleccions seran el 27-S. |Pere Soler ho ha confirmat.",
        "Abrió en 1548.[3] |El rey la visitó.¹ |Los obreros no.",
        "¡Ganamos! 🎉 |Lo dedicamos a todos 👏👏 |Gracias por venir",
        "El F.C. Barcelona ganó. |Fichó por el R.C.D. Espanyol en mayo. |Salió de la U.E. |El juez calló.",
        "Compró Acme S.A. |Ribas lo negó.",
        "El banco subió los tipos.|Los clientes protestaron.",
        "Acordó:\n|a) subir el sueldo;\n|b) bajar el precio.",
        "Acordó dos cosas\n|• subir el sueldo de todos los empleados\n|• bajar el precio de todos los billetes",
        "PRESIDENTA DEL CONSEJO, MARTA RIBAS SOLER\n|Buenos días.\n---\n|PREGUNTA\n|Gracias.",
    ],
)
def test_sentences(text):
    parts = text.split("|")
    starts = [len("".join(parts[:index])) for index in range(len(parts))]
    found = [sentence.spans[0][0] for sentence in split_sentences("".join(parts))]
    assert found == starts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("apro-\nbó en Castilla-\r\n  La Mancha el col-\nlegi", "aprobó en Castilla-La Mancha el col·legi"),
        ("va donar-\nli i anul.lar", "va donar -li i anul·lar"),
        ("de -12 a +3,5%, los heridos -12 en total- y 10-12", "de -12 a +3,5% , los heridos - 12 en total - y 10-12"),
        ("el 3.er premio del 11-M a las 6:45 a. m.", "el 3.er premio del 11-M a las 6:45 a.m."),
        ("tod@s lxs trabajadorxs y alumnos/as de a@b.cat", "todos los trabajadores y alumnos de a@b.cat"),
        ("la Ley No. 5. No. 57 votos", "la Ley núm. 5 . No . 57 votos"),
        ('<b>F</b>irm&oacute; <a href="/x?a=1">el&nbsp;plan</a><script>x<1</script>', "Firmó el plan"),
        ("si a < b y <nombre> > c &tal;", "si a < b y < nombre > > c & tal ;"),
        ("<h1>Sube</h1><!-- x --><p>el paro</p>", "Sube el paro"),
        ("120 hab./km² y 3 ptas./kg.", "120 hab./km² y 3 ptas./kg ."),
        ("vol fer-\nho, fer\n-ho, porta-\nho, el bú-\nho", "vol fer -ho , fer -ho , porta -ho , el búho"),
        ("5 km² en total² [12]", "5 km² en total"),
        ("Gil¹ cobró 300² de 10⁶", "Gil cobró 300 de 10⁶"),
    ],
)
def test_words(text, expected):
    assert join_words(text) == expected


def test_offsets_are_into_the_text_as_given():
    text = "<p>Lo <i>apro-\nb&oacute;</i> 🎉 el Excmo. pleno[2].</p>"
    [sentence] = split_sentences(text)
    assert [text[a:b] for a, b in sentence.spans] == ["Lo", "apro-\nb&oacute;", "el", "Excmo.", "pleno", "."]


def test_a_clitic_broken_across_lines_keeps_its_hyphen():
    assert split_token("-\nho") == ("-ho",) and get_display_text("-\nho") == "-ho"


def test_a_token_has_the_words_that_its_text_had():
    assert split_token("apro-\nbó") + split_token("6 a. m.") + split_token("Sr._Ruiz") == (
        "aprobó",
        "6",
        "a.m.",
        "Sr.",
        "Ruiz",
    )


@given(
    st.lists(
        st.sampled_from([*' \n.?-"()a1B•🎉¹', "<p>", "<b>", "&amp;", "&#10;", "&notit;", "ŀ", "[1]", "Sr", "etc"])
    ).map("".join)
)
def test_words_are_in_order_and_never_overlap(text):
    sentences = list(split_sentences(text))
    assert all(0 < len(sentence.words) == len(sentence.spans) for sentence in sentences)
    bounds = [bound for sentence in sentences for span in sentence.spans for bound in span]
    assert bounds == sorted(bounds) and all(0 <= bound <= len(text) for bound in bounds)


@pytest.mark.parametrize("unit", [". ", ".? ", '.") ', "a. ", "1.\n", "<b>x", "x-\n", "🎉 A"])
def test_work_is_linear(unit):
    def count_executed_lines(repeats):
        count, text = 0, unit * repeats + " y fin"

        def count_line(*_):
            nonlocal count
            count += 1
            return count_line

        previous_tracer = sys.gettrace()
        sys.settrace(count_line)
        try:
            list(split_sentences(text))
        finally:
            sys.settrace(previous_tracer)
        return count

    count_executed_lines(10)  # loads the model
    assert count_executed_lines(2000) < 11 * count_executed_lines(200)


def test_a_passage_does_not_end_inside_a_hyphenated_word():
    text = "el pleno lo apro-\nbó ayer y lo\n" * 3000
    assert all(not text[:end].endswith("-\n") for _, end in split_passages(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (", el Supremo (TS),", "el Supremo (TS)"),
        ('"Malaya" y "Gürtel".', '"Malaya" y "Gürtel"'),
        ("«el juez»,", "el juez"),
        ("el lema («¡basta!»).", "el lema («¡basta!»)"),
        ("-12 grados.", "-12 grados"),
        ("un 5 %.", "un 5 %"),
    ],
)
def test_a_span_keeps_its_sign_and_its_pairs(text, expected):
    [found] = split_sentences(text)
    tokens = [Token(text[a:b], a, b, pos="n" if text[a].isalnum() else "f", head=0) for a, b in found.spans]
    assert FrameBuilder(Sentence(text, 0, tuple(tokens))).trim_span(1, len(tokens))[0] == expected
