"""A document's tokens as arrays, with a row for each token of its parsed sentences.

Every array has one more row at its end, which the row index -1 selects: it stands for "no token".
"""

from functools import lru_cache
from itertools import accumulate

import numpy as np

from papeles.components.clitics import CLITIC
from papeles.components.linking.implications import encode_auxiliary, encode_governor, encode_modifier
from papeles.components.quotations.marks import find_marked_spans
from papeles.components.quotations.turns import find_turns
from papeles.components.word_classes import get_classes_by_lemma
from papeles.document import NAME_TYPES, Document, Frame, Layer, Name, Sentence, parse_features
from papeles.numbering import build_index
from papeles.syntax.frames import get_argument_number
from papeles.syntax.node import Node
from papeles.syntax.ud.as_ancora import ancora_tokens

# A trained link model knows each value by its index in these lists. Index 0 is any other value.
POS = build_index([None, *"acdfinprsvwz"])
POS_TYPES = build_index(
    [None, *"proper common article possessive demonstrative indefinite numeral relative personal interrogative".split()]
)
RELATIONS = build_index(
    [None, *"suj cd ci creg atr cpred cag cc ao mod et voc pass impers morfema.pronominal v S sn grup.nom".split(),
     *"sp spec coord conj sentence inc s.a".split()]
)  # fmt: skip
TAG_VALUES = {
    "gen": build_index([None, "m", "f"]),
    "num": build_index([None, "s", "p"]),
    "person": build_index([None, "1", "2", "3"]),
    "mood": build_index([None, *"indicative subjunctive imperative infinitive gerund pastparticiple".split()]),
    "tense": build_index([None, *"present past imperfect future conditional".split()]),
    "case": build_index([None, *"accusative dative nominative oblique".split()]),
}
TYPES = build_index([None, *NAME_TYPES])
ROLE_COUNT = 8
NO_FRAME, VERB_FRAME, NOUN_FRAME = range(3)


def is_linkable(sentence: Sentence) -> bool:
    return sentence.tokens[0].head is not None and Layer.ROLES in sentence.layers


@lru_cache(maxsize=1 << 14)
def _encode_tag(pos: str, feats: str, relation: str | None) -> bytes:
    values = parse_features(feats)
    if "posfunction" in values:
        values = parse_features(f"{feats}|mood=pastparticiple")
    codes = [POS.get(pos, 0), POS_TYPES.get(values.get("postype"), 0), RELATIONS.get(relation, 0)]
    return bytes(codes + [index.get(values.get(name), 0) for name, index in TAG_VALUES.items()])


@lru_cache(maxsize=1024)
def _encode_role(role: str) -> int:
    number = get_argument_number(role)
    return 1 if number is None else 7 if role == "arg1-pat" else 2 + min(number, 4)


@lru_cache(maxsize=1 << 12)
def _encode_clitic(verb: str) -> int:
    """Return a code for the pronoun that is written inside `verb`, by its vowel or its being plural."""
    match = CLITIC.search(verb)
    return 0 if not match else 4 if len(match[1]) > 2 else 1 + "oae".index(match[1][1].lower())


def _find_nearest_ancestors(heads: np.ndarray, is_candidate: np.ndarray) -> np.ndarray:
    """Return each row's nearest proper ancestor for which `is_candidate` holds, by pointer jumping."""
    nearest = np.where(is_candidate, np.arange(len(heads)), heads)
    nearest[-1] = -1
    while not np.array_equal(nearest, jumped := nearest[nearest]):
        nearest = jumped
    return nearest[heads]


