"""The turns of a transcript or an interview, and who speaks each."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from papeles.components.quotations.offsets import OffsetIndex
from papeles.components.words import get_words
from papeles.document import Document

_LOWER = "a-zà-öø-ÿ"
_CAPITAL = "[A-ZÀ-ÖØ-Þ]"
_HONORIFIC = r"(?:(?:El|La) (?:señora?|señorita|senyora?|Sra?\.) |Sra?\. )"
_NAME = rf"{_CAPITAL}[\w.'’-]*(?: (?:{_CAPITAL}[\w.'’-]*|de|del|la|i|y)){{0,6}}"
_ASIDE = r"(?: ?\([^()\n]{1,120}\))?"
_COLON = r"(?::|\. ?[-–—])"
# The ways of writing a heading. A transcript keeps to one, apart from `P.` and `R.`
_HEADING = re.compile(
    r"\n[ \t]*+(?:[-–—] ?)?(?:"
    rf"(?P<short>[PR]|Pregunta|Respuesta|Resposta|PREGUNTA|RESPUESTA|RESPOSTA)"
    rf"(?:{_COLON}|\.| ?[-–—])(?=\s*[^\s{_LOWER}])"
    rf"|(?P<capitals>{_HONORIFIC}?{_CAPITAL}[^{_LOWER}\n:(]{{1,200}}?"
    rf"(?:\([^()\n]{{1,120}}\)[^{_LOWER}\n:(]{{0,120}}?){{0,3}})"
    rf"(?:{_COLON}(?!\d)|(?=[ \t\r]*$))"
    rf"|(?P<names>{_HONORIFIC}?{_NAME}(?:, [^:,.\n]{{1,80}})?{_ASIDE}){_COLON}(?=\s*[^\s{_LOWER}\"“«])"
    rf"|(?P<lines>(?:El|La) [{_LOWER}]+(?: [^\n.:,;?!]{{1,80}})?|{_NAME}{_ASIDE})(?=[ \t\r]*$)"
    r")",
    re.MULTILINE,
)
_WORD = re.compile(r"[^\W\d_][\w'’.-]*")
_BRACKETED = re.compile(r"\(([^()]*)\)")
_PART = re.compile(r"[^,\s][^,]*")
_MAX_FIELD_CHARACTERS = 80
_ARTICLES = frozenset({"el", "la"})
_PARTICLES = frozenset({"de", "del", "en", "por", "per", "a", "para", "y", "i"})


class Heading(NamedTuple):
    text: str
    start: int
    end: int  # after any colon
    style: str
    first_word: str  # in lower case, after any article

    @property
    def has_speaker_word(self) -> bool:
        return any(self.first_word in get_words(kind) for kind in ("honorifics", "offices", "anonymous", "answers"))


class Turn(NamedTuple):
    heading_start: int
    start: int
    end: int
    name: str | None = None  # the speaker's, if the heading gives it
    name_start: int = 0
    description: str | None = None  # the heading, if it gives no name: `JUEZ`
    is_anonymous: bool = False  # the heading stands for someone else each time: `PREGUNTA`


def find_turns(document: Document) -> list[Turn]:
    """List the turns in order. A document with a `speaker` is one turn."""
    text, offsets, turns = document.text, OffsetIndex(document), []
    if document.speaker:
        return [Turn(0, 0, len(text), document.speaker)]
    headings = _find_headings(offsets)
    for heading, end in zip(headings, [*(heading.start for heading in headings[1:]), len(text)], strict=False):
        turn = Turn(heading.start, heading.end, end, is_anonymous=heading.first_word in get_words("anonymous"))
        if heading.style != "short" and not turn.is_anonymous and (span := _find_speaker_name(heading, offsets)):
            turns.append(turn._replace(name=text[span[0] : span[1]], name_start=span[0]))
        else:
            description = {"P": "Pregunta", "R": "Respuesta"}.get(heading.text) or _BRACKETED.sub("", heading.text)
            turns.append(turn._replace(description=description.strip()))
    return turns


def _find_headings(offsets: OffsetIndex) -> list[Heading]:
    candidates = [
        heading for heading in _iter_candidates(offsets.text) if heading.first_word not in get_words("labels")
    ]
    short = [heading for heading in candidates if heading.style == "short"]
    for style in ("capitals", "bare capitals", "names", "lines"):
        headings = [heading for heading in candidates if heading.style in (style, "short")]
        if len(headings) > len(short) and _is_transcript(headings, style, offsets):
            return headings
    are_questions = {heading.first_word in get_words("questions") for heading in short}
    return short if len(are_questions) == 2 else []


def _iter_candidates(text: str) -> Iterator[Heading]:
    for match in _HEADING.finditer("\n" + text):  # a literal line end is found far quicker than `^`
        style = match.lastgroup or ""
        written = match[style].rstrip()
        words = [word.lower().rstrip(".") for word in _WORD.findall(written)[:2]]
        if style == "capitals" and match.end() == match.end(style):
            if written[-1] in ".!?":
                continue
            style = "bare capitals"
        first_word = words[-1] if words[0] in _ARTICLES else words[0]
        yield Heading(written, match.start(match.lastgroup or 0) - 1, match.end() - 1, style, first_word)


def _is_transcript(headings: list[Heading], style: str, offsets: OffsetIndex) -> bool:
    """Subheadings and labelled lines look much the same, so require speakers who recur, or who have a title."""
    if 2 * sum(_is_form_field(heading, offsets) for heading in headings) > len(headings):
        return False
    speakers = Counter(h.text for h in headings if h.has_speaker_word or _find_person(h, offsets))
    recurs = len({heading.text for heading in headings}) > 1 and max(speakers.values(), default=0) > 1
    if style == "capitals":
        is_formal = any(
            h.first_word in get_words("honorifics") or (h.has_speaker_word and _find_speaker_name(h, offsets))
            for h in headings
        )
        return is_formal or len(speakers) > 1 or recurs or _are_alternating(headings)
    if style == "names":
        is_exchange = len(speakers) > 1 and headings[0].start < 2
        return recurs or is_exchange or _are_alternating(headings) or any(h.style == "short" for h in headings)
    counts = Counter(heading.text for heading in headings)
    return recurs and sum(n for text, n in counts.items() if n > 1 or text in speakers) > len(headings) / 2


def _is_form_field(heading: Heading, offsets: OffsetIndex) -> bool:
    """Return whether the rest of the heading's line is only names and numbers, as in `Ponente: Luis Paz`."""
    line_end = offsets.text.find("\n", heading.end, heading.end + _MAX_FIELD_CHARACTERS)
    values = list(offsets.iter_nodes(heading.end, line_end)) if line_end > 0 else []
    return bool(values) and all(node.text[0].isdigit() or node.feats.get("postype") == "proper" for node in values)


