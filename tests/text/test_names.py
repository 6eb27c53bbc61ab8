import pytest

from papeles.text.names import get_name_key, matches_name


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Ana Peña", "Ana Pena", False),
        ("Ana Peña", "ANA PEN\u0303A", True),
        ("Óscar Gil", "Sr. Os\xadcar\xa0Gil", True),
        ("EE. UU.", "EEUU", True),
        ("El País", "País", True),
    ],
)
def test_name_keys(first, second, is_same):
    assert (get_name_key(first) == get_name_key(second)) is is_same


@pytest.mark.parametrize(
    ("query", "name", "is_match"),
    [
        ("Pedro Ribas", "Pedro Luis Ribas", True),
        ("Ribas Pedro", "Pedro Luis Ribas", False),
        ("Pedro Ribas", "Ribas", False),
        ("Gil Gil", "Ana Gil", False),
        ("pena", "Ana Peña", True),
        ("pena", "Ana Pena", True),
        ("peña", "Ana Pena", False),
        ("EEUU", "EE. UU.", True),
        ("EE.UU.", "EEUU", True),
        ("el PP", "PP", True),
        ("El Salvador", "Salvador Illa", False),
    ],
)
def test_name_matches(query, name, is_match):
    assert matches_name(query, name) is is_match