class TokenTable:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.sentence_indices = [index for index, sentence in enumerate(document.sentences) if is_linkable(sentence)]
        self.sentences = [document.sentences[index] for index in self.sentence_indices]
        self.sentence_tokens = [ancora_tokens(sentence) for sentence in self.sentences]
        self.first_rows = list(accumulate(map(len, self.sentence_tokens), initial=0))
        self.tokens = tokens = [token for sentence_tokens in self.sentence_tokens for token in sentence_tokens]
        self.row_count = len(tokens)
        self.sentence = np.repeat(np.arange(len(self.first_rows)), [*map(len, self.sentence_tokens), 1])
        self.start = np.array([*(token.start for token in tokens), len(document.text) + 1])

        tags = [_encode_tag(token.pos, str(token.feats), token.relation) for token in tokens]
        self.tags = np.frombuffer(b"".join([*tags, _encode_tag("", "", None)]), np.uint8).reshape(len(tokens) + 1, -1)
        self.pos, self.pos_type, self.relation, self.gender, self.number, self.person = self.tags.T[:6].astype(np.int64)
        self._read_lemmas()
        self._read_frames_and_names()
        self._read_tree()
        self._read_layout()

    def _read_lemmas(self) -> None:
        lemmas = [token.lemma.lower() for token in self.tokens]
        lemma_ids, classes = build_index(dict.fromkeys(lemmas)), get_classes_by_lemma()
        self.lemma = np.array([*map(lemma_ids.__getitem__, lemmas), -1])
        word_classes = [classes.get(lemma) for lemma in [*lemma_ids, ""]]
        self.word_class = np.array([word_class.number if word_class else 0 for word_class in word_classes])[self.lemma]
        self.is_speech = np.array([bool(word_class and word_class.is_speech) for word_class in word_classes])[
            self.lemma
        ]
        self.is_according_to = self.word_class == classes["según"].number

    def _read_frames_and_names(self) -> None:
        self.frames: dict[int, Frame] = {}
        roles: dict[int, int] = {}
        implications: tuple[dict[int, int], ...] = ({}, {}, {})
        for sentence, tokens, first_row in zip(self.sentences, self.sentence_tokens, self.first_rows, strict=False):
            negated_tokens = {frame.token for frame in sentence.frames if frame.negated}
            for frame in sentence.frames:
                row, node = first_row + frame.token - 1, Node(tokens, frame.token)
                implications[0][row] = encode_governor(frame, node, negated_tokens)
                implications[1][row], implications[2][row] = encode_auxiliary(frame, node), encode_modifier(frame, node)
                self.frames[row] = frame
                roles.update({first_row + a.head - 1: _encode_role(a.role) for a in frame.arguments if a.head})
        names = [name for sentence in self.sentences for name in sentence.names]
        rows = np.searchsorted(self.start, [name.start for name in names], "right") - 1
        self.names: dict[int, Name] = dict(zip(rows.tolist(), names, strict=True))
        self.polarity = self.build_column({row: f.negated + 2 * bool(f.modal) for row, f in self.frames.items()})
        self.clitic = self.build_column({row: _encode_clitic(frame.text) for row, frame in self.frames.items()})
        self.implications = [*map(self.build_column, implications)]
        self.role = self.build_column(roles)
        self.name_type = self.build_column({row: TYPES.get(name.type, 0) for row, name in self.names.items()})
        self.frame_kind = self.build_column({row: VERB_FRAME + f.nominal for row, f in self.frames.items()})

    def build_column(self, values: dict[int, int], default: int = 0) -> np.ndarray:
        column = np.full(self.row_count + 1, default)
        column[list(values)] = list(values.values())
        return column

    def _read_tree(self) -> None:
        numbers = np.array([*(token.head or 0 for token in self.tokens), 0])
        self.head = np.where(numbers > 0, numbers - 1 + np.array(self.first_rows)[self.sentence], -1)
        is_preposition = self.pos == POS["s"]
        self.governor = _find_nearest_ancestors(self.head, ~is_preposition)
        self.verb_above = _find_nearest_ancestors(self.head, self.frame_kind == VERB_FRAME)
        self.function = np.where(is_preposition[self.head], self.relation[self.head], self.relation)
        # A verb takes the person and number of its finite auxiliary.
        auxiliaries = np.flatnonzero((self.relation == RELATIONS["v"]) & (self.person > 0) & (self.head >= 0))
        for column in (self.person, self.number):
            column[self.head[auxiliaries]] = column[auxiliaries]

    def _read_layout(self) -> None:
        text = self.document.text
        gaps = zip([0, *(sentence.end for sentence in self.sentences)], self.sentences, strict=False)
        starts_paragraph = [text.find("\n", end, sentence.start) >= 0 for end, sentence in gaps]
        self.paragraph = np.cumsum([*starts_paragraph, 0])[self.sentence]
        self.marked_spans, self.turns = find_marked_spans(text), find_turns(self.document)
        self.marked_span = np.full(self.row_count + 1, -1)  # the index of the innermost one
        self.quotation_depth = np.zeros(self.row_count + 1, np.int64)
        for index, span in enumerate(self.marked_spans):
            rows = self.get_rows(span.start, span.end)
            self.marked_span[rows] = index
            self.quotation_depth[rows] = 3 if span.mark in "—-" else 1 + span.nested
        self.turn = np.searchsorted([turn.heading_start for turn in self.turns], self.start, "right") - 1
        self.is_heading = self.start < np.array([*(turn.start for turn in self.turns), 0])[self.turn]

    def get_rows(self, start: int, end: int) -> slice:
        """Return the rows of the tokens that start between two offsets."""
        return slice(*self.start.searchsorted((start, end)).tolist())
