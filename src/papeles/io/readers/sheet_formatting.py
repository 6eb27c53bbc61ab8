"""Read what python-calamine does not report about a workbook: hidden columns and rows, among other things."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import IO, Any
from xml.etree import ElementTree

from papeles.errors import require

_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_CELL_REFERENCE = re.compile(r"([A-Z]+)(\d+)")

type Position = tuple[int, int]  # zero-based row and column


class EncryptedWorkbookError(Exception):
    pass


@dataclass
class SheetFormatting:
    hidden_columns: list[range] = field(default_factory=list)
    hidden_rows: list[range] = field(default_factory=list)
    uncomputed_formulas: set[Position] = field(default_factory=set)
    merged_ranges: list[tuple[Position, Position]] = field(default_factory=list)  # only for OpenDocument


def read_formatting(stream: io.BytesIO) -> dict[str, SheetFormatting]:
    """Return the formatting by sheet name. It is empty for an .xlsb file, and for one that is not a workbook."""
    if not zipfile.is_zipfile(stream) or not stream.getvalue().startswith(b"PK"):
        return _read_xls(stream.getvalue())
    with zipfile.ZipFile(stream) as archive:
        if "xl/workbook.xml" in archive.namelist():
            return dict(_read_xlsx(archive))
        return dict(_read_ods(archive)) if "content.xml" in archive.namelist() else {}


def _read_xls(content: bytes) -> dict[str, SheetFormatting]:
    xlrd = require("xlrd", "documents")
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, logfile=io.StringIO(), ignore_workbook_corruption=True
        )
    except Exception as error:  # xlrd raises many types on a damaged file, which python-calamine reports next
        if "encrypted" in str(error):
            raise EncryptedWorkbookError from error
        return {}
    return {
        sheet.name: SheetFormatting(
            [range(index, index + 1) for index, column in sheet.colinfo_map.items() if column.hidden],
            [range(index, index + 1) for index, row in sheet.rowinfo_map.items() if row.hidden],
        )
        for sheet in book.sheets()
    }


def _iter_elements(stream: IO[bytes], *tags: str) -> Iterator[Any]:
    """Scripts write control characters into cells, which is not valid XML, so the parser must recover."""
    etree = require("lxml.etree", "documents")
    for _, element in etree.iterparse(stream, tag=tags, recover=True, huge_tree=True, resolve_entities=False):
        yield element
        element.clear()


def _read_xlsx(archive: zipfile.ZipFile) -> Iterator[tuple[str, SheetFormatting]]:
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {relationship.get("Id"): relationship.get("Target", "") for relationship in relationships}
    members = {name.lower(): name for name in archive.namelist()}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        target = next((targets.get(value, "") for key, value in sheet.items() if key.endswith("}id")), "")
        if member := members.get(posixpath.normpath(posixpath.join("/xl", target))[1:].lower()):
            with archive.open(member) as stream:
                yield sheet.get("name", ""), _read_xlsx_sheet(stream)


def _read_xlsx_sheet(stream: IO[bytes]) -> SheetFormatting:
    formatting, row_index = SheetFormatting(), -1
    for element in _iter_elements(stream, "{*}col", "{*}row"):
        if element.tag.endswith("row"):
            row_index = int(element.get("r", row_index + 2)) - 1
            if _is_hidden(element, "ht"):
                formatting.hidden_rows.append(range(row_index, row_index + 1))
            for formula in element.iter("{*}f"):
                if _has_no_result(cell := formula.getparent()):
                    formatting.uncomputed_formulas.add((row_index, _get_column_index(cell)))
        elif _is_hidden(element, "width"):
            formatting.hidden_columns.append(range(int(element.attrib["min"]) - 1, int(element.attrib["max"])))
    return formatting


def _is_hidden(element: Any, size_attribute: str) -> bool:
    return element.get("hidden") in ("1", "true") or float(element.get(size_attribute, 1)) == 0


def _has_no_result(cell: Any) -> bool:
    """A formula that gives the empty string has an empty value of type `str`."""
    value = cell.findtext("{*}v")
    return value is None or (not value and cell.get("t") != "str")


def _get_column_index(cell: Any) -> int:
    if not (match := _CELL_REFERENCE.fullmatch(cell.get("r", ""))):
        return cell.getparent().index(cell)
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(match[1]))) - 1


def _read_ods(archive: zipfile.ZipFile) -> Iterator[tuple[str, SheetFormatting]]:
    if b"encryption-data" in archive.read("META-INF/manifest.xml"):
        raise EncryptedWorkbookError
    formatting, counts = SheetFormatting(), {"columns": 0, "rows": 0}
    with archive.open("content.xml") as stream:
        for element in _iter_elements(stream, *(_ODS_TABLE + tag for tag in ("table", "table-column", "table-row"))):
            if element.tag == f"{_ODS_TABLE}table":
                yield element.get(f"{_ODS_TABLE}name", ""), formatting
                formatting, counts = SheetFormatting(), {"columns": 0, "rows": 0}
            else:
                axis = "rows" if element.tag.endswith("row") else "columns"
                indexes = range(counts[axis], counts[axis] + _get_ods_count(element, f"{axis}-repeated"))
                if element.get(f"{_ODS_TABLE}visibility", "visible") != "visible":
                    (formatting.hidden_rows if axis == "rows" else formatting.hidden_columns).append(indexes)
                _read_ods_cells(element, indexes.start, formatting)
                counts[axis] = indexes.stop


def _get_ods_count(element: Any, name: str) -> int:
    return int(element.get(f"{_ODS_TABLE}number-{name}", 1))


def _read_ods_cells(row: Any, row_index: int, formatting: SheetFormatting) -> None:
    column_index = 0
    for cell in row.iterchildren("{*}*"):
        if (row_count := _get_ods_count(cell, "rows-spanned")) > 1:
            formatting.merged_ranges.append(((row_index, column_index), (row_index + row_count - 1, column_index)))
        if cell.get(f"{_ODS_TABLE}formula") and not cell.get(f"{_ODS_OFFICE}value-type") and not len(cell):
            formatting.uncomputed_formulas.add((row_index, column_index))
        column_index += _get_ods_count(cell, "columns-repeated")
