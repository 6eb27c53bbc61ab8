import json
import unicodedata
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import papeles
from papeles.syntax.frames import get_argument_number
from papeles.systems.neural import word_table
from papeles.text.sentences import MAX_WORDS, split_sentences


def list_roles(frame):
    return {argument.role: argument.text for argument in frame.arguments}


def get_arguments_by_number(frame):
    return {get_argument_number(argument.role): argument.text for argument in frame.arguments}


def list_tokens(document):
    return [token.text for sentence in document.sentences for token in sentence.tokens]


def get_analysis(document):
    return [
        (
            [(t.lemma, t.pos, t.head, t.relation) for t in s.tokens],
            [(f.lemma, f.sense, [(a.role, a.span, a.score) for a in f.arguments]) for f in s.frames],
        )
        for s in document.sentences
    ]


def assert_offsets(document):
    phrases = [t for s in document.sentences for t in (s, *s.tokens, *s.frames)]
    phrases += [p for f in document.frames for a in f.arguments for p in (a, a.referent) if p and p.text is not None]
    assert all(document.text[phrase.start : phrase.end] == phrase.text for phrase in phrases)


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("El banco decidió entregárselo al juez.", ["decidir", "entregar"]),
        ("Dígaselo al juez.", ["decir"]),
        ("El col·legi va anul·lar la sol·licitud.", ["anul·lar"]),
        ("El jutge va signar l'ordre.", ["signar"]),
        ("El juez ha firmado la orden.", ["firmar"]),
        ("El contrato, firmado por la alcaldesa, terminó ayer.", ["firmar", "terminar"]),
        ("EL JUEZ HA FIRMADO LA ORDEN", ["firmar"]),
        ("Gran noche en el estadio.", []),
    ],
)
def test_predicates(nlp, text, lemmas):
    document = nlp(text)
    assert [frame.lemma for frame in document.frames] == lemmas
    assert document.sentences[0].is_parsed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("caramelo", "caramelo"), ("informe", "informe"), ("parabrisas", "parabrisas"),
        ("Va decidir donar-l'hi abans d'anar-se'n.", "Va|decidir|donar|-l|'hi|abans|d'|anar|-se|'n|."),
        ("El col·legi va anul·lar la sol·licitud.", "El|col·legi|va|anul·lar|la|sol·licitud|."),
        ("El Tribunal Supremo falló el 25 de junio, a pesar de la huelga.",
            "El|Tribunal Supremo|falló|el|25 de junio|,|a pesar de|la|huelga|."),
    ],
)  # fmt: skip
def test_tokens(nlp, text, expected):
    assert list_tokens(nlp(text)) == expected.split("|")


@pytest.mark.parametrize(
    "text",
    [
        "Sube el paro en Murcia\n\n|El ministerio publicó los datos",
        "Sube el paro\n|El ministerio publicó ayer los datos del último trimestre.",
        "El ministerio publicó ayer los datos de la\nComunidad de Madrid y del resto de\nEspaña. |Suben.",
        "La reunión de ayer terminó cuando\nPedro Gómez dejó la sala sin avisar.",
        "Habló el Sr. García con J. M. Pérez. |Costó 3.500 euros (pág. 4). |¿Vale? |¡Sí!",
        "Viajó a EE. UU. en mayo. |Vive en EE.UU. |El viaje fue largo.",
        'Dijo: "No iré." |"Es tarde", añadió. |—¿Vienes? —preguntó. |Esperó... y se fue.',
        "Viajó a EE. UU. |La visita duró un día.",
        "Nació en el s. XIX en la c. Mayor. |Roma ardió en el 64 d. C. y Mª. José lo contó.",
        "Orden del día:\n|1. Apertura de la sesión\n|2. Lectura del acta\n|3) Ruegos",
        "El ministerio publicó los datos del día\n2. |Después los retiró de su página.",
        "1. Abrir la sesión.\r\n|2. Votar el acta.",
    ],
)
def test_sentences(text):
    starts = [words.spans[0][0] for words in split_sentences(text.replace("|", ""))]
    parts = text.split("|")
    assert starts == [len("".join(parts[:place])) for place in range(len(parts))]


@pytest.mark.parametrize(
    ("plain", "variant"),
    [
        ("L'alcaldessa va dir que l'ajuntament s'ho pensarà.", "L’alcaldessa va dir que l’ajuntament s’ho pensarà."),
        ('Dijo "no" - y se fue - a "casa".', "Dijo «no» — y se fue – a “casa”."),
        *[
            (text, unicodedata.normalize("NFD", text))
            for text in ("Él firmó en la pág. 4 con Á. Muñoz.", "L'àvia va anar-se'n a Lleida i començà.")
        ],
        ("Salió del banco al verlo.", "Salió  del\u00a0banco al\nverlo."),
    ],
)
def test_typography_changes_nothing(nlp, plain, variant):
    assert get_analysis(nlp(variant)) == get_analysis(nlp(plain))
    assert_offsets(nlp(variant))


