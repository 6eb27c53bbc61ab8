"""The word lists and the gazetteer of entity resolution."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from papeles.text.names import fold_text, get_name_key


class Lexicon(NamedTuple):
    particles: frozenset[str]
    given_names: frozenset[str]
    relatives: frozenset[str]
    organization_nouns: frozenset[str]
    optional_first_words: frozenset[str]
    local_offices: frozenset[str]
    offices_with_portfolios: frozenset[str]
    regnal_offices: frozenset[str]
    offices: dict[str, str]  # from each form to the first form of its office
    fields: dict[str, str]  # by office; an office that goes with any field is absent
    places: dict[str, str]  # from each name's key to that of its place's first name


def make_key(name: str) -> str:
    return " ".join(get_name_key(name))


@cache
def load_lexicon() -> Lexicon:
    words = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
    offices = [(field, forms.split()) for field, entries in words.pop("offices").items() for forms in entries]
    lines = files(__package__).joinpath("places.txt").read_text("utf-8").splitlines()
    places = [[make_key(name.strip()) for name in line.split("|")] for line in lines if not line.startswith("#")]
    return Lexicon(
        **{name: frozenset(fold_text(text).split()) for name, text in words.items()},
        offices={form: forms[0] for _, forms in offices for form in forms},
        fields={forms[0]: field for field, forms in offices if field != "any"},
        places={key: keys[0] for keys in places for key in keys},
    )
