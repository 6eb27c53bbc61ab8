"""The word lists of `words.toml`."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def _read_lists() -> dict[str, str]:
    return tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))


@cache
def get_words(list_name: str) -> frozenset[str]:
    return frozenset(_read_lists()[list_name].split())
