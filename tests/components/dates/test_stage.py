"""Dates of frames, in sentences that are built by hand."""

import datetime
import re

import pytest

from papeles.components.dates import DATES
from papeles.document import Argument, Document, Frame, Layer, Quote, Sentence, Token

THURSDAY = datetime.date(2024, 3, 7)


def resolve_marked(marked, role="argM-tmp", lemma="firmar"):
    """Return the date of a past event whose arguments are the parts of `marked` in square brackets."""
    text, arguments = re.sub(r"[][]", "", marked), []
    for index, match in enumerate(re.finditer(r"\[(.*?)]", marked)):
        start = match.start() - 2 * index
        arguments.append(Argument(role, match[1], start, start + len(match[1])))
    frame = Frame("", 0, 0, 1, lemma, arguments=tuple(arguments), tense="past", event_type="action")
    sentence = Sentence(text, 0, (Token("", 0, 0),), (frame,), Layer.ROLES | Layer.FACTUALITY)
    return DATES(Document(text, (sentence,), date=THURSDAY)).frames[0].when


def resolve_frames(text, *frames):
    """Each frame is its verb, its time phrase and its kind of event. What stands in «» is a quotation."""
    tokens, built = [], []
    for verb, phrase, event_type in frames:
        start, offset = text.index(verb), text.rindex(phrase)
        tokens.append(Token(verb, start, start + len(verb)))
        time = Argument("argM-tmp", phrase, offset, offset + len(phrase))
        fields = {"arguments": (time,), "tense": "past", "event_type": event_type}
        fields["said_by"] = 1 if "«" in text[:start] and "»" in text[start:] else None
        built.append(Frame(verb, start, start + len(verb), len(tokens), verb, **fields))
    sentence = Sentence(text, 0, tuple(tokens), tuple(built), Layer.ROLES | Layer.FACTUALITY)
    quotes = (Quote("", text.index("«") + 1, text.index("»")),) if "«" in text else ()
    return [frame.when for frame in DATES(Document(text, (sentence,), date=THURSDAY, quotes=quotes)).frames]


def test_a_story_set_in_another_year_is_not_dated_from_the_document_date():
    assert resolve_frames("Llegó a París. En enero volvió.", ("volvió", "En enero", "action")) == ["2024-01"]
    assert resolve_frames("Llegó a París en 1936. En enero volvió.", ("volvió", "En enero", "action")) == [None]
    assert resolve_frames("Llegó a París en 1936. Ayer volvió.", ("volvió", "Ayer", "action")) == ["2024-03-06"]


def test_days_in_a_quotation_count_only_if_it_was_said_on_the_document_date():
    signing = ("Firmé", "ayer", "action")
    assert resolve_frames("«Firmé ayer», dijo hoy.", signing, ("dijo", "hoy", "speech")) == ["2024-03-06", "2024-03-07"]
    assert resolve_frames("«Firmé ayer», dijo el lunes.", signing, ("dijo", "el lunes", "speech")) == [
        None,
        "2024-03-04",
    ]
    assert resolve_frames("«Firmé ayer», dijo.", signing) == [None]


@pytest.mark.parametrize(
    ("phrase", "date"),
    [
        ("el 5 de enero de 2019", "2019-01-05"),
        ("el treinta y uno de octubre de mil novecientos ochenta y siete", "1987-10-31"),
        ("el vint-i-tres de maig del dos mil onze", "2011-05-23"),
        ("del 28 de desembre al 4 de gener", "2023-12-28/2024-01-04"),
        ("desde 1994 hasta 2003", "1994/2003"),
        ("des del 1994 fins al 2003", "1994/2003"),
        ("entre octubre de 2019 y abril de 2020", "2019-10/2020-04"),
    ],
)
def test_where_the_parser_splits_a_phrase_does_not_matter(phrase, date):
    for space in re.finditer(" ", phrase):
        first, second = phrase[: space.start()], phrase[space.end() :]
        assert resolve_marked(f"Firmó [{first}] [{second}] en Vic.") == date
        assert resolve_marked(f"Firmó {first} [{second}].") == date


@pytest.mark.parametrize(
    ("marked", "date"),
    [
        ("Cobró [entre] 2019 y 2021.", "2019/2021"),
        ("Cobró [el 5 de enero] de 2019.", "2019-01-05"),
        ("Cobró [el 5] de enero de dos mil diez la factura.", "2010-01-05"),
        ("Cobró [en mil novecientos] ochenta.", "1980"),
        ("Cobró [en el periodo 2015]-2018.", "2015/2018"),
        ("Cobró [en enero] de 2000 personas.", None),
        ("Cobró [en 2019] y en 2021 dimitió.", "2019"),
        ("La ley de 1990 llegó [en 1995] a 2000 casas.", "1995"),
        ("Pasó de 1990 a 2000 socios [en 2019].", "2019"),
        ("Cobró [en enero] de ese año.", None),
        ("Cobró hasta [el martes].", None),
        ("Cobró hasta el [5 de enero].", None),
    ],
)
def test_a_phrase_is_read_with_its_context(marked, date):
    assert resolve_marked(marked) == date


@pytest.mark.parametrize(
    "marked",
    [
        "Publicó la noticia [en Hoy].",
        "Va publicar la notícia [a l'Avui].",
        "Detuvo [a Domingo].",
        "Detuvo [a Julio] en el puerto.",
        "Rebajó el precio [en 2000 euros].",
        "Rebajó el precio [en 2000] euros.",
        "Rebajó el precio [en dos mil] pesetas.",
        "Subió [de 1500 a 2000] euros.",
        "Es van reunir a l'avinguda [Onze de Setembre].",
        "Se reunieron en la plaza [del Dos de Mayo].",
    ],
)
def test_names_and_quantities_are_not_dates(marked):
    assert resolve_marked(marked) is None


@pytest.mark.parametrize(
    ("marked", "date"),
    [("[Hoy] firmó.", "2024-03-07"), ("Firmó [en Enero].", "2024-01"), ("Firmó [el Domingo].", "2024-03-03")],
)
def test_a_capital_letter_alone_makes_no_name(marked, date):
    assert resolve_marked(marked) == date


def test_a_full_date_that_is_labelled_as_the_object():
    marked = "[el primer d'octubre de l'any mil nou-cents noranta-vuit]."
    assert resolve_marked(f"Va tancar {marked}", "arg1-pat", "tancar") == "1998-10-01"
    assert resolve_marked(f"Va recordar {marked}", "arg1-pat", "recordar") is None
    assert resolve_marked("Aprobó [el plan del 5 de marzo de 2020].", "arg1-pat", "aprobar") is None


def test_a_period_that_is_labelled_as_an_extent():
    assert resolve_marked("Va durar [del 3 al 17 de març de 2021].", "arg2-ext", "durar") == "2021-03-03/2021-03-17"
    assert resolve_marked("Subió [de 1500 a 2000].", "arg2-ext", "subir") is None
