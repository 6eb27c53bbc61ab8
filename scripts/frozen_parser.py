"""Train parts of a `neural` model on cached states of its frozen reader, which is quick enough on a CPU."""

import copy
import logging
import random
from collections.abc import Sequence
from itertools import batched, islice
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from papeles.components.linking.graph import LinkGraph
from papeles.components.linking.resolution import LinkPrediction
from papeles.components.linking.tokens import is_linkable
from papeles.document import Document, Layer, Sentence
from papeles.syntax.frames import remove_nominal_frames
from papeles.systems.labels import get_joint_labels
from papeles.systems.neural.link_model import LinkModel
from papeles.systems.neural.settings import Settings
from papeles.systems.neural.system import NeuralSystem
from papeles.systems.neural.vocabulary import RAW, ROOT
from papeles.training.batches import join_link_examples
from papeles.training.export import FlatLabeller, export_labeller, export_link_network, export_network
from papeles.training.heads import IGNORED
from papeles.training.link_network import LinkNetwork
from papeles.training.link_targets import LinkExample
from papeles.training.network import Network
from papeles.training.precision import avoid_slow_bfloat16
from papeles.training.trainer import get_schedule_factor, move_to_device
from papeles.training.warm_start import load_start_weights

log = logging.getLogger(__name__)
CPU = torch.device("cpu")
BATCH_SENTENCES, BATCH_TOKENS = 48, 1500


class CachedExample(NamedTuple):
    example: LinkExample
    states: np.ndarray  # a row for each token of the example


