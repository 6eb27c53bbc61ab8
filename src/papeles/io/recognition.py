"""Detect a file's format, and whether papeles wrote it."""

import re
import zipfile
import zlib

from papeles.errors import FormatError, require
from papeles.files import Source
from papeles.io.readers.csv import is_table
from papeles.io.registry import EXTENSIONS, FORMATS

_AMBIGUOUS_EXTENSIONS = (".txt", ".conll")  # the shared tasks used these for everything
_START_BYTES = 1 << 14
_ADVICE_BY_EXTENSIONS = {
    ".doc .odt .rtf .pages": "save it as .docx or PDF",
    ".ppt .pptx .odp .epub": "save it as PDF",
    ".numbers": "save it as .xlsx",
    ".zip .rar .7z .tar .tgz .bz2 .xz": "unpack it first",
    ".jpg .jpeg .png .tif .tiff .heic .gif .webp": "if it shows text, run OCR on it first",
}
ADVICE = {suffix: advice for suffixes, advice in _ADVICE_BY_EXTENSIONS.items() for suffix in suffixes.split()}

_OWN_STARTS = {
    "jsonl": re.compile(rb'\A\{"schema":\d+,"model":'),
    "sqlite": re.compile(rb"\ASQLite format 3\0.{52}ppls", re.DOTALL),  # the database's application id
    "html": re.compile(rb'<meta name="generator" content="papeles">|<title>Who did what to whom</title>'),
    "text": re.compile(
        rb"(?m)^  (?:[A-Z]+ )?\S+ \(.+\r?\n    arg[0-4ML](?:-\w+)? |\A(?:id +(?:who|said_by)|Source +verb|name +type)  "
    ),
}
_OWN_HEADINGS = (  # enough headings to distinguish each output table from a user's
    {"sentence", "lemma", "predicate", "sentence_start"},
    {"said_by", "quote", "direct"},
    {"name", "mentions", "first_date", "ids"},
    {"Source", "Target", "Weight", "ids"},
)


def detect_format(source: Source) -> str:
    """Return the format that the extension declares or, failing that, the one that the content shows."""
    suffix = source.extension
    if suffix in ADVICE:
        raise FormatError(f"{source.name}: papeles does not read {suffix} files; {ADVICE[suffix]}")
    if suffix in EXTENSIONS and suffix not in _AMBIGUOUS_EXTENSIONS:
        return EXTENSIONS[suffix]
    raw = source.read_start(_START_BYTES)
    if binary := next((f.name for f in FORMATS.values() if f.magic and re.match(f.magic, raw, re.DOTALL)), None):
        return binary
    with source.open_text(keep_bad_bytes=True) as stream:
        start = stream.read(_START_BYTES).lstrip()
    name = _match_signature(start)
    first_row = next((line.split("\t") for line in start.splitlines() if not line.startswith("#")), [])
    if len(first_row) >= 10 and re.fullmatch(r"[01][-.\d]*", first_row[0]):  # CoNLL-U has HEAD where 2009 has FEAT
        name = "conllu" if len(first_row) == 10 or first_row[6].isdecimal() or first_row[0] != "1" else "conll09"
    has_prose_cell = len(first_row) > 1 and any(cell.count(" ") > 6 for cell in first_row)
    if name and not (has_prose_cell and name in ("conllu", "conll09")):
        return name
    if suffix != ".conll" and (is_table(source) or (source.text_column and not source.session.has_several_files)):
        return "csv"
    return EXTENSIONS.get(suffix, "text")


def _match_signature(start: str) -> str | None:
    return next((f.name for f in FORMATS.values() if f.signature and re.match(f.signature, start)), None)


def _read_header(source: Source, name: str) -> bytes:
    with source.open_binary() as stream:
        if name == "parquet":
            return " ".join(require("pyarrow.parquet", "tables").read_schema(stream).names).encode()
        if name == "csv":
            return stream.readline(_START_BYTES)
        with zipfile.ZipFile(stream) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
            return sheet.read(_START_BYTES).partition(b"</row>")[0]


def is_own_output(source: Source, name: str) -> bool:
    if name in _OWN_STARTS:
        return bool(_OWN_STARTS[name].search(source.read_start(_START_BYTES)))
    if name not in ("csv", "parquet", "xlsx"):
        return False
    try:
        words = set(re.findall(r"\w+", _read_header(source, name).decode("latin-1")))
    except ValueError, KeyError, zipfile.BadZipFile, zlib.error, RuntimeError:  # its reader reports the error
        return False
    return any(headings <= words for headings in _OWN_HEADINGS)
