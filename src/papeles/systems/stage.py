"""The system's stage: trees and frames for whole documents, with the built-in model to supply what the input lacks."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple, cast

from msgspec.structs import replace

from papeles.document import Document, Frame, Layer, Sentence
from papeles.errors import FormatError, PapelesError
from papeles.jit import record_input_size
from papeles.shards import group_by_size
from papeles.syntax.ellipsis import insert_elliptic_tokens, remove_elliptic_tokens
from papeles.syntax.frames import remove_nominal_frames
from papeles.syntax.ud.conversion import convert_to_ud
from papeles.syntax.ud.scheme import ANCORA, UD
from papeles.systems import open_system
from papeles.systems.base import Parse, System
from papeles.text.sentences import split_passages

if TYPE_CHECKING:
    from papeles.systems.neural.system import NeuralSystem

_SENTENCES_PER_PASSAGE = 100


class _Passage(NamedTuple):
    """A part of one document: raw text that starts at `offset`, or sentences that have their tokens."""

    document: int  # its index in the batch
    text: str
    offset: int
    sentences: Sequence[Sentence] = ()


def _iter_passages(documents: Sequence[Document]) -> Iterator[_Passage]:
    for index, document in enumerate(documents):
        for first in range(0, len(document.sentences), _SENTENCES_PER_PASSAGE):
            sentences = document.sentences[first : first + _SENTENCES_PER_PASSAGE]
            yield _Passage(index, document.text[sentences[0].start : sentences[-1].end], sentences[0].start, sentences)
        if not document.sentences:
            yield from (
                _Passage(index, document.text[start:end], start) for start, end in split_passages(document.text)
            )


def _strip_annotations(sentence: Sentence) -> Sentence:
    """Keep only the tokens, tree and marked verbs, so that no input annotation is output as a prediction."""
    frames = [
        Frame(f.text, f.start, f.end, f.token, f.lemma, verb=f.lemma) for f in remove_nominal_frames(sentence).frames
    ]
    layers = sentence.layers & (Layer.PREDICATES | Layer.ELLIPSIS)
    return replace(sentence, frames=tuple(frames), layers=layers, names=())


class SystemStage:
    def __init__(self, system: System, language: str | None = None) -> None:
        self.system, self.language = system, language and language.lower()
        self.is_neural = system.file.manifest.system == "neural"
        corpus = system.file.manifest.corpus
        self.scheme = corpus.scheme or (ANCORA if corpus.elliptic else None)  # only its treebanks have such tokens
        languages = system.file.manifest.settings.get("languages")
        if self.language and languages and self.language not in languages:
            raise PapelesError(f"the model {system.name} knows {' and '.join(languages)}, not {language!r}")

    @cached_property
    def parser(self) -> NeuralSystem:
        """The system that supplies tokens, tags and trees where the input lacks them."""
        parser = cast("NeuralSystem", self.system if self.is_neural else open_system("fast"))
        if not self.is_neural:
            parser.refuses_foreign = False  # language filtering applies only to the built-in models
        return parser

    def __call__(self, documents: Sequence[Document], with_nouns: bool = True) -> list[list[Parse]]:
        """Return each document's sentences. A long one is analysed in passages, which bounds the system's memory.

        Without `with_nouns`, a sentence whose predicates are marked gets only their frames.
        """
        record_input_size(sum(len(document.text) for document in documents))
        parses: list[list[Parse]] = [[] for _ in documents]
        for group in group_by_size(_iter_passages(documents), lambda passage: len(passage.text)):
            tokenized = [passage for passage in group if passage.sentences]
            raw = [passage for passage in group if not passage.sentences and passage.text.strip()]
            results = [*self._parse_tokens(tokenized, with_nouns), *self._parse_texts(raw)]
            for passage, result in zip([*tokenized, *raw], results, strict=True):
                parses[passage.document] += result
        return parses

    def _parse_texts(self, passages: Sequence[_Passage]) -> list[list[Parse]]:
        if not passages:
            return []
        texts, offsets = [passage.text for passage in passages], [passage.offset for passage in passages]
        if self.is_neural:
            return self.parser.parse_texts(texts, offsets, self.language)
        read = self.parser.read(texts, offsets, self.language)
        relabelled = map(remove_elliptic_tokens, self.system.label(self._match_training_conventions([*chain(*read)])))
        return [[*map(Parse, islice(relabelled, len(sentences)))] for sentences in read]

    def _parse_tokens(self, passages: Sequence[_Passage], with_nouns: bool) -> list[list[Parse]]:
        if not passages:
            return []
        sentences = self._complete_inputs([sentence for passage in passages for sentence in passage.sentences])
        if self.is_neural:
            nouns = Layer.NOUNS & self.parser.vocabulary.learned if with_nouns else Layer.NONE
            remaining = (replace(sentence, layers=sentence.layers | nouns) for sentence in sentences)
            inputs = [list(islice(remaining, len(passage.sentences))) for passage in passages]
            parses = iter(self.parser.parse_tokens(inputs, self.language))
        else:
            parses = map(Parse, self.system.label(sentences, self.language))
        return [list(islice(parses, len(passage.sentences))) for passage in passages]

    def prepare_input(self, document: Document) -> list[Sentence]:
        """Return the sentences as they are passed to a `memory` or `stack` system."""
        if document.sentences:
            return self._complete_inputs(document.sentences)
        return self._match_training_conventions(self.parser.read([document.text], [0], self.language)[0])

    def _match_training_conventions(self, sentences: list[Sentence]) -> list[Sentence]:
        """Convert to the training corpus's scheme and elliptic tokens. `memory` and `stack` have no noun frames."""
        sentences = [*map(remove_nominal_frames, sentences)]
        if self.scheme == UD:
            return list(convert_to_ud(sentences))
        return [*map(insert_elliptic_tokens, sentences)] if self.system.file.manifest.corpus.elliptic else sentences

    def _complete_inputs(self, inputs: Sequence[Sentence]) -> list[Sentence]:
        sentences = [*map(_strip_annotations, inputs)]
        for sentence in sentences:
            if "wordless" in sentence.tokens[0].extra:
                raise FormatError(f"{sentence.origin}: a props file has no words to parse")
        if incomplete := [index for index, sentence in enumerate(sentences) if not self.system.can_label(sentence)]:
            parsed = self.parser.label([sentences[index] for index in incomplete], self.language)
            for index, analysis in zip(incomplete, parsed, strict=True):
                sentences[index] = self.system.fill_missing_layers(sentences[index], remove_nominal_frames(analysis))
        return sentences
