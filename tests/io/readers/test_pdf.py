"""A PDF's text, in reading order."""

from pathlib import Path

import pytest
from PIL import Image
from sample_files import FIRST, PARAGRAPHS, ReportPdf, convert_to_records, read_documents

FILES = Path(__file__).parent / "files"


@pytest.mark.parametrize("columns", [1, 2, 3])
@pytest.mark.parametrize(("align", "indent"), [("J", 0), ("L", 0), ("J", 6)])
def test_a_pdf_gives_its_paragraphs_and_pages(write, columns, align, indent):
    report = ReportPdf().add_text(PARAGRAPHS, columns, align, indent)
    [document] = read_documents(write("a.pdf", report.to_bytes()))
    assert document.text.split() == " ".join(PARAGRAPHS).split()
    paragraphs = document.text.split("\n\n")
    assert len(paragraphs) > 35 and all(paragraph.endswith(".") for paragraph in paragraphs)
    assert len(document.pages) == report.page_no() > 1 and document.pages[0] == 0 < document.pages[1]


def test_columns_drawn_across_the_page_under_a_title(write):
    report = ReportPdf(has_running_text=False)
    report.text(40, 30, "Un título que cruza las dos columnas de esta página de periódico")
    left = ["La alcaldesa firmó ayer el con-", "trato de la compañía que dirige"]
    right = ["el empresario Pau Ribas y García-", "Soler, según informó el diario."]
    for number, cells in enumerate(zip(left, right, strict=True)):
        for x, text in zip((20, 80), cells, strict=True):
            report.text(x, 45 + 5 * number, text)
    report.add_page()
    report.add_page()
    report.text(20, 45, FIRST)
    [document] = read_documents(write("a.pdf", report.to_bytes()))
    title, body = document.text.split("\n\n", 1)
    assert title.endswith("periódico") and document.meta == {"title": "a"}
    assert body.startswith(
        "La alcaldesa firmó ayer el contrato de la compañía que dirige el empresario Pau Ribas y García-Soler, según"
    )
    assert document.pages == (0, *[document.text.index(FIRST)] * 2)


def test_justified_lines_are_not_columns(write):
    report = ReportPdf(has_running_text=False)
    for number, line in enumerate(["La alcaldesa firmó ayer el contrato", "de la compañía, según informó el"]):
        for index, text in enumerate(line.split()):
            report.text(20 + 25 * index, 50 + 5 * number, text)
    assert read_documents(write("a.pdf", report.to_bytes()))[0].text == FIRST.removesuffix(" periódico.")


def test_a_page_on_its_side(write):
    report = ReportPdf(has_running_text=False)
    with report.rotation(90, 105, 148):
        report.text(20, 100, "La alcaldesa firmó ayer el contrato de la")
        report.text(20, 105, "compañía, según informó el periódico.")
    assert read_documents(write("a.pdf", report.to_bytes()))[0].text == FIRST


def test_scanned_pages_are_named(cli, write):
    assert (
        "OCR"
        in convert_to_records(cli, write("a.pdf", ReportPdf(has_running_text=False).add_scan().to_bytes()), status=2)[1]
    )
    stamped = ReportPdf(has_running_text=False).add_text(["Escaneado con una aplicación"]).add_scan()
    assert "OCR" in convert_to_records(cli, write("a.pdf", stamped.to_bytes()), status=2)[1]
    report = ReportPdf().add_text([FIRST])
    report.add_page()
    [document], stderr = convert_to_records(cli, write("a.pdf", report.add_scan().to_bytes()), status=1)
    assert document["text"] == FIRST and "page 2" in stderr and "OCR" in stderr


def draw_lines(report, lines, top=40):
    report.set_font_size(11)
    for number, line in enumerate(lines):
        report.text(20, top + 5 * number, line)


def test_a_running_header_may_hold_a_sentence(write):
    report, lines = (
        ReportPdf(has_running_text=False),
        [f"El juez citó al testigo {n} para que declare y" for n in range(60)],
    )
    for first in (0, 20, 40):
        draw_lines(report, ["JUZGADO DE INSTRUCCIÓN", "Diligencias previas 123/2024. Pieza separada."], top=23)
        draw_lines(report, lines[first : first + 20])
        report.add_page()
    assert read_documents(write("a.pdf", report.to_bytes()))[0].text == " ".join(lines)


