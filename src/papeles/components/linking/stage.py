"""Write the link model's decisions into a document: entities, participants, sources, factuality and quotations."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from papeles.components.event_types import STATE
from papeles.components.linking.entities import EntityRegistry
from papeles.components.linking.graph import Kind, LinkGraph
from papeles.components.linking.quotes import Speaker, find_quotes
from papeles.components.linking.resolution import NO_ROOT, LinkPrediction, Resolution
from papeles.components.sides import get_agent_and_patient, has_patient_subject, split_role
from papeles.document import FACTUALITY_VALUES, Argument, Document, Frame, Layer, Phrase, Sentence
from papeles.syntax.clauses import get_verb_agreement, is_participle
from papeles.syntax.frames import FrameBuilder
from papeles.syntax.node import Node, Pos, get_content_head
from papeles.syntax.ud.as_ancora import in_ancora_terms

LINK_LAYERS = Layer.ENTITIES | Layer.ATTRIBUTION | Layer.FACTUALITY
_MAX_REFERENT_STEPS = 6
_MIN_FACT_PROBABILITY = 0.55

type ImplicitSubjects = Mapping[int, Argument]  # by verb: the subject that it would have, had it one


def apply_links(
    graph: LinkGraph, prediction: LinkPrediction, subjects: Sequence[ImplicitSubjects], min_name_probability: float
) -> Document:
    """`subjects` has an item for each sentence of the graph."""
    return _LinkWriter(graph, prediction, Resolution(graph, prediction, min_name_probability)).write(subjects)


class _LinkWriter:
    def __init__(self, graph: LinkGraph, prediction: LinkPrediction, resolution: Resolution) -> None:
        self.graph, self.table, self.best_targets = graph, graph.table, resolution.best_targets
        self.roots, self.probabilities = resolution.roots, resolution.probabilities
        self.registry = EntityRegistry(graph, self.roots)
        self.kinds, self.rows = self.registry.kinds, self.registry.rows
        self.phrase_at: list[int] = graph.phrase_at.tolist()
        self.is_heading: list[bool] = graph.table.is_heading.tolist()
        frame_rows = np.flatnonzero(graph.table.frame_kind)
        slots = np.column_stack([graph.who_at[frame_rows], graph.whom_at[frame_rows], graph.source_at[frame_rows]])
        self.slots: dict[int, list[int]] = dict(zip(frame_rows.tolist(), slots.tolist(), strict=True))
        values = prediction.factuality[:, :-1] / (prediction.factuality[:, :-1].sum(1, keepdims=True) + 1e-9)
        # A false fact is worse than a missed one.
        best = np.where(values[:, 0] >= _MIN_FACT_PROBABILITY, 0, 1 + values[:, 1:].argmax(1))
        # What matters to a reader is whether the event is shown as a fact.
        confidence = np.where(best == 0, values[:, 0], 1 - values[:, 0])
        columns = zip(best.tolist(), confidence.tolist(), (prediction.factuality[:, -1] < 0.5).tolist(), strict=True)
        self.factuality = dict(zip(self.slots, columns, strict=True))
        self.unknown_source = -1  # all unknown sources share the entity of the first

    def write(self, subjects: Sequence[ImplicitSubjects]) -> Document:
        table, graph = self.table, self.graph
        for node in range(graph.mention_count + len(table.turns)):
            if self.roots[node] != node or self.kinds[node] in (Kind.NAME, Kind.SPEAKER):
                self.registry.get_entity_id(node)
        sentences = list(table.document.sentences)
        for index, first_row, implicit in zip(table.sentence_indices, table.first_rows, subjects, strict=False):
            sentence = sentences[index]
            frames = [
                self._link_frame(frame, sentence, first_row - 1, implicit.get(frame.token))
                for frame in sentence.frames
                if not self.is_heading[first_row + frame.token - 1]
            ]
            sentences[index] = replace(sentence, frames=tuple(frames), layers=sentence.layers | LINK_LAYERS)
        self._unify_name_types(sentences)
        document = replace(table.document, sentences=tuple(sentences))
        quotes = find_quotes(document, graph, self._get_speaker)
        return replace(document, quotes=quotes, entities=self.registry.build_entities())

    def _unify_name_types(self, sentences: list[Sentence]) -> None:
        """The whole document tells a name's type better than one sentence does."""
        for row, name in self.table.names.items():
            cluster = self.graph.clusters.get(self.graph.root[self.graph.mention_at[row]])
            if cluster and cluster.type and cluster.type != name.type:
                index = self.table.sentence_indices[self.table.sentence[row]]
                names = [
                    replace(name, type=cluster.type) if other is name else other for other in sentences[index].names
                ]
                sentences[index] = replace(sentences[index], names=tuple(names))

    def _get_speaker(self, node: int) -> Speaker:
        root = self.roots[node]
        if root == NO_ROOT:
            return Speaker(None, self.probabilities[node], is_writer=True)
        is_known = self.kinds[root] < Kind.WHO and self.kinds[root] != Kind.PRONOUN
        return Speaker(self.registry.get_entity_id(node) if is_known else None, self.probabilities[node])

    def _get_source(self, slot: int) -> int | None:
        speaker = self._get_speaker(slot)
        if speaker.entity or speaker.is_writer:
            return speaker.entity
        if self.unknown_source < 0:
            self.unknown_source = self.roots[slot] = slot
        return self.registry.get_entity_id(self.unknown_source)

    def _link_frame(self, frame: Frame, sentence: Sentence, offset: int, implicit_subject: Argument | None) -> Frame:
        """`offset` plus a token's number is its row."""
        who, whom, source = self.slots[offset + frame.token]
        relabelled, context = in_ancora_terms(frame, sentence)
        predicate = Node(context.tokens, relabelled.token)
        agent, patient = get_agent_and_patient(relabelled, context)
        arguments = []
        for argument, view in zip(frame.arguments, relabelled.arguments, strict=True):
            if argument.text is None:
                slot = who if view is agent else whom if view is patient else -1
                arguments.append(self._link_unwritten(argument, slot, frame, sentence, offset))
            elif view.head and view.head != frame.token and split_role(argument.role)[0] is not None:
                arguments.append(self._link_written(argument, Node(context.tokens, view.head), frame, sentence, offset))
            else:
                arguments.append(argument)
        if implicit_subject:
            is_patient = has_patient_subject(frame, predicate)
            slot, side = (whom, patient) if is_patient else (who, agent)
            if is_participle(predicate):
                implicit_subject = Argument("arg1-pat" if is_patient else "arg1-tem")
            filled = [split_role(argument.role)[0] for argument in arguments]
            if not side and self._is_linked(slot) and split_role(implicit_subject.role)[0] not in filled:
                arguments.insert(0, self._link_unwritten(implicit_subject, slot, frame, sentence, offset))
        value, score, is_event = self.factuality[offset + frame.token]
        return replace(
            frame,
            arguments=tuple(arguments),
            who=self._get_participant(who),
            whom=self._get_participant(whom),
            said_by=self._get_source(source),
            factuality=FACTUALITY_VALUES[value],
            event_type=None if is_event else STATE,
            score=round(score * self.probabilities[who] * self.probabilities[whom] * self.probabilities[source], 3),
        )

    def _is_linked(self, slot: int) -> bool:
        """Return whether a slot leads to a mention, or to the dropped subject of a finite verb."""
        root = self.roots[slot]
        return root != slot and (self.kinds[root] < Kind.WHO or self.table.person[self.rows[root]] > 0)

    def _get_participant(self, slot: int) -> int | None:
        return self.registry.get_entity_id(slot) if self.kinds[self.roots[slot]] < Kind.WHO else None

    def _link_written(self, argument: Argument, head: Node, frame: Frame, sentence: Sentence, offset: int) -> Argument:
        content_head = get_content_head(head)
        if content_head.pos == Pos.VERB:  # the `quienes` of `quienes protestan` stands for its clause
            content_head = _find_free_relative(content_head) or content_head
        node = self.phrase_at[offset + content_head.number]
        if node < 0:
            return argument
        is_relative = content_head.feats.get("postype") == "relative" or content_head.lemma == "cuyo"
        return replace(
            argument,
            entity=self.registry.get_entity_id(node),
            entity_score=None
            if self.roots[node] == node or self.kinds[node] == Kind.NAME
            else round(self.probabilities[node], 2),
            referent=self._find_referent(node, frame, sentence, offset) if is_relative else None,
        )

    def _link_unwritten(self, argument: Argument, slot: int, frame: Frame, sentence: Sentence, offset: int) -> Argument:
        """A dropped subject's mention is empty and lies at its verb. An infinitive's subject is no mention."""
        if slot < 0:
            return argument
        entity, root = self.registry.get_entity_id(slot), self.roots[slot]
        if argument.clitic:
            self.registry.add_mention(slot, frame.end - len(argument.clitic), frame.end)
        elif argument.person:
            start = sentence.tokens[(argument.head or frame.token) - 1].start
            self.registry.add_mention(slot, start, start)
        elif self.kinds[root] >= Kind.WHO:  # in `quiero ganar`, the infinitive's subject has the person of `quiero`
            index = self.table.sentence[self.rows[root]]
            verb = Node(self.table.sentence_tokens[index], self.rows[root] - self.table.first_rows[index] + 1)
            person, number = get_verb_agreement(verb) or (None, None)
            argument = replace(argument, person=person, number=number)
        return replace(
            argument,
            entity=entity,
            entity_score=None if root == slot else round(self.probabilities[slot], 2),
            referent=None if argument.clitic else self._find_referent(slot, frame, sentence, offset),
        )

    def _find_referent(self, node: int, frame: Frame, sentence: Sentence, offset: int) -> Phrase | None:
        """Follow the likeliest edges from `node` to a phrase of its own sentence that has its entity."""
        root = self.roots[node]
        for _ in range(_MAX_REFERENT_STEPS if root != node else 0):
            node = self.best_targets[node]
            number = self.rows[node] - offset
            if node < 0 or self.roots[node] != root or not 0 < number <= len(sentence.tokens):
                break
            if self.kinds[node] < Kind.SPEAKER and sentence.tokens[number - 1].feats.get("postype") != "relative":
                return FrameBuilder(sentence).build_phrase(number, frame.token)
        return None


def _find_free_relative(verb: Node) -> Node | None:
    """Return the pronoun of a clause that is a noun phrase by itself: `quienes protestan`, `los que votaron`."""
    for child in verb.left_children:
        if child.feats.get("postype") == "relative":
            has_article = child.previous is not None and child.previous.feats.get("postype") == "article"
            return child if has_article or child.text.lower() in ("quien", "quienes", "qui") else None
    return None
