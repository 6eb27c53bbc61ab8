"""AnCora's XML: constituents, functions, roles and verb classes, one document a file."""

import re
from collections.abc import Iterator
from functools import lru_cache
from xml.parsers import expat

from msgspec.structs import replace

from papeles.document import NAME_TYPES, NO_FEATURES, Constituent, Document, Layer, Sentence
from papeles.errors import MAX_SENTENCE_TOKENS, MAX_TREE_DEPTH, FormatError
from papeles.files import Source
from papeles.io.common import get_next_offset, join_sentences
from papeles.io.treebanks.chains import add_entities
from papeles.io.treebanks.constituent_conversion import Word, build_sentence
from papeles.io.treebanks.news_dates import add_date
from papeles.io.treebanks.safe_xml import create_xml_parser
from papeles.syntax.tags import normalize_features
from papeles.text.spacing import ELLIPTIC

_VERB_CLASS = re.compile(r"([a-z])(\d)(\d?)", re.IGNORECASE)
_LANGUAGES = {"es": "es", "ca": "ca", "cat": "ca"}
_CONSTITUENT_ATTRIBUTES = frozenset({"conjunctiontype", "func", "arg", "entity"})


@lru_cache(maxsize=256)
def _parse_sense(verb_class: str) -> str:
    """Shorten `A21.transitive-agentive-patient` to `a2`. Only the ditransitives keep a second digit."""
    match = _VERB_CLASS.match(verb_class.lower())
    if not match:
        return verb_class.partition(".")[0]
    sense = match[1] + match[2]
    return sense + ("1" if match[3] == "1" else "2") if sense == "a3" else sense


class _TreeBuilder:
    """Collects sentences from the XML parser's events."""

    def __init__(self, name: str, parser: expat.XMLParserType) -> None:
        self.name, self.parser = name, parser
        self.language: str | None = None
        self.sentences: list[Sentence] = []
        self.stack: list[
            tuple[dict[str, str], int]
        ] = []  # each element's attributes, and its first child's index in `nodes`
        self.nodes: list[Constituent] = []  # finished, and waiting for their parents
        self.words: list[Word] = []
        self.senses: dict[int, str | None] = {}
        self.origin = name

    @property
    def location(self) -> str:
        return f"{self.name}:{self.parser.CurrentLineNumber}"

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.stack:
            if tag != "sentence":
                self.language = _LANGUAGES.get(attributes.get("lng", ""), self.language)
                return
            self.words, self.senses, self.origin = [], {}, self.location
        elif len(self.stack) == MAX_TREE_DEPTH:
            raise FormatError(f"{self.location}: the tree is more than {MAX_TREE_DEPTH} levels deep")
        self.stack.append((attributes, len(self.nodes)))

    def end_element(self, tag: str) -> None:
        if not self.stack:
            return
        (attributes, child_index), nodes = self.stack.pop(), self.nodes
        if len(nodes) > child_index:
            children = tuple(nodes[child_index:])
            del nodes[child_index:]
            first, last = children[0].first, children[-1].last
        elif form := attributes.get("wd", "").strip():
            children, first = (), self.add_word(form, tag[0], attributes)
            last = first
        elif attributes.get("elliptic") == "yes" and tag == "sn":
            self.words.append(Word(ELLIPTIC, "_", "p", NO_FEATURES))
            first = last = len(self.words)
            children = (Constituent("p", first, last),)
        else:
            return
        if _CONSTITUENT_ATTRIBUTES.isdisjoint(attributes):
            node = Constituent(tag, first, last, children)
        else:
            node = _build_constituent(tag, first, last, children, attributes)
        if self.stack:
            nodes.append(node)
        elif any(word.form for word in self.words):
            sentence = build_sentence(node, self.words, self.senses, get_next_offset(self.sentences))
            self.sentences.append(replace(sentence, language=self.language, origin=self.origin))

    def add_word(self, form: str, pos: str, attributes: dict[str, str]) -> int:
        """Append a word, and return its number."""
        if attributes.get("mood") == "participle":
            attributes["mood"] = "pastparticiple"
        lemma = attributes.get("lem", "")
        if not (form.isalnum() and lemma.isalnum()):
            form = "_".join(form.split())
            lemma = "_".join(lemma.split()) or form
        word = Word(form, lemma, pos, normalize_features(pos, attributes))
        if pos == "n" and (attributes.get("ne") in NAME_TYPES or "origin" in attributes):
            name_type = attributes["ne"] if attributes.get("ne") in NAME_TYPES else None
            word = replace(word, name_type=name_type, deverbal=attributes.get("origin") == "deverbal")
        self.words.append(word)
        if (number := len(self.words)) > MAX_SENTENCE_TOKENS:
            raise FormatError(f"{self.origin}: the sentence has more than {MAX_SENTENCE_TOKENS} tokens")
        if pos in "va" and attributes.get("lss"):
            self.senses[number] = _parse_sense(attributes["lss"])
        return number


def _build_constituent(
    tag: str, first: int, last: int, children: tuple[Constituent, ...], attributes: dict[str, str]
) -> Constituent:
    category = "coord" if attributes.get("conjunctiontype") == "coordinating" else tag
    function = attributes.get("func")
    role = f"{attributes['arg']}-{attributes.get('tem') or 'null'}" if attributes.get("arg") else None
    function = None if function == "cn" else function  # CoNLL-2009 has no functions inside noun phrases
    return Constituent(category, first, last, children, function, role, attributes.get("entity"))


def read(source: Source) -> Iterator[Document]:
    parser = create_xml_parser(source.name)
    builder = _TreeBuilder(source.name, parser)
    parser.StartElementHandler, parser.EndElementHandler = builder.start_element, builder.end_element
    try:
        with source.open_text() as stream:
            while chunk := stream.read(1 << 16):
                parser.Parse(chunk)
            parser.Parse("", True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise FormatError(f"{source.name}:{error.lineno}: the XML is truncated or malformed ({reason})") from error
    if not builder.sentences:
        raise FormatError(f"{source.name}:1: no <sentence> with words; this is not an AnCora document")
    has_roles = any(node.role for sentence in builder.sentences if sentence.tree for node in sentence.tree.walk())
    layers = Layer.ELLIPSIS | (Layer.ROLES if has_roles else Layer.NONE)
    layers |= Layer.PREDICATES if any(sentence.frames for sentence in builder.sentences) else Layer.NONE
    layers |= Layer.NAMES if any(sentence.names for sentence in builder.sentences) else Layer.NONE
    layers |= Layer.NOUNS if any(f.nominal for s in builder.sentences for f in s.frames) else Layer.NONE
    document = add_entities(join_sentences([replace(s, layers=layers) for s in builder.sentences], source.name))
    yield add_date(document, source.path.name)
