"""CESS's bracketed trees, mapped to AnCora's tags, categories and functions. They have no roles."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from papeles.document import NO_FEATURES, Constituent, Document, Features, Layer, Sentence
from papeles.errors import MAX_SENTENCE_TOKENS, MAX_TREE_DEPTH, FormatError
from papeles.files import Source
from papeles.io.common import get_next_offset, join_sentences
from papeles.io.treebanks.constituent_conversion import Word, build_sentence, find_clause_verbs
from papeles.io.treebanks.news_dates import add_date
from papeles.syntax import constituents
from papeles.syntax.head_rules import CLAUSES, find_head_token
from papeles.syntax.tags import read_eagles
from papeles.text.spacing import ELLIPTIC

_DROPPED_SUBJECT = Word(ELLIPTIC, "_", "p", NO_FEATURES)
_ESCAPES = {"-fpa-": "(", "-fpt-": ")", "-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]"}
FUNCTIONS = {"cct": "cc", "ccl": "cc", "ccca": "cc", "neg": "mod"} | {name: name for name in constituents.FUNCTIONS}
_ADJUNCTS = {"cct": Features(adjunct="time"), "ccl": Features(adjunct="place")}
_NAME_TYPES = {"np0000p": "person", "np0000o": "organization", "np0000l": "location", "np0000a": "other"}
_CATEGORIES = {"espec": "spec", "morf.pron": "morfema.pronominal", "INC": "inc", "numero": "spec"}
_CATEGORY = re.compile(r"(?:grup|morfema|morf)\.[a-z]+|s\.a|sn|[A-Za-z]+")


@lru_cache(maxsize=4096)
def parse_label(label: str) -> tuple[str, str]:
    """Split `sn.co-CD.Q` into AnCora's category and CESS's function: `sn` and `cd`."""
    category, _, function = label.partition("-")
    category = match[0] if (match := _CATEGORY.match(category)) else category
    return _CATEGORIES.get(category, category), function.partition(".")[0].lower()


@lru_cache(maxsize=1 << 14)
def _parse_word(fields: tuple[str, ...]) -> Word:
    form, lemma = (_ESCAPES.get(piece.lower(), piece) for piece in (fields[1], fields[-1]))
    return Word(form, lemma, *read_eagles(fields[0]), name_type=_NAME_TYPES.get(fields[0]))


class _TreeBuilder:
    def __init__(self, name: str) -> None:
        self.name, self.line_number, self.origin = name, 1, name
        self.sentences: list[Sentence] = []
        self.words: list[Word] = []
        self.clauses: list[Constituent] = []

    def make_error(self, cause: str) -> FormatError:
        return FormatError(f"{self.name}:{self.line_number}: {cause}")

    def read(self, text: str) -> None:
        stack: list[tuple[list[str], list[Constituent]]] = []
        chunks = iter(text.split("("))
        self.skip_gap(next(chunks), False)
        for chunk in chunks:
            if not stack:
                self.origin = f"{self.name}:{self.line_number}"
            elif len(stack) == MAX_TREE_DEPTH:
                raise self.make_error(f"the tree is more than {MAX_TREE_DEPTH} levels deep")
            if ")" not in chunk:
                stack.append((chunk.split(), []))
                self.line_number += chunk.count("\n")
                continue
            content, *gaps = chunk.split(")")
            self.line_number += content.count("\n")
            for depth, gap in enumerate(gaps):
                if depth and not stack:
                    raise self.make_error("unbalanced brackets: ')' is outside any tree")
                node = self.build_phrase(*stack.pop()) if depth else self.build_leaf(content.split())
                if node and stack:
                    stack[-1][1].append(node)
                elif node:
                    self.add_sentence(node)
                if gap:
                    self.skip_gap(gap, bool(stack))
        if stack:
            raise FormatError(f"{self.origin}: unbalanced brackets: the tree that starts here is never closed")

    def skip_gap(self, gap: str, in_tree: bool) -> None:
        """Skip the text after a closing bracket, which must be whitespace."""
        stray = gap.lstrip()
        self.line_number += gap.count("\n", 0, len(gap) - len(stray))
        if stray and in_tree:
            raise self.make_error(f"{stray.split()[0]!r} is outside any word's brackets")
        if stray:
            raise self.make_error(f"unbalanced brackets: {stray.split()[0][:40]!r} is outside any tree")

    def build_leaf(self, fields: list[str]) -> Constituent | None:
        if len(fields) < 2 or (fields[1] == "*0*" and not fields[0].startswith("sn")):
            return None
        word = _DROPPED_SUBJECT if fields[1] == "*0*" else _parse_word(tuple(fields))
        self.words.append(word)
        if (number := len(self.words)) > MAX_SENTENCE_TOKENS:
            raise self.make_error(f"the sentence has more than {MAX_SENTENCE_TOKENS} tokens")
        node = Constituent(word.pos, number, number)
        return self.build_phrase(fields[:1], [node]) if word is _DROPPED_SUBJECT else node

    def build_phrase(self, fields: list[str], children: list[Constituent]) -> Constituent | None:
        """Return a bracket's node, or None if it has no words."""
        if not children:
            return self.build_leaf(fields)
        if len(fields) > 1:
            raise self.make_error(f"{fields[1]!r} is outside any word's brackets")
        if not fields and len(children) == 1:
            return children[0]
        category, function = parse_label(fields[0] if fields else "S")
        node = Constituent(category, children[0].first, children[-1].last, tuple(children), FUNCTIONS.get(function))
        if category in CLAUSES:
            self.clauses.append(node)
        if function in _ADJUNCTS:
            index = find_head_token(node) - 1
            self.words[index] = replace(self.words[index], extra=_ADJUNCTS[function])
        return node

    def add_sentence(self, tree: Constituent) -> None:
        tree = replace(tree, category="sentence") if tree.category == "S" else tree
        verbs = [number for number in find_clause_verbs(self.clauses) if self.words[number - 1].pos in "va"]
        sentence = build_sentence(tree, self.words, dict.fromkeys(verbs), get_next_offset(self.sentences))
        self.words, self.clauses = [], []
        if sentence.names and len(sentence.names) == sum(t.feats.get("postype") == "proper" for t in sentence.tokens):
            sentence = replace(sentence, layers=sentence.layers | Layer.NAMES)
        else:  # only about half of the corpus's names are typed
            sentence = replace(sentence, names=())
        if sentence.text:
            self.sentences.append(replace(sentence, origin=self.origin))


def read(source: Source) -> Iterator[Document]:
    builder = _TreeBuilder(source.name)
    with source.open_text() as stream:
        text = stream.read()
    if "\0" in text:
        builder.line_number += text.count("\n", 0, text.index("\0"))
        raise builder.make_error("NUL bytes where trees should be; the file is damaged")
    builder.read(text)
    yield add_date(join_sentences(builder.sentences, source.name), source.path.name)
