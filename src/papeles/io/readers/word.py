"""A Word file's paragraphs as Word displays them, with tracked changes accepted.

Tags are matched by local name, so the Transitional and Strict namespaces of ECMA-376 are both read.
"""

import email
import email.policy
import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from functools import cache
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from papeles.document import Document
from papeles.errors import FormatError
from papeles.files import Source
from papeles.io.readers.html_text import decode_mime_part, decode_text, extract_text, parse_html
from papeles.io.readers.whole_files import (
    OLE_SIGNATURE,
    SUPERSCRIPT_DIGITS,
    build_document,
    check_members,
    join_paragraphs,
    make_damaged_error,
    open_office_file,
)

MAX_XML_MB = 50  # its tree takes over ten times as much memory
_MAX_EMBEDDING_DEPTH = 3
_CHARACTER_ELEMENTS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_HIDING_PROPERTIES = ("vanish", "strike", "dstrike")
_FALSE_VALUES = ("0", "false", "off")
# `Fallback` repeats a text box for older programs, and `rt` is a phonetic guide.
_SKIPPED_ELEMENTS = frozenset({"del", "moveFrom", "Fallback", "pPr", "rPr", "rt"})
_TITLE_STYLES = ("title", "heading 1")
_NOTE_TYPES = ("footnote", "endnote")

type Properties = dict[str, str]


def _get_local_name(name: str) -> str:
    return name.rpartition("}")[2]


def _get_value(element: Element, path: str) -> str | None:
    child = element.find(path)
    return None if child is None else child.get("val", "true")


def _get_run_properties(element: Element) -> Properties:
    return {child.tag: child.get("val", "true") for child in element.iterfind("rPr/*")}


class _Package:
    """The parts of a .docx file."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def parse(self, path: str) -> Element:
        root = fromstring(self.archive.read(path))
        for element in root.iter():
            element.tag = _get_local_name(element.tag)
            if element.attrib:
                element.attrib = {_get_local_name(name): value for name, value in element.items()}
        return root

    def read_relationships(self, path: str) -> dict[str, str]:
        """Map the id and the type of each relationship of the part at `path` to its target's path."""
        directory, name = posixpath.split(path)
        relationships_path = posixpath.join(directory, "_rels", f"{name}.rels")
        if relationships_path not in self.archive.namelist():
            return {}
        return {
            key: posixpath.normpath(posixpath.join(directory, unquote(relationship.attrib["Target"]))).lstrip("/")
            for relationship in self.parse(relationships_path)
            for key in (relationship.attrib["Id"], posixpath.basename(relationship.attrib["Type"]))
        }


