"""Stream the documents of files, directories and standard input, and report whatever is not read."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from csv import Error as CsvError
from dataclasses import dataclass, replace
from gzip import BadGzipFile
from pathlib import Path
from typing import Any

from papeles.document import Document
from papeles.errors import MAX_DOCUMENT_CHARACTERS, FormatError, PapelesError, ReaderError, describe_error
from papeles.files import ReadSession, Source, spool_to_file
from papeles.io.directories import DirectoryWalker, format_path
from papeles.io.readers.stated_dates import add_stated_date
from papeles.io.recognition import ADVICE, detect_format, is_own_output
from papeles.io.registry import EXTENSIONS, FORMATS, READABLE, Format

MAX_COLUMNS = 1000
_FORMATS_WITH_HEADERS = ("text", "pdf", "docx", "markdown", "html", "mhtml")
_MAX_BUFFERED_BYTES = 1 << 22
_TREEBANK_NOTES = re.compile("README|LICEN|COPYRIGHT|COPYING|CONTRIBUTING", re.IGNORECASE)

type OnError = Callable[[FormatError], None]


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    date_column: str | None = None
    use_stated_dates: bool = True  # date a document that has no date field from its header or URL


@contextmanager
def _translate_errors(source: Source) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        with source.open_binary() as stream:
            lines = enumerate(stream, 1)
            line = next((n for n, raw in lines if "\ufffd" in raw.decode(source.encoding, "replace")), 1)
        raise source.make_encoding_error(f"{source.name}:{line}") from error
    except (BadGzipFile, EOFError, zlib.error) as error:
        raise FormatError(f"{source.name}: damaged gzip file ({error})") from error
    except (OSError, CsvError) as error:
        raise FormatError(f"{source.name}: {getattr(error, 'strerror', None) or error}") from error


def _check_document(document: Document, source: Source, file_format: Format) -> Document | FormatError:
    if len(document.text) > MAX_DOCUMENT_CHARACTERS:
        return FormatError(f"{source.name}: {document.id} is over {MAX_DOCUMENT_CHARACTERS:,} characters; split it")
    if "Ã" in document.text and vars(source).get("encoding") == "cp1252" and re.search("[a-z]Ã", document.text):
        error = FormatError(
            f"{source.name}: document {document.id!r} is damaged UTF-8; --encoding utf-8 finds the line"
        )
        if file_format.is_treebank:
            raise error
        return error
    return document


class Inputs:
    """Files, directories and `-`. Use it in a `with` block; within it, the documents can be read more than once."""

    def __init__(self, paths: Iterable[str | Path], options: ReadOptions | None = None) -> None:
        self.paths, self.options = [Path(path) for path in paths], options or ReadOptions()
        self.sources: list[Source] = []
        self._errors: list[FormatError] = []  # about the files that cannot be read
        self._formats: dict[Path, str] = {}
        self._session, self._exit_stack = ReadSession(), ExitStack()
        if self.options.format not in (None, *READABLE):
            raise PapelesError(f"cannot read {self.options.format!r}; choose from {', '.join(READABLE)}")
        try:
            "".encode(self.options.encoding or "utf-8")
        except LookupError as error:
            raise PapelesError(f"there is no encoding named {self.options.encoding!r}") from error

    def __enter__(self) -> Inputs:
        for path in self.paths:
            if str(path) != "-" and not path.exists():
                raise PapelesError(f"{format_path(path)}: no such file or folder")
        walker = DirectoryWalker(self._session)
        self._session.has_several_files = len(self.paths) > 1 or any(path.is_dir() for path in self.paths)
        for path in self.paths:
            if path.is_dir():
                self.sources += self._list_directory(path, walker)
            elif str(path) == "-" or not path.is_file():
                copy = self._exit_stack.enter_context(spool_to_file(path))
                self.sources.append(self._create_source(copy, "<stdin>" if str(path) == "-" else format_path(path)))
            elif self._is_own_table(source := self._create_source(path, format_path(path))):
                advice = "give it the original files, or its JSON Lines"
                self._errors.append(FormatError(f"{source.name}: this is papeles' own output; {advice}"))
            else:
                self.sources.append(source)
        if self.paths and not self.sources and not self._errors:
            raise PapelesError(f"{format_path(self.paths[0])}: no files to read")
        return self

    def __exit__(self, *error: object) -> None:
        self._exit_stack.close()

    def _create_source(self, path: Path, name: str) -> Source:
        options = self.options
        columns = options.text_column, options.id_column, options.date_column
        return Source(path, name, options.encoding, *columns, self._session)

    def _is_own_table(self, source: Source) -> bool:
        """An output table or page of papeles is not an input, unless an option says how to read it."""
        if self.options.format or self.options.text_column:
            return False
        with suppress(FormatError), _translate_errors(source):
            name = EXTENSIONS.get(source.extension, "text")
            return name not in ("jsonl", "text", "sqlite") and is_own_output(source, name)
        return False

    def _log_left_out(self, source: Source, cause: str) -> None:
        self._session.log_once(f"left out {source.name}: {cause}")

    def _list_directory(self, directory: Path, walker: DirectoryWalker) -> list[Source]:
        """Return the sources to read. papeles' own JSON Lines are read only if there is nothing else."""
        entries = list(walker.iter_files(directory))
        self._errors += [entry for entry in entries if isinstance(entry, FormatError)]
        sources = [self._create_source(entry, format_path(entry)) for entry in entries if isinstance(entry, Path)]
        readable, analysed = [], []
        for source in self._filter_by_format_option(sources):
            try:
                name = self.options.format or self._get_format_in_directory(source)
                with _translate_errors(source):
                    is_output = is_own_output(source, name)
                if is_output and name == "jsonl":
                    analysed.append(source)
                elif is_output:
                    self._log_left_out(source, "it is papeles' own output")
                else:
                    self.get_format(source)
                    readable.append(source)
            except FormatError as error:
                self._errors.append(error)
        readable = self._drop_treebank_extras(readable)
        for source in analysed if readable else ():
            self._log_left_out(source, "it is papeles' own output; to read it too, name it as an input")
        return readable or analysed

    def _filter_by_format_option(self, sources: list[Source]) -> list[Source]:
        """With `--from`, keep only the files with that format's extension, if there are any."""
        matching = [source for source in sources if EXTENSIONS.get(source.extension, "") == self.options.format]
        others = [source.name for source in sources if EXTENSIONS.get(source.extension) != self.options.format]
        if matching and others:
            remainder = f" and {len(others) - 1} more" * (len(others) > 1)
            self._session.log_once(f"left out {others[0]}{remainder}: not {self.options.format}")
        return matching or sources

    def _get_format_in_directory(self, source: Source) -> str:
        """A program or a log is text too, so only a file with no extension is recognised by its content alone."""
        suffix = source.extension
        if suffix in EXTENSIONS and EXTENSIONS[suffix] not in READABLE:
            return EXTENSIONS[suffix]
        if re.fullmatch(r"\.[a-z]\w{0,7}", suffix) and suffix not in EXTENSIONS and suffix not in ADVICE:
            raise FormatError(f"{source.name}: {suffix} is not a known format; if it is text, name it as an input")
        return self.get_format(source)

    def _is_treebank(self, source: Source) -> bool:
        return FORMATS[self.get_format(source)].is_treebank

    def _drop_treebank_extras(self, sources: list[Source]) -> list[Source]:
        """Leave out a treebank's README, and a treebank that is an earlier parse of a text in `sources`."""
        if not any(map(self._is_treebank, sources)):
            return sources
        causes = {s.path: "it is about the treebank" for s in sources if _TREEBANK_NOTES.match(s.path.name)}
        texts = {self._read_prefix(s): s.name for s in sources if s.path not in causes and not self._is_treebank(s)}
        texts.pop("", None)
        for source in filter(self._is_treebank, sources) if texts else ():
            prefix = self._read_prefix(source)
            for other, name in texts.items() if prefix else ():
                if other.startswith(prefix) or prefix.startswith(other):
                    causes.setdefault(source.path, f"it is a parse of {name}; to read it too, name it as an input")
        for source in sources:
            if source.path in causes:
                self._log_left_out(source, causes[source.path])
        return [source for source in sources if source.path not in causes]

    def _read_prefix(self, source: Source) -> str:
        """Return the first letters and digits of the first document."""
        with suppress(FormatError):
            for item in self._read(replace(source, session=ReadSession(logged_topics=self._session.logged_topics))):
                if isinstance(item, Document):
                    return re.sub(r"[\W_]", "", item.text[:200])[:40]
        return ""

    def get_format(self, source: Source) -> str:
        if source.path not in self._formats:
            with _translate_errors(source):
                self._formats[source.path] = self.options.format or detect_format(source)
        if (name := self._formats[source.path]) not in READABLE:
            raise FormatError(f"{source.name}: {name} cannot be read; export its texts as CSV")
        return name

    def estimate_character_count(self) -> int | None:
        """Estimate the text's length for a progress bar, where the files' sizes tell it."""
        is_plain = all(
            EXTENSIONS.get(source.path.suffix.lower()) in ("text", "csv", "jsonl") for source in self.sources
        )
        return sum(source.path.stat().st_size for source in self.sources) if is_plain else None

    def _read(self, source: Source) -> Iterator[Document | FormatError]:
        file_format, is_empty = FORMATS[self.get_format(source)], True
        with _translate_errors(source):
            for item in file_format.read(source):
                is_empty = is_empty and isinstance(item, Document) and not item.text.strip() and not item.sentences
                if isinstance(item, Document) and self.options.use_stated_dates:
                    item = add_stated_date(item, source, may_have_header=file_format.name in _FORMATS_WITH_HEADERS)
                yield _check_document(item, source, file_format) if isinstance(item, Document) else item
        if is_empty:
            self._session.log_once(f"{source.name} holds no text")

    def _read_atomically(self, source: Source) -> Iterable[Document | FormatError]:
        """Raise any error before the first document, so that no treebank is read in part."""
        if source.path.stat().st_size < _MAX_BUFFERED_BYTES:
            return list(self._read(source))
        sum(1 for _ in self._read(source))
        return self._read(source)

    def _read_items(self, source: Source) -> Iterator[Document | FormatError]:
        """If there are other files to read, an error about a whole file is yielded, not raised."""
        if len(self.sources) + len(self._errors) == 1:
            yield from self._read(source)
            return
        try:
            yield from self._read_atomically(source) if self._is_treebank(source) else self._read(source)
        except FormatError as error:
            yield error
        except PapelesError:
            raise
        except Exception as error:
            failure = ReaderError(f"{source.name}: {describe_error(error)}")
            failure.__cause__ = error
            yield failure

    def documents(self, on_error: OnError | None = None) -> Iterator[Document]:
        """Stream the documents. The error for one that is skipped goes to `on_error`, or is raised without it."""
        self._session.ids.clear()
        for items in (self._errors, *map(self._read_items, self.sources)):
            for item in items:
                if isinstance(item, Document):
                    yield item
                elif on_error:
                    on_error(item)
                else:
                    raise item

    def read_metas(self) -> Iterator[Mapping[str, Any]]:
        """Yield each document's `meta`, for the columns of an output table, or a sample if its format fixes them."""
        names: set[str] = set()
        session = replace(self._session, needs_text=False, ids=set())
        for source in self.sources:
            for meta in self._read_source_metas(replace(source, session=session)):
                names.update(meta)
                if len(names) > MAX_COLUMNS:
                    raise PapelesError(
                        f"{source.name}: the input has over {MAX_COLUMNS:,} columns or field names, the limit for an "
                        "output table; remove some, or write JSON Lines"
                    )
                yield meta

    def _read_source_metas(self, source: Source) -> Iterator[Mapping[str, Any]]:
        with suppress(FormatError), _translate_errors(source):  # `documents` reports it
            file_format = FORMATS[self.get_format(source)]
            if file_format.fields is not None:
                yield dict.fromkeys(file_format.fields, "text")
            else:
                yield from (item.meta for item in file_format.read(source) if isinstance(item, Document))
