"""What `papeles.load` returns: a system and the stages after it, over whole documents."""

import datetime
import gc
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import batched, repeat
from pathlib import Path

from msgspec.structs import replace

from papeles.components.clitics import CLITICS
from papeles.components.dates import DATES
from papeles.components.event_types import EVENT_TYPES
from papeles.components.layer_removal import remove_layers
from papeles.components.sentence_stages import run_sentence_stages
from papeles.components.stage import Stage
from papeles.document import Document, Layer, Sentence
from papeles.errors import ForeignTextWarning, FormatError, PapelesError, describe_document
from papeles.shards import iter_shards
from papeles.systems.base import System
from papeles.systems.linker import Linker
from papeles.systems.stage import SystemStage
from papeles.systems.ud_input import UDInput
from papeles.text.calendar import read_date
from papeles.text.normalization import normalize_document
from papeles.text.offsets import shift_spans

DOCUMENT_STAGES: tuple[Stage, ...] = (EVENT_TYPES, DATES)  # after the link model, in order
_LAYER_ORDER = (Layer.NAMES | Layer.NOUNS, Layer.ENTITIES, Layer.ATTRIBUTION, Layer.FACTUALITY, Layer.DATES)
_PACKAGE_DIRECTORY = str(Path(__file__).parent)
_LABEL_BATCH_SIZE = 600  # sentences
_BASE_LAYERS = Layer.PREDICATES | Layer.ROLES | Layer.ELLIPSIS
_LAYERS_BY_NAME = {
    "roles": _BASE_LAYERS,
    **{str(layer.name).lower(): layer for layer in ~_BASE_LAYERS},
    "all": ~Layer.NONE,
}

type Layers = str | Iterable[str] | Layer
type Outcome = Document | Exception
type Date = datetime.date | str | None