class _Reader:
    def __init__(self, archive: zipfile.ZipFile, source: Source, depth: int = 0) -> None:
        self.package, self.source, self.depth = _Package(archive), source, depth
        package_targets = self.package.read_relationships("")
        self.root = self.package.parse(package_targets["officeDocument"])
        if self.root.tag != "document":
            raise ValueError(f"its main part is a {self.root.tag}")
        self.targets = self.package.read_relationships(package_targets["officeDocument"])
        self.title = None
        if package_targets.get("core-properties") in archive.namelist():
            self.title = self.package.parse(package_targets["core-properties"]).findtext("title")
        styles = self.package.parse(self.targets["styles"]).findall("style") if "styles" in self.targets else []
        self.styles = {style.get("styleId"): style for style in styles}
        self.resolve_style = cache(self._resolve_style)
        self.paragraphs: list[str] = []
        self.errors: list[FormatError] = []
        self.note_ids: set[tuple[str, str | None]] = set()  # of the displayed references
        self.in_field_code: list[bool] = []  # for each open field, outermost first
        self.run_on: list[str] = []  # the text of paragraphs whose mark is deleted or hidden

    def _resolve_style(self, style_id: str | None) -> Properties:
        properties: Properties = {}
        visited = set()
        while style_id in self.styles and style_id not in visited:
            visited.add(style_id)
            properties = _get_run_properties(self.styles[style_id]) | properties
            style_id = _get_value(self.styles[style_id], "basedOn")
        return properties

    def _is_set(self, name: str, direct: Properties, paragraph_style: str | None) -> bool:
        """Direct formatting wins. A property set by both styles is toggled off (ECMA-376 Part 1, 17.7.3)."""
        if name in direct:
            return direct[name] not in _FALSE_VALUES
        styles = map(self.resolve_style, (paragraph_style, direct.get("rStyle")))
        count = sum(style.get(name, "0") not in _FALSE_VALUES for style in styles)
        return count > 0 if name == "dstrike" else count == 1

    def _read_run(self, run: Element, paragraph_style: str | None, parts: list[str]) -> None:
        properties = _get_run_properties(run)
        is_hidden = any(self._is_set(name, properties, paragraph_style) for name in _HIDING_PROPERTIES)
        alignment = (self.resolve_style(properties.get("rStyle")) | properties).get("vertAlign")
        for child in run:
            if child.tag == "fldChar":
                kind = child.get("fldCharType")
                if kind != "begin":
                    del self.in_field_code[-1:]
                if kind != "end":
                    self.in_field_code.append(kind == "begin")
            elif is_hidden or any(self.in_field_code):
                continue
            elif child.tag == "t":
                text = child.text or ""
                is_mark = alignment == "superscript" and text.strip().isdecimal()  # or it would join a name or number
                parts.append(text.translate(SUPERSCRIPT_DIGITS) if is_mark else text)
            elif child.tag in _CHARACTER_ELEMENTS:
                parts.append(_CHARACTER_ELEMENTS[child.tag])
            elif child.tag in ("footnoteReference", "endnoteReference"):
                self.note_ids.add((child.tag.removesuffix("Reference"), child.get("id")))
            elif child.tag not in _SKIPPED_ELEMENTS:
                self._read_children(child, paragraph_style, parts)

    def _read_paragraph(self, paragraph: Element) -> None:
        style_id = _get_value(paragraph, "pPr/pStyle")
        parts, self.run_on = self.run_on, []
        index = len(self.paragraphs)  # its text boxes follow it
        self._read_children(paragraph, style_id, parts)
        mark = {child.tag: child.get("val", "true") for child in paragraph.iterfind("pPr/rPr/*")}
        if "del" in mark or "moveFrom" in mark or self._is_set("vanish", mark, style_id):
            self.run_on = parts
            return
        self.paragraphs.insert(index, text := "".join(parts))
        if not self.title and index < 5 and style_id in self.styles:
            self.title = text if str(_get_value(self.styles[style_id], "name")).lower() in _TITLE_STYLES else None

    def _read_embedded_file(self, relationship_id: str) -> str:
        """Read an `altChunk`: a file that Word merges into the document when it opens it."""
        if (path := self.targets.pop(relationship_id, None)) is None:
            return ""
        content, location = self.package.archive.read(path), f"{self.source.name}:{path}"
        extension = posixpath.splitext(path)[1].lower()
        if extension == ".txt":
            return decode_text(content, self.source, location)
        if extension in (".mht", ".mhtml"):
            part = email.message_from_bytes(content, policy=email.policy.default).get_body(("html",))
            return extract_text(parse_html(decode_mime_part(part, self.source, location))) if part else ""
        if extension in (".html", ".htm", ".xhtml") or content.lstrip().lower().startswith((b"<html", b"<!doctype")):
            return extract_text(parse_html(decode_text(content, self.source, location)))
        if content.startswith(b"PK") and self.depth < _MAX_EMBEDDING_DEPTH:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                check_members(archive.infolist(), self.source, MAX_XML_MB)
                reader = _Reader(archive, self.source, self.depth + 1)
                text = reader.read_text()
            self.errors += reader.errors
            return text
        self.errors.append(
            FormatError(f"{location}: this embedded part is not read; open the file in Word and save it")
        )
        return ""

    def _read_children(self, parent: Element, paragraph_style: str | None, parts: list[str]) -> None:
        for child in parent:
            if child.tag == "p":
                self._read_paragraph(child)
            elif child.tag == "r":
                self._read_run(child, paragraph_style, parts)
            elif child.tag == "altChunk":
                self.paragraphs.append(self._read_embedded_file(child.attrib["id"]))
            elif child.tag not in _SKIPPED_ELEMENTS and child.find("trPr/del") is None:
                self._read_children(child, paragraph_style, parts)

    def read_text(self) -> str:
        self._read_children(self.root, None, [])
        for note_type in _NOTE_TYPES:
            path = self.targets.get(f"{note_type}s")
            for note in self.package.parse(path) if path else ():
                if (note_type, note.get("id")) in self.note_ids:
                    self._read_children(note, None, [])
        return join_paragraphs([*self.paragraphs, "".join(self.run_on)])


def read(source: Source) -> Iterator[Document | FormatError]:
    stream = open_office_file(source, "a Word file", MAX_XML_MB)
    if source.read_start(4) == OLE_SIGNATURE:
        raise FormatError(f"{source.name}: this is Word's older format; save it as .docx")
    try:
        with zipfile.ZipFile(stream) as archive:
            reader = _Reader(archive, source)
            text = reader.read_text()
    except FormatError:
        raise
    except (zipfile.BadZipFile, zlib.error, LookupError, ValueError, ParseError, RecursionError) as error:
        raise make_damaged_error(source, "a Word file", error) from error
    if text:
        yield build_document(source, text, reader.title)
    elif not reader.errors:
        raise FormatError(f"{source.name}: no text; if it holds scanned pages, run OCR on them first")
    yield from reader.errors
