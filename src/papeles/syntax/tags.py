"""Translate between positional EAGLES tags and the one-letter tags and features of CoNLL-2009."""

from collections.abc import Mapping
from functools import lru_cache

from papeles.document import Features

FEATURE_ORDER = (
    "postype", "gen", "num", "person", "mood", "tense", "case", "possessornum", "polite", "posfunction", "contracted",
    "punct", "punctenclose",
)  # fmt: skip
INFLECTED = frozenset("nvadps")

_GENDER = ("gen", {"m": "m", "f": "f"})
_NUMBER = ("num", {"s": "s", "p": "p"})
_PERSON = ("person", {"1": "1", "2": "2", "3": "3"})
_POSSESSOR = ("possessornum", {"s": "s", "p": "p"})
_PRONOUN_TYPES = {"d": "demonstrative", "i": "indefinite", "n": "numeral", "t": "interrogative", "e": "exclamative"}
_MOODS = {
    "i": "indicative",
    "s": "subjunctive",
    "m": "imperative",
    "n": "infinitive",
    "g": "gerund",
    "p": "pastparticiple",
}

# For each part of speech, the feature and codes of each position after the first letter.
_POSITIONS: dict[str, list[tuple[str, dict[str, str]]]] = {
    "n": [("postype", {"c": "common", "p": "proper"}), _GENDER, _NUMBER],
    "v": [
        ("postype", {"m": "main", "a": "auxiliary", "s": "semiauxiliary"}),
        ("mood", _MOODS),
        ("tense", {"p": "present", "s": "past", "i": "imperfect", "f": "future", "c": "conditional"}),
        _PERSON, _NUMBER, _GENDER,
    ],
    "a": [("postype", {"q": "qualificative", "o": "ordinal"}), ("", {}), _GENDER, _NUMBER,
        ("posfunction", {"p": "participle"})],
    "d": [("postype", {**_PRONOUN_TYPES, "a": "article", "p": "possessive", "r": "relative"}), _PERSON, _GENDER,
        _NUMBER, _POSSESSOR],
    "p": [
        ("postype", {**_PRONOUN_TYPES, "p": "personal", "x": "possessive", "r": "relative"}),
        _PERSON, _GENDER, _NUMBER,
        ("case", {"n": "nominative", "a": "accusative", "d": "dative", "o": "oblique"}),
        _POSSESSOR,
        ("polite", {"p": "yes"}),
    ],
    "s": [("postype", {"p": "preposition"}), ("contracted", {"c": "yes"}), _GENDER, _NUMBER],
    "c": [("postype", {"c": "coordinating", "s": "subordinating"})],
    "r": [("postype", {"n": "negative"})],
    "z": [("postype", {"p": "percentage", "m": "currency"})],
    "f": [
        ("punct", {
            "c": "comma", "p": "period", "e": "quotation", "z": "mathsign", "g": "hyphen", "d": "colon",
            "x": "semicolon", "i": "questionmark", "a": "exclamationmark", "s": "etc", "h": "slash",
        }),
        ("punctenclose", {"a": "open", "t": "close"}),
    ],
}  # fmt: skip


def normalize_features(pos: str, values: Mapping[str, str]) -> Features:
    """Keep the morphological values, in CoNLL's order, with `c` (common) for an unstated gender or number."""
    return _intern_features(pos, *map(values.get, FEATURE_ORDER))


@lru_cache(maxsize=4096)
def _intern_features(pos: str, *values: str | None) -> Features:
    defaults = {"gen": "c", "num": "c"} if pos in INFLECTED else {}
    pairs = zip(FEATURE_ORDER, values, strict=True)
    return Features({name: result for name, value in pairs if (result := value or defaults.get(name))})


@lru_cache(maxsize=4096)
def read_eagles(tag: str) -> tuple[str, Features]:
    pos, rest = tag[:1].lower(), tag[1:].lower()
    values = {
        name: values_by_code.get(code, "")
        for code, (name, values_by_code) in zip(rest, _POSITIONS.get(pos, ()), strict=False)
    }
    if pos == "f" and rest in ("pa", "pt", "ca", "ct"):
        values["punct"] = "bracket"
    return pos, normalize_features(pos, values)


@lru_cache(maxsize=4096)
def write_eagles(pos: str, feats: Features) -> str:
    codes = "".join(
        next((code for code, value in values_by_code.items() if value == feats.get(name)), "0")
        for name, values_by_code in _POSITIONS.get(pos, ())
    )
    return "Fp" + codes[1] if feats.get("punct") == "bracket" else pos + codes
