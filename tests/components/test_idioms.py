import pytest
from trees import build_document

import papeles
from papeles.events.participants import participants

GIL = "Gil/PER/2/suj "


@pytest.mark.parametrize(
    ("tree", "verb", "whom"),
    [
        ("puso=poner/V/0/sentence en/S/2/cc libertad/N/3/sn a/S/2/cd Paz/PER/5/sn", "poner_en_libertad", "Paz"),
        ("hizo=hacer/V/0/sentence públicas=público/aq0fp0/2/cpred cartas/NS/2/cd", "hacer_público", "cartas"),
        ("tomó=tomar/V/0/sentence declaración/N/2/cd a/S/2/ci Paz/PER/4/sn", "tomar_declaración", "Paz"),
        ("tomó=tomar/V/0/sentence agua/N/2/cd", "tomar", "agua"),
        ("dio=dar/V/0/sentence libros/NS/2/cd a/S/2/ci Paz/PER/4/sn", "dar", "libros"),
        ("entró=entrar/V/0/sentence en/S/2/cc Lugo/LOC/3/sn", "entrar", None),
        ("entró=entrar/V/0/sentence con/S/2/cc prisa/N/3/sn", "entrar", None),
        ("entró=entrar/V/0/sentence en/S/2/cc casa/N/3/sn de/S/4/sp Paz/PER/5/sn", "entrar", None),
        ("vivió=vivir/V/0/sentence en/S/2/cc libertad/N/3/sn", "vivir", None),
    ],
)
def test_light_verb_is_joined_with_its_complement(tree, verb, whom):
    [sentence] = build_document(GIL + tree).sentences
    [frame] = sentence.frames
    assert (frame.verb, participants(frame, sentence, {}).whom) == (verb, whom)


@pytest.mark.parametrize(
    ("text", "lemma", "verb"),
    [
        ("La policía puso en libertad al detenido.", "poner", "poner_en_libertad"),
        ("El Govern va fer públic un informe.", "fer", "fer_públic"),
    ],
)
def test_lemma_filter_matches_the_idiom_and_its_verb(nlp, text, lemma, verb):
    for query in (lemma, verb):
        assert papeles.event_table([nlp(text)], lemma=query)["verb"].tolist() == [verb]
