"""The strings that the network's inputs and outputs stand for."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct, convert

from papeles.document import Layer, Token
from papeles.systems.labels import JointLabel
from papeles.text.words import split_token

ROOT = "<root>"
RAW, STARTS_TOKEN, INSIDE_TOKEN = range(MODES := 3)  # what the network is told of a word
ADJUNCT_THEMES = {"time": ("-tmp",), "place": ("-loc", "-des", "-ori")}
_DIGITS = str.maketrans("123456789", "000000000")
_RUNS = re.compile(r"(.)\1{2,}")


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        c = chr(code)
        return self.setdefault(code, "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c)


_SHAPES = _Shapes()


@lru_cache(maxsize=1024)
def _shorten_shape(shape: str) -> str:
    return "h" + _RUNS.sub(r"\1\1", shape)


def list_word_features(word: str) -> list[str]:
    """Name the embeddings that add up to a word's vector. The word itself comes first."""
    lower = word.lower() if word.isalpha() else word.lower().translate(_DIGITS)
    length = len(lower)
    return [
        "w" + lower,
        _shorten_shape(word[:12].translate(_SHAPES)),
        *["s" + lower[-size:] if length > size else "" for size in (1, 2, 3, 4, 5)],
        "p" + lower[:3] if length > 3 else "",
        "p" + lower[:5] if length > 5 else "",
    ]


def list_known_words(features: Sequence[str]) -> list[str]:
    return [name[1:] for name in features if name.startswith("w")]


def get_token_words(token: Token) -> tuple[str, ...]:
    return ("",) if token.elliptic else split_token(token.text)


def list_possible_labels(
    labels: Sequence[JointLabel], relation: str, adjunct: str | None, of_predicate: bool
) -> tuple[int, ...]:
    """List the joint labels that fit an arc whose relation is known and whose role is not."""
    fitting = [
        (number, role) for number, (name, role) in enumerate(labels) if name == relation and (of_predicate or not role)
    ]
    themed = [number for number, role in fitting if role.endswith(ADJUNCT_THEMES.get(adjunct or "", ""))]
    return tuple(themed or [number for number, _ in fitting])


class Vocabulary(Struct):
    features: list[str]  # item 0 is the unknown feature
    tags: list[tuple[str, str]]  # part of speech, and features
    predicate_tags: list[int]
    labels: list[JointLabel]  # item 0 says that no subject was dropped
    senses: list[str]
    lemmas: list[str]  # of predicates; item 0 is any other word
    noun_roles: list[str] = []  # item 0 is no role
    capitalised: list[str] = []
    languages: list[str] = []
    layers: list[str] = []  # those beyond verbs' roles that the corpus had

    @classmethod
    def from_parts(cls, parts: Mapping[str, Any]) -> Vocabulary:
        return convert(parts["vocabulary"], cls)

    @property
    def learned(self) -> Layer:
        return Layer(sum(Layer[name].value for name in self.layers))
