"""Spanish and Catalan cardinal numbers in words, below 3,000. The text must be in lower case and without accents."""

import re

_BELOW_20 = (
    "uno un una u, dos dues, tres, cuatro quatre, cinco cinc, seis sis, siete set, ocho vuit huit, nueve nou, "
    "diez deu, once onze, doce dotze, trece tretze, catorce catorze, quince quinze, dieciseis setze, "
    "diecisiete disset desset, dieciocho divuit dihuit, diecinueve dinou deneu"
)
_TENS = (
    "veinte veinti vint, treinta trenta, cuarenta quaranta, cincuenta cinquanta, sesenta seixanta, setenta setanta, "
    "ochenta vuitanta huitanta, noventa noranta"
)
_HUNDREDS = (
    "cien ciento cent, doscientos, trescientos, cuatrocientos, quinientos, seiscientos, setecientos, ochocientos, "
    "novecientos"
)


def _index_words(rows: str, first_value: int, step: int) -> dict[str, int]:
    return {word: first_value + index * step for index, row in enumerate(rows.split(",")) for word in row.split()}


def _join_words(first_value: int, last_value: int) -> str:
    words = [word for word, value in _VALUES.items() if first_value <= value <= last_value]
    return f"(?:{'|'.join(sorted(words, key=len, reverse=True))})"


_VALUES = _index_words(_BELOW_20, 1, 1) | _index_words(_TENS, 20, 10) | _index_words(_HUNDREDS, 100, 100)
_COMPOUNDS = [word for unit, value in _VALUES.items() if value < 10 for word in (f"veinti{unit}", f"{unit}cents")]
NUMBER_WORDS = frozenset({*_VALUES, *_COMPOUNDS, "mil", "cents"}) - {"un", "una"}

_UNIT = rf"{_join_words(1, 9)}\b(?![- ](?:mil|cents)\b)"  # `entre mil novecientos noventa y dos mil` has two numbers
_BELOW_100 = (
    rf"(?:(?:{_join_words(20, 90)}(?:[- ][yi][- ]|[- ])?|diez y (?=s[ei]|och|nu)){_UNIT}|{_join_words(1, 90)}\b)"
)
_BELOW_1000 = rf"(?:(?:{_join_words(2, 9)}[- ]?cents|{_join_words(100, 900)})\b(?: {_BELOW_100})?|{_BELOW_100})"
NUMERAL_PATTERN = rf"\b(?:(?:dos )?mil\b(?: {_BELOW_1000})?|{_BELOW_1000})"
# These patterns take milliseconds to compile and most texts never need them, so `re` compiles them on first use.
_PART_PATTERN = rf"cents|mil|{_join_words(1, 900)}"
_WORD = re.compile("[a-z]+")
_NOT_ALONE = frozenset({"un", "una", "mil", "cent", "ciento"})  # articles, a round figure and `por ciento`


def replace_numerals(text: str) -> str:
    """Write the numbers in `text` as digits.

    >>> replace_numerals("el treinta y uno de octubre de mil nou-cents noranta-vuit")
    'el 31 de octubre de 1998'
    """
    if NUMBER_WORDS.isdisjoint(_WORD.findall(text)):
        return text
    return re.sub(NUMERAL_PATTERN, lambda match: match[0] if match[0] in _NOT_ALONE else str(_evaluate(match[0])), text)


def _evaluate(numeral: str) -> int:
    thousands = value = 0
    for part in re.findall(_PART_PATTERN, numeral):
        if part == "mil":
            thousands, value = value or 1, 0
        else:
            value = value * 100 if part == "cents" else value + _VALUES[part]
    return 1000 * thousands + value
