"""Tokenize text into words: the smallest units that a token is made of.

A token of the treebanks may be several words (`Tribunal Supremo`, `25 de junio`, `a pesar de`); the network decides
which words join. Catalan clitics and elided words stand alone, while Spanish clitics stay on their verb.
"""

import re
from functools import lru_cache
from itertools import accumulate

from papeles.text.characters import COMBINING_MARKS, normalize_characters
from papeles.text.markup import strip_markup
from papeles.text.offsets import MappedText

_LETTER = rf"[\w{COMBINING_MARKS}]"
_LATIN = "[a-zA-ZÀ-ÖØ-öø-ÿ]"
_APOSTROPHE = "['’‘´`]"
_HYPHEN = "[-‐‑]"
_ELIDED = rf"[ldsmtnLDSMTN]{_APOSTROPHE}"
_AFTER_HYPHEN = "me|te|se|nos|vos|us|los|lo|la|les|li|hi|ho|ne|en"
_AFTER_APOSTROPHE = "m|t|s|ls|l|ns|n|hi|ho"
_ENCLITIC = (
    rf"(?:{_HYPHEN}(?:{_AFTER_HYPHEN}|{_AFTER_HYPHEN.upper()}|(?i:[mtsln](?={_APOSTROPHE}h)))"
    rf"|{_APOSTROPHE}(?i:{_AFTER_APOSTROPHE}))(?!{_LETTER})"
)
_NUMBER_SIGN = r"(?:(?<=[\w,] )|(?<=\())(?:N[oO]|(?<!que )(?<!o )(?<!, )no)\.(?= ?\d)"  # `decreto No. 57`
_ABBREVIATION = (
    rf"(?:[A-Z]{{1,2}}\.){{2,6}}(?!\w)|(?:[a-z]{{1,2}}\.){{2,4}}(?!\w)"
    r"|(?i:[ap]\.\s?m\b\.?|(?:ee|uu|cc|oo|aa|jj|rr|hh)\.)"
    rf"|[A-Z][{COMBINING_MARKS}]?\.(?!\.)|[ÁÀÉÈÍÓÒÚ]\.|{_NUMBER_SIGN}|[nN]\.?[º°]"
    r"|(?i:arts?|cap|pp?|n|ed|ap|vols?)\.(?= ?\d)|[ad]\.(?= ?C\b)|s\.(?= ?[IVX]+\b)|c\.(?= [A-Z])"
)
# A hyphen before a number is a sign, unless another closes it, as an aside: `los heridos -12 en total- salieron`.
_SIGN = r"(?<![^\s(\[:=\"«“])(?:[+−±]|[-–](?![^-–\n]{1,80}+(?<!\s)[-–](?!\w)))"
_NUMBER = rf"\d++(?:(?:[.,:/]|{_HYPHEN}|{_APOSTROPHE})\d++){{0,9}}+"
_BOTH_GENDERS = r"/(?:[ao]s?|es|d(?:a|es)|las?|les)\b|\((?:[ao]s?|es)\)s?"  # `alumnos/as`
WORD = re.compile(
    r"(?=\S)("  # or every kind of word would be tried at every space
    + "|".join(
        [
            rf"{_LATIN}++(?=[ ,;?!)»”\n])|[,;:¿?¡!()«»“”]",  # most words, found quickly
            rf"{_LATIN}{{3,}}+(?=[.:](?!\S)(?! \d))|\.(?=\s\w|\Z)",
            rf"""{_ELIDED}(?=[\w"«“'‘(])""",
            r"""(?:https?://|www\.)[^\s<>"«»“”]{0,2000}[\w/]""",
            r"[\w.+-]{1,64}+@[\w-]{1,64}+(?:\.[\w-]++)+|[@#]\w+",
            r"[a-z]{1,6}+\./[a-z]{1,4}+[²³23]?(?!\w)",  # `hab./km²`
            _ABBREVIATION,
            rf"(?<={_LETTER}){_ENCLITIC}",
            rf"(?:{_SIGN})?{_NUMBER}(?:%|\.?[ºª]|\.(?:er|[oa]s?)\b|{_HYPHEN}[A-Z]{{1,2}}\b|(?!{_LETTER}))",
            rf"[^\W\d]{{1,30}}+(?:@s?(?!\w)|\*s\b|(?<=\w\w)(?:{_BOTH_GENDERS}))",
            rf"{_LETTER}++(?:(?!{_ENCLITIC})(?:[·•‧&]|{_HYPHEN}|{_APOSTROPHE}|\.(?=[a-z])|(?<=L)\.(?=L[AEIOU]))"
            rf"{_LETTER}++)*+",
            rf"\.(?: \.){{2,}}+|\.{{2,}}|--+|[^\s\x00-\x1f\ufe0f][{COMBINING_MARKS}\ufe0f]*+",
        ]
    )
    + ")"
)
_TOKEN_PART = re.compile(r"(?i:[ap]\.\sm\.)|[^\s_]+")
_INDIVISIBLE_PART = re.compile(rf"{_ELIDED}|{_ENCLITIC}|-[mtsln]|\w+\.")
_TYPOGRAPHIC_VARIANTS = str.maketrans(
    {
        **dict.fromkeys("’‘´`", "'"),
        **dict.fromkeys("«»“”„‹›", '"'),
        **dict.fromkeys("—–―‒−‐‑", "-"),
        **dict.fromkeys("•‧", "·"),
        "…": "...",
        "ŀ": "l·",
        "Ŀ": "L·",
    }
)
_SYNONYMS = {"'": '"', "--": "-", **dict.fromkeys(["No.", "NO.", "no."], "núm.")}
# Spellings that the network was not trained on, and their replacements.
_MAY_NEED_RESPELLING = re.compile(r"[./(@*x]")
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"^\.[. ]++$", "..."),
        (r"(?<=\.)\s", ""),
        (r"(?i)(?<=[aeiou]l)\.(?=l[aeiouàèéíòóú])", "·"),
        (rf"(?<=\w\w)(?:{_BOTH_GENDERS})$", ""),
        (r"(?<=or)[@x*](?=s$)", "e"),
        (r"(?<=[^\W\daeiou])[@x*](?=s$)|(?<=[^\W\d])@(?=s?$)", "o"),
    ]
]


