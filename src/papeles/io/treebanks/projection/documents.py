"""Build the UD file's documents from the treebank's sentences, and count what could not be aligned."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from papeles.document import Constituent, Document, Features, Layer, Mention, Sentence
from papeles.io.common import get_next_offset, join_sentences
from papeles.io.treebanks.chains import NOMINAL_CATEGORIES, add_entities
from papeles.io.treebanks.constituent_conversion import Word, build_sentence, extract_arcs
from papeles.io.treebanks.projection.alignment import Alignment, SentenceIndex
from papeles.io.treebanks.projection.roles import (
    ProjectedRoles,
    find_dropped_subject,
    find_predicate,
    project_roles,
)
from papeles.io.treebanks.projection.subject_roles import SubjectRoleModel
from papeles.io.treebanks.syntax_column import format_syntax_column
from papeles.syntax.head_rules import find_head_token
from papeles.syntax.node import Node, Pos
from papeles.syntax.trees import find_span_head
from papeles.text.languages import identify_language
from papeles.text.spacing import ELLIPTIC

_LANGUAGE_SAMPLE_SIZE = 10  # documents; CoNLL-U does not state its language


@dataclass
class ProjectionCounts:
    sentences: int = 0
    unaligned_sentences: int = 0
    sentences_without_roles: int = 0
    roles: int = 0  # this and the rest count only within aligned sentences
    unaligned_roles: int = 0
    inferred_roles: int = 0
    names: int = 0
    unaligned_names: int = 0
    mentions: int = 0
    unaligned_mentions: int = 0

    def __str__(self) -> str:
        return (
            f"could not align {self.unaligned_sentences:,} of {self.sentences:,} sentences, which are left out, and in "
            f"the rest {self.unaligned_roles:,} of {self.roles:,} roles, {self.unaligned_names:,} of {self.names:,} "
            f"names and {self.unaligned_mentions:,} of {self.mentions:,} mentions; {self.sentences_without_roles:,} "
            f"sentences have no roles layer; {self.inferred_roles:,} roles of dropped subjects are inferred"
        )


def _project_names(alignment: Alignment, counts: ProjectionCounts) -> dict[int, str]:
    """Return name types by target token. As in AnCora, a name is one noun."""
    types: dict[int, str] = {}
    for name in alignment.source.names:
        nodes = (Node(alignment.target.tokens, number) for number in alignment.project_span(name.start, name.end))
        nouns = [node for node in nodes if node.pos == Pos.NOUN]
        proper_nouns = [node for node in nouns if node.feats.get("postype") == "proper"]
        types |= {node.number: name.type for node in proper_nouns or nouns[:1]}
        counts.names += 1
        counts.unaligned_names += not nouns
    return types


def _find_mention(
    alignment: Alignment, mention: Mention, phrases: Mapping[int, list[Constituent]]
) -> Constituent | None:
    """Of the `phrases` with the mention's head, return the closest to it in extent."""
    target = alignment.target
    if mention.start == mention.end:
        verb = next((n for n, token in enumerate(alignment.source.tokens, 1) if token.start == mention.start), 0)
        subject = find_dropped_subject(find_predicate(alignment, verb))
        numbers = [subject.number] if subject else []
    else:
        numbers = alignment.project_span(mention.start, mention.end)
    if not numbers:
        return None
    first, last = min(numbers), max(numbers)
    candidates = phrases.get(find_span_head(target.tokens, first, last), ())
    return min(candidates, key=lambda node: abs(node.first - first) + abs(node.last - last), default=None)


def _project_mentions(
    alignment: Alignment, tree: Constituent, mentions: Sequence[tuple[Mention, int]], counts: ProjectionCounts
) -> dict[int, str]:
    """Return chain ids by the `id` of a node of `tree`."""
    phrases, chains = defaultdict(list), dict[int, str]()
    for node in tree.walk() if mentions else ():
        if node.category in NOMINAL_CATEGORIES:
            phrases[find_head_token(node)].append(node)
    for mention, entity_id in mentions:
        counts.mentions += 1
        if phrase := _find_mention(alignment, mention, phrases):
            chains.setdefault(id(phrase), str(entity_id))
        else:
            counts.unaligned_mentions += 1
    return chains


