"""Workbooks, as people save them."""

import datetime
import io
import zipfile

import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text
from sample_files import DAY, FIRST, ROWS, SECOND, build_workbook, convert_to_records, read_documents


@pytest.mark.parametrize(
    "content",
    [
        build_workbook({"Hoja1": ROWS}),
        build_workbook({"Hoja1": [["Noticias de marzo"], [], ROWS[0], ROWS[1], [], ROWS[2]]}, top_left=(2, 1)),
        build_workbook({"Notas": [["Hecho por Ana"]], "Vacía": [], "Marzo": ROWS[:2], "Abril": [ROWS[0], ROWS[2]]}),
    ],
    ids=["plain", "titled", "sheets"],
)
def test_workbooks_as_people_save_them(write, content):
    first, second = read_documents(write("a.xlsx", content))
    assert (first.id, first.text, first.date, first.meta) == (1, FIRST, DAY, {"Fecha": DAY, "Titular": "Firma"})
    assert (second.text, second.date, second.meta["Titular"]) == (SECOND, datetime.date(2024, 3, 6), None)


def test_a_sheet_that_is_not_read_is_named(cli, write):
    sheets = {"A": [[], ["id", "texto"], [None, FIRST]], "B": [["resumen"], [FIRST], [SECOND]], "C": [["Total", 3]]}
    [document], errors = convert_to_records(cli, write("a.xlsx", build_workbook(sheets)), status=1)
    assert document["id"].endswith("a.xlsx:A:3") and "a.xlsx:B:" in errors and "sheet 'C'" in errors


def test_opendocument(tmp_path):
    import pandas as pd

    pd.DataFrame({"fecha": [DAY], "texto": [f"{FIRST}\n{SECOND}"]}).to_excel(tmp_path / "a.ods", index=False)
    [document] = read_documents(tmp_path / "a.ods")
    assert (document.text.split(), document.date) == (f"{FIRST} {SECOND}".split(), DAY)


def test_merged_cells(write):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        for cells, value in {"B2:B3": "fecha", "C2:D2": "Noticia", "B4:B5": "5/3/2024", "D6:D7": FIRST}.items():
            sheet.merge_range(cells, value)
        sheet.write_column("C3", ["título", "Firma", "Cita", "Otra", "Más"])
        sheet.write_column("D3", ["texto", FIRST, SECOND])
    documents = read_documents(write("a.xlsx", stream.getvalue()))
    assert [(d.text, d.date) for d in documents] == [(FIRST, DAY), (SECOND, DAY), (FIRST, None), ("", None)]


def test_rows_with_no_date_are_counted(cli, write):
    path = write("a.csv", f"fecha,texto\n2024-03-05,{SECOND}\n,{SECOND}\n")
    assert "no date for 1 of 2 documents" in cli("convert", path, "--to", "jsonl").err


@pytest.mark.parametrize("heading", ["Fecha de publicación", "published_at", "post_date", "pubDate", "Data i hora"])
def test_the_date_of_publication_is_found(write, heading):
    rows = [["updated_at", heading, "texto"], ["2025-01-01", DAY, FIRST]]
    assert read_documents(write("a.xlsx", build_workbook({"A": rows})))[0].date == DAY


@pytest.mark.parametrize("header", [[], [["Fecha de nacimiento", "texto"]]])
def test_other_dates_are_mentioned_and_not_used(cli, write, header):
    documents, errors = convert_to_records(
        cli, write("a.xlsx", build_workbook({"A": [*header, [DAY, FIRST], [DAY, SECOND]]}))
    )
    assert [document["date"] for document in documents] == [None, None] and "--date-column" in errors


PRIVATE_ROWS = [["texto", "notas privadas", "fecha"], [FIRST, "La fuente es Soto", "2024-03-05"], [SECOND, "x", "y"]]


def make_hidden_xlsx():
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        book.add_worksheet("Vacía")
        sheet = book.add_worksheet()
        sheet.set_column("C:C", None, None, {"hidden": True})
        sheet.set_row(3, None, None, {"hidden": True})
        for index, row in enumerate(PRIVATE_ROWS, 1):
            sheet.write_row(index, 1, row)
    return stream.getvalue()


