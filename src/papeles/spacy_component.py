"""`nlp.add_pipe("papeles")`: frames, names, entities and quotations on a spaCy Doc, as spans."""

import datetime
from collections.abc import Callable, Iterable, Iterator
from itertools import tee
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import raise_error

import papeles
from papeles.document import Argument, Document, Frame, Phrase
from papeles.io.writers import spacy_tokens
from papeles.pipeline import make_document

PREDICATES, ARGUMENTS = "papeles_predicates", "papeles_arguments"
NAMES, ENTITIES, QUOTES = "papeles_names", "papeles_entities", "papeles_quotes"
# A frame is stored as spaCy stores a span's extension, since spaCy moves those keys when it cuts or joins docs.
_FRAME_KEY = ("._.", "papeles_frame")
_DATE_KEY = ("._.", "papeles_date", None, None)
_FRAME_FIELDS = ("lemma", "sense", "negated", "modal", "verb", "nominal", "factuality", "tense", "when", "event_type")
_ARGUMENT_FIELDS = ("role", "score", "person", "number", "clitic", "entity_score")

type _Location = tuple[int, str] | None  # an offset from the predicate, and the text there


class _AnchoredSpanGroup(SpanGroup):
    """Keeps its spans on their characters, because spaCy does not update a group when tokens are merged or split."""

    def __init__(self, doc: Doc, name: str, spans: list[Span]) -> None:
        super().__init__(doc, name=name, spans=spans)
        self.token_count = len(doc)

    def __getitem__(self, index: int) -> Span:
        self._realign_spans()
        return super().__getitem__(index)

    def to_bytes(self) -> bytes:
        self._realign_spans()
        return super().to_bytes()

    def _realign_spans(self) -> None:
        doc = self.doc
        if len(doc) == self.token_count:
            return
        # A stale span can be read only from a doc that is long enough for its token indices.
        placeholder = Doc(doc.vocab, words=["_"] * max(self.token_count, len(doc)))
        for index, span in enumerate(SpanGroup(placeholder).from_bytes(super().to_bytes())):
            aligned = _make_span(doc, span.start_char, span.end_char, span.label_, kb_id=span.kb_id, span_id=span.id)
            self[index] = aligned  # type: ignore[index]  # spaCy's stubs lack `__setitem__`
        self.token_count = len(doc)


def _make_span(doc: Doc, start: int, end: int, label: str, **ids: Any) -> Any:
    return doc.char_span(start, end, label, alignment_mode="expand", **ids)


def _get_user_data(doc: Doc) -> dict[Any, Any]:
    return doc.user_data  # spaCy types its keys as strings, though its own are tuples


def _get_date(doc: Doc) -> Any:
    stored = _get_user_data(doc).get(_DATE_KEY)
    return datetime.date.fromisoformat(stored["date"]) if isinstance(stored, dict) else stored


def _set_date(doc: Doc, value: Any) -> None:
    """Store a date object as plain data, which spaCy can serialise."""
    date = None if isinstance(value, str) else make_document("", value).date
    _get_user_data(doc)[_DATE_KEY] = value if isinstance(value, str) else date and {"date": date.isoformat()}


def _serialize_frame(frame: Frame, labels: dict[int | None, str | None]) -> dict[str, Any]:
    """Return plain data, which any serialiser takes."""

    def locate(item: Frame | Argument | Phrase | None) -> _Location:
        return None if item is None or item.start is None or not item.text else (item.start - frame.start, item.text)

    arguments = [
        {"span": locate(a), "referent": locate(a.referent), "entity": labels.get(a.entity)}
        | {name: getattr(a, name) for name in _ARGUMENT_FIELDS}
        for a in frame.arguments
    ]
    fields = {name: getattr(frame, name) for name in _FRAME_FIELDS}
    return {"predicate": locate(frame), **fields, "said_by": labels.get(frame.said_by), "arguments": arguments}


def _deserialize_frame(doc: Doc, text: str, start: int, frame: dict[str, Any]) -> dict[str, Any] | None:
    """Return None if any of the frame's words are missing, as in a doc that was cut out of a longer one."""

    def is_present(location: _Location) -> bool:
        return location is None or (start + location[0] >= 0 and text.startswith(location[1], start + location[0]))

    def get_span(location: _Location, label: str) -> Span | None:
        if location is None or not is_present(location):
            return None
        return _make_span(doc, start + location[0], start + location[0] + len(location[1]), label)

    if not all(map(is_present, (frame["predicate"], *(a["span"] for a in frame["arguments"])))):
        return None
    arguments = [
        a | {"span": get_span(a["span"], a["role"]), "referent": get_span(a["referent"], a["role"])}
        for a in frame["arguments"]
    ]
    return frame | {"predicate": get_span(frame["predicate"], frame["lemma"]), "arguments": arguments}


