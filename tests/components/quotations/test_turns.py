import pytest

from papeles import Document, Name, Sentence
from papeles.components.quotations.turns import find_turns


def list_turns(text, speaker=None):
    names = tuple(
        Name(n, text.index(n), text.index(n) + len(n), "person") for n in ("Ana Ruiz", "Luis Gil") if n in text
    )
    turns = find_turns(Document(text, (Sentence(text, 0, (), names=names),), speaker=speaker))
    return [(turn.name or turn.description, text[turn.start : turn.end].strip("-\n ")) for turn in turns]


@pytest.mark.parametrize(
    ("first", "second", "speaker"),
    [
        ("ALCALDESA, ANA RUIZ:\n", "PREGUNTA:\n", "ANA RUIZ"),
        ("---\nALCALDESA DE SORIA, ANA RUIZ (ENLACE)\n", "---\nPREGUNTA\n", "ANA RUIZ"),
        ("PRESIDENTA ANA RUIZ: ", "INTERLOCUTOR: ", "ANA RUIZ"),
        ("La señora RUIZ GIL: ", "El señor PRESIDENTE: ", "RUIZ GIL"),
        ("La señora MINISTRA DE HACIENDA (Ruiz Gil): ", "El señor PRESIDENTE: ", "Ruiz Gil"),
        ("TESTIGO: ", "JUEZ: ", "TESTIGO"),
        ("Ana Ruiz: ", "Luis Gil: ", "Ana Ruiz"),
        ("Sra. Ruiz.- ", "Sr. Gil.- ", "Ruiz"),
    ],
)
def test_a_turn_belongs_to_its_heading(first, second, speaker):
    opening, question, answer = list_turns(f"{first}Yo firmé.\n\n{second}¿Cuánto costó?\n\n{first}Dos millones.")
    assert (opening, answer) == ((speaker, "Yo firmé."), (speaker, "Dos millones."))
    assert question[0] not in (None, speaker) and question[1] == "¿Cuánto costó?"


def test_an_interview_has_questions_and_answers():
    turns = list_turns("Dirige el museo.\n\nP. ¿Cuánto costó?\n\nR. Dos millones.")
    assert turns == [("Pregunta", "¿Cuánto costó?"), ("Respuesta", "Dos millones.")]


def test_labelled_lines_are_no_turns():
    assert not list_turns("FUENTE: EFE\nFirmó.\nLEE TAMBIÉN: El juez dimitió.\nMADRID\nLlovió.\nLEE TAMBIÉN: Nevó.")


def test_an_office_is_left_out_of_the_name():
    turns = list_turns("PRESIDENTA DE MÉXICO, ANA RUIZ SOTO\nBuenos días.\n\nPREGUNTA\nGracias.\n\n" * 3)
    assert [speaker for speaker, _ in turns] == ["ANA RUIZ SOTO", "PREGUNTA"] * 3


def test_a_document_with_a_speaker_is_one_turn():
    assert list_turns("JUEZ: Hola.\nTESTIGO: Adiós.", "Eva") == [("Eva", "JUEZ: Hola.\nTESTIGO: Adiós.")]