def make_hidden_xls():
    book, stream = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("A")
    sheet.col(2).hidden = sheet.row(3).hidden = True
    for row_index, row in enumerate(PRIVATE_ROWS, 1):
        for column_index, cell in enumerate(row, 1):
            sheet.write(row_index, column_index, cell)
    book.save(stream)
    return stream.getvalue()


def make_ods_row(*cells, **attributes):
    row = table.TableRow(**attributes)
    for cell in cells:
        row.addElement(make_ods_cell(cell) if isinstance(cell, str) else cell)
    return row


def make_ods_cell(value, **attributes):
    cell = table.TableCell(valuetype="string", **attributes)
    cell.addElement(text.P(text=value))
    return cell


def make_ods(*elements):
    book, sheet, stream = opendocument.OpenDocumentSpreadsheet(), table.Table(name="A"), io.BytesIO()
    for element in elements:
        sheet.addElement(element)
    book.spreadsheet.addElement(sheet)
    book.write(stream)
    return stream.getvalue()


def make_hidden_ods():
    header, visible, hidden = ([table.TableCell(), *row] for row in PRIVATE_ROWS)
    return make_ods(
        table.TableColumn(numbercolumnsrepeated=2),
        table.TableColumn(visibility="collapse"),
        make_ods_row(table.TableCell(), numberrowsrepeated=2),
        make_ods_row(*header),
        make_ods_row(*visible),
        make_ods_row(*hidden, visibility="filter"),
    )


def replace_in_member(content, member, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as original, zipfile.ZipFile(stream, "w") as copy:
        assert old in original.read(member)
        for name in original.namelist():
            copy.writestr(name, original.read(name).replace(old, new) if name == member else original.read(name))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "make"), [("a.xlsx", make_hidden_xlsx), ("a.xls", make_hidden_xls), ("a.ods", make_hidden_ods)]
)
def test_hidden_columns_and_rows_are_left_out_and_counted(cli, write, name, make):
    path = write(name, make())
    [document], errors = convert_to_records(cli, path)
    assert (document["text"], document["meta"]) == (FIRST, {"fecha": "2024-03-05"})
    assert "1 hidden column: 'notas privadas'" in errors and "1 hidden row" in errors
    assert read_documents(path, text_column="notas privadas")[0].text == "La fuente es Soto"


@pytest.mark.parametrize(("result", "cause"), [("#N/A", "the error #N/A"), ("", "a formula with no saved result")])
def test_a_text_cell_with_no_value_is_named(cli, write, result, cause):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet("A")
        sheet.write_column("B1", ["texto", FIRST])
        sheet.write("C1", "total")
        sheet.write_formula("C2", "=1/0", None, "#DIV/0!")
        sheet.write_formula("C4", "=1/0", None, "#DIV/0!")
        sheet.write_formula("B3", "=Z1", None, result)
    [document], errors = convert_to_records(cli, write("a.xlsx", stream.getvalue()), status=1)
    assert document["meta"] == {"total": None} and f"a.xlsx:A:3: document 2: its texto is {cause}" in errors


def test_a_date_merged_down_an_opendocument_sheet(write):
    content = make_ods(
        make_ods_row("fecha", "texto"),
        make_ods_row(make_ods_cell("2024-03-05", numberrowsspanned=2), FIRST),
        make_ods_row(table.CoveredTableCell(), SECOND),
        make_ods_row(table.TableCell(), SECOND),
    )
    assert [document.date for document in read_documents(write("a.ods", content))] == [DAY, DAY, None]


def test_a_control_character_in_a_cell_is_tolerated(write):
    content = replace_in_member(make_hidden_ods(), "content.xml", b"La alcaldesa", b"La&#11;alcaldesa")
    [document] = read_documents(write("a.ods", content))
    assert document.text.split() == FIRST.split()


def test_encrypted_workbooks_are_named_as_such(cli, write):
    end_tag = b"</manifest:manifest>"
    entry = b'<manifest:file-entry manifest:full-path="content.xml"><manifest:encryption-data/></manifest:file-entry>'
    ods = replace_in_member(make_hidden_ods(), "META-INF/manifest.xml", end_tag, entry + end_tag)
    xls = make_hidden_xls().replace(b"\x5c\x00\x70\x00", b"\x2f\x00\x70\x00", 1)  # WRITEACCESS becomes FILEPASS
    for name, content in (("a.ods", ods), ("a.xls", xls)):
        assert f"{name}: encrypted" in convert_to_records(cli, write(name, content), status=2)[1]