def _annotate_tree(node: Constituent, roles: Mapping[int, str | None], chains: Mapping[int, str]) -> Constituent:
    """`roles` and `chains` are keyed by the `id` of a node."""
    children = tuple([_annotate_tree(child, roles, chains) for child in node.children])
    return replace(node, children=children, role=roles.get(id(node)), entity=chains.get(id(node)))


def _group_mentions(document: Document) -> dict[int, list[tuple[Mention, int]]]:
    """Return each mention with its entity's id, by the offset of its sentence. A lone mention is no chain."""
    starts, groups = [sentence.start for sentence in document.sentences], defaultdict(list)
    for entity in document.entities:
        for mention in entity.mentions if len(entity.mentions) > 1 else ():
            groups[starts[bisect_right(starts, mention.start) - 1]].append((mention, entity.id))
    return groups


class Projector:
    """Projects UD documents onto the trees of `treebank`."""

    def __init__(self, treebank: Iterable[Document]) -> None:
        self.index = SentenceIndex(treebank)
        self.counts = ProjectionCounts()

    def project_documents(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Yield each document that has a sentence in the treebank."""
        aligned = [(d, [(a, project_roles(a)) for a in self.index.align_document(d)]) for d in documents]
        model = SubjectRoleModel(roles for _, pairs in aligned for _, roles in pairs)
        language = identify_language(" ".join(d.text for d, _ in aligned[:_LANGUAGE_SAMPLE_SIZE]), ("es", "ca"))
        for document, pairs in aligned:
            self.counts.sentences += len(document.sentences)
            self.counts.unaligned_sentences += len(document.sentences) - len(pairs)
            mentions, sentences = _group_mentions(document), list[Sentence]()
            for alignment, roles in pairs:
                own_mentions = mentions.get(alignment.source.start, [])
                sentence = self._build_sentence(alignment, roles, model, own_mentions, get_next_offset(sentences))
                sentences.append(replace(sentence, language=alignment.target.language or language))
            if sentences:
                yield replace(add_entities(join_sentences(sentences, "")), id=document.id, date=document.date)

    def _build_sentence(
        self,
        alignment: Alignment,
        roles: ProjectedRoles,
        model: SubjectRoleModel,
        mentions: Sequence[tuple[Mention, int]],
        offset: int,
    ) -> Sentence:
        source, target, counts = alignment.source, alignment.target, self.counts
        assert target.tree
        inferred = model.infer_roles(roles)
        has_roles = Layer.ROLES in source.layers and roles.is_complete and all(inferred.values())
        labels, inferred = (roles.labels | inferred, inferred) if has_roles else ({}, {})
        counts.roles += len(roles.labels) + roles.unaligned_count
        counts.unaligned_roles += roles.unaligned_count
        counts.inferred_roles += len(inferred)
        counts.sentences_without_roles += not has_roles

        _, phrases = extract_arcs(target.tree)
        node_roles = {id(phrases[number - 1]): label for number, label in labels.items()}
        tree = _annotate_tree(target.tree, node_roles, _project_mentions(alignment, target.tree, mentions, counts))
        name_types = _project_names(alignment, counts)
        words = []
        for number, (token, cell) in enumerate(zip(target.tokens, format_syntax_column(tree), strict=True), 1):
            extra = Features(token.extra, syntax=cell, **({"role": "inferred"} if number in inferred else {}))
            form = ELLIPTIC if token.elliptic else token.text
            words.append(Word(form, token.lemma, token.pos, token.feats, extra, name_types.get(number)))
        # UD has no senses. An empty one marks a frame whose roles are known, as in the CoNLL-U reader.
        senses = {frame.token: (frame.sense or "") if has_roles else None for frame in target.frames}
        sentence = build_sentence(tree, words, senses, offset)
        layers = sentence.layers | (source.layers & Layer.NAMES) | (Layer.ROLES if has_roles else Layer.NONE)
        return replace(sentence, layers=layers, origin=target.origin)
