"""Damaged, encrypted and oversized files are named, and the rest finished."""

import io
import sys
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import FIRST, PARAGRAPHS, ROWS, ReportPdf, build_plain_docx, build_workbook, convert_to_records

import papeles
from papeles.io.inputs import Inputs
from papeles.io.readers import pdf as pdf_reader
from papeles.io.readers import whole_files


def locked_pdf():
    report = ReportPdf()
    report.set_encryption(owner_password="a", user_password="b")
    return report.add_text([FIRST]).to_bytes()


def swollen(content):
    stream = io.BytesIO(content)
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding.xml", b" " * 3_000_000)
    return stream.getvalue()


LOCKED_OFFICE = whole_files.OLE_SIGNATURE + bytes(600) + "EncryptedPackage".encode("utf-16-le")
BAD_FILES = {
    "cut.pdf": (lambda: ReportPdf().to_bytes()[:200], "damaged"),
    "cut.docx": (lambda: build_plain_docx(FIRST)[:2000], "damaged"),
    "cut.xlsx": (lambda: build_workbook({"A": ROWS})[:2000], "damaged"),
    "sheet.docx": (lambda: build_workbook({"A": ROWS}), "not a Word file"),
    "word.xlsx": (lambda: build_plain_docx(FIRST), "not an Excel"),
    "page.xls": (lambda: "<html><table></table></html>", "save it as .xlsx"),
    "locked.pdf": (locked_pdf, "encrypted"),
    "locked.docx": (lambda: LOCKED_OFFICE, "encrypted"),
    "locked.xlsx": (lambda: LOCKED_OFFICE, "encrypted"),
    "swollen.docx": (lambda: swollen(build_plain_docx(FIRST)), "unpacks to over 2 MB"),
    "swollen.xlsx": (lambda: swollen(build_workbook({"A": ROWS})), "unpacks to over 2 MB"),
    "stray.xlsx": (lambda: build_workbook({"A": [["text"], *[[]] * 9000, [None] * 16_000 + ["x"]]}), "stray cells"),
    "long.pdf": (lambda: ReportPdf().add_text(PARAGRAPHS).to_bytes(), "over 1 pages"),
    "empty.html": (lambda: "<html><body><script>draw()</script></body></html>", "no article"),
    "old.doc": (lambda: whole_files.OLE_SIGNATURE, "save it as .docx"),
    "photo.jpg": (lambda: b"\xff\xd8", "OCR"),
    "script.py": (lambda: "print(1)", "not a known format"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_named_and_the_rest_finished(cli, write, monkeypatch, name):
    monkeypatch.setattr(whole_files, "MAX_UNPACKED_MB", 2)
    monkeypatch.setattr(pdf_reader, "MAX_PAGES", 1)
    make, cause = BAD_FILES[name]
    write(f"in/{name}", make())
    [document], said = convert_to_records(cli, write("in/z.txt", FIRST).parent, status=1)
    assert document["text"] == FIRST and f"{name}: " in said and cause in said


def edited(content, place, noise):
    start = int(place * len(content))
    return content[:start] + noise + content[start + len(noise) :]


@pytest.fixture(scope="module")
def whole_samples():
    return {
        "a.xlsx": build_workbook({"A": ROWS}),
        "a.docx": build_plain_docx(FIRST),
        "a.pdf": ReportPdf().add_text([FIRST]).to_bytes(),
    }


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx", "a.pdf"])
@settings(max_examples=30)
@given(st.floats(0, 1), st.sampled_from([b"<", b"\xff\0", b"99999999", b"x"]), st.integers(0, 20))
def test_damage_anywhere_gives_a_result_or_a_clear_error(whole_samples, tmp_path_factory, name, place, noise, part):
    path, content = tmp_path_factory.getbasetemp() / name, whole_samples[name]
    path.write_bytes(edited(content, place, noise))
    if part and name != "a.pdf":
        with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(path, "w") as copy:
            for number, member in enumerate(names := whole.namelist()):
                copy.writestr(member, edited(whole.read(member), place, noise * (number == part % len(names))))
    try:
        with Inputs([path]) as inputs:
            assert all(isinstance(document.text, str) for document in inputs.documents())
    except papeles.FormatError as error:
        assert name in str(error)


def test_a_file_with_no_text_is_mentioned(cli, write):
    assert "a.csv holds no text" in convert_to_records(cli, write("a.csv", "id,text\n1,\n"))[1]


def test_an_oversized_file_is_refused_unread(cli, tmp_path):
    with (tmp_path / "a.pdf").open("wb") as stream:
        stream.truncate(201 * 10**6)
    assert "over 200 MB" in convert_to_records(cli, tmp_path / "a.pdf", status=2)[1]


def test_what_cannot_be_opened_is_named(cli, write, tmp_path, monkeypatch):
    listing = Path.iterdir

    def guarded(folder):
        if folder.name == "private":
            raise PermissionError(13, "Permission denied")
        return listing(folder)

    monkeypatch.setattr(Path, "iterdir", guarded)
    write("in/a.txt", FIRST)
    write("in/private/b.txt", FIRST)
    (tmp_path / "in/gone.txt").symlink_to(tmp_path / "nowhere")
    documents, said = convert_to_records(cli, tmp_path / "in", status=1)
    assert len(documents) == 1 and "private: Permission denied" in said and "gone.txt: a broken link" in said


def test_a_missing_extra_names_its_install_command(cli, write, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    assert 'pip install ".[documents]"' in convert_to_records(cli, write("a.pdf", "%PDF-"), status=2)[1]
