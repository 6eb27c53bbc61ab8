"""The link model in PyTorch, and its losses. Tokens, nodes and pairs of many documents are each in one flat array."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from papeles.components.linking.features import NEIGHBOUR_COUNT, PAIR_FEATURE_SIZES, TOKEN_FEATURE_SIZES
from papeles.components.linking.graph import Kind
from papeles.components.linking.implications import IMPLICATION_COUNT, NEGATED_GOVERNOR_OFFSET
from papeles.components.linking.resolution import STOP, WRITER
from papeles.document import FACTUALITY_VALUES
from papeles.systems.neural.settings import Settings
from papeles.training.link_targets import UNLISTED_CLASS, WRITER_CLASS
from papeles.training.network import BiLSTM

_MAX_PATH_LENGTH = 16
_REFERENCE_WEIGHT, _FACTUALITY_WEIGHT = 2.0, 2.0


class LinkBatch(NamedTuple):
    """The arrays of `LinkExample`, joined. Documents with reference labels come first."""

    features: Tensor
    neighbours: Tensor
    sentences: Tensor
    node_rows: Tensor
    node_kinds: Tensor
    frame_rows: Tensor
    pairs: Tensor
    pair_features: Tensor
    edge_targets: Tensor
    edge_weights: Tensor
    factuality_targets: Tensor
    node_classes: Tensor
    slot_targets: Tensor
    is_soft: Tensor  # of each node: whether its targets are a teacher's distribution
    sentence_grid: Tensor  # (documents, sentences): each sentence's index, or -1
    sentence_positions: Tensor  # each sentence's index in the flattened grid


class SumAtRows(torch.autograd.Function):
    """ONNX's ScatterND, which PyTorch's exporter gives no way to ask for with a sum."""

    @staticmethod
    def forward(context: Any, sums: Tensor, rows: Tensor, values: Tensor) -> Tensor:
        context.rows = rows
        return sums.index_add(0, rows[:, 0], values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, gradient.index_select(0, context.rows[:, 0])

    @staticmethod
    def symbolic(graph: Any, sums: Any, rows: Any, values: Any) -> Any:
        return graph.op("ScatterND", sums, rows, values, reduction_s="add").setType(sums.type())


def _sum_embeddings(table: Tensor, features: Tensor) -> Tensor:
    """On a GPU, a product with a multi-hot matrix trains much faster than a look-up of few rows, many times each."""
    if not table.is_cuda:
        return functional.embedding_bag(features, table, mode="sum")
    multi_hot = torch.zeros(len(features), len(table), device=table.device)
    return multi_hot.scatter_(1, features, 1.0) @ table


def _build_factuality_priors() -> Tensor:
    """Return the initial logits that each token feature adds. Most governing words are too rare to learn from zero."""
    priors = torch.zeros(sum(TOKEN_FEATURE_SIZES), len(FACTUALITY_VALUES) + 1)
    governor, auxiliary, modifier = priors[-3 * IMPLICATION_COUNT :].split(IMPLICATION_COUNT)
    for codes in (governor, auxiliary, modifier):
        for index in range(1, len(FACTUALITY_VALUES)):
            codes[[2 * index + 2, 2 * index + 2 + NEGATED_GOVERNOR_OFFSET], index] = 4
        # `asserted` leaves a clause to its own tense and mood, so it counts for less.
        codes[2, 0], codes[2 + NEGATED_GOVERNOR_OFFSET, 0] = 1.5, 3
    modifier *= 2
    auxiliary[2 + NEGATED_GOVERNOR_OFFSET, 0] = 7  # `no dejó de trabajar`, against the `no`
    return priors


class LinkNetwork(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.width = width = settings.link_width
        self.token_embeddings = nn.Parameter(0.1 * torch.randn(sum(TOKEN_FEATURE_SIZES), width))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(settings.link_rounds + 2))
        self.rounds = nn.ModuleList(
            nn.Linear((2 + NEIGHBOUR_COUNT) * width, width) for _ in range(settings.link_rounds)
        )
        self.sentence_layer = BiLSTM(width, width // 2)
        self.node_input = nn.Linear(width, 3 * width // 2)
        self.kind_embeddings = nn.Embedding(len(Kind), 3 * width // 2)
        self.node_output = nn.Linear(3 * width // 2, 4 * settings.pair_width)
        self.terminals = nn.Linear(3 * width // 2, 2)
        self.factuality_input = nn.Linear(width, width)
        self.factuality_output = nn.Linear(width, len(FACTUALITY_VALUES) + 1)
        self.factuality_biases = nn.Parameter(_build_factuality_priors())
        self.pair_embeddings = nn.Parameter(0.1 * torch.randn(sum(PAIR_FEATURE_SIZES), settings.pair_width))
        self.pair_output = nn.Linear(settings.pair_width, 1, bias=False)
        self.drop = nn.Dropout(settings.dropout * 0.7)
        for norm in self.norms:  # the exporter merges equal tensors, and a warm start could then not find them
            nn.init.normal_(norm.get_parameter("weight"), 1, 0.01)
            nn.init.normal_(norm.get_parameter("bias"), 0, 0.01)

    def forward(
        self, states: Tensor, features: Tensor, neighbours: Tensor, sentences: Tensor, node_rows: Tensor,
        node_kinds: Tensor, frame_rows: Tensor, batch: LinkBatch | None = None,
    ) -> dict[str, Tensor]:  # fmt: skip
        """Without `batch`, the tokens are those of one document."""
        if batch is None:
            embedded = functional.embedding(features, self.token_embeddings).sum(1)
        else:
            embedded = _sum_embeddings(self.token_embeddings, features)
        states = self.norms[0](states + embedded).float()
        for index, layer in enumerate(self.rounds):
            dropped = self.drop(states)
            children = SumAtRows.apply(torch.zeros_like(dropped), neighbours[:, :1], dropped)
            gathered = dropped.index_select(0, neighbours.flatten()).reshape(-1, NEIGHBOUR_COUNT * self.width)
            states = states + functional.relu(layer(torch.cat([dropped, gathered, 0.5 * children], 1)))
            if index == 0:
                states = states + self._read_sentences(states, sentences, batch).index_select(0, sentences)
            states = self.norms[index + 1](states)
        states = self.drop(states)
        # A heading's words say nothing of its speaker, and a document's own speaker has none.
        anchors = states.index_select(0, node_rows) * (node_kinds != int(Kind.SPEAKER))[:, None]
        nodes = self.drop(functional.relu(self.node_input(anchors) + self.kind_embeddings(node_kinds)))
        frames = functional.relu(self.factuality_input(states.index_select(0, frame_rows)))
        biases = functional.embedding(features.index_select(0, frame_rows), self.factuality_biases).sum(1)
        return {
            "vectors": self.node_output(nodes),
            "terminals": self.terminals(nodes),
            "factuality": self.factuality_output(frames) + biases,
        }

    def list_inner_layers(self) -> list[nn.Module]:
        return [self.rounds, self.sentence_layer, self.node_input, self.node_output, self.factuality_input]

    def _read_sentences(self, states: Tensor, sentences: Tensor, batch: LinkBatch | None) -> Tensor:
        """Give each sentence a vector in view of the others of its document."""
        sums = SumAtRows.apply(torch.zeros_like(states), sentences[:, None], states)
        if batch is None:
            return self.sentence_layer(self.norms[-1](sums[: sentences[-1] + 1])[None])[0]
        grid = self.norms[-1](sums[batch.sentence_grid])
        outputs = self.sentence_layer(self.drop(grid), (batch.sentence_grid >= 0).sum(1))
        return outputs.flatten(0, 1).index_select(0, batch.sentence_positions)

    def score_pairs(self, vectors: Tensor, sources: Tensor, targets: Tensor, features: Tensor) -> Tensor:
        as_source, as_target, queries, keys = vectors.float().chunk(4, 1)
        products = queries.index_select(0, sources) * keys.index_select(0, targets)
        hidden = as_source.index_select(0, sources) + as_target.index_select(0, targets) + products
        return self.pair_output(functional.relu(hidden + _sum_embeddings(self.pair_embeddings, features)))[:, 0]

    def compute_loss(self, states: Tensor, batch: LinkBatch) -> Tensor:
        """Sum the losses of the edges that have targets, of the slots that have reference labels, and of factuality."""
        outputs = self(states, *batch[:6], batch)
        sources, columns, targets = batch.pairs.unbind(1)
        logits = torch.full((len(batch.node_kinds), STOP), -1e4, device=states.device)
        scores = self.score_pairs(outputs["vectors"], sources, targets, batch.pair_features).float()
        stop, writer = outputs["terminals"].float().unbind(1)
        writer = writer.masked_fill(batch.node_kinds != int(Kind.SOURCE), -1e4)
        logits = torch.cat([logits.index_put((sources, columns), scores), stop[:, None], writer[:, None]], 1)
        edges = logits.log_softmax(1)
        loss = (batch.edge_weights * _compute_target_loss(edges, batch.edge_targets, batch.is_soft)).sum()
        is_soft_frame = batch.is_soft[batch.node_kinds == int(Kind.WHO)]
        factuality = _compute_target_loss(
            outputs["factuality"].float().log_softmax(1), batch.factuality_targets, is_soft_frame
        )
        loss = loss + _FACTUALITY_WEIGHT * factuality.sum()
        if len(batch.node_classes):
            with torch.autocast(states.device.type, enabled=False):
                loss = loss + _REFERENCE_WEIGHT * _compute_reference_loss(edges.exp(), batch)
        return loss


def _compute_target_loss(log_probabilities: Tensor, targets: Tensor, is_soft: Tensor) -> Tensor:
    """Return each row's cross-entropy if `is_soft`, or else the negative log likelihood of any right answer."""
    marginal = -(log_probabilities + (targets + 1e-30).log()).logsumexp(1) * (targets.sum(1) > 0)
    return torch.where(is_soft, -(targets * log_probabilities).sum(1), marginal)


