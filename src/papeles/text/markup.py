"""Remove what is no part of a text's grammar: tags, entities, footnote marks, emoji and hyphens at line ends."""

import html
import re
from collections.abc import Callable, Iterator

from papeles.text.characters import NONSTANDARD_CHARACTERS, normalize_characters
from papeles.text.offsets import Edit, MappedText

# Both are white space to the tokenizer.
BREAK = "\x1e"  # a sentence ends here
PAUSE = "\x1f"  # a sentence ends here if another seems to start

_BLOCK_TAGS = (
    "p|div|h[1-6]|li|[uod]l|d[td]|t[rdh]|table|thead|tbody|caption|blockquote|pre|hr|section|article|aside|header|"
    "footer|nav|main|figure|figcaption|html|head|body|title"
)
_INLINE_TAGS = (
    "[abiusq]|em|strong|span|font|small|big|su[bp]|mark|abbr|cite|code|time|del|ins|img|iframe|meta|link|wbr|o:p"
)
_ATTRIBUTES = r"(?:\s[^<>=]{0,200}+=[^<>]{0,2000}+)?\s?/?>"
_SUPERSCRIPTS = "⁰¹²³⁴-⁹"
_EMOJI = "\u2600-\u27bf\u231a-\u23ff\u2b00-\u2bff\U0001f000-\U0001faff"
_BULLETS = "•‣⁃▪▫■□●○◦►▶▸◆\uf0b7\uf0a7"
_LINE_START = r"(?:(?<![^\n\r])|(?<=[\n\r][ \t])|(?<=[\n\r][ \t]{2})|(?<=[\n\r][ \t]{4}))"
_LINE_END = r"(?:\r\n?|\n)[ \t]{0,20}"
_HYPHENATION = rf"[-‐][ \t]{{0,3}}{_LINE_END}"
_LOWER, _UPPER = "[a-zà-ÿ]", "[A-ZÀ-Þ]"
_CATALAN_CLITIC = r"(?:(?:li|hi|ho|ne|us)\b|[mts]e['’])"

type _Rule = tuple[str, str | Callable[[str], str]]  # a pattern and its replacement


def _decode_entity(entity: str) -> str:
    decoded = html.unescape(html.unescape(entity))  # feeds often escape twice
    return decoded if len(decoded) <= 1 else entity  # several characters could be several tokens with one span


