import pytest
from fixtures import ARCHIVE, make_document, make_event
from msgspec.structs import replace
from store_samples import mention_names

import papeles
from papeles.events import network
from papeles.events.filters import NO_FILTER
from papeles.events.resolution.appearances import DocumentNames

AMLO = "[P1 Andrés Manuel López Obrador] habló. [P1 López Obrador] y [P1 AMLO]"
ECUADOR = "[L Quito], [L Guayaquil], [P Guillermo Lasso], [P Yaku Pérez], [L Cuenca]"
CATALONIA = "[L Reus], [L Manresa], [P Miquel Iceta], [P Oriol Junqueras], [L Olot]"


def resolve_texts(texts, name_type=None):
    """Return each entity's name and the numbers of its documents."""
    summaries = (network.summarize_document(mention_names(text, id=n), NO_FILTER) for n, text in enumerate(texts, 1))
    rows = network.merge_summaries(network.ENTITIES, summaries)
    return sorted(f"{row['name']} {row['ids'].replace(' | ', '')}" for row in rows if name_type in (None, row["type"]))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (
            [AMLO, "[P AMLO]", "[P López Obrador]", "[P Pío López Obrador]"],
            ["Andrés Manuel López Obrador 123", "Pío López Obrador 4"],
        ),
        (["[P Andrés Manuel López Obrador]", "[O AMLO]"], ["AMLO 2", "Andrés Manuel López Obrador 1"]),
        ([AMLO, AMLO + ".", "[O AMLO]"], ["Andrés Manuel López Obrador 123"]),
        (["[P1 Marta Ribas] y [P1 Ribas]", "[P Ribas]"], ["Marta Ribas 12"]),
        (["[P Marta Ribas]", "[P Ribas]"], ["Marta Ribas 1", "Ribas 2"]),
        (["[P1 Marta Ribas] y [P1 Marta]", "[P Marta]"], ["Marta 2", "Marta Ribas 1"]),
        (["[P1 José Luis Paz] y [P1 José Luis]", "[P José Luis]"], ["José Luis 2", "José Luis Paz 1"]),
        (
            ["[P1 Pedro Sánchez] y [P1 Sánchez]", "[P1 Tania Sánchez] y [P1 Sánchez]", "[P Sánchez]"],
            ["Pedro Sánchez 1", "Sánchez 3", "Tania Sánchez 2"],
        ),
        (
            ["la alcaldesa [P Ana Gil]", "el juez [P Luis Gil]", "la alcaldesa [P Gil]", "el juez [P Gil]", "[P Gil]"],
            ["Ana Gil 13", "Gil 5", "Luis Gil 24"],
        ),
        (["la alcaldesa [P1 Ana Gil] y [P1 Gil]", "el delantero [P Gil]"], ["Ana Gil 1", "Gil 2"]),
        (["la jueza [P Ana Gil Soto]", "la magistrada [P Ana Gil]", "[P Ana Gil]"], ["Ana Gil 123"]),
        (["[P Ana Gil Soto]", "[P Ana Gil]"], ["Ana Gil 2", "Ana Gil Soto 1"]),
        (
            ["el juez [P Luis Paz]", "[P Luis Paz], delantero", "[P Luis Paz]"],
            ["Luis Paz 1", "Luis Paz 2", "Luis Paz 3"],
        ),
        (["el concejal [P Luis Paz]", "el diputado [P Luis Paz]", "el portavoz [P Luis Paz]"], ["Luis Paz 123"]),
        (["el exjuez [P Luis Paz]", "el diputado [P Luis Paz]"], ["Luis Paz 12"]),
        (["[P Juez Luis Paz]", "[P don Luis Paz]", "[P LUIS PAZ]"], ["Luis Paz 123"]),
        (["el juez [P Luis Paz]", "[P Juez Paz]", "[P Papa Francisco]"], ["Luis Paz 12", "Papa Francisco 3"]),
        (
            ["el presidente [P George H. W. Bush]", "el presidente [P George W. Bush]"],
            ["George H. W. Bush 1", "George W. Bush 2"],
        ),
        (["[P Ana Peña]", "[P Ana Pena]"], ["Ana Pena 2", "Ana Peña 1"]),
        (["[L Estados Unidos]", "[L EE.UU.]", "[O EEUU]", "[L EE. UU.]"], ["Estados Unidos 1234"]),
        (["[L Girona]", "[L Gerona]", "[L Girona]."], ["Girona 123"]),
        (["[L1 Nuevo México] o [L1 México]", "[L México]"], ["México 2", "Nuevo México 1"]),
        (["[O1 Partido Popular] ([O1 PP])", "[O PP]"], ["Partido Popular 12"]),
        (["[O Partido Popular]", "[O PP]"], ["PP 2", "Partido Popular 1"]),
        (["[O1 Comisiones Obreras] ([O1 CCOO])", "[O CC. OO.]"], ["Comisiones Obreras 12"]),
        (
            ["[O1 Consejo de Estado] ([O1 CE])", "[O1 Consejo Escolar] ([O1 CE])", "[O CE]"],
            ["CE 3", "Consejo Escolar 2", "Consejo de Estado 1"],
        ),
        (["[O1 Construcciones Albar] o [O1 Albar]", "[O Albar]"], ["Construcciones Albar 12"]),
        (["[O1 Gobierno de Aragón] o [O1 Gobierno]", "[O Gobierno]"], ["Gobierno 2", "Gobierno de Aragón 1"]),
    ],
)
def test_names_join_only_on_evidence(texts, expected):
    assert resolve_texts(texts) == expected