class FrozenParser:
    def __init__(self, system: NeuralSystem, settings: Settings) -> None:
        self.system, self.settings, parts = system, settings, system.file.parts
        context_width = 768 if settings.encoder else 0
        self.network = Network(system.vocabulary, 1, context_width, settings.link_width, settings).eval()
        pieces = [piece for piece, _ in parts["pieces"]]
        load_start_weights(self.network, system.vocabulary, pieces, np.ones((len(pieces), 1), np.float32), parts)
        self.reader = self.network.reader
        torch.manual_seed(0)
        self.links = LinkNetwork(settings)
        input_width = self.reader.projection.in_features + (context_width or settings.width)
        self.projection = nn.Linear(input_width, settings.link_width)

    @torch.inference_mode()
    def compute_states(self, documents: Sequence[Document]) -> list[np.ndarray]:
        """Return, for each token, the inputs of the reader's last linear layers: its LSTM state and its own vector."""
        system, reader = self.system, self.reader
        passages = [[system.build_input(sentence, None) for sentence in document.sentences] for document in documents]
        inputs = system.runtime.add_contexts(passages, 1)
        results = {}
        for batch in batched(
            sorted(range(len(inputs)), key=lambda n: len(inputs[n].words)), BATCH_SENTENCES, strict=False
        ):
            lengths = [len(inputs[index].words) + 1 for index in batch]
            words = [
                [ROOT, *inputs[n].words, *[""] * (lengths[-1] - length)]
                for n, length in zip(batch, lengths, strict=True)
            ]
            vectors = shortcut = torch.from_numpy(system.runtime.words(words)) + reader.modes.weight[RAW]
            if reader.context is not None:
                context = torch.zeros(len(batch), lengths[-1], reader.context.in_features)
                for rows, index, length in zip(context, batch, lengths, strict=True):
                    rows[1:length] = torch.from_numpy(inputs[index].context)
                context = (context - reader.context_mean) / reader.context_spread
                vectors, shortcut = vectors + 0.5 * reader.context(context), 0.25 * context
            states = torch.tanh(vectors)
            for layer in reader.layers:
                states = layer(states, torch.tensor(lengths))
            for rows, index in zip(torch.cat([states, shortcut], -1).half().numpy(), batch, strict=True):
                results[index] = rows[inputs[index].starts]
        remaining = map(results.__getitem__, range(len(inputs)))
        return [np.concatenate(list(islice(remaining, len(document.sentences)))) for document in documents]

    def fit_links(self, epochs: Sequence[list[CachedExample]], learning_rate: float) -> None:
        """Train the link model further on each epoch's examples, and put it in the system's model file."""
        links, projection, width = self.links, self.projection, self.settings.link_width
        model = nn.ModuleList([projection, links]).train()
        inner_layers = [projection, *links.list_inner_layers()]
        matrices = [p for layer in inner_layers for p in layer.parameters() if p.ndim == 2]
        others = [p for p in model.parameters() if not any(p is matrix for matrix in matrices)]
        optimizers = [
            torch.optim.Muon(matrices, weight_decay=0.1, ns_steps=3, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
        ]
        for epoch, examples in enumerate(epochs):
            steps = _group_into_steps(random.Random(epoch).sample(examples, len(examples)))
            for number, step in enumerate(steps, 1):
                progress = (epoch + number / len(steps)) / len(epochs)
                step.sort(key=lambda item: not len(item.example.node_classes))  # reference labels come first
                states = torch.from_numpy(np.concatenate([item.states for item in step])).float()
                states *= (torch.rand(states.shape[1]) > 0.1) / 0.9
                batch = move_to_device(join_link_examples([item.example for item in step]), CPU)
                (links.compute_loss(projection(states), batch) / len(states)).backward()
                nn.utils.clip_grad_norm_(model.parameters(), 1.0)
                for optimizer in optimizers:
                    optimizer.param_groups[0]["lr"] = learning_rate * get_schedule_factor(progress)
                    with avoid_slow_bfloat16(CPU):
                        optimizer.step()
                    optimizer.zero_grad()
            log.info("links: epoch %d of %d", epoch + 1, len(epochs))
        reader, state_width = self.reader, self.reader.projection.in_features
        with torch.no_grad():
            reader.projection.weight[-width:] = projection.weight[:, :state_width]
            reader.projection.bias[-width:] = projection.bias
            (reader.shortcut or reader.link_words).weight[-width:] = projection.weight[:, state_width:]
        self.system.file.parts["reader"] = export_network(self.network, np.zeros((0, 1), np.float32))["reader"]
        self.system.file.parts["links"] = export_link_network(links)

    @torch.no_grad()
    def predict_links(self, graph: LinkGraph, states: np.ndarray) -> LinkPrediction:
        projected = self.projection(torch.from_numpy(states).float()).numpy()
        return LinkModel(self.system.file.parts["links"]).predict(
            graph, np.split(projected, graph.table.first_rows[1:-1])
        )

    def fit_catalan_roles(self, documents: Sequence[Document], states: Sequence[np.ndarray], epoch_count: int) -> None:
        """Train the labeller on Catalan gold. Where that is silent, the target is the labeller's earlier output."""
        examples: dict[bool, list[tuple[Tensor, Tensor]]] = {True: [], False: []}
        for document, rows in zip(documents, states, strict=True):
            inputs = self._project_for_labeller(rows).split([len(sentence.tokens) for sentence in document.sentences])
            for sentence, sentence_inputs in zip(document.sentences, inputs, strict=True):
                examples[sentence.language == "ca"].append((sentence_inputs, self._build_role_targets(sentence)))
        labeller = self.network.labeller
        labeller.__class__ = FlatLabeller
        original, catalan = copy.deepcopy(labeller), examples[True]
        optimizer = torch.optim.AdamW(labeller.parameters(), betas=(0.9, 0.98), weight_decay=0, fused=True)
        torch.manual_seed(0)
        for epoch in range(epoch_count):
            rng = random.Random(epoch)
            shuffled = catalan + rng.sample(examples[False], min(len(examples[False]), len(catalan) // 2))
            rng.shuffle(shuffled)
            steps = list(batched(shuffled, BATCH_SENTENCES, strict=False))
            for number, step in enumerate(steps, 1):
                _compute_role_loss(labeller, original, step).backward()
                optimizer.param_groups[0]["lr"] = 1.5e-3 * get_schedule_factor(
                    (epoch + number / len(steps)) / epoch_count
                )
                optimizer.step()
                optimizer.zero_grad()
        self.system.file.parts["labeller"] = export_labeller(labeller)

    @torch.no_grad()
    def _project_for_labeller(self, states: np.ndarray) -> Tensor:
        reader, inputs = self.reader, torch.from_numpy(states).float()
        projected = reader.projection(inputs[:, : reader.projection.in_features])
        if reader.shortcut is not None:
            projected += reader.shortcut(inputs[:, reader.projection.in_features :])
        return torch.cat(projected.split(reader.widths, 1)[3:5], 1).half()

    def _build_role_targets(self, sentence: Sentence) -> Tensor:
        """Return each token's head, lemma, label, dropped subject, and whether it is a predicate."""
        runtime, verbal = self.system.runtime, remove_nominal_frames(sentence)
        has_gold = sentence.language == "ca" and Layer.ROLES in sentence.layers
        label_ids = {label: index for index, label in enumerate(runtime.vocabulary.labels)} if has_gold else {}
        rows = [
            [
                token.head - 1,
                runtime.lemma_numbers.get(token.lemma, 0),
                label_ids.get(label, IGNORED) if token.head else IGNORED,
                IGNORED,
                0,
            ]
            for token, label in zip(sentence.tokens, get_joint_labels(verbal), strict=True)
        ]
        for frame in verbal.frames:
            dropped = [argument.role for argument in frame.arguments if argument.span is None]
            subject = label_ids.get(("suj", dropped[0]), IGNORED) if dropped else 0
            rows[frame.token - 1][3:] = subject if has_gold else IGNORED, 1
        return torch.tensor(rows)


def select_linkable_states(document: Document, states: np.ndarray) -> np.ndarray:
    sentences = document.sentences
    return states[np.repeat([*map(is_linkable, sentences)], [len(sentence.tokens) for sentence in sentences])]


def _group_into_steps(examples: list[CachedExample]) -> list[list[CachedExample]]:
    steps, token_count = [[]], 0
    for example in examples:
        if token_count > BATCH_TOKENS:
            steps.append([])
            token_count = 0
        steps[-1].append(example)
        token_count += len(example.states)
    return steps


def _compute_role_loss(labeller: nn.Module, original: nn.Module, step: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
    inputs, lengths = torch.cat([states for states, _ in step]).float()[None], torch.tensor([len(t) for _, t in step])
    heads, lemmas, labels, subjects, is_predicate = torch.cat([targets for _, targets in step]).T
    heads = torch.where(heads >= 0, heads + (lengths.cumsum(0) - lengths).repeat_interleave(lengths), -1)
    predicates = is_predicate.nonzero()[:, 0]
    tree = heads[None], lemmas[None], predicates[None]
    with torch.no_grad():
        earlier = original(*inputs.chunk(2, -1), *tree)
    scores, loss = labeller(*functional.dropout(inputs, 0.1).chunk(2, -1), *tree), torch.zeros(())
    for name, gold in (("labels", labels), ("subjects", subjects[predicates]), ("senses", None), ("noun_roles", None)):
        log_probabilities = scores[name][0].log_softmax(-1)
        losses = -(earlier[name][0].softmax(-1) * log_probabilities).sum(-1)
        if gold is not None:
            losses = torch.where(gold >= 0, functional.nll_loss(log_probabilities, gold, reduction="none"), losses)
        loss = loss + losses.sum()
    return loss / len(heads)