def test_dialogue(nlp):
    document = nlp("—No firmaré —dijo la concejala—. Es tarde.")
    frames = {frame.text: frame for frame in document.frames}
    assert list_tokens(document).count("—") == 3
    assert (
        get_arguments_by_number(frames["dijo"])[0] == "la concejala"
        and not frames["dijo"].negated
        and frames["firmaré"].negated
    )
    assert [(a.person, a.number, a.head) for a in frames["firmaré"].arguments if a.text is None] == [("1", "sg", None)]


def test_voice_and_copula(nlp):
    [sold] = nlp("Se vendieron tres edificios en 2021.").frames
    assert (sold.lemma, get_arguments_by_number(sold), list_roles(sold)["argM-tmp"]) == (
        "vender",
        {1: "tres edificios", None: "en 2021"},
        "en 2021",
    )
    assert get_arguments_by_number(nlp("El contrato fue firmado por la alcaldesa.").frames[0]) == {
        0: "por la alcaldesa",
        1: "El contrato",
    }
    for text, subject, attribute in (
        ("La situación es grave.", "La situación", "grave"),
        ("El pont és nou.", "El pont", "nou"),
    ):
        [frame] = nlp(text).frames
        assert (frame.lemma, get_arguments_by_number(frame)) == ("ser", {1: subject, 2: attribute})


def test_only_a_clitic_doubles_a_numbered_argument(nlp):
    [frame] = nlp("El jurado le dio el premio a Ana.").frames
    assert [a.text for a in frame.arguments if get_argument_number(a.role) == 2] == ["le", "a Ana"]
    for frame in nlp("El juez el fiscal la empresa vendió la casa el piso el coche la finca.").frames:
        numbers = [get_argument_number(a.role) for a in frame.arguments if get_argument_number(a.role) is not None]
        assert len(numbers) == len(set(numbers))


@pytest.mark.parametrize(
    ("text", "lemma", "negated", "modal"),
    [
        ("El juez no puede firmar la orden.", "firmar", True, "poder"),
        ("Nadie firmó la orden.", "firmar", True, None),
        ("El juez tiene que firmar la orden.", "firmar", False, "tener que"),
        ("El juez no solo firmó la orden.", "firmar", False, None),
        ("Se marchó sin pagar la cuenta.", "pagar", True, None),
        ("El cap de la policia va signar l'ordre.", "signar", False, None),
        ("El jutge mai va signar l'ordre.", "signar", True, None),
        ('"No", dijo el ministro.', "decir", False, None),
        ("—Nunca —contestó ella.", "contestar", False, None),
        ("«Mai», va respondre.", "respondre", False, None),
        ("No, el ministro firmó ayer.", "firmar", False, None),
        ('Dijo que "nunca" firmará.', "firmar", True, None),
        ("Nunca, en toda su vida, firmó un contrato.", "firmar", True, None),
        ("En ningún momento firmó el contrato.", "firmar", True, None),
        ("En cap moment va signar.", "signar", True, None),
        ("Cap a les tres va signar.", "signar", False, None),
        ("A nadie le gusta el plan.", "gustar", True, None),
        ("Ni siquiera firmó.", "firmar", True, None),
        ("Jama\u0301s firmó la orden.", "firmar", True, None),
        ("El juez no solo no firmó la orden.", "firmar", True, None),
        ("No obstante, el juez firmó.", "firmar", False, None),
        ("Hoy más que nunca necesitamos ayuda.", "necesitar", False, None),
        ("Va sortir sense que el jutge signés l'ordre.", "signar", True, None),
    ],
)
def test_negation_and_modals(nlp, text, lemma, negated, modal):
    assert [(f.negated, f.modal) for f in nlp(text).frames if f.lemma == lemma] == [(negated, modal)]


@pytest.mark.parametrize(
    ("text", "lemma", "referent"),
    [
        ("La empresa que ganó el concurso quebró en mayo.", "ganar", "La empresa"),
        ("El ministro visitó la fábrica y anunció nuevas ayudas.", "anunciar", "El ministro"),
        ("El banco decidió vender el edificio.", "vender", "El banco"),
        ("El juez obligó a la empresa a pagar la multa.", "pagar", "la empresa"),
        ("Los vecinos salieron a la calle para protestar.", "protestar", "Los vecinos"),
        ("El govern va decidir tancar la fàbrica.", "tancar", "El govern"),
        ("Es necesario vender el edificio.", "vender", None),
        ("El ministro visitó la fábrica y los obreros protestaron.", "protestar", None),
    ],
)
def test_referents(nlp, text, lemma, referent):
    [frame] = [frame for frame in nlp(text).frames if frame.lemma == lemma]
    assert [a.referent.text for a in frame.arguments if a.referent] == [referent] * bool(referent)