@pytest.mark.parametrize(("end", "rest"), [("con-", "trato ayer."), ("contrato de", "Ribas ayer.")])
def test_a_footnote_stays_on_its_page_and_out_of_the_sentence(write, end, rest):
    report, note = ReportPdf(has_running_text=False), "Véase el informe."
    draw_lines(report, ["El juez declaró ayer.", "", f"La alcaldesa de la ciudad firmó por fin el {end}"])
    report.set_font_size(9)
    report.text(20, 240, note)
    report.add_page()
    draw_lines(report, [rest])
    [document] = read_documents(write("a.pdf", report.to_bytes()))
    sentence = f"La alcaldesa de la ciudad firmó por fin el {end} {rest}".replace("- ", "")
    assert document.text.split("\n\n") == ["El juez declaró ayer.", note, sentence]
    assert document.text[document.pages[1] :] == rest


def test_the_marks_of_notes_are_left_out(write):
    report = ReportPdf(has_running_text=False)
    report.write_html(
        "<p>Ribas<sup>1</sup> vendió 90 m<sup>2</sup> en 2024<sup>12</sup>, con el modelo A4.<sup>3</sup></p>"
    )
    assert read_documents(write("a.pdf", report.to_bytes()))[0].text == "Ribas vendió 90 m² en 2024, con el modelo A4."


@pytest.mark.parametrize("text", ["La jueza firmó.", "Ayer firmó.", "A los dos los citó."])
def test_a_large_first_letter(write, text):
    report = ReportPdf(has_running_text=False)
    report.set_font_size(30)
    report.text(12, 45, text[0])
    draw_lines(report, [" " + text[1:].strip()])
    assert read_documents(write("a.pdf", report.to_bytes()))[0].text == text


def test_narrow_justified_columns(write):
    report = ReportPdf(has_running_text=False)
    left = ["La alcaldesa de la ciudad", *["firmó ayer por fin"] * 4]
    right = ["el contrato de la compañía,", "según informó el periódico."]
    report.text(20, 45, left[0])
    for number, line in enumerate(left[1:], 1):
        for index, text in enumerate(line.split()):
            report.text(20 + index * (13 - number / 2), 45 + 5 * number, text)
    for number, line in enumerate(right):
        report.text(70, 45 + 5 * number, line)
    assert read_documents(write("a.pdf", report.to_bytes()))[0].text == " ".join(left + right)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("off-page-text", ["El juez firmó la orden."]),
        ("overprinted-bold", ["Mireia Bassa va cessar el gerent."]),
        ("separate-accents", ["Fermín Olalla firmó el contrato."]),
        (
            "two-column-table",
            [
                "Marta Ribas Soler votó a favor del plan.",
                "Luis Ferrer Gil votó en contra del plan.",
                "Elena Soto Ruiz se abstuvo en la votación.",
                "Jordi Casals Puig abandonó la sala de plenos.",
            ],
        ),
    ],
)
def test_text_is_read_as_displayed(name, expected):
    assert read_documents(FILES / f"{name}.pdf")[0].text.split("\n\n") == expected


def read_report(write, report):
    return read_documents(write("a.pdf", report.to_bytes()))[0].text


def test_covered_words_are_left_out_and_counted(cli):
    [document], stderr = convert_to_records(cli, FILES / "covered-name.pdf")
    assert document["text"] == "El testigo XXXXX acusó al alcalde."
    assert "left out 2 covered or invisible words on page 1" in stderr


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("cover", ["box", "highlight", "image", "white box", "white text", "none"])
def test_each_way_of_hiding_text(write, cover, rotation):
    import pypdfium2

    report = ReportPdf(has_running_text=False)
    box = (37.4, 41, 20.3, 5.5)
    if cover == "highlight":
        report.rect(*box, style="F")
    report.text(20, 45, "El testigo (")
    report.text(57.7, 45, ") acusó al alcalde.")
    report.set_text_color(255 if cover == "white text" else 0)
    report.text(37.8, 45, "Pedro Lanza")
    if cover.endswith("box"):
        report.set_fill_color(255 if cover == "white box" else 0)
        report.rect(*box, style="F")
    if cover == "image":
        report.image(Image.new("L", (8, 8), 0), *box)
    path = write("a.pdf", b"")
    with pypdfium2.PdfDocument(report.to_bytes()) as file:
        file[0].set_rotation(rotation)
        file.save(path)
    name = "PedroLanza" if cover == "none" else "" if cover.startswith("white") else "XXXXX"
    assert "".join(read_documents(path)[0].text.split()) == f"Eltestigo({name})acusóalalcalde."


def test_a_tight_box_hides_its_first_and_last_letters(write):
    report = ReportPdf(has_running_text=False)
    for index in range(20):
        x, y = 20 + index / 20, 50 + 8 * index
        report.text(x, y, "III Iñigo Gil vino.")
        report.rect(x + report.get_string_width("III "), y - 3.3, report.get_string_width("Iñigo Gil"), 4.3, style="F")
    assert read_report(write, report).split() == ["III", "XXXXX", "vino."] * 20