def _get_frame_keys(doc: Doc) -> list[tuple]:
    return sorted(key for key in _get_user_data(doc) if isinstance(key, tuple) and key[:2] == _FRAME_KEY)


def get_frames(doc: Doc) -> list[dict[str, Any]]:
    text, user_data = doc.text, _get_user_data(doc)
    return [frame for key in _get_frame_keys(doc) if (frame := _deserialize_frame(doc, text, key[2], user_data[key]))]


def _annotate(doc: Doc, analysed: Document) -> None:
    labels: dict[int | None, str | None] = {e.id: e.name or e.description for e in analysed.entities}
    user_data = _get_user_data(doc)
    for key in _get_frame_keys(doc):
        del user_data[key]
    user_data.update({(*_FRAME_KEY, f.start, f.end): _serialize_frame(f, labels) for f in analysed.frames})
    frames = get_frames(doc)
    groups = {
        PREDICATES: [frame["predicate"] for frame in frames],
        ARGUMENTS: [a["span"] for frame in frames for a in frame["arguments"] if a["span"] is not None],
        NAMES: [_make_span(doc, n.start, n.end, n.type) for sentence in analysed.sentences for n in sentence.names],
        ENTITIES: [
            _make_span(doc, mention.start, mention.end, e.type or "", kb_id=labels[e.id] or "", span_id=str(e.id))
            for e in analysed.entities
            for mention in e.mentions
            if mention.start < mention.end
        ],
        QUOTES: [
            _make_span(doc, q.start, q.end, "direct" if q.direct else "indirect", kb_id=labels.get(q.said_by) or "")
            for q in analysed.quotes
        ],
    }
    for name, spans in groups.items():
        doc.spans[name] = _AnchoredSpanGroup(doc, name, spans)


class Component:
    def __init__(self, model: str, language: str | None, layers: str, nouns: bool, fill: bool) -> None:
        self.config, self.fills_tokens = (model, language, layers, nouns, fill), fill
        self.pipeline = papeles.load(model, language, layers=layers, nouns=nouns)
        self.error_handler: Callable[..., Any] = raise_error
        Doc.set_extension("frames", getter=get_frames, force=True)
        Doc.set_extension("papeles_date", getter=_get_date, setter=_set_date, force=True)

    def __reduce__(self) -> tuple[type, tuple[str, str | None, str, bool, bool], dict[str, Any]]:
        return Component, self.config, {"error_handler": self.error_handler}

    def get_error_handler(self) -> Callable[..., Any]:
        return self.error_handler

    def set_error_handler(self, error_handler: Callable[..., Any]) -> None:
        """`Language.set_error_handler` calls this. If the handler returns, the failed doc is left out."""
        self.error_handler = error_handler

    def __call__(self, doc: Doc) -> Doc:
        return self._update_doc(doc, self.pipeline(doc.text, _get_date(doc)))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        docs, copies = tee(docs)
        documents = (make_document(doc.text, _get_date(doc), f"item {index}: ") for index, doc in enumerate(copies))
        for doc, outcome in zip(docs, self.pipeline.iter_outcomes(documents), strict=True):
            try:
                if isinstance(outcome, Exception):
                    raise outcome
                self._update_doc(doc, outcome)
            except Exception as error:
                self.error_handler("papeles", self, [doc], error)
            else:
                yield doc

    def _update_doc(self, doc: Doc, analysed: Document) -> Doc:
        _annotate(doc, analysed)
        if self.fills_tokens:
            spacy_tokens.fill_tokens(doc, analysed)
        return doc


@Language.factory(
    "papeles",
    default_config={"model": "fast", "language": None, "layers": "all", "nouns": True, "fill": True},
    assigns=["doc.spans", "doc._.frames"],
)
def make_component(
    nlp: Language, name: str, model: str, language: str | None, layers: str, nouns: bool, fill: bool
) -> Component:
    return Component(model, language, layers, nouns, fill)
