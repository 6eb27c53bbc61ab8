"""The registry of file formats. A format's module is imported only when it is used."""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass

from papeles.document import Document
from papeles.errors import FormatError, PapelesError
from papeles.files import Source
from papeles.files import get_extension as get_extension
from papeles.io.common import Writer, WriterOptions


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    reader: str | None = None  # a module under `papeles` with a function `read`
    writer: str | None = None  # and one with a class `Writer`
    signature: str | None = None  # matches the start of a file whose extension is unknown or ambiguous
    magic: bytes | None = None  # likewise, for a binary file
    fields: tuple[str, ...] | None = None  # of its documents' `meta`, if they are always the same
    spans: bool = False  # its roles are on spans, not on head words
    binary: bool = False  # must not be written to a terminal

    @property
    def is_treebank(self) -> bool:
        return str(self.reader).startswith("io.treebanks.")

    def read(self, source: Source) -> Iterator[Document | FormatError]:
        items = importlib.import_module(f"papeles.{self.reader}").read(source)
        return (_run_treebank_stages(item) for item in items) if self.is_treebank else items


def _run_treebank_stages(item: Document | FormatError) -> Document | FormatError:
    """No treebank format holds negation or referents, and its reader infers nothing."""
    from papeles.components.sentence_stages import run_sentence_stages

    return run_sentence_stages(item) if isinstance(item, Document) else item


_HTML_SIGNATURE, _PAGE_FIELDS = r"(?i)<(!doctype html|html)", ("title", "url", "date")
_MAIL_SIGNATURE = r"(Return-Path|Received|Delivered-To|Message-I[Dd]|MIME-Version): |From: .*@.*\n[\w-]+: "
_MAIL_FIELDS = ("title", "from", "to")
# Android's `5/3/26, 10:02 - ` and iOS's `[5/3/26, 10:02:33] `
WHATSAPP_TIMESTAMP = (
    r"[\ufeff\u200e]*(?P<bracket>\[)?(?P<date>\d{1,4}[/.-]\d\d?[/.-]\d{1,4}),?\s(?:a l[ae]s?\s)?"
    r"(?P<time>\d\d?[:.]\d\d(?:[:.]\d\d)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?)(?(bracket)\]|\s[-–])\s"
)
_WHATSAPP_SIGNATURE = rf"(?={WHATSAPP_TIMESTAMP})(.*\n){{0,20}}?.*\d:\d\d.{{0,12}}[-–\]]\s[^:\n]{{1,80}}:\s"
_ALL_FORMATS = (
    Format("text", (".text", ".txt"), "io.readers.text", "io.writers.terminal", fields=()),
    Format("jsonl", (".jsonl", ".ndjson", ".json"), "io.readers.json", "io.jsonl", r'(\[\s*)?\{\s*"'),
    Format("json", (), "io.readers.json"),
    Format("csv", (".csv", ".tsv"), "io.readers.csv", "io.writers.csv"),
    Format("parquet", (".parquet",), "io.readers.parquet", "io.writers.parquet", magic=b"PAR1", binary=True),
    Format("xlsx", (".xlsx",), "io.readers.sheets", "io.writers.excel", magic=rb"PK\x03\x04.*xl/", binary=True),
    Format("xls", (".xls", ".xlsb", ".xlsm"), "io.readers.sheets"),
    Format("ods", (".ods",), "io.readers.sheets", magic=rb"PK\x03\x04.*opendocument\.spreadsheet"),
    Format("pdf", (".pdf",), "io.readers.pdf", magic=b"%PDF-", fields=("title",)),
    Format("docx", (".docx",), "io.readers.word", magic=rb"PK\x03\x04.*word/", fields=("title",)),
    Format(
        "html", (".html", ".htm", ".xhtml"), "io.readers.web", "io.writers.html", _HTML_SIGNATURE, fields=_PAGE_FIELDS
    ),
    Format("mhtml", (".mhtml", ".mht"), "io.readers.web", fields=_PAGE_FIELDS),
    Format("markdown", (".md", ".markdown"), "io.readers.markdown"),
    Format("eml", (".eml",), "io.readers.mail", signature=_MAIL_SIGNATURE, fields=_MAIL_FIELDS),
    Format("mbox", (".mbox",), "io.readers.mail", signature=r"From \S* .*\d:\d\d.*\n[\w-]+: ", fields=_MAIL_FIELDS),
    Format("whatsapp", (), "io.readers.whatsapp", signature=_WHATSAPP_SIGNATURE, fields=("from", "time")),
    Format("srt", (".srt",), "io.readers.subtitles", signature=r"\d+\s+[\d:,]+ --> \d", fields=("title",)),
    Format("vtt", (".vtt",), "io.readers.subtitles", signature=r"WEBVTT\s", fields=("title",)),
    Format("ancora", (".xml",), "io.treebanks.ancora", signature=r"<(\?xml|article|sentence)"),
    Format("cess", (".tbf",), "io.treebanks.cess", signature=r"\(\s*\(\s*S\b|\(S[\s.*]\S*\s*\("),
    Format(
        "conll09",
        (".conll09", ".conll"),
        "io.treebanks.conll09",
        "io.treebanks.conll09",
        r"(#.*\n\s*+)*+1([ \t]+\S+){7}([ \t]+(\d+|_)){2}([ \t]+\S+){2}[ \t]+[Y_]|1(\t[^\t\n]+){4,}\n2\t",
    ),
    Format(
        "conllu", (".conllu", ".conllup"), "io.treebanks.conllu", "io.treebanks.conllu_output", r"# *global\.columns"
    ),
    Format(
        "semeval07",
        (".semeval07", ".semeval"),
        "io.treebanks.semeval07",
        "io.treebanks.semeval07",
        r"\S+([ \t]+[*-]){2}([ \t]+\S+){2}[ \t]+\(\S*\*",
        spans=True,
    ),
    Format(
        "props",
        (".props",),
        "io.treebanks.props",
        "io.treebanks.props",
        r"(\S+([ \t]+(\([\w-]+)*\*\)*)+[ \t]*\n){2}",
        spans=True,
    ),
    Format(
        "sqlite", (".db", ".sqlite", ".sqlite3"), "store.reader", "store.writer", magic=b"SQLite format 3", binary=True
    ),
)
FORMATS = {entry.name: entry for entry in _ALL_FORMATS}
READABLE = tuple(entry.name for entry in _ALL_FORMATS if entry.reader)
WRITABLE = tuple(entry.name for entry in _ALL_FORMATS if entry.writer)
SPAN_FORMATS = tuple(entry.name for entry in _ALL_FORMATS if entry.spans)
EXTENSIONS = {suffix: entry.name for entry in _ALL_FORMATS for suffix in entry.extensions}
OUTPUT_EXTENSIONS = {suffix: name for suffix, name in EXTENSIONS.items() if name in WRITABLE}


def writer(name: str, options: WriterOptions) -> Writer:
    if name not in WRITABLE:
        raise PapelesError(f"cannot write {name!r}; choose from {', '.join(WRITABLE)}")
    return importlib.import_module(f"papeles.{FORMATS[name].writer}").Writer(options)