def test_light_text_on_a_dark_background_is_kept(write):
    report = ReportPdf(has_running_text=False)
    report.rect(10, 30, 190, 30, style="F")
    report.set_text_color(255)
    report.text(20, 45, FIRST)
    assert read_report(write, report) == FIRST


def test_an_ocr_layer_is_kept_where_the_scan_is_blank(write):
    report = ReportPdf(has_running_text=False).add_scan()
    report.text(20, 40, "Copia compulsada.")
    report.text_mode = "INVISIBLE"
    report.text(20, 80, FIRST)
    assert read_report(write, report).endswith(FIRST)


def test_speaker_headings_at_the_top_of_pages_are_kept():
    text = read_documents(FILES / "speaker-headings.pdf")[0].text
    assert text.count("El señor GARCÍA LÓPEZ:") == 2 and "\n\nEl señor GARCÍA LÓPEZ: Yo firmé el contrato." in text


@pytest.mark.parametrize("answer", ["No.", "Sí, señoría.", "No lo recuerdo.", "¿Cuándo?"])
@pytest.mark.parametrize("y", [265, 283])
def test_an_answer_at_the_bottom_of_two_pages_is_kept(write, answer, y):
    report = ReportPdf(has_running_text=False)
    for question in ("¿Cobró usted?", "¿Firmó el contrato?"):
        draw_lines(report, [question], top=y - 15)
        draw_lines(report, [answer], top=y)
        report.add_page()
    assert read_report(write, report).count(answer) == 2


def test_a_heading_that_recurs_in_the_body_is_not_a_running_header(write):
    report = ReportPdf(has_running_text=False)
    for topic in ("contrato", "informe", "pleno"):
        for top in (25, 120):
            draw_lines(report, ["PREGUNTA", "", "", f"Háblenos del {topic} número {top}."], top)
        report.add_page()
    assert read_report(write, report).count("PREGUNTA") == 6


def test_table_rows_with_wrapped_cells(write):
    rows = [
        ("Marta Ribas Soler, concejala de Urbanismo del pueblo", "votó a favor del plan y pidió que se revisara"),
        ("Luis Ferrer Gil", "votó en contra del plan que había presentado la alcaldesa"),
        ("Elena Soto Ruiz de la Fuente y Moreno", "se abstuvo"),
    ]
    report = ReportPdf(has_running_text=False)
    with report.table(rows, width=90, padding=(1, 4), text_align="LEFT", first_row_as_headings=False, line_height=5):
        pass
    assert read_report(write, report).split("\n\n") == [" ".join(row) for row in rows]


def test_short_lines_after_two_columns_follow_both(write):
    report = ReportPdf(has_running_text=False)
    draw_lines(report, ["La alcaldesa firmó ayer el", "contrato de la compañía que"])
    report.text(80, 40, "dirige el empresario Pau Ribas,")
    report.text(80, 45, "según informó el diario.")
    draw_lines(report, ["Fin del acta."], top=60)
    assert read_report(write, report).endswith(
        "que dirige el empresario Pau Ribas, según informó el diario.\n\nFin del acta."
    )


@pytest.mark.parametrize("end", ["col-", "col·-", "col·"])
def test_a_line_break_inside_a_geminated_l(write, end):
    report = ReportPdf(has_running_text=False)
    draw_lines(report, [f"Va agrair la {end}", "laboració."])
    assert read_report(write, report) == "Va agrair la col·laboració."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<b>PRIMERO.</b>La jueza firmó.", "PRIMERO. La jueza firmó."),
        ("Es <b>parcial</b>para él y para ella.", "Es parcial para él y para ella."),
        ("Vino el <i>vice</i>presidente.", "Vino el vicepresidente."),
    ],
)
def test_a_space_lost_after_emphasis_is_restored(write, html, expected):
    report = ReportPdf(has_running_text=False)
    report.write_html(f"<p>{html}</p>")
    assert read_report(write, report) == expected


def test_a_title_truncated_inside_an_emoji(write):
    report = ReportPdf(has_running_text=False).add_text([FIRST])
    report.set_title("Acta 😀")
    content = report.to_bytes()
    assert b"d83dde00" in content
    [document] = read_documents(write("a.pdf", content.replace(b"d83dde00", b"d83d    ")))
    assert (document.text, document.meta["title"]) == (FIRST, "Acta")


def test_published_rulings(data):
    documents = {Path(document.id).stem: document for document in read_documents(data / "rulings")}
    assert [len(document.pages) for document in documents.values()] == [11, 5, 4, 13]
    assert not any("JURISPRUDENCIA" in document.text or "XXXXX" in document.text for document in documents.values())
    assert "\n\nSEXTO. Costas.\n\n" in documents["ts_ruling"].text
