import pytest

from papeles.components.linking.names import cluster_names
from papeles.text.names import get_name_key


@pytest.mark.parametrize(
    ("names", "short", "expected"),
    [
        ("Marta Ribas:person", "Ribas:person", "Marta Ribas"),
        ("Andrés López Soto:person, López Soto:person", "LOPEZ:person", "Andrés López Soto"),
        ("Marta Ribas:person, Pere Ribas:person", "Ribas:person", "Ribas"),
        ("Marta Ribas:person", "Pere Ribas:person", "Pere Ribas"),
        ("Marta Lugo:person", "Lugo:location", "Lugo"),
        ("Banco de España:organization", "España:organization", "España"),
        ("Ministerio de Hacienda:organization", "Hacienda:organization", "Ministerio de Hacienda"),
        ("Tribunal Supremo:organization", "Supremo:organization", "Tribunal Supremo"),
        ("Organización Mundial de la Salud:organization", "OMS:other", "Organización Mundial de la Salud"),
        ("Estados Unidos:location", "EE. UU.:location", "Estados Unidos"),
        ("PSC-PSOE:organization", "PSOE:organization", "PSOE"),
        ("Ana Gil Ana Gil:person", "Gil:person", "Ana Gil"),
        ("Nueva York:location", "York:location", "York"),
    ],
)
def test_short_forms(names, short, expected):
    typed_names = [tuple(name.split(":")) for name in (*names.split(", "), short)]
    assert cluster_names(typed_names)[get_name_key(typed_names[-1][0])].name == expected


def test_an_organisation_is_named_in_full_before_it_is_shortened():
    clusters = cluster_names([("Gobierno", "organization"), ("Gobierno de Aragón", "organization")])
    assert clusters[get_name_key("Gobierno")].name == "Gobierno"


def test_an_alias_joins_an_acronym_that_is_not_the_initials():
    names = [("Convergència", "organization"), ("CDC", "organization")]
    assert cluster_names(names)["cdc",].name == "CDC"
    assert cluster_names(names, [("CDC", "Convergència")])["cdc",].name == "Convergència"


def test_a_cluster_is_named_without_honorific_or_capitals():
    clusters = cluster_names([("DRA. ANA GIL", "person"), ("Dra. Ana Gil", "person")])
    assert {cluster.name for cluster in clusters.values()} == {"Ana Gil"}
