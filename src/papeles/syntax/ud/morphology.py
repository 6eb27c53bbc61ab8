"""The XPOS, UPOS and features that follow directly from one of AnCora's tags."""

import re
from functools import lru_cache

from papeles.document import Features, parse_features
from papeles.syntax.tags import write_eagles
from papeles.text.words import normalize_word

# From the shortest EAGLES tag to UD AnCora's spelling of it.
_XPOS_REWRITES = (
    (r"^(nc|[adp]..)0(?=[sp])", r"\1c"),  # common gender
    (r"^(n...)$", r"\g<1>000"),
    (r"^r0", "rg"),
    (r"^sp0", "sps"),
    (r"^([fz].?)0$", r"\1"),
)
_UPOS_BY_POSTYPE = {"proper": "PROPN", "auxiliary": "AUX", "coordinating": "CCONJ"}
_UPOS_BY_POS = {
    "n": "NOUN", "v": "VERB", "a": "ADJ", "r": "ADV", "d": "DET", "p": "PRON", "s": "ADP", "c": "SCONJ", "f": "PUNCT",
    "z": "NUM", "w": "NOUN", "i": "INTJ",
}  # fmt: skip
# UD's features and AnCora's, in the order of the FEATS column.
FINITE_VERB_FEATURES = {
    "Mood=Ind": "mood=indicative", "Mood=Sub": "mood=subjunctive", "Mood=Imp": "mood=imperative",
    "Mood=Cnd": "tense=conditional", "Number=Sing": "num=s", "Number=Plur": "num=p",
    "Person=1": "person=1", "Person=2": "person=2", "Person=3": "person=3",
    "Tense=Pres": "tense=present", "Tense=Past": "tense=past", "Tense=Imp": "tense=imperfect",
    "Tense=Fut": "tense=future",
}  # fmt: skip
_PRONOUN_AGREEMENT = {
    form: {"Number": number, "Person": person}
    for person, number, forms in (
        ("1", "Sing", "me em m' m 'm"), ("2", "Sing", "te et t' t 't"),
        ("1", "Plur", "nos ens 'ns"), ("2", "Plur", "os us"),
    )
    for form in forms.split()
}  # fmt: skip


@lru_cache(maxsize=1024)
def convert_finite_features(feats_text: str) -> Features | None:
    """Return a finite verb's UD features, or None for any other verb."""
    items = feats_text.split("|")
    feats = dict(ud.split("=") for ud, ancora in FINITE_VERB_FEATURES.items() if ancora in items)
    return Features(feats | {"VerbForm": "Fin"}) if "Mood" in feats else None


def set_pronoun_agreement(form: str, feats: Features) -> Features:
    """Return `feats` with the person and number of a first- or second-person clitic `form`."""
    if not (agreement := _PRONOUN_AGREEMENT.get(normalize_word(form).lower())):
        return feats
    return Features(sorted((feats | agreement).items(), key=lambda item: item[0].lower()))


def format_xpos(pos: str, feats_text: str) -> str:
    xpos = write_eagles(pos, parse_features(feats_text)).lower()
    for pattern, replacement in _XPOS_REWRITES:
        xpos = re.sub(pattern, replacement, xpos)
    return xpos


def get_simple_upos(pos: str, feats: Features) -> str | None:
    """Return the UPOS for a CoNLL-U file that keeps AnCora's scheme, or None if `pos` is not one of AnCora's tags."""
    return _UPOS_BY_POSTYPE.get(feats.get("postype", ""), _UPOS_BY_POS[pos]) if pos in _UPOS_BY_POS else None