def _are_alternating(headings: list[Heading]) -> bool:
    """Return whether two headings take turns, as those of speakers known by initials do."""
    texts = [heading.text for heading in headings]
    return len(texts) > 2 and len(set(texts)) == 2 and all(a != b for a, b in pairwise(texts))


def _find_person(heading: Heading, offsets: OffsetIndex) -> tuple[int, int] | None:
    end = heading.start + len(heading.text)
    names = offsets.get_sentence(heading.start).names
    return next(
        ((n.start, n.end) for n in names if n.type == "person" and heading.start <= n.start < n.end <= end), None
    )


def _find_speaker_name(heading: Heading, offsets: OffsetIndex) -> tuple[int, int] | None:
    """Find the name in `ALCALDESA, ANA RUIZ`, `ANA RUIZ, ALCALDESA`, `La señora MINISTRA (Ruiz Gil)` and the like."""
    text = heading.text
    blanked = _BRACKETED.sub(lambda match: " " * len(match[0]), text)
    parts = [(match.start(), match[0].rstrip()) for match in _PART.finditer(blanked)]
    skipped, has_office = _measure_titles(parts[0][1])
    bracketed = _BRACKETED.search(text)
    if has_office and bracketed and bracketed[1][:1].isupper() and not bracketed[1].isupper():
        start, name = bracketed.start(1), bracketed[1]
    elif len(parts) > 1 and (has_office or _is_name_last(parts[-1][1], parts[0][1], heading, offsets)):
        start, name = parts[-1]
    else:
        start, name = parts[0][0] + skipped, parts[0][1][skipped:]
        if has_office and " " not in name:
            return None  # `PRESIDENTA ELECTA`
    first_word = name.partition(" ")[0].lower()
    if not name[:1].isupper() or (has_office and first_word in _PARTICLES) or first_word in get_words("offices"):
        return None
    return heading.start + start, heading.start + start + len(name)


def _measure_titles(part: str) -> tuple[int, bool]:
    """Return the length of a part's leading articles, honorifics and offices, and whether it has an office."""
    has_office = False
    for match in _WORD.finditer(part):
        word = match[0].lower().rstrip(".")
        if word in get_words("offices"):
            has_office = True
        elif word not in get_words("honorifics") and not (word in _ARTICLES and not match.start()):
            return match.start(), has_office
    return len(part), has_office


def _is_name_last(last: str, first: str, heading: Heading, offsets: OffsetIndex) -> bool:
    """Of two parts that start with no known office, say whether the last is the name."""
    if _measure_titles(last)[1] or last.partition(" ")[0].lower() in _PARTICLES:
        return False
    person = _find_person(heading, offsets)
    return bool(person and person[0] >= heading.start + len(first))
