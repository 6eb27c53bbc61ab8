import pytest

from papeles.document import parse_features
from papeles.text.lemmas import Lemmatiser, can_be_verb, disambiguate_lemma, find_unambiguous_verbs
from papeles.text.nouns import get_event_verb
from papeles.text.paradigms import LANGUAGES, analyse, conjugate, load_verbs
from papeles.text.verbs import correct_features


@pytest.mark.parametrize(
    ("language", "lemma", "mood", "tense", "expected"),
    [
        ("es", "empezar", "subjunctive", "present", "empiece empieces empiece empecemos empecéis empiecen"),
        ("es", "deshacer", "indicative", "past", "deshice deshiciste deshizo deshicimos deshicisteis deshicieron"),
        ("es", "leer", "indicative", "past", "leí leíste leyó leímos leísteis leyeron"),
        ("es", "prever", "indicative", "present", "preveo prevés prevé prevemos prevéis prevén"),
        ("es", "ver", "indicative", "present", "veo ves ve vemos veis ven"),
        ("es", "hackear", "pastparticiple", None, "hackeado hackeada hackeados hackeadas"),
        ("ca", "beure", "indicative", "present", "bec beus beu bevem beveu beuen"),
        ("ca", "traduir", "indicative", "imperfect", "traduïa traduïes traduïa traduíem traduíeu traduïen"),
        ("ca", "començar", "subjunctive", "present", "comenci comencis comenci comencem comenceu comencin"),
    ],
)
def test_conjugation(language, lemma, mood, tense, expected):
    forms = [f.text for f in conjugate(lemma, language) if (f.mood, f.tense, f.variety) == (mood, tense, "")]
    assert forms == expected.split()


@pytest.mark.parametrize(
    ("language", "word", "lemma", "variety"),
    [
        ("es", "tenés", "tener", "voseo"),
        ("ca", "construïx", "construir", "valencian"),
        ("ca", "cantam", "cantar", "balearic"),
    ],
)
def test_varieties(language, word, lemma, variety):
    assert {(found, form.variety) for found, form in analyse(word, language)} == {(lemma, variety)}


@pytest.mark.parametrize("language", LANGUAGES)
def test_analysis_undoes_conjugation(language):
    known = load_verbs(language)
    one_of_each_model = {(lemma[-2:], *known._get_models(lemma)): lemma for lemma in sorted(known.infinitives)}
    for lemma in one_of_each_model.values():
        assert all((lemma, form) in analyse(form.text, language) for form in conjugate(lemma, language)), lemma


@pytest.mark.parametrize(
    ("language", "spelling", "feats", "lemma"),
    [
        ("es", "Dígaselo", "mood=imperative", "decir"),
        ("es", "vámonos", "mood=imperative", "ir"),
        ("es", "Derógase", "mood=indicative", "derogar"),
        ("es", "DESPIDIO", "mood=indicative", "despedir"),
        ("es", "crea", "mood=indicative", "crear"),
        ("es", "crea", "mood=subjunctive", "creer"),
        ("es", "sé", "mood=indicative", "saber"),
        ("es", "sé", "mood=imperative", "ser"),
        ("es", "aprovó", "mood=indicative", "aprobar"),
        ("es", "Wasapearon", "mood=indicative", "wasapear"),
        ("es", "autodetuvo", "mood=indicative", "autodetener"),
        ("es", "pusimos_de_relieve", "mood=indicative", "poner_de_relieve"),
        ("es", "Rigoberta", "mood=indicative", "rigoberta"),
        ("ca", "anul.lar", "mood=infinitive", "anul·lar"),
        ("ca", "dèiem", "mood=indicative", "dir"),
        ("ca", "tindre", "mood=infinitive", "tenir"),
        ("ca", "instagramegen", "mood=indicative", "instagramejar"),
    ],
)
def test_lemmas(language, spelling, feats, lemma):
    assert Lemmatiser({}, {})(spelling, "v", feats, language) == lemma


