"""Mail messages and mbox archives: one document per message, with its sender and date, and without quoted replies."""

import datetime
import email
import email.policy
import email.utils
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from email.errors import MessageError
from email.message import EmailMessage
from functools import partial

from papeles.document import Document
from papeles.errors import FormatError
from papeles.files import Source
from papeles.io.readers import whole_files
from papeles.io.readers.html_text import decode_mime_part, extract_text, parse_html
from papeles.io.readers.mail_bodies import MessageText, is_forward, split_body
from papeles.text.calendar import read_date

_MBOX_SEPARATOR = re.compile(rb"From \S* .*\d\d:\d\d")
_ESCAPED_FROM = re.compile(rb"^>(>*From )")
_QUOTED_REPLIES = ".//blockquote[@type='cite' or contains(@class, 'gmail_quote')]"
_ADDRESS = re.compile(r"[<\[(].*", re.DOTALL)  # after a display name; Outlook writes `[mailto:…]`
_INVERTED_NAME = re.compile(r"([^,]+), ([A-ZÀ-Ú][a-zà-ÿ]+(?: [A-ZÀ-Ú][a-zà-ÿ]+)?)")  # `Gil Soto, Ana`


def _split_messages(source: Source) -> Iterator[bytes]:
    """Stream an mbox file's messages. `mailbox` cannot read a gzipped one, and leaves `>From ` escaped."""
    limit = whole_files.MAX_FILE_MB * 10**6
    content = bytearray()
    with source.open_binary() as stream:
        for line in iter(partial(stream.readline, limit + 1), b""):
            if _MBOX_SEPARATOR.match(line[:200]):
                if content.strip():
                    yield bytes(content)
                content.clear()
            else:
                content += _ESCAPED_FROM.sub(rb"\1", line) if line.startswith(b">") else line
            if len(content) > limit:
                raise FormatError(f"{source.name}: a message is over {whole_files.MAX_FILE_MB} MB")
    if content.strip():
        yield bytes(content)


def _parse_speaker(sender: str) -> str | None:
    """Return the display name in `sender`, or its address if it has none."""
    name = sender.rpartition('"')[0] if sender.startswith('"') else _ADDRESS.sub("", sender)
    name = name.replace('\\"', '"').removeprefix('"').strip(" '*") or email.utils.parseaddr(sender)[1]
    inverted = _INVERTED_NAME.fullmatch(name)
    return f"{inverted[2]} {inverted[1]}" if inverted else name or None


def _parse_date(value: str, source: Source, location: str) -> datetime.date | None:
    """Return the day in the sender's time zone, which is the one that `ayer` counts from."""
    with suppress(ValueError, OverflowError):
        return email.utils.parsedate_to_datetime(value).date()
    try:
        return read_date(value)
    except FormatError as error:
        source.session.log_once(f"{location}: {error}; the message is read with no date")
        return None


def _read_body(part: EmailMessage, subject: str, source: Source, location: str) -> str:
    text = re.sub(r"\r\n?", "\n", decode_mime_part(part, source, location))
    if part.get_content_subtype() == "html":
        root = parse_html(text)
        for quotation in () if is_forward(subject) else root.xpath(_QUOTED_REPLIES):
            quotation[:], quotation.text = [], ">"
        return extract_text(root)
    if str(part.get_param("format")).lower() == "flowed":  # RFC 3676: a trailing space marks a wrapped line
        separator = "" if str(part.get_param("delsp")).lower() == "yes" else " "
        return re.sub(r"(?m)^((?!>|-- $).*) \n(?=[^>\n]) ?", rf"\1{separator}", text)
    return text


def _iter_parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """Yield the leaf parts and attached messages. Of alternative bodies, yield one: plain text unless it is empty."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = [child for child in part.iter_parts() if isinstance(child, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        plain = [c for c in children if c.get_content_type() == "text/plain" and str(c.get_payload()).strip()]
        children = plain[:1] or [c for c in children if c.get_content_type() != "text/calendar"][-1:]
    for child in children:
        yield from _iter_parts(child)


def _read_texts(message: EmailMessage, source: Source, location: str) -> Iterator[MessageText]:
    """Yield the message's own text, then that of each message that it forwards."""
    headers = {name: str(message.get(name, "")) for name in ("from", "to", "date", "subject")}
    bodies: list[str] = []
    attached_messages: list[object] = []
    for part in _iter_parts(message):
        content_type = part.get_content_type()
        if content_type in ("text/plain", "text/html") and not part.is_attachment():
            bodies.append(_read_body(part, headers["subject"], source, location))
        elif content_type == "message/rfc822":
            attached_messages += part.iter_parts()
        elif content_type in ("application/pgp-encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
            raise FormatError(f"{location}: encrypted, or signed in opaque form; export the decrypted message")
        elif not content_type.endswith("signature") and (part.is_attachment() or not content_type.startswith("image")):
            name = part.get_filename() or content_type
            source.session.log_once(f"{location}: left out the attachment {name!r}; save it as a file to read it")
    yield from split_body("\n\n".join(bodies), headers)
    for attached in attached_messages:
        if isinstance(attached, EmailMessage):
            yield from _read_texts(attached, source, location)


def _read_message(content: bytes, source: Source, location: str) -> Iterator[Document | FormatError]:
    try:
        message = email.message_from_bytes(content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)
        if not message.keys():
            raise FormatError(f"{location}: not a mail message, as it has no headers")
        texts = list(_read_texts(message, source, location))
    except FormatError as error:
        yield error
        return
    except (MessageError, ValueError, LookupError, AttributeError, RecursionError) as error:  # from malformed headers
        yield FormatError(f"{location}: damaged mail message ({error!r:.100})")
        return
    for index, (headers, text, has_quotation) in enumerate(texts):
        if has_quotation:
            source.session.log_once(f"{source.name}: quoted replies are left out", logging.INFO, topic="quoted replies")
        if text or len(texts) == 1:
            yield Document(
                text,
                id=f"{location}#{index}" if index else location,
                meta={"title": headers.get("subject", ""), "from": headers["from"], "to": headers.get("to", "")},
                date=_parse_date(headers.get("date", ""), source, location),
                speaker=_parse_speaker(headers["from"]),
            )


def read(source: Source) -> Iterator[Document | FormatError]:
    if source.extension == ".eml" or not _MBOX_SEPARATOR.search(source.read_start(200).lstrip().partition(b"\n")[0]):
        yield from _read_message(whole_files.read_bytes(source), source, source.name)
        return
    for number, content in enumerate(_split_messages(source), 1):
        yield from _read_message(content, source, f"{source.name}:{number}")
