"""Small workbooks, PDF, Word files and pages, and functions that read them."""

import datetime
import io
import json

import docx
import xlsxwriter
from fpdf import FPDF
from PIL import Image

import papeles

FIRST = "La alcaldesa firmó ayer el contrato de la compañía, según informó el periódico."
SECOND = "El juez citó a los tres concejales para que declaren el próximo lunes en Valencia."
PARAGRAPHS = [f"{FIRST} El expediente {n} pasó a Marta Ribas y al Tribunal Supremo. {SECOND}" for n in range(40)]
DAY = datetime.date(2024, 3, 5)
PAGE = f"""<!DOCTYPE html><html><head><title>Firma del contrato</title>
<link rel="canonical" href="https://example.org/contrato"><meta property="article:published_time" content="{DAY}">
</head><body><nav><a href="/">Portada</a></nav><article><h1>Firma del contrato</h1><img src="a.png">
<p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1]}</p></article><footer>Aviso legal 2019</footer></body></html>"""


def read_documents(path, **options):
    return list(papeles.read_documents(path, **options))


def read_texts(path, **options):
    return [document.text for document in read_documents(path, **options)]


def convert_to_records(cli, *arguments, status=0):
    result = cli("convert", *arguments, "--to", "jsonl", status=status)
    return [json.loads(line) for line in result.out.splitlines()], result.err


def build_workbook(sheets, top_left=(0, 0)):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(top_left[0] + number, top_left[1], row)
    return stream.getvalue()


def build_plain_docx(*paragraphs):
    file, stream = docx.Document(), io.BytesIO()
    for paragraph in paragraphs:
        file.add_paragraph(paragraph)
    file.save(stream)
    return stream.getvalue()


class ReportPdf(FPDF):
    def __init__(self, has_running_text=True):
        super().__init__()
        self.has_running_text = has_running_text
        self.set_font("Times", size=11)
        self.add_page()

    def header(self):
        if self.has_running_text:
            self.cell(text=f"Boletín Oficial de la Provincia, hoja {self.page_no()}")
            self.ln(12)

    def footer(self):
        if self.has_running_text:
            self.text(100, 288, f"Página {self.page_no()}")
            with self.rotation(90, 206, 200):
                self.text(206, 200, "Verificable en la sede electrónica")

    def add_text(self, paragraphs, columns=1, align="J", indent=0):
        with self.text_columns(ncols=columns, gutter=6, text_align=align, line_height=1.3) as flow:
            for text in paragraphs:
                with flow.paragraph(bottom_margin=0 if indent else 4, first_line_indent=indent) as paragraph:
                    paragraph.write(text)
        return self

    def add_scan(self):
        self.image(Image.new("L", (8, 8), 200), 10, 30, 190, 240)
        return self

    def to_bytes(self):
        return bytes(self.output())


ROWS = [["ID", "Fecha", "Titular", "Texto"], [1, DAY, "Firma", FIRST], [2, "6/3/2024", None, SECOND]]