def test_listing_plain_verbs_changes_no_lemma():
    words = "firmó Firmaron fue creo dárselo murio mesa googlea Stalkeó meeting andrea Andrea hackeara".split()
    forms = {"es v firmó": "filmar", "es v meeting": "meeting"}
    slow, quick = (
        Lemmatiser(forms, {}),
        Lemmatiser(forms, {}, find_unambiguous_verbs(forms, map(str.lower, words), ["es", "en"])),
    )
    assert quick.get_unambiguous_lemmas("es")["firmó"] == "firmar" and "creo" not in quick.get_unambiguous_lemmas("es")
    for word in words:
        assert quick.can_be_verb(word, "es") == can_be_verb(word, "es")
        assert quick(word, "v", "mood=indicative", "es") == slow(word, "v", "mood=indicative", "es")


def test_a_treebanks_slip_is_not_repeated():
    forms = {"ca v varen": "varar"} | {f"ca v {form.text}": "anar" for form in conjugate("anar", "ca")[:8]}
    assert Lemmatiser(forms, {})("varen", "v", "mood=indicative|tense=present", "ca") == "anar"


def test_other_languages_are_lemmatised_by_their_endings():
    assert Lemmatiser({" VERB went": "go"}, {" VERB ed": "9,2,"})("walked", "VERB", "_", "") == "walk"


@pytest.mark.parametrize(
    ("language", "verbs", "others"),
    [
        ("es", "murio traé dárselo googlea Stalkeó dio_a_conocer", "Fernando Andrea ahorita ilimitada meeting 2020"),
        ("ca", "ixen col.labora Vindríeu", "Montserrat Finlàndia cortó fitxer exempts"),
    ],
)
def test_what_can_be_a_verb(language, verbs, others):
    assert [word for word in f"{verbs} {others}".split() if can_be_verb(word, language)] == verbs.split()


@pytest.mark.parametrize(
    ("language", "text", "lemma"),
    [
        ("es", "Ayer *fueron también al cine .", "ir"),
        ("es", "Se le *fue la mano", "ir"),
        ("es", "La deuda *fue creciendo", "ir"),
        ("es", "Nos *fue muy bien .", "ir"),
        ("es", "*Fue bien recibido", "ser"),
        ("es", "*Fue a partir de entonces", "ser"),
        ("es", "Me *fue imposible", "ser"),
        ("es", "*Fue cuando llegó", "ser"),
        ("ca", "Ha *estat treballant", "estar"),
        ("ca", "Ha *estat detingut", "ser"),
    ],
)
def test_context_chooses_between_homographs(language, text, lemma):
    place = next(place for place, word in enumerate(text.split()) if word[0] == "*")
    for given in ("ser", lemma):
        assert disambiguate_lemma(given, text.replace("*", "").split(), place, language) == lemma


@pytest.mark.parametrize(
    ("language", "pairs"),
    [
        ("es", "detención:detener cruce:cruzar muerte:morir hundimiento:hundir presidente: gobierno: casa: nación:"),
        ("ca", "aprovació:aprovar bloqueig:bloquejar exclusió:excloure mort:morir ajuntament: avió:"),
    ],
)
def test_the_verb_of_event_a_noun(language, pairs):
    expected = dict(pair.split(":") for pair in pairs.split())
    assert {noun: get_event_verb(noun, language) or "" for noun in expected} == expected


@pytest.mark.parametrize(
    ("word", "lemma", "language", "expected"),
    [
        ("firma", "firmar", "es", "num=s|person=3|mood=indicative|tense=present"),
        ("firme", "firmar", "es", "num=s|person=3|mood=subjunctive|tense=present"),
        ("firmé", "firmar", "es", "num=s|person=1|mood=indicative|tense=past"),
        ("permitas", "permitir", "es", "num=s|person=2|mood=subjunctive|tense=present"),
        ("Cuídense", "cuidar", "es", "num=p|person=3|mood=imperative"),
        ("signin", "signar", "ca", "num=p|person=3|mood=subjunctive|tense=present"),
        ("firmx", "firmar", "es", "num=s|person=3|mood=indicative|tense=present"),
    ],
)
def test_a_verbs_spelling_corrects_its_features(word, lemma, language, expected):
    guessed = parse_features("num=s|person=3|mood=indicative|tense=present")
    assert str(correct_features(word, lemma, guessed, language)) == expected
