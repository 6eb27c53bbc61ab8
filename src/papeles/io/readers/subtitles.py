"""SubRip and WebVTT subtitles: one document per file, with sentences joined across cues.

pysubs2 is not used, because it reads WebVTT's comments and cue identifiers as text.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from papeles.document import Document
from papeles.errors import FormatError
from papeles.files import Source
from papeles.io.readers.text import read_text
from papeles.io.readers.whole_files import build_document, join_paragraphs

_TIME = r"((?:\d{1,4}:){1,2}\d\d?(?:[.,]\d{1,3})?)"
_TIMING_LINE = re.compile(rf"^[ \t]*{_TIME} *--> *{_TIME}.*\n?", re.MULTILINE)
_VOICE_TAG = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_MARKUP = re.compile(r"<rt>[^<]*|</?[a-zA-Z\d][^<>]*>|\{\\[^{}]*\}")
_SOUND = re.compile(r"\[[^\[\]]*\](?!:)|^\([^()]*\)$|[♪♫]")
_LABEL = re.compile(r"\[?([A-ZÀ-Ú][\w.'’-]*(?: (?:[A-ZÀ-Ú\d][\w.'’-]*|de|del|la|i|y)){0,5})\]?:(?: +|$)")
_DASH = re.compile(r"(?:[-–—]|>>) *(?!\d)")  # marks a change to an unnamed voice
_SENTENCE_END = re.compile(r"[.?!…][\"»”)]*$")
_MIN_PAUSE_SECONDS = 2


class _Cue(NamedTuple):
    start: float  # in seconds
    end: float
    lines: list[str]


class _Line(NamedTuple):
    voice: str | None  # from a voice tag
    text: str
    follows_pause: bool


def _parse_time(text: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(text.replace(",", ".").split(":"))))


def _parse_cues(text: str, is_webvtt: bool) -> Iterator[_Cue]:
    fields = _TIMING_LINE.split(text)
    for index in range(1, len(fields), 3):
        start, end, payload = fields[index : index + 3]
        if index + 3 < len(fields):
            payload = re.sub(r"(?m)^[ \t]*\d+[ \t]*\n\Z", "", payload)  # the next cue's number
        if is_webvtt:  # after an empty line come comments, styles and the next cue's identifier
            payload = f"\n{payload}".partition("\n\n")[0]
        yield _Cue(_parse_time(start), _parse_time(end), [line for line in payload.split("\n") if line.strip()])


def _remove_markup(text: str) -> str:
    return " ".join(_SOUND.sub("", html.unescape(_MARKUP.sub("", text)).strip()).split())


def _iter_lines(cues: list[_Cue]) -> Iterator[_Line]:
    previous_end, previous_text = 0.0, None
    for cue in cues:
        follows_pause = cue.start - previous_end >= _MIN_PAUSE_SECONDS
        # Automatic captions scroll: each cue starts with the last line of the one before.
        may_repeat = not follows_pause and (len(cue.lines) > 1 or cue.end - cue.start < 0.1)
        voice = None
        for line in cue.lines:
            for index, field in enumerate(_VOICE_TAG.split(line)):
                if index % 2:
                    voice, may_repeat = html.unescape(field).strip(), False
                elif text := _remove_markup(field):
                    if not (may_repeat and text == previous_text):
                        yield _Line(voice, text, follows_pause)
                    previous_text, follows_pause, may_repeat = text, False, False
        previous_end = cue.end


def _join_lines(lines: list[_Line]) -> str:
    """Start a paragraph at each change of voice, with a `Name: ` heading if the voice is named."""
    label_counts = Counter(match[1] for line in lines if (match := _LABEL.match(line.text)))
    paragraphs: list[list[str]] = []
    current_voice = None
    for voice, text, follows_pause in lines:
        if dash := _DASH.match(text):
            text = text[dash.end() :]
        label = None if voice else _LABEL.match(text)
        if label and (label[1].isupper() or " " in label[1] or label_counts[label[1]] > 1):
            voice, text = label[1], text[label.end() :]
        continued = text.lstrip(".… ")
        previous = paragraphs[-1][-1] if paragraphs else ""
        if voice and voice != current_voice:
            paragraphs.append([f"{voice}:", text])
            current_voice = voice
        elif dash and not voice:
            paragraphs.append([f"—{text}"])
            current_voice = None
        elif previous.endswith(("...", "…")) and (continued != text or continued[:1].islower()):
            paragraphs[-1][-1:] = [previous.rstrip(".… "), continued]
        elif not paragraphs or (
            follows_pause and not text[:1].islower() and not (current_voice and _SENTENCE_END.search(previous[-9:]))
        ):
            paragraphs.append([text])
        else:
            paragraphs[-1].append(text)
    return join_paragraphs(" ".join(filter(None, paragraph)) for paragraph in paragraphs)


def read(source: Source) -> Iterator[Document]:
    text = re.sub(r"\r+\n?", "\n", read_text(source))
    is_webvtt = text.lstrip().startswith("WEBVTT")
    cues = list(_parse_cues(text, is_webvtt))
    if not cues and not is_webvtt:
        raise FormatError(f"{source.name}: no subtitles; expected timing lines such as 00:00:01,000 --> 00:00:03,000")
    yield build_document(source, _join_lines(list(_iter_lines(cues))), None)
