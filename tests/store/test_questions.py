import pytest
from fixtures import make_document, make_event, make_person
from store_samples import make_act, mention_names

from papeles.store.database import open_store
from papeles.store.entities import resolve_entity
from papeles.store.exports import stream_answer
from papeles.store.questions import QUESTIONS, answer_question

NAMES = [
    "[P1 Andrés Manuel López Obrador] o [P1 López Obrador] o [P1 AMLO]",
    "[P Pío López Obrador], [P Pedro Sánchez], [P Tania Sánchez], [P Ana Peña], [P Ana Pena], [P Eva Núñez]",
    "[L México], [L Nuevo México], [L EE.UU.]",
]


@pytest.mark.parametrize(
    ("arguments", "columns", "expected"),
    [
        (
            ["quoted"],
            "said_by quotes quote",
            ["Luis Ferrer/2/Ganaremos", "Luis Ferrer/2/Todo es falso", "Elena Soto/1/Tengo pruebas"],
        ),
        (["quoted", "SOTO"], "quote", ["Tengo pruebas"]),
        (["accusations"], "who whom", ["Elena Soto | Óscar Núñez/Luis Ferrer", "Elena Soto/Luis Ferrer"]),
        (["accusations", "núñez"], "document", ["a2"]),
        (["accusations", "--search", "Girona"], "document", ["a1"]),
        (["critics", "Soto"], "verb", []),
        (["did", "ferrer"], "when written verb", ["2019/2021/2024-03-07/cobrar", "/2024-03-07/negar", "//sobornar"]),
        (["did", "luis", "ferrer", "--limit", "1"], "clause", ["cobrado comisiones"]),
        (["did", "Ferrer\" OR 'x' *"], "verb", []),
        (["place", "Gerona"], "verb", ["acusar"]),
        (["statements", "prueba"], "said_by quote", ["Elena Soto/Tengo pruebas"]),
        (["statements", "prueba", "--speaker", "Ferrer"], "quote", []),
        (["statements", "comisiones"], "said_by quote", ["Luis Ferrer/Negó haber cobrado comisiones."]),
        (["profile", "Soto"], "part verb", ["statements/", "acts/acusar", "acts/acusar"]),
    ],
)
def test_ready_questions(read_table, path, arguments, columns, expected):
    assert read_table(columns, "ask", path, *arguments) == expected


@pytest.mark.parametrize(
    ("text", "question", "expected"),
    [
        ("Luis Paz criticó la gestión de Ana Gil.", "critics", ["criticar"]),
        ("Luis Paz criticó las palabras de Ana Gil.", "accusations", ["criticar"]),
        ("Luis Paz pidió la dimisión de Ana Gil.", "critics", ["pedir"]),
        ("Luis Paz cargó contra Ana Gil.", "critics", ["cargar"]),
        ("Luis Paz va criticar la gestió d'Ana Gil.", "critics", ["criticar"]),
        ("Luis Paz denunció el secuestro de Ana Gil.", "accusations", []),
        ("Luis Paz criticó al abogado de Ana Gil.", "critics", []),
        ("Ana Gil fue acusada.", "accusations", []),
        ("Ana Gil denunció el ruido.", "accusations", []),
        ("Ana Gil ha prometido transparencia.", "promises", ["prometer"]),
        ("Ana Gil prometió bajar los impuestos.", "promises", ["bajar"]),
        ("«No subiremos los impuestos», dijo Ana Gil.", "promises", ["subir"]),
        ("«No subiremos los impuestos», dijo Ana Gil.", "denials", []),
        ("Ana Gil dijo que el tren no funciona.", "promises", []),
        ("Ana Gil dijo que el tren no funciona.", "denials", []),
        ("Ana Gil dijo que los precios subirán.", "promises", []),
        ("Ana Gil negó haber cobrado comisiones.", "denials", ["cobrar"]),
        ("Ana Gil negó haber cobrado comisiones.", "promises", []),
        ("Ana Gil rechazó las acusaciones.", "denials", ["rechazar"]),
        ("Ana Gil se negó a firmar el contrato.", "denials", []),
        ("Ana Gil negó el permiso.", "denials", []),
        ("Ana Gil tiene dos hijos.", "did", []),
    ],
)
def test_what_counts_as_criticism_a_pledge_or_a_denial(nlp, make_store, text, question, expected):
    with open_store(make_store([nlp(text)])) as store:
        rows = answer_question(store, question, resolve_entity(store, "Ana Gil").id).items
    assert [row.verb for row in rows] == expected