def parse_layers(layers: Layers) -> Layer:
    """Parse `"roles"`, `"names,nouns"` or `["names", "nouns"]`. Trees and verbs' roles are always included."""
    if isinstance(layers, Layer):
        return layers | _BASE_LAYERS
    parsed = _BASE_LAYERS
    for name in layers.split(",") if isinstance(layers, str) else layers:
        if (layer := _LAYERS_BY_NAME.get(name.strip().lower())) is None:
            raise PapelesError(f"there is no layer {name!r}; choose from {', '.join(_LAYERS_BY_NAME)}")
        parsed |= layer
    return parsed


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """A shard makes many small objects and no cycles, so collecting meanwhile only rescans the model's tables."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Pipeline:
    def __init__(self, system: System, language: str | None = None, layers: Layers = "all", nouns: bool = True) -> None:
        self.system, self.system_stage = system, SystemStage(system, language)
        self.ud_input = UDInput(self.system_stage)
        self.linker = Linker(system)
        self.layers = requested = parse_layers(layers)
        for index, layer in enumerate(_LAYER_ORDER):  # a layer refers to those before it
            if any(later & requested for later in _LAYER_ORDER[index + 1 :]):
                self.layers |= layer
        self.layers = self.layers if nouns else self.layers & ~Layer.NOUNS
        self.stages = [stage for stage in DOCUMENT_STAGES if stage.gives & self.layers]
        self._arguments = (system, language, requested, nouns)

    def __reduce__(self) -> tuple[type, tuple[System, str | None, Layer, bool]]:
        return Pipeline, self._arguments

    def __call__(self, text: str | Document, date: Date = None) -> Document:
        """Analyse one text. `date` is when it was written, from which `ayer` and the like are resolved."""
        [shard] = iter_shards([make_document(text, date)])
        [document] = self.analyse(shard)
        _warn_if_foreign(document, "the text")
        return document

    def pipe(self, texts: Iterable[str | Document], dates: Iterable[Date] | None = None) -> Iterator[Document]:
        """Analyse texts or documents lazily, in order. An error is raised after the documents before it are given."""
        if isinstance(texts, str | Document):
            raise TypeError("pipe takes many texts; for one, call nlp(text)")
        if hasattr(texts, "columns") or isinstance(texts, Mapping):
            raise TypeError(
                'pipe takes texts, not a table or a dictionary; pass the texts\' column, as in table["text"]'
            )
        if isinstance(dates, str | datetime.date):
            raise TypeError("dates takes a date for each text")
        pairs = zip(texts, repeat(None)) if dates is None else zip(texts, dates, strict=True)
        documents = (make_document(text, date, f"item {index}: ") for index, (text, date) in enumerate(pairs))
        return (_unwrap_outcome(outcome) for outcome in self.iter_outcomes(documents))

    def label(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Analyse sentences that have their tokens, such as those from `papeles.read`, each on its own."""
        for batch in batched(sentences, _LABEL_BATCH_SIZE, strict=False):
            shard = [Document(sentence.text, (shift_spans(sentence, -sentence.start),)) for sentence in batch]
            for sentence, document in zip(batch, self.analyse(shard, sentence_level=True), strict=True):
                yield shift_spans(document.sentences[0], sentence.start)

    def iter_outcomes(self, documents: Iterable[Document]) -> Iterator[Outcome]:
        """Yield each document's analysis, or its exception with a note that names the document."""
        pairs = (pair for shard in iter_shards(documents) for pair in zip(shard, self.analyse_each(shard), strict=True))
        for index, (document, outcome) in enumerate(pairs):
            if isinstance(outcome, Exception):
                outcome.add_note(f"while analysing {describe_document(document, f'item {index}')}")
            else:
                _warn_if_foreign(outcome, f"item {index}")
            yield outcome

    def analyse_each(self, shard: Sequence[Document]) -> Sequence[Outcome]:
        """Analyse `shard`, giving the exception in place of a document that fails, so that the rest are finished."""
        try:
            return self.analyse(shard)
        except Exception as error:
            if isinstance(error, PapelesError | OSError) and not isinstance(error, FormatError):
                raise  # the model, the options or the machine are at fault
            if len(shard) == 1:
                return [error]
        return [outcome for document in shard for outcome in self.analyse_each([document])]

    @_pause_garbage_collection()
    def analyse(self, shard: Sequence[Document], sentence_level: bool = False) -> list[Document]:
        """Normalize, analyse and map back: the one path that the library, the command, its workers and spaCy take.

        With `sentence_level`, the document stages are not run, and a sentence with marked predicates gets no others.
        """
        try:
            normalized = [normalize_document(document) for document in shard]
            analysed = self._run_stages([item.document for item in normalized], sentence_level)
            return [item.restore_original(document) for item, document in zip(normalized, analysed, strict=True)]
        except StopIteration as error:  # a caller's `map` would take it for the end of the input
            raise RuntimeError("a stage raised StopIteration") from error

    def _run_stages(self, shard: Sequence[Document], sentence_level: bool) -> list[Document]:
        """Every offset in here counts into the normalized text."""
        inputs = self.ud_input.merge_words(shard)
        parses = self.system_stage(inputs, with_nouns=not sentence_level)
        documents = []
        for given, document, document_parses in zip(shard, inputs, parses, strict=True):
            sentences = tuple([parse.sentence for parse in document_parses])
            document = replace(document, sentences=sentences, model=self.system.name, entities=(), quotes=())
            document = run_sentence_stages(document)
            if not sentence_level:  # links are found whatever the layers, as they give infinitives their subjects
                document = self.linker(CLITICS(document), document_parses)
                document_parses.clear()  # frees a long document's vectors
                for stage in self.stages:
                    document = stage(document)
            documents.append(self.ud_input.restore_words(remove_layers(document, ~self.layers), given))
        return documents


def _unwrap_outcome(outcome: Outcome) -> Document:
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def _warn_if_foreign(document: Document, default_name: str) -> None:
    if document.foreign:
        warnings.warn(ForeignTextWarning.for_document(document, default_name), skip_file_prefixes=(_PACKAGE_DIRECTORY,))


def make_document(text: str | Document, date: Date = None, error_prefix: str = "") -> Document:
    """Validate what a user passed as a text and its date."""
    if not isinstance(text, str | Document):
        is_missing = text is None or type(text).__name__ == "NAType" or (isinstance(text, float) and text != text)
        actual = "a missing value; drop it, or fill it with an empty text" if is_missing else type(text).__name__
        raise TypeError(f"{error_prefix}expected a text, not {actual}")
    document = Document(text) if isinstance(text, str) else text
    try:
        document.text.encode()
        if date is not None or document.date is not None:
            document = replace(document, date=read_date(date) or read_date(document.date))
    except UnicodeEncodeError as error:
        raise FormatError(
            f"{error_prefix}the text has an undecoded byte or half a character at offset {error.start}"
        ) from error
    except FormatError as error:
        raise FormatError(f"{error_prefix}{error}") from None
    return document