# What stands between words. The stages may need it, so only the tokenizer removes it.
_LAYOUT_RULES: list[_Rule] = [
    (r"(?i:<(?:script|style)\b[^<>]{0,500}+>(?:[^<]++|<(?!/?(?:script|style)))*+</(?:script|style)>)", BREAK),
    (r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->|<(?i:!doctype|\?xml)[^<>]{0,200}+>", " "),
    (r"(?i:<sup\b[^<>]{0,500}+>(?:<a [^<>]{0,500}+>)?\[?\d{1,3}\]?(?:</a>)?</sup>)", " "),
    (rf"(?i:</?(?:{_BLOCK_TAGS}){_ATTRIBUTES})", BREAK),
    (rf"(?i:<br{_ATTRIBUTES})", "\n"),
    (r"\[(?:\d{1,3}(?:[,–-] ?\d{1,3}){0,9}|(?:nota|n\.) ?\d{1,3}|cita requerida|cal citació)\]", " "),
    (rf"(?:(?<=[^\W\d]{{3}})|(?<=\d)(?<!\b10)|(?<=[.,;:?!\"»”)]))[{_SUPERSCRIPTS}]{{1,3}}", " "),  # not `km²`, `10⁶`
    (rf"{_LINE_START}[-_*=—]{{3,200}}+(?=[ \t]{{0,20}}(?:[\n\r]|\Z))", BREAK),
    (rf"(?<!\w)[{_BULLETS}]\ufe0f?|{_LINE_START}[*·](?=[ \t])", BREAK + "-"),  # the treebanks' lists have dashes
    (rf"[{_EMOJI}][{_EMOJI}\ufe0f\U000e0020-\U000e007f]*+", PAUSE),
]
# What may stand inside a word.
_WORD_RULES: list[_Rule] = [
    (rf"(?i:</?(?:{_INLINE_TAGS}){_ATTRIBUTES})", ""),
    (r"&(?:amp;)?(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8}\d{0,2});", _decode_entity),
    (rf"(?<=l){_HYPHENATION}(?=l[aeiouàèéíòóú])", "·"),  # `col-legi`; Spanish never divides `ll`
    (rf"(?:(?<=[rtu])|\A){_HYPHENATION}(?={_CATALAN_CLITIC})", "-"),  # `fer-ho`, or its token `-ho` alone
    (rf"(?<={_LOWER})(?<!\bb[úu])(?<!\bmo)(?<!\bva){_HYPHENATION}(?=h[io]\b)", "-"),  # `porta-ho`, but not `búho`
    (rf"(?<=[rtu]){_LINE_END}(?=-{_CATALAN_CLITIC})", ""),  # the same, with the hyphen on the second line
    (rf"(?<={_LOWER}){_HYPHENATION}(?={_LOWER})|(?<={_UPPER}{{2}}){_HYPHENATION}(?={_UPPER}{{2}})", ""),
    (rf"(?<=\w){_HYPHENATION}(?=\w)", "-"),  # `Castilla-La Mancha`
]
_RULES = _LAYOUT_RULES + _WORD_RULES
_RULE = re.compile("|".join(f"({pattern})" for pattern, _ in _RULES))
_RULE_START = re.compile(rf"[-<&\[_*=—·‐\r\n{_SUPERSCRIPTS}{_BULLETS}{_EMOJI}](?:(?<![\r\n])|(?=\s{{0,21}}-))")
_MAY_MATCH_WORD_RULE = re.compile(r"[-‐<&](?:(?<=[<&])|[ \t]{0,3}[\r\n]|(?<=[\r\n \t]-)[hlnumts])")
_MAY_DIFFER = re.compile(rf"[<&\[\n\r\t{_SUPERSCRIPTS}{_EMOJI}{NONSTANDARD_CHARACTERS}]")


def _find_edits(text: str, first_rule: int) -> Iterator[Edit]:
    """Yield the edits of `_RULES[first_rule:]`. What an earlier rule matches is passed over whole."""
    position = 0
    for candidate in _RULE_START.finditer(text):
        if candidate.start() >= position and (match := _RULE.match(text, candidate.start())):
            rule_index, position = (match.lastindex or 0) - 1, match.end()
            replacement = _RULES[rule_index][1]
            replacement = replacement if isinstance(replacement, str) else replacement(match[0])
            if rule_index >= first_rule and replacement != match[0]:
                yield match.start(), position, replacement


def _apply_rules(mapped: MappedText, first_rule: int) -> MappedText:
    edited = mapped.apply_edits(_find_edits(mapped.text, first_rule))
    return mapped if edited is mapped else normalize_characters(edited)  # an entity may be `&shy;`


def normalize_text(text: str) -> MappedText:
    """Spell each word as it is displayed, and keep the layout between words.

    >>> normalize_text("<p>Nun&shy;ca la <b>fir-\\nmo\\u0301</b>[1]").text
    '<p>Nunca la firmó[1]'
    """
    mapped = normalize_characters(MappedText(text))
    return _apply_rules(mapped, len(_LAYOUT_RULES)) if _MAY_MATCH_WORD_RULE.search(mapped.text) else mapped


def normalize_phrase(text: str) -> str:
    return normalize_text(text).text or text if _MAY_DIFFER.search(text) else text


def strip_markup(text: str) -> MappedText:
    """Return the text to tokenize: normalized, and with white space in place of its layout.

    >>> strip_markup("La <b>firm&oacute;</b>[1] el minis-\\ntro").text
    'La firmó  el ministro'
    """
    return _apply_rules(normalize_characters(MappedText(text)), 0)


def get_display_text(text: str) -> str:
    """Return a phrase as it is displayed: normalized, on one line and without markup."""
    return " ".join((strip_markup(text).text if _MAY_DIFFER.search(text) else text).split()) or text


def is_display_text(text: str) -> bool:
    return not _MAY_DIFFER.search(text)