def test_languages(nlp, cli):
    foreign = [
        "The mayor signed the contract yesterday.",
        "Le maire a signé le contrat hier soir.",
        "O presidente assinou ontem o contrato com a empresa.",
        "Мэр подписал вчера договор.",
    ]
    text = " ".join(["La alcaldesa firmó el contrato.", "L'alcaldessa va signar el contracte.", *foreign])
    assert [(s.language, bool(s.frames)) for s in nlp(text).sentences] == [
        ("es", True),
        ("ca", True),
        *[(None, False)] * 4,
    ]
    assert "4 sentences in another language" in cli("parse", "--text", text).err
    forced = json.loads(cli("parse", "--text", text, "--language", "es", "--to", "jsonl").out)
    assert {sentence["language"] for sentence in forced["sentences"]} == {"es"}


def test_empty_documents(nlp):
    assert list(nlp.pipe([])) == []
    assert [(d.text, len(d.sentences)) for d in nlp.pipe(["Llueve.", "", " \n"])] == [
        ("Llueve.", 1),
        ("", 0),
        (" \n", 0),
    ]


def test_a_pasted_table_is_split_and_marked(nlp):
    prose = "El juez firmó la orden."
    *table, last = nlp("Lugo 12 Soria 7 " * 500 + "\n\n" + prose).sentences
    assert max(len(s.tokens) for s in table) <= MAX_WORDS and all(s.split for s in table[:-1]) and not table[-1].split
    assert list_roles(last.frames[0]) == list_roles(nlp(prose).frames[0])


def test_a_long_stream_is_lazy_and_remembers_few_words(monkeypatch):
    monkeypatch.setattr(word_table, "CACHE_SIZE", 2500)
    nlp, letters = papeles.load(), str.maketrans("0123456789", "abcdefghil")
    documents = islice(nlp.pipe(f"Llegó X{str(number).translate(letters)}." for number in count()), 6000)
    assert sum(len(document.frames) for document in documents) > 5900
    assert len(nlp.system.runtime.words.rows) <= 2500


def test_a_result_does_not_depend_on_its_batch(nlp, treebank):
    texts = [sentence.text for sentence in treebank]
    assert list(nlp.pipe(texts)) == [nlp(text) for text in texts]


def test_a_token_of_thousands_of_words_is_refused(cli, write):
    path = write("long.conll09", "1\t" + "_".join(["la"] * 4001) + "\t_" * 12 + "\n")
    assert "long.conll09:1: the sentence's tokens hold more than 4000 words" in cli("parse", path, status=2).err


def test_words_keep_their_vectors_when_more_come_than_are_remembered(nlp, treebank, monkeypatch):
    sentences = [sentence.text.split() for sentence in treebank]
    table = nlp.system.runtime.words
    expected = [table([words]) for words in sentences]
    monkeypatch.setattr(word_table, "CACHE_SIZE", 30)
    small = word_table.WordTable(list(table.features), table.splitter, table.table, table.scales)
    small.cache_words(word for words in sentences for word in words)
    assert all((small([words]) == vectors).all() for words, vectors in zip(sentences, expected, strict=True))


def test_a_long_document_keeps_its_offsets(nlp):
    document = nlp("La alcaldesa firmó ayer el contrato. " * 3500)
    assert len(document.sentences) == len(document.frames) == 3500
    assert_offsets(document)


fragments = st.sampled_from(
    [
        *" \n\r\t.,'’-—\"«¿?_·\u0301\u200b\x00😀",
        "l'",
        "-se",
        "Sr.",
        "EE.UU.",
        "dijo",
        " que ",
        "Ana",
        "3,5",
        "http://a.b",
    ]
)


@given(st.lists(fragments | st.text(max_size=3), max_size=25).map("".join))
def test_any_text_keeps_its_letters_and_offsets(nlp, text):
    document = nlp(text)
    assert_offsets(document)
    if "<" not in text and "&" not in text:  # the letters of markup are in no token
        assert [c for c in "".join(list_tokens(document)) if c.isalpha()] == [c for c in text if c.isalpha()]


def test_spacy_component():
    import spacy

    nlp = spacy.blank("es")
    nlp.add_pipe("papeles")
    [doc] = nlp.pipe(["El juez firmó la orden."])
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes())
    assert [(span.label_, span.text) for span in doc.spans["papeles_arguments"]] == [
        ("arg0-agt", "El juez"),
        ("arg1-pat", "la orden"),
    ]
    assert doc._.frames[0]["predicate"].text == "firmó"
