"""Size limits, errors and document construction for the readers that load a whole file."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import PurePath

from papeles.document import Document
from papeles.errors import FormatError
from papeles.files import Source
from papeles.text.calendar import read_date

MAX_FILE_MB = 200
MAX_UNPACKED_MB = 500
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"  # starts legacy Office files and encrypted OOXML packages
SUPERSCRIPT_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_PLACEHOLDER_TITLE = re.compile(
    r"^(\(?(untitled|anonymous)\)?|sin título|sense títol|Microsoft Word - .*)$", re.IGNORECASE
)
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")


def read_bytes(source: Source, limit_mb: int = MAX_FILE_MB) -> bytes:
    limit = limit_mb * 10**6
    if source.path.stat().st_size > limit or len(data := source.read_start(limit + 1)) > limit:
        raise FormatError(f"{source.name}: over {limit_mb} MB; split it")
    return data


def make_encrypted_error(source: Source) -> FormatError:
    return FormatError(f"{source.name}: encrypted; save a copy with no password")


def make_damaged_error(source: Source, kind: str, error: object) -> FormatError:
    return FormatError(f"{source.name}: damaged, or not {kind} ({str(error)[:100]})")


def check_members(members: list[zipfile.ZipInfo], source: Source, xml_limit_mb: int) -> None:
    if any(member.flag_bits & 1 or member.filename == "encrypted-package" for member in members):
        raise make_encrypted_error(source)
    markup = [member for member in members if member.filename.endswith((".xml", ".rels"))]
    for group, limit_mb in ((members, MAX_UNPACKED_MB), (markup, xml_limit_mb)):
        if sum(member.file_size for member in group) > limit_mb * 10**6:
            raise FormatError(f"{source.name}: unpacks to over {limit_mb} MB; split it, or save it as text or CSV")


def open_office_file(source: Source, kind: str, xml_limit_mb: int = MAX_UNPACKED_MB) -> io.BytesIO:
    """Return an Office file's bytes, after checking that it is not encrypted and its unpacked size is within limits."""
    data = read_bytes(source)
    if data.startswith(OLE_SIGNATURE):
        if _ENCRYPTED_PACKAGE in data:
            raise make_encrypted_error(source)
        return io.BytesIO(data)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_members(archive.infolist(), source, xml_limit_mb)
            if member := archive.testzip():  # also detects a member that exceeds its declared size
                raise make_damaged_error(source, kind, member)
    except FormatError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise make_damaged_error(source, kind, error) from error
    return io.BytesIO(data)


def join_paragraphs(paragraphs: Iterable[str]) -> str:
    """Join with blank lines, which end sentences, so that a heading is not parsed as part of the next one."""
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def build_document(source: Source, text: str, title: str | None, **fields: str | None) -> Document:
    """Build a file's document, with `fields` in its `meta`. `title` defaults to the file name."""
    title = (
        _PLACEHOLDER_TITLE.sub("", " ".join((title or "").split())) or PurePath(source.name.removesuffix(".gz")).stem
    )
    meta = {"title": title, **fields}
    try:
        return Document(text, id=source.name, meta=meta, date=read_date(fields.get("date")))
    except FormatError as error:
        source.session.log_once(f"{source.name}: {error}; the document is read with no date")
        return Document(text, id=source.name, meta=meta)