def test_nested_fragments_count_once_and_a_turn_is_a_statement(make_store, read_table):
    paraphrase, turn = "el plan es «un error» y «una burla»", "Subiremos el IBI."
    quotes = [(paraphrase, 1), ("un error", 1), ("una burla", 1), (turn, 2), ("IBI", 2)]
    sentences = {f"Luis Paz dijo que {paraphrase}.": [], "ALCALDESA, ANA GIL:": [], turn: []}
    path = make_store([make_document(sentences, [make_person("Luis Paz"), make_person("ANA GIL")], quotes)])
    assert read_table("said_by quotes quote", "ask", path, "quoted") == [
        f"ANA GIL/1/{turn}",
        f"Luis Paz/1/{paraphrase}",
    ]
    assert read_table("quote", "ask", path, "statements", "burla") == [paraphrase]
    assert read_table("quotes", "convert", path, "--table", "entities") == ["1", "1"]


def test_likelier_and_more_informative_rows_come_first(make_store, read_table):
    sentences = {
        "Ana Gil llegó.": [make_event("llegó", "llegar", ("arg0-agt", "Ana Gil", 1))],
        "Multó a Luis Paz.": [make_event("Multó", "multar", ("arg0-agt", None, 1, 0.8), ("arg1-pat", "Luis Paz", 2))],
        "Ana Gil cesó a Paz.": [make_event("cesó", "cesar", ("arg0-agt", "Ana Gil", 1), ("arg1-pat", "Paz", 2))],
    }
    path = make_store([make_document(sentences, [make_person("Ana Gil"), make_person("Luis Paz")])])
    assert read_table("verb", "ask", path, "acts", "Gil") == ["cesar", "multar", "llegar"]


@pytest.fixture
def named_path(make_store):
    acts = [make_act(name) for name in ("AMLO", "López Obrador", "Pío López Obrador", "Sánchez")]
    return make_store([*map(mention_names, NAMES), *acts])


@pytest.mark.parametrize("name", ["AMLO", "López Obrador", "andres manuel lopez obrador"])
def test_every_alias_gives_the_same_rows(named_path, read_table, name):
    assert read_table("who", "ask", named_path, "did", name) == ["Andrés Manuel López Obrador"] * 2


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Estados Unidos", "EE.UU."), ("EEUU", "EE.UU."), ("nunez", "Eva Núñez"), ("Ana Peña", "Ana Peña")],
)
def test_a_name_is_found_as_a_user_types_it(named_path, name, expected):
    with open_store(named_path) as store:
        assert resolve_entity(store, name).name == expected


@pytest.mark.parametrize(
    ("name", "choices"), [("Sánchez", ["Pedro Sánchez", "Tania Sánchez"]), ("ana pena", ["Ana Peña", "Ana Pena"])]
)
def test_an_ambiguous_name_offers_the_choices(cli, named_path, name, choices):
    message = cli("ask", named_path, "did", name, status=2).err
    assert all(choice in message for choice in choices)
    entity_id = next(line for line in message.splitlines() if choices[0] in line).split()[0]
    assert cli("ask", named_path, "profile", entity_id).out.startswith(choices[0])


@pytest.mark.parametrize(("name", "other"), [("López Obrador", "Pío López Obrador"), ("México", "Nuevo México")])
def test_an_exact_name_wins_and_the_others_are_named(cli, named_path, name, other):
    result = cli("ask", named_path, "did", name)
    assert other in result.err and other not in result.out


@pytest.mark.parametrize("key", QUESTIONS)
def test_an_answer_pages_and_streams_the_same_rows(store, key):
    entity_id = resolve_entity(store, "Girona" if key == "place" else "Ferrer").id
    whole = answer_question(store, key, entity_id)
    pages = [answer_question(store, key, entity_id, offset=offset, limit=1) for offset in range(whole.total)]
    assert [row for page in pages for row in page.items] == whole.items
    streamed = [(d.id, item.start) for d in stream_answer(store, key, entity_id) for item in d.frames + d.quotes]
    assert sorted(streamed) == sorted((row.document.name, row.start) for row in whole.items)


def test_bad_arguments_get_a_message(cli, path):
    assert "choose from quoted" in cli("ask", path, "why", status=2).err
    assert "needs a name" in cli("ask", path, "did", status=2).err
    assert "not valid UTF-8" in cli("ask", path, "did", "Mu\udcf1oz", status=2).err
    assert "no person, body or place named 'Nadie'" in cli("ask", path, "did", "Nadie").err


def test_a_long_path_keeps_its_files_name(cli, make_store):
    path = make_store([make_act("Ana Gil", id="archivo/" * 6 + "acta-01.pdf")])
    assert "/acta-01.pdf " in cli("ask", path, "did", "Gil").out
