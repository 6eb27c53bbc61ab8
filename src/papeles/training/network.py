"""The network, in PyTorch: it is trained here and run as ONNX.

Shapes: B sentences of T words each, the root first. Training pads a batch and passes `lengths`;
the exported graph takes sentences of one length. A token's first word stands for the token.
Arc scores are biaffine (Dozat and Manning 2017).
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from papeles.systems.neural.settings import Settings
from papeles.systems.neural.vocabulary import MODES, Vocabulary
from papeles.training.heads import Source, list_heads

TAG_WIDTH = 128
MAX_DISTANCE = 24

type Move = Callable[[Tensor], Tensor]


class SentenceDropout(nn.Module):
    """Drops the same units all through a sentence."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor) -> Tensor:
        if not self.training:
            return states
        return states * functional.dropout(torch.ones_like(states[:, :1]), self.rate)


class BiLSTM(nn.Module):
    """Two one-way layers, which read a padded batch without packing it: packed sequences are slow on a CPU."""

    def __init__(self, input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.directions = nn.ModuleList(nn.LSTM(input_size, hidden_size, batch_first=True) for _ in range(2))

    def forward(self, states: Tensor, lengths: Tensor | None = None) -> Tensor:
        positions = torch.arange(states.shape[1], device=states.device)
        last = states.shape[1] - 1 if lengths is None else lengths[:, None] - 1
        reversal = ((last - positions) % states.shape[1]).expand(states.shape[:2])[..., None]
        with torch.autocast("cuda", enabled=False):  # cuDNN would use float16, in which small gradients underflow
            states = states.float()
            backward = self.directions[1](states.take_along_dim(reversal, 1))[0]
            return torch.cat([self.directions[0](states)[0], backward.take_along_dim(reversal, 1)], -1)


class WordVectors(nn.Module):
    """A word's vector depends on its spelling alone, so that it can be looked up in a table later."""

    def __init__(self, features: int, piece_width: int, settings: Settings) -> None:
        super().__init__()
        self.features = nn.EmbeddingBag(features, settings.width, mode="sum", padding_idx=0)
        self.pieces = nn.Linear(piece_width, settings.width, bias=False)
        nn.init.normal_(self.features.weight[1:], std=0.03)
        self.dropout = settings.dropout

    def forward(self, features: Tensor, pieces: Tensor) -> Tensor:
        if self.training:  # hide words and their pieces, so that each source can stand alone
            draws = torch.rand(*features.shape[:2], 3, device=features.device)
            features = features.clone()
            features[..., 0] *= draws[..., 0] > self.dropout
            features *= draws[..., 1:2] > self.dropout / 2
            pieces = pieces * (draws[..., 2:] > self.dropout / 3)
        return self.features(features.flatten(0, 1)).unflatten(0, features.shape[:2]) + self.pieces(pieces)


class ModuleWithHeads(nn.Module):
    """Has a linear layer for each head that reads one of its states, and gives its scores by name."""

    def add_heads(self, vocabulary: Vocabulary, width: int, *sources: Source) -> None:
        self.heads = [head for head in list_heads(vocabulary) if head.source in sources]
        for head in self.heads:
            self.add_module(head.name, nn.Linear(width, len(head.choices(vocabulary)) if head.choices else 1))

    def score_heads(self, states: dict[Source, Tensor]) -> dict[str, Tensor]:
        scores = {head.name: self.get_submodule(head.name)(states[head.source]) for head in self.heads}
        return {head.name: scores[head.name] if head.choices else scores[head.name][..., 0] for head in self.heads}


class Reader(ModuleWithHeads):
    """From word vectors to arc scores, the scores of each word and sentence, and the labeller's inputs."""

    def __init__(self, vocabulary: Vocabulary, context_width: int, link_width: int, settings: Settings) -> None:
        super().__init__()
        self.modes = nn.Embedding(MODES, settings.width)
        nn.init.normal_(self.modes.weight, std=0.1)
        self.context = nn.Linear(context_width, settings.width, bias=False) if context_width else None
        self.register_buffer("context_mean", torch.zeros(context_width))
        self.register_buffer("context_spread", torch.ones(context_width))
        inputs = [settings.width] + [2 * settings.hidden] * (settings.layers - 1)
        self.layers = nn.ModuleList(BiLSTM(n, settings.hidden) for n in inputs)
        self.widths = [settings.arc_width] * 2 + [TAG_WIDTH] + [settings.label_width] * 2 + [link_width]
        self.projection = nn.Linear(2 * settings.hidden, sum(self.widths))
        self.shortcut = nn.Linear(context_width, sum(self.widths), bias=False) if context_width else None
        # The link model needs a word's identity, which a parser's states need not keep.
        self.link_words = (
            nn.Linear(settings.width, link_width, bias=False) if link_width and not context_width else None
        )
        self.arc = nn.Linear(settings.arc_width, settings.arc_width)
        self.distances = nn.Embedding(2 * MAX_DISTANCE + 1, 1)
        nn.init.zeros_(self.distances.weight)
        self.add_heads(vocabulary, TAG_WIDTH, Source.WORDS, Source.SENTENCE)
        self.drop = SentenceDropout(settings.dropout)

    def bound_inputs(self, inputs: Tensor) -> Tensor:
        return torch.tanh(inputs)

    def forward(
        self, vectors: Tensor, modes: Tensor, context: Tensor | None = None, lengths: Tensor | None = None
    ) -> dict[str, Tensor]:
        vectors = vectors + self.modes(modes)
        if self.context is not None:
            context = self.drop((context - self.context_mean) / self.context_spread)  # type: ignore[operator]
            vectors = vectors + 0.5 * self.context(context)
        states = self.bound_inputs(vectors)
        for layer in self.layers:
            states = layer(self.drop(states), lengths)
        projected = self.projection(self.drop(states))
        if self.shortcut is not None:
            projected = projected + 0.25 * self.shortcut(context)
        as_head, as_dependent, for_tags, governors, dependents, link_states = projected.split(self.widths, -1)
        as_head, as_dependent, for_tags = (
            self.drop(functional.leaky_relu(x, 0.1)) for x in (as_head, as_dependent, for_tags)
        )

        positions = torch.arange(vectors.shape[1], device=vectors.device)
        distances = (positions[None] - positions[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        arcs = as_head @ self.arc(as_dependent).transpose(1, 2) + 4 * self.distances(distances)[..., 0]
        if lengths is None:
            mean = for_tags.mean(1)
        else:
            mean = (for_tags * (positions < lengths[:, None])[..., None]).sum(1) / lengths[:, None]
        scores = self.score_heads({Source.WORDS: for_tags, Source.SENTENCE: mean})
        outputs = {"arcs": arcs, **scores, "governors": governors, "dependents": dependents}
        if self.link_words is not None:
            link_states = link_states + self.link_words(self.drop(vectors))
        return outputs | ({"link_states": link_states} if self.widths[-1] else {})


class Labeller(ModuleWithHeads):
    """Labels a tree's arcs, each in view of its siblings and children, and gives senses and dropped subjects."""

    def __init__(self, vocabulary: Vocabulary, settings: Settings) -> None:
        super().__init__()
        width = settings.label_width
        self.lemmas = nn.Embedding(len(vocabulary.lemmas), width)
        self.sense_priors = nn.Embedding(len(vocabulary.lemmas), max(1, len(vocabulary.senses)))
        nn.init.normal_(self.lemmas.weight, std=0.03)
        nn.init.zeros_(self.sense_priors.weight)
        self.upward = nn.Linear(width, width)
        self.downward = nn.Linear(width, width, bias=False)
        self.combine = nn.Linear(2 * width, width)
        self.add_heads(vocabulary, width, Source.ARCS, Source.FRAMES)
        self.drop = SentenceDropout(settings.dropout * 0.6)

    def get_tree_moves(self, heads: Tensor, dtype: torch.dtype) -> tuple[Move, Move]:
        """Give the functions that copy each head's state to its dependents, and sum theirs at the head."""
        to_head = (heads[:, :, None] == torch.arange(heads.shape[1], device=heads.device)).to(dtype)
        return to_head.matmul, to_head.transpose(1, 2).matmul

    def forward(
        self, governors: Tensor, dependents: Tensor, heads: Tensor, lemmas: Tensor, predicates: Tensor | None = None
    ) -> dict[str, Tensor]:
        """`heads` is -1 for the root, and for a word that does not start a token.

        With `predicates`, a row of positions, only those get a subject and a sense.
        """
        down, up = self.get_tree_moves(heads, governors.dtype)
        governors = governors + self.lemmas(lemmas)
        arcs = self.drop(torch.relu(dependents + down(governors)))
        frames = self.drop(torch.relu(governors + 0.5 * self.upward(up(arcs))))
        hidden = self.drop(torch.relu(self.combine(torch.cat([arcs, frames], -1)) + down(self.downward(frames))))
        if predicates is not None:
            frames, lemmas = frames.index_select(1, predicates[0]), lemmas.index_select(1, predicates[0])
        scores = self.score_heads({Source.ARCS: hidden + arcs, Source.FRAMES: frames})
        scores["senses"] = scores["senses"] + self.sense_priors(lemmas)
        return scores | {name: scores[name].log_softmax(-1) for name in ("labels", "subjects")}


class Network(nn.Module):
    def __init__(
        self, vocabulary: Vocabulary, piece_width: int, context_width: int, link_width: int, settings: Settings
    ) -> None:
        super().__init__()
        self.words = WordVectors(len(vocabulary.features), piece_width, settings)
        self.reader = Reader(vocabulary, context_width, link_width, settings)
        self.labeller = Labeller(vocabulary, settings)