def _normalize_word(word: str) -> str:
    """Return one spelling for all the typographic variants of `word`."""
    if word.isalpha() and max(word) <= "ÿ" and not word.endswith("xs"):
        return word
    word = normalize_characters(MappedText(word)).text.translate(_TYPOGRAPHIC_VARIANTS) or word
    for pattern, replacement in _RESPELLINGS if _MAY_NEED_RESPELLING.search(word) else ():
        word = pattern.sub(replacement, word)
    return _SYNONYMS.get(word, word)


class _NormalizedWordCache(dict[str, str]):
    """A cache of `_normalize_word` that takes half the time of `lru_cache`, as every word passes through it."""

    def __missing__(self, word: str) -> str:
        if len(self) >= 1 << 15:
            self.clear()
        return self.setdefault(word, _normalize_word(word))


normalize_word = _NormalizedWordCache().__getitem__


def tokenize(text: str, start: int, end: int) -> tuple[list[str], list[tuple[int, int]]]:
    """Return the normalized words of `text[start:end]`, and their offsets. `text` comes from `strip_markup`."""
    gaps_and_words = WORD.split(text[start:end])  # quicker than making a match for each word
    bounds = accumulate(map(len, gaps_and_words), initial=start)
    next(bounds)
    return [*map(normalize_word, gaps_and_words[1::2])], [*zip(bounds, bounds, strict=False)]


@lru_cache(maxsize=1 << 14)
def split_token(token: str) -> tuple[str, ...]:
    """Split a given token into the normalized words that raw text would have yielded."""
    words: list[str] = []
    for part in _TOKEN_PART.findall(token if token.isalpha() else strip_markup(token).text):
        words += [part] if _INDIVISIBLE_PART.fullmatch(part) else WORD.findall(part)
    return tuple(map(normalize_word, words)) or (token,)