def _compute_reference_loss(edges: Tensor, batch: LinkBatch) -> Tensor:
    """Maximise the probability that a slot's path ends at its labelled entity, so that mentions need no labels.

    With transitions A and direct endings B, that probability is (I - A)⁻¹ B, of which a finite sum is taken.
    """
    node_count, class_count = batch.slot_targets.shape
    is_free = (batch.node_classes < 0)[:, None]
    pairs = batch.pairs[batch.pairs[:, 0] < node_count]
    sources, columns, targets = pairs.unbind(1)
    transitions = torch.zeros(node_count * node_count, device=edges.device)
    transitions = transitions.index_add(0, sources * node_count + targets, edges[sources, columns])
    transitions = transitions.view(node_count, node_count) * is_free
    classes = torch.eye(class_count, device=edges.device)
    direct = (
        edges[:node_count, STOP, None] * classes[UNLISTED_CLASS]
        + edges[:node_count, WRITER, None] * classes[WRITER_CLASS]
    )
    endings = direct = torch.where(is_free, direct, classes[batch.node_classes])
    for _ in range(_MAX_PATH_LENGTH):
        endings = torch.addmm(direct, transitions, endings)
    likelihoods = (endings * batch.slot_targets).sum(1)
    return -((likelihoods + 1e-4).log() * (batch.slot_targets.sum(1) > 0)).sum()