def test_mayors_of_two_towns_are_namesakes():
    texts = [f"el alcalde de [L {town}], [P Luis Paz]" for town in ("Lugo", "Gerona", "Girona", "Lugo.")]
    assert resolve_texts(texts, "person") == ["Luis Paz 14", "Luis Paz 23"]


def test_a_councillors_portfolios_do_not_split_her():
    texts = [f"la concejala de [O {portfolio}], [P Ana Gil]" for portfolio in ("Cultura", "Hacienda")]
    assert resolve_texts(texts, "person") == ["Ana Gil 12"]


def test_an_acronym_from_one_document_needs_shared_context():
    stated = f"[O1 Partido Social Cristiano] ([O1 PSC]), {ECUADOR}"
    assert resolve_texts([stated, f"[O PSC], {ECUADOR}"], "organization") == ["Partido Social Cristiano 12"]
    assert resolve_texts([stated, f"[O PSC], {CATALONIA}"], "organization") == ["PSC 2", "Partido Social Cristiano 1"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("La alcaldesa de [L Lugo], [P Ana Gil], habló", ("alcaldesa de Lugo", "alcalde:lugo")),
        ("[P Ana Gil], gerente de la empresa, habló", ("gerente de la empresa", "gerente")),
        ("la exministra [P Ana Gil]", ("exministra", "")),
        ("el abogado de [P Ana Gil]", (None, "")),
        ("la hija del juez, [P Ana Gil]", (None, "")),
        ("[P Ana Gil], el alcalde y el juez", (None, "")),
    ],
)
def test_a_description_stands_beside_its_name(text, expected):
    [appearance] = [a for a in DocumentNames(mention_names(text)).appearances.values() if a.type == "person"]
    assert (appearance.description, appearance.office) == expected


def test_the_entity_table_has_descriptions_and_aliases():
    texts = ["la alcaldesa [P1 Marta Ribas] y [P1 Ribas]", "la alcaldesa de [L Lugo], [P MARTA RIBAS]"]
    row = papeles.entity_table(map(mention_names, texts)).iloc[0]
    assert (row["name"], row.description, row.aliases) == ("Marta Ribas", "alcaldesa de Lugo", "MARTA RIBAS | Ribas")


def test_links_join_aliases_and_give_each_verb_its_own_kind():
    def link(source, verb):
        events = [make_event("actuó", verb, ("arg0-agt", source, 1), ("arg1-pat", "Cuba", 2))]
        places = [{"name": name, "type": "location"} for name in (source, "Cuba")]
        return make_document({f"{source} actuó contra Cuba.": events}, places)

    table = papeles.link_table([link("EEUU", "multar"), link("Estados Unidos", "multar"), link("EE.UU.", "vetar")])
    expected = [("Estados Unidos", "Cuba", "multar", 2), ("Estados Unidos", "Cuba", "vetar", 1)]
    assert list(zip(table.Source, table.Target, table.Kind, table.Weight, strict=True)) == expected
    assert list(papeles.link_table(ARCHIVE, factuality="alleged").Kind) == ["sobornar (alleged)"]


def test_a_filter_does_not_change_the_resolution():
    evidence = mention_names("[P1 Luis Ferrer Gil] y [P1 Luis Ferrer]", id="evidence")
    documents = [evidence, replace(evidence, id="copy"), ARCHIVE[2]]
    assert "Luis Ferrer Gil" in list(papeles.entity_table(documents, lemma="sobornar").name)
