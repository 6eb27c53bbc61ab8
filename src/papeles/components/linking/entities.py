"""Turn the roots of a link graph into a document's entities, with their mentions and descriptions."""

from papeles.components.linking.graph import Kind, LinkGraph
from papeles.document import Entity, Mention, Token
from papeles.syntax.node import Pos, Relation
from papeles.syntax.trees import get_children
from papeles.text.markup import get_display_text

_QUOTATION_MARKS = frozenset("\"'«»“”‘’")
_SEPARATE_PHRASES = (Relation.NOUN_PHRASE, Relation.NOMINAL_GROUP, Relation.COORDINATOR)
_FUNCTION_WORDS = (Pos.PREPOSITION, Pos.DETERMINER, Pos.CONJUNCTION, Pos.PUNCTUATION)
_NOT_AT_START = (Pos.PUNCTUATION, Pos.CONJUNCTION, Pos.PREPOSITION)
_MAX_DESCRIPTION_TOKENS = 30


def find_description_span(tokens: tuple[Token, ...], head: int) -> tuple[int, int]:
    """Return the offsets of a noun's phrase, as far as any relative clause, apposition, conjunct or pause."""
    children, first, last = get_children(tokens), head, head
    while children[first] and children[first][0] < first:
        first = children[first][0]
    while children[last] and children[last][-1] > last:
        last = children[last][-1]
    start = next((t.start for t in tokens[first - 1 : head - 1] if _can_start_phrase(t)), tokens[head - 1].start)
    previous = tokens[head - 1]
    end, is_quoted = (
        previous.end,
        sum(t.text in _QUOTATION_MARKS for t in tokens[first - 1 : head] if t.start >= start) % 2,
    )
    for token in tokens[head : min(last + 1, head + _MAX_DESCRIPTION_TOKENS)]:
        is_mark = token.text in _QUOTATION_MARKS
        if is_mark and is_quoted:
            end = token.end
        if (token.pos == Pos.PUNCTUATION and not is_mark) or token.start > tokens[last - 1].start:
            break
        is_separate = token.head == head and token.relation in _SEPARATE_PHRASES and previous.pos != Pos.PREPOSITION
        if is_separate or token.feats.get("postype") == "relative":
            break
        if token.pos not in _FUNCTION_WORDS:
            end = token.end
        previous, is_quoted = token, is_quoted ^ is_mark
    return start, end


def _can_start_phrase(token: Token) -> bool:
    is_sentence_adverb = token.pos == Pos.ADVERB and token.text.endswith(("mente", "ment")) and token.text[0].isupper()
    return token.pos not in _NOT_AT_START and not token.elliptic and not is_sentence_adverb


class EntityRegistry:
    """Gives each root an entity id when it is first used, and collects the entity's mentions."""

    def __init__(self, graph: LinkGraph, roots: list[int]) -> None:
        self.graph, self.table, self.roots = graph, graph.table, roots
        self.kinds: list[int] = graph.kind.tolist()
        self.rows: list[int] = graph.row.tolist()
        self._sentences: list[int] = graph.table.sentence[graph.row].tolist()
        self._ids: dict[int, int] = {}  # by root
        self._mentions: dict[int, set[tuple[int, int]]] = {}
        self._descriptions: dict[int, str] = {}
        self._spans: dict[int, tuple[int, int]] = {}

    def get_entity_id(self, node: int) -> int:
        """Return the id of the entity of `node`. A mention node becomes one of its mentions."""
        root = self.roots[node]
        if root not in self._ids:
            self._ids[root] = len(self._ids) + 1
            self._mentions[root] = set()
            for other in (root, *self.graph.members.get(root, ())):
                self.get_entity_id(other)
        if self.kinds[node] < Kind.WHO and node not in self._spans:
            start, end = self._spans[node] = self._find_span(node)
            self.add_mention(node, start, end)
            if self.kinds[node] in (Kind.NAME, Kind.NOUN, Kind.COORDINATION) and root not in self.graph.clusters:
                text = get_display_text(self.table.document.text[start:end])
                # Count words rather than letters, so that `esa gente` does not displace `la gente`.
                if root not in self._descriptions or text.count(" ") > self._descriptions[root].count(" "):
                    self._descriptions[root] = text
        return self._ids[root]

    def add_mention(self, node: int, start: int, end: int) -> None:
        self._mentions[self.roots[node]].add((start, end))

    def _find_span(self, node: int) -> tuple[int, int]:
        table, row, kind = self.table, self.rows[node], self.kinds[node]
        if kind == Kind.COORDINATION:
            members = self.graph.members[node]
            return self._find_span(members[0])[0], self._find_span(members[-1])[1]
        if kind == Kind.NOUN:
            sentence = self._sentences[node]
            return find_description_span(table.sentence_tokens[sentence], row - table.first_rows[sentence] + 1)
        if kind == Kind.SPEAKER:
            turn = table.turns[node - self.graph.mention_count]
            start = turn.name_start if turn.name else turn.heading_start
            if turn.description:
                self._descriptions.setdefault(self.roots[node], turn.description)
            return start, min(start + len(turn.name or turn.description or ""), turn.start)
        word = table.names.get(row) or table.tokens[row]
        return word.start, word.end

    def build_entities(self) -> tuple[Entity, ...]:
        entities = []
        for root, entity_id in self._ids.items():
            mentions = tuple([Mention(*span) for span in sorted(self._mentions[root])])
            if cluster := self.graph.clusters.get(root):
                entities.append(Entity(entity_id, cluster.name, cluster.type, mentions))
            else:
                members = tuple(dict.fromkeys(self._ids[self.roots[n]] for n in self.graph.members.get(root, ())))
                entities.append(Entity(entity_id, None, None, mentions, self._descriptions.get(root), members))
        return tuple(entities)
