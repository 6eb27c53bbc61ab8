"""Separate a mail body's own text from the replies that it quotes and the messages that it forwards."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HEADER_LABELS = {
    "from": "from de",
    "date": "date sent fecha enviado enviat data",
    "to": "to para per a",
    "subject": "subject asunto assumpte tema",
    "other": "cc cco bcc reply-to responder importance importancia",
}
_HEADER_NAMES = {label: name for name, labels in _HEADER_LABELS.items() for label in labels.split()}
_HEADER = re.compile(r"\*?([\w-]+)(?: el| a)?:\*?(?: +(.*))?")
_MAX_HEADER_LINES = 20
_FORWARD_SUBJECT = re.compile(r"\s*(fwd?|rv|reenv|reenviado|reenviat)\s*:", re.IGNORECASE)
_FORWARD_MARKER = re.compile(
    r"[->_ ]*(begin |inicio del |inici del )?(forwarded message|mensaje reenviado|missatge reenviat)[-: ]*",
    re.IGNORECASE,
)
_REPLY_MARKER = re.compile(r"[-_ ]{2,}(original message|mensaje original|missatge original)[-_ ]{2,}", re.IGNORECASE)
_RULE = re.compile(r"[-_]{5,}")
# The line that a mail program writes above a quotation: `El 5 mar 2024, a las 10:02, Ana Gil escribió:`.
_ATTRIBUTION = re.compile(
    r"(?:El|On|En|Missatge de) .*(?:escribió|wrote|va escriure|ha escrit|del dia).*:|.*@.*:", re.DOTALL
)
_SHORT_ATTRIBUTION = re.compile(r"[^.]{1,60} (?:escribió|wrote|va escriure|ha escrit): *")
_ATTRIBUTION_EVIDENCE = re.compile(r"\d:\d\d|\w@\w")
_MAX_ATTRIBUTION_LENGTH = 300
_MAX_SIGNATURE_LINES = 12


class MessageText(NamedTuple):
    headers: dict[str, str]
    text: str
    has_quotation: bool


def is_forward(subject: str) -> bool:
    return bool(_FORWARD_SUBJECT.match(subject))


def _parse_header_block(lines: list[str], start: int) -> tuple[dict[str, str], int]:
    """Return the headers of an earlier message that starts at `lines[start]`, or {}, and the index after them."""
    headers: dict[str, str] = {}
    end = start
    for index, line in enumerate(lines[start : start + _MAX_HEADER_LINES], start):
        match = _HEADER.fullmatch(line.strip())
        name = _HEADER_NAMES.get(match[1].lower()) if match else None
        if match and name and (name == "other" or name not in headers):
            headers[name], end = match[2] or "", index + 1
        elif not headers or (line.strip() and (index > end or "@" not in line)):  # else a wrapped list of addresses
            break
        elif line.strip():
            end = index + 1
    return (headers, end) if len(headers) > 2 and "from" in headers else ({}, start)


def _is_quoted_thread(embedded_headers: dict[str, str], subject: str) -> bool:
    """Tell Outlook's unprefixed copy of a thread from a memo, whose header has no time of day or address."""
    return subject.lower().startswith("re:") or bool(_ATTRIBUTION_EVIDENCE.search(" ".join(embedded_headers.values())))


def _count_attribution_lines(lines: list[str], start: int) -> int:
    """Return the number of lines of the attribution at `lines[start]`, which may be wrapped, or 0."""
    for count in (1, 2, 3):
        text = " ".join(map(str.strip, lines[start : start + count]))
        if start + count > len(lines) or not lines[start + count - 1].strip() or len(text) > _MAX_ATTRIBUTION_LENGTH:
            break
        if count > 1 and (not text.startswith(("El ", "On ", "En ", "Missatge de ")) or lines[start].endswith(".")):
            break
        if text.endswith(":") and _ATTRIBUTION.fullmatch(text) and _ATTRIBUTION_EVIDENCE.search(text):
            return count
    return 1 if _SHORT_ATTRIBUTION.fullmatch(lines[start]) else 0


def _join_lines(lines: list[str]) -> str:
    if "-- " in lines[-_MAX_SIGNATURE_LINES:]:
        lines = lines[: len(lines) - 1 - lines[::-1].index("-- ")]
    text = re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, lines))).strip()
    before, _, last_line = text.rpartition("\n")
    return before.strip() if _RULE.fullmatch(last_line) else text


def split_body(body: str, headers: dict[str, str]) -> Iterator[MessageText]:
    """Yield the sender's own text, then each message that is forwarded inline, with the headers written above it."""
    lines = body.split("\n")
    own_lines: list[str] = []
    index, has_quotation, is_forwarding = 0, False, is_forward(headers["subject"])
    while index < len(lines):
        line = lines[index]
        embedded_headers, end = _parse_header_block(lines, index)
        if embedded_headers and is_forwarding:
            yield MessageText(headers, _join_lines(own_lines), has_quotation)
            headers, own_lines, index, has_quotation = embedded_headers, [], end, False
            is_forwarding = is_forward(headers.get("subject", ""))
        elif embedded_headers and _is_quoted_thread(embedded_headers, headers.get("subject", "")):
            has_quotation = True
            break
        elif _FORWARD_MARKER.fullmatch(line) and not (line.startswith(">") and has_quotation):
            is_forwarding, index = True, index + 1
            if next((other for other in lines[index : index + 3] if other.strip()), "").startswith(">"):
                lines[index:] = [other.removeprefix(">").removeprefix(" ") for other in lines[index:]]
        elif line.startswith(">"):
            has_quotation, index = True, index + 1
            own_lines.append("")
        elif _REPLY_MARKER.fullmatch(line):
            index += 1
        elif count := _count_attribution_lines(lines, index):
            following = next((other for other in lines[index + count : index + count + 5] if other.strip()), "")
            if following.startswith(">"):
                has_quotation, index = True, index + count
            elif re.search(r"<[^<>]*@|\d:\d\d.*@", " ".join(lines[index : index + count])):  # no prefix follows
                has_quotation = True
                break
            else:
                own_lines.append(line)
                index += 1
        else:
            own_lines.append(line)
            index += 1
    yield MessageText(headers, _join_lines(own_lines), has_quotation)
