"""Split AnCora's tokens into UD's syntactic words."""

import html
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct

from papeles.document import Token
from papeles.syntax.node import Pos
from papeles.text.markup import strip_markup
from papeles.text.words import WORD, normalize_word

CONTRACTIONS = {
    "al": ("a", "el"), "als": ("a", "els"), "del": ("de", "el"), "dels": ("de", "els"),
    "pel": ("per", "el"), "pels": ("per", "els"),
}  # fmt: skip
# The full forms of Catalan pronouns that are elided after a verb.
_ENCLITIC_FORMS = {"'m": "me", "'t": "te", "'s": "se", "'l": "el", "'ls": "els", "'n": "ne", "'ns": "nos"}
_SPANISH_CLITICS = re.compile(r"(.+?)(se)?(me|te|nos|(?<!m)os)?(l[oae]s?)?", re.IGNORECASE)
_NONFINITE_VERB = re.compile(r".*(?:[aeií]r|ndo)")
_REMOVE_ACCENTS = str.maketrans("áéíóúÁÉÍÓÚ", "aeiouAEIOU")
_CLITIC_SEPARATORS = "-'’"
_ELISION = re.compile(r"(?i:\b[ldsmtn]['’])")
_SURFACE = re.compile(f"{_ELISION.pattern}|{WORD.pattern}")  # a treebank writes `d'_agost`
_ADDRESS = re.compile(r"https?://|www\.|[@#]|\S+@")  # its underscores are literal
_MARKUP = re.compile(r"[<\r\n]")
_NON_SPACE_RUN = re.compile(r"[^\s\x00-\x1f]+")


class Word(Struct, frozen=True, gc=False):
    """A syntactic word and its offsets."""

    form: str
    start: int
    end: int
    continues: bool = False  # it is a non-initial part of a multiword token


type WordsByToken = dict[int, list[Word]]  # the words of each non-elliptic token, by token number


def remove_markup(text: str) -> str:
    """Return `text` without HTML tags and end-of-line hyphenation."""
    return strip_markup(text).text if _MARKUP.search(text) else text


def find_gap_words(gap: str, offset: int) -> list[Word]:
    """Return the emoji, footnote marks and the like in `gap`, the text between two tokens. HTML tags are not words."""
    runs = () if "<" in gap else _NON_SPACE_RUN.finditer(gap)
    visible = (run for run in runs if any(unicodedata.category(c)[0] in "LNPS" for c in html.unescape(run[0])))
    return [Word(run[0], offset + run.start(), offset + run.end()) for run in visible]


def compute_word_spans(surface: str, forms: Sequence[str]) -> list[tuple[int, int]]:
    """Divide a multiword token's characters among its words, at least one each: `del` gives `de` and `l`."""
    bounds = [0]
    for index, form in enumerate(forms[:-1], 1):
        length = len(form) + (surface[bounds[-1]] in _CLITIC_SEPARATORS and form[0] not in _CLITIC_SEPARATORS)
        bounds.append(min(bounds[-1] + length, len(surface) - len(forms) + index))
    return list(pairwise([*bounds, len(surface)]))


def _match_case(surface: str, forms: Sequence[str]) -> list[str]:
    if surface.isupper():
        return [form.upper() for form in forms]
    return [forms[0].capitalize(), *forms[1:]] if surface[0].isupper() else list(forms)


def _split_spanish_clitics(surface: str, lemma: str, mood: str | None) -> list[str]:
    """Split `dárselo`, but not `aísla`, whose last letters belong to the stem."""
    match = _SPANISH_CLITICS.fullmatch(normalize_word(surface))
    if not match or not any(match.groups()[1:]):
        return [surface]
    stem, *clitics = filter(None, match.groups())
    verb = stem if stem.lower().endswith("ír") else stem.translate(_REMOVE_ACCENTS)
    if mood in ("infinitive", "gerund"):
        has_clitics = bool(_NONFINITE_VERB.fullmatch(verb.lower()))
    else:
        is_inflection = lemma.startswith((verb + clitics[0][0]).lower()) or surface.lower().endswith("ste")
        has_clitics = (mood == "imperative" or verb != stem) and not is_inflection
    if verb.lower().endswith("mo") and clitics[0].lower() in ("nos", "se"):  # `vámonos` drops the `s` of `vamos`
        verb += "S" if verb.isupper() else "s"
    return [verb, *clitics] if has_clitics else [surface]


def _find_surface_spans(text: str, underscores_are_spaces: bool) -> list[tuple[int, int]]:
    """Return the spans of the orthographic words in a token's `text`."""
    spans = [(0, len(text))]
    if text.isalpha():
        return spans
    plain = strip_markup(text.replace("_", " ") if underscores_are_spaces and not _ADDRESS.match(text) else text)
    if len(plain.text.split()) > 1 or _ELISION.match(text):
        spans = plain.to_original_spans([match.span() for match in _SURFACE.finditer(plain.text)]) or spans
    if "%" not in text:
        return spans
    split_spans = []
    for start, end in spans:
        is_percentage = end - start > 1 and text[end - 1] == "%" and text[end - 2].isdigit()
        split_spans += [(start, end - 1), (end - 1, end)] if is_percentage else [(start, end)]
    return split_spans


@lru_cache(maxsize=1 << 13)
def _split_text(text: str, pos: str, lemma: str, mood: str | None, underscores_are_spaces: bool) -> tuple[Word, ...]:
    """Return the words of a token, with offsets into its `text`."""
    words, spans = [], _find_surface_spans(text, underscores_are_spaces)
    for start, end in spans:
        surface = remove_markup(text[start:end])
        if parts := CONTRACTIONS.get(normalize_word(surface).lower()):
            # `Al Gore` has no contraction, and UD Catalan-AnCora does not split the `pel` of `pel que fa a`.
            is_whole = (pos == Pos.NOUN and start == 0) or (len(spans) > 1 and parts[0] == "per")
            forms = [surface] if is_whole else _match_case(surface, parts)
        else:
            forms = _split_spanish_clitics(surface, lemma, mood) if pos == Pos.VERB and start == 0 else [surface]
        for form, (left, right) in zip(forms, compute_word_spans(text[start:end], forms), strict=True):
            words.append(Word(form, start + left, start + right, bool(left)))
    return tuple(words)


def _get_enclitic_form(token: Token) -> str | None:
    text = remove_markup(token.text)
    spelling = normalize_word(text).lower()
    is_enclitic = spelling[0] in _CLITIC_SEPARATORS and spelling[1:].isalpha()
    return _ENCLITIC_FORMS.get(spelling, text[1:]) if is_enclitic else None


def split_tokens(tokens: Sequence[Token], underscores_are_spaces: bool) -> WordsByToken:
    words, verb_end = {}, -1
    for number, token in enumerate(tokens, 1):
        text, start, end, pos = token.text, token.start, token.end, token.pos
        if start == end:
            continue
        if start == verb_end and pos == Pos.PRONOUN and (form := _get_enclitic_form(token)):
            words[number], verb_end = [Word(form, start, end, True)], end  # UD has `fer-ho` as one multiword token
        elif pos != Pos.VERB and (len(text) == 1 or (text.isalpha() and text.lower() not in CONTRACTIONS)):
            words[number] = [Word(text, start, end)]
        else:
            parts = _split_text(text, pos, token.lemma, token.feats.get("mood"), underscores_are_spaces)
            words[number] = [Word(part.form, start + part.start, start + part.end, part.continues) for part in parts]
            verb_end = end if pos == Pos.VERB else -1
    return words
