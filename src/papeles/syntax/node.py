"""`Node`, a view of one token of a dependency tree, and the names of AnCora's tags and relations."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from papeles.document import Features, Token
from papeles.syntax.trees import PUNCTUATION_TAGS, get_children, get_path_to_root


class Pos(StrEnum):
    """AnCora's parts of speech. A member equals its string, so `token.pos == Pos.VERB` works."""

    ADJECTIVE = "a"
    CONJUNCTION = "c"
    DETERMINER = "d"
    PUNCTUATION = "f"
    INTERJECTION = "i"
    NOUN = "n"
    PRONOUN = "p"
    ADVERB = "r"
    PREPOSITION = "s"
    VERB = "v"
    DATE = "w"
    NUMBER = "z"


class Relation(StrEnum):
    """AnCora's relations: a phrase's syntactic function or, if it has none, its category."""

    SUBJECT = "suj"
    DIRECT_OBJECT = "cd"
    INDIRECT_OBJECT = "ci"
    PREPOSITIONAL_OBJECT = "creg"
    ATTRIBUTE = "atr"
    PREDICATIVE = "cpred"
    AGENT = "cag"
    ADJUNCT = "cc"
    SENTENCE_ADJUNCT = "ao"
    VERB_MODIFIER = "mod"
    DISCOURSE_MARKER = "et"
    VOCATIVE = "voc"
    PASSIVE_MARKER = "pass"
    IMPERSONAL_MARKER = "impers"
    PRONOMINAL_MARKER = "morfema.pronominal"
    AUXILIARY = "v"
    CLAUSE = "S"
    NOUN_PHRASE = "sn"
    NOMINAL_GROUP = "grup.nom"
    PREPOSITIONAL_PHRASE = "sp"
    SPECIFIER = "spec"
    COORDINATOR = "coord"
    SUBORDINATOR = "conj"


class Node(Struct, frozen=True, gc=False, eq=False):
    """Token `number`, counted from 1, of a sentence's `tokens`. Views are made on demand: compare with `==`, not `is`.

    `pos` and `relation` are the token's own strings, so a tree in another scheme can be navigated too.
    """

    tokens: Sequence[Token]
    number: int

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self.number == other.number and self.tokens is other.tokens

    def __ne__(self, other: object) -> bool:  # a Struct does not derive this from `__eq__`
        return not self == other

    def __hash__(self) -> int:
        return self.number

    def __repr__(self) -> str:
        return f"Node({self.number}, {self.text!r})"

    @property
    def token(self) -> Token:
        return self.tokens[self.number - 1]

    @property
    def text(self) -> str:
        return self.tokens[self.number - 1].text

    @property
    def lemma(self) -> str:
        return self.tokens[self.number - 1].lemma

    @property
    def pos(self) -> str:
        return self.tokens[self.number - 1].pos

    @property
    def feats(self) -> Features:
        return self.tokens[self.number - 1].feats

    @property
    def relation(self) -> str | None:
        return self.tokens[self.number - 1].relation

    @property
    def is_punctuation(self) -> bool:
        return self.pos in PUNCTUATION_TAGS

    @property
    def head(self) -> Node | None:
        """The token's head, or None for a root or an unparsed token."""
        head = self.tokens[self.number - 1].head
        return Node(self.tokens, head) if head else None

    @property
    def ancestors(self) -> list[Node]:
        """The head, its head, and so on up to the root."""
        return [Node(self.tokens, number) for number in get_path_to_root(self.tokens, self.number)[1:]]

    @property
    def children(self) -> list[Node]:
        """The dependents, left to right."""
        tokens = self.tokens
        return [Node(tokens, number) for number in get_children(tokens)[self.number]]

    @property
    def left_children(self) -> list[Node]:
        return [Node(self.tokens, number) for number in get_children(self.tokens)[self.number] if number < self.number]

    @property
    def right_children(self) -> list[Node]:
        return [Node(self.tokens, number) for number in get_children(self.tokens)[self.number] if number > self.number]

    @property
    def subtree(self) -> list[Node]:
        """This node and its descendants, left to right."""
        return [Node(self.tokens, number) for number in sorted(self._list_subtree_numbers())]

    @property
    def left_edge(self) -> Node:
        """The first node of `subtree`."""
        return Node(self.tokens, min(self._list_subtree_numbers()))

    def _list_subtree_numbers(self) -> list[int]:
        children, numbers = get_children(self.tokens), [self.number]
        for number in numbers:
            numbers += children[number]
        return numbers

    @property
    def previous(self) -> Node | None:
        return Node(self.tokens, self.number - 1) if self.number > 1 else None

    @property
    def next(self) -> Node | None:
        return Node(self.tokens, self.number + 1) if self.number < len(self.tokens) else None

    def find_child(self, *relations: str) -> Node | None:
        """Return the first non-elliptic dependent with one of `relations`, which are tried in order."""
        children = self.children
        for relation in relations:
            for child in children:
                if child.relation == relation and not child.token.elliptic:
                    return child
        return None


def iter_nodes(tokens: Sequence[Token]) -> Iterator[Node]:
    return (Node(tokens, number) for number in range(1, len(tokens) + 1))


def get_content_head(node: Node) -> Node:
    """Return the complement of a preposition (`Gil` in `a Gil`), or else `node` itself."""
    if node.pos != Pos.PREPOSITION:
        return node
    return next((child for child in node.right_children if not child.is_punctuation), node)
