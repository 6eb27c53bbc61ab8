"""A model of AnCora's scheme on UD input: it is given AnCora's tokens, and its analysis goes back on the words."""

from collections.abc import Sequence
from itertools import batched, chain, islice

from msgspec.structs import replace

from papeles.document import Document, Sentence
from papeles.syntax.frames import remove_nominal_frames
from papeles.syntax.source_annotations import remove_source_tree
from papeles.syntax.ud import conversion
from papeles.syntax.ud.scheme import ANCORA, UD, detect_scheme
from papeles.systems.stage import SystemStage

TOKEN_FORMATS = ("conllu", "conll09", "semeval07", "props", "jsonl")  # the output formats that list the given words
_BATCH_SIZE = 600  # sentences


class UDInput:
    def __init__(self, stage: SystemStage) -> None:
        self.stage = stage
        self.is_enabled = (
            stage.scheme == ANCORA and stage.system.file.manifest.system != "stack"
        )  # it keeps given trees
        self.restores_words = True  # tables and pages are more accurate from AnCora's tokens, and need no others

    def _is_ud_input(self, document: Document) -> bool:
        sentences = document.sentences
        return self.is_enabled and any(detect_scheme(s) == UD and "dialect" in s.tokens[0].extra for s in sentences)

    def _merge_batch(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Parse the raw text once, to find which words form a name, a date or a fixed expression."""
        texts, offsets = [s.text for s in sentences], [s.start for s in sentences]
        parses = self.stage.parser.read(texts, offsets, self.stage.language)
        token_starts = ({token.start for part in parts for token in part.tokens} for parts in parses)
        return list(map(conversion.merge_words, map(remove_nominal_frames, sentences), token_starts, strict=True))

    def merge_words(self, documents: Sequence[Document]) -> list[Document]:
        """Return `documents`, with AnCora's tokens in place of the words of those that are in UD."""
        ud_documents = {index: document for index, document in enumerate(documents) if self._is_ud_input(document)}
        sentences = (sentence for document in ud_documents.values() for sentence in document.sentences)
        merged = chain.from_iterable(map(self._merge_batch, batched(sentences, _BATCH_SIZE, strict=False)))
        return [
            replace(document, sentences=tuple(islice(merged, len(document.sentences))))
            if index in ud_documents
            else document
            for index, document in enumerate(documents)
        ]

    def restore_words(self, analysed: Document, given: Document) -> Document:
        if not self.restores_words or not self._is_ud_input(given):
            return analysed
        sentences = conversion.restore_words(analysed.sentences, map(remove_source_tree, given.sentences))
        return replace(analysed, sentences=tuple(sentences))
