"""Word files."""

import io
import zipfile

import docx
import pytest
from sample_files import FIRST, SECOND, build_plain_docx, convert_to_records, read_documents


def test_word_with_tables_and_tracked_changes(tmp_path):
    file = docx.Document()
    file.sections[0].header.paragraphs[0].text = "Confidencial"
    file.add_heading("Firma del contrato")
    paragraph = file.add_paragraph("El juez ")
    for tag, text in (("del", "<w:delText>no </w:delText>"), ("ins", "<w:t>firmó.</w:t>")):
        paragraph._p.append(docx.oxml.parse_xml(f"<w:{tag} {docx.oxml.ns.nsdecls('w')}><w:r>{text}</w:r></w:{tag}>"))
    file.add_table(1, 1).cell(0, 0).text = SECOND
    file.add_paragraph(FIRST)
    file.save(tmp_path / "a.docx")
    [document] = read_documents(tmp_path / "a.docx")
    assert document.text.split("\n\n") == ["Firma del contrato", "El juez firmó.", SECOND, FIRST]
    assert (document.meta, document.date) == ({"title": "Firma del contrato"}, None)


def test_word_as_it_reads_on_the_page(tmp_path):
    file = docx.Document()
    paragraph = file.add_paragraph("Ribas")
    paragraph.add_run("1").font.superscript = True
    paragraph.add_run(" no").font.hidden = True
    paragraph.add_run(" nunca").font.strike = True
    paragraph.add_run(" firmó ").font.strike = False
    paragraph._p.insert(0, docx.oxml.parse_xml(f"<w:pPr {docx.oxml.ns.nsdecls('w')}><w:rPr><w:del/></w:rPr></w:pPr>"))
    file.add_paragraph("la orden.")
    file.save(tmp_path / "a.docx")
    assert read_documents(tmp_path / "a.docx")[0].text == "Ribas¹ firmó la orden."


TRANSITIONAL = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
)
STRICT = ("http://purl.oclc.org/ooxml/wordprocessingml/main", "http://purl.oclc.org/ooxml/officeDocument/relationships")
STYLES = """
<w:style w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style>
<w:style w:styleId="Struck"><w:rPr><w:strike/></w:rPr></w:style>
<w:style w:styleId="Derived"><w:basedOn w:val="Struck"/></w:style>
<w:style w:styleId="Cyclic"><w:basedOn w:val="Cyclic"/></w:style>"""


def build_docx(body, namespaces=TRANSITIONAL, footnotes="", chunk=("chunk.txt", "")):
    main, relationships = namespaces
    declarations = f'xmlns:w="{main}" xmlns:r="{relationships}"'

    def list_targets(**targets):
        items = (f'<Relationship Id="{k}" Type="{relationships}/{k}" Target="{v}"/>' for k, v in targets.items())
        return f"<Relationships>{''.join(items)}</Relationships>"

    members = {
        "_rels/.rels": list_targets(officeDocument="/word/document.xml"),
        "word/_rels/document.xml.rels": list_targets(styles="styles.xml", footnotes="notes.xml", aFChunk=chunk[0]),
        "word/document.xml": f"<w:document {declarations}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {declarations}>{STYLES}</w:styles>",
        "word/notes.xml": f"<w:footnotes {declarations}>{footnotes}</w:footnotes>",
        f"word/{chunk[0]}": chunk[1],
    }
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def build_run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def build_field(code, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    return begin + code + separate + result + end


@pytest.mark.parametrize("namespaces", [TRANSITIONAL, STRICT], ids=["transitional", "strict"])
@pytest.mark.parametrize(
    ("inserted", "expected"),
    [
        (build_run("no ", '<w:rStyle w:val="Hidden"/>'), ""),
        (build_run("no ", '<w:rStyle w:val="Struck"/>'), ""),
        (build_run("no ", '<w:rStyle w:val="Derived"/>'), ""),
        (build_run("no ", '<w:rStyle w:val="Cyclic"/>'), "no "),
        (build_run("no ", '<w:rStyle w:val="Struck"/><w:strike w:val="0"/>'), "no "),
        (build_run("Ribas") + "<w:r><w:ptab/></w:r>", "Ribas "),
        (build_field(build_field("", build_run("M")), build_run("Ribas ")), "Ribas "),
    ],
    ids=["hidden", "struck", "inherited", "cyclic", "overridden", "positional tab", "nested field"],
)
def test_runs_are_read_as_displayed(write, namespaces, inserted, expected):
    body = f"<w:p>{build_run('El juez ')}{inserted}{build_run('firmó.')}</w:p>"
    assert read_documents(write("a.docx", build_docx(body, namespaces)))[0].text == f"El juez {expected}firmó."


def test_a_paragraph_style_hides_its_runs(write):
    body = f'<w:p><w:pPr><w:pStyle w:val="Hidden"/></w:pPr>{build_run("Borrador.")}</w:p><w:p>{build_run(FIRST)}</w:p>'
    assert read_documents(write("a.docx", build_docx(body)))[0].text == FIRST


def test_text_boxes_and_referenced_footnotes_follow_their_paragraph(write):
    box = f"<w:txbxContent><w:p>{build_run('Recuadro.')}</w:p></w:txbxContent>"
    references = '<w:r><w:footnoteReference w:id="1"/></w:r><w:del><w:r><w:footnoteReference w:id="2"/></w:r></w:del>'
    drawing = f"<w:r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></w:r>"
    body = f"<w:p>{build_run('El juez ')}{drawing}{build_run('firmó.')}{references}</w:p>"
    footnotes = "".join(f'<w:footnote w:id="{n}"><w:p>{build_run(f"Nota {n}.")}</w:p></w:footnote>' for n in (1, 2))
    [document] = read_documents(write("a.docx", build_docx(body, footnotes=footnotes)))
    assert document.text.split("\n\n") == ["El juez firmó.", "Recuadro.", "Nota 1."]


CHUNK_BODY = f'<w:p>{build_run("Resumen")}</w:p><w:altChunk r:id="aFChunk"/>'


@pytest.mark.parametrize(
    "chunk",
    [
        ("chunk.html", f"<html><body><p>{FIRST}</p></body></html>"),
        ("chunk.mht", f"Content-Type: text/html; charset=windows-1252\n\n<p>{FIRST}</p>".encode("cp1252")),
        ("chunk.txt", FIRST),
        ("chunk.docx", build_plain_docx(FIRST)),
    ],
    ids=lambda chunk: chunk[0],
)
def test_an_embedded_file_is_read(write, chunk):
    assert read_documents(write("a.docx", build_docx(CHUNK_BODY, chunk=chunk)))[0].text == f"Resumen\n\n{FIRST}"


def test_an_embedded_file_that_cannot_be_read_is_named(cli, write):
    [document], stderr = convert_to_records(
        cli, write("a.docx", build_docx(CHUNK_BODY, chunk=("a.rtf", "{rtf}"))), status=1
    )
    assert document["text"] == "Resumen" and "word/a.rtf: this embedded part is not read" in stderr
