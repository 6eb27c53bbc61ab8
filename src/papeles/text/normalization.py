"""Normalize a document before any stage sees it, and map the analysis back to the text as given."""

from typing import Any, NamedTuple

from msgspec.structs import replace

from papeles.document import Document, Frame, Sentence
from papeles.text.markup import is_display_text, normalize_phrase, normalize_text
from papeles.text.offsets import MappedText, map_spans, map_structs


class NormalizedDocument(NamedTuple):
    """`document` is what the stages analyse. Its `pages` are not mapped, and no stage reads them."""

    document: Document
    original_text: str
    mapping: MappedText | None = None  # None if the text was already normal

    def restore_original(self, analysed: Document) -> Document:
        """Give `analysed` the original text, with every span and span text mapped to it.

        Lemmas and the names of entities have no offsets, so they stay normalized.
        """
        if self.mapping is None:
            return analysed
        restored = map_spans(analysed, self.mapping.to_original, analysed.text, self.original_text)
        return replace(restored, text=self.original_text)


def normalize_document(document: Document) -> NormalizedDocument:
    unchanged = NormalizedDocument(document, document.text)
    mapping = normalize_text(document.text)
    if mapping.starts is None:
        return unchanged
    mapped = replace(map_spans(document, mapping.from_original, document.text, mapping.text), text=mapping.text)
    normalized = NormalizedDocument(mapped, document.text, mapping)
    # Given tokens must come back exactly, which fails if one is, or cuts through, something that is deleted.
    return normalized if normalized.restore_original(mapped).sentences == document.sentences else unchanged


def normalize_words(frame: Frame, sentence: Sentence) -> tuple[Frame, Sentence]:
    """Normalize the texts of `frame` and of the tokens of `sentence`, for code that reads a finished analysis.

    Offsets are not changed, so they still count into `sentence.text`.
    """
    if is_display_text(sentence.text):
        return frame, sentence

    def get_changes(node: Any) -> dict[str, Any]:
        return {"text": normalize_phrase(node.text)} if getattr(node, "text", None) else {}

    tokens = tuple(replace(token, text=normalize_phrase(token.text)) for token in sentence.tokens)
    return map_structs(frame, get_changes), replace(sentence, tokens=tokens)
