"""From the trained network to what ships: an int8 table of word parts and ONNX graphs."""

import copy
import io
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from papeles.components.linking.features import NEIGHBOUR_COUNT, TOKEN_FEATURE_SIZES
from papeles.training.link_network import LinkNetwork, SumAtRows
from papeles.training.network import Labeller, Move, Network, Reader

SENTINELS = 2
_SATURATED = 30.0


class _PinnedReader(Reader):
    """A reader whose int8 results do not depend on which sentences share a batch.

    ONNX Runtime scales each activation by the range of the whole batch. So every quantised input gains two sentinel
    units, which are always its highest and lowest values and which no weight reads.
    """

    def bound_inputs(self, inputs: Tensor) -> Tensor:
        ones = torch.ones_like(inputs[..., :1])
        return torch.cat([torch.tanh(inputs), ones, -ones], -1)


def _pad_for_sentinels(weights: Tensor, blocks: int) -> Tensor:
    """Add zero columns after each of the input's blocks."""
    return nn.functional.pad(weights.unflatten(1, (blocks, -1)), (0, SENTINELS)).flatten(1)


class _FusedLSTM(nn.Module):
    """A `BiLSTM` as one bidirectional layer, which ONNX Runtime runs as one operator."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        input_size, hidden_size = weights["weight_ih_l0"].shape[1], weights["weight_hh_l0"].shape[1]
        self.lstm = nn.LSTM(input_size, hidden_size, bidirectional=True, batch_first=True)
        self.lstm.load_state_dict(weights)

    def forward(self, states: Tensor, lengths: None = None) -> Tensor:
        return self.lstm(states)[0]


def _get_fused_weights(layer: Any) -> dict[str, Tensor]:
    forward, backward = (direction.state_dict() for direction in layer.directions)
    return forward | {f"{name}_reverse": values for name, values in backward.items()}


def _add_sentinels(reader: Reader) -> Reader:
    pinned = copy.deepcopy(reader)
    pinned.__class__ = _PinnedReader
    for depth, layer in enumerate(reader.layers):
        weights = {}
        for name, values in _get_fused_weights(layer).items():
            if name.startswith("weight"):
                values = _pad_for_sentinels(values, 2 if depth and "_ih_" in name else 1)
            gates = values.unflatten(0, (4, -1))
            added = torch.zeros(4, SENTINELS, *gates.shape[2:])
            if name.startswith("bias_ih"):  # with all gates open, a cell moves as fast as any can
                added += _SATURATED
                added[2, 1] = -_SATURATED
            weights[name] = torch.cat([gates, added], 1).flatten(0, 1)
        pinned.layers[depth] = _FusedLSTM(weights)
    pinned.projection.weight = nn.Parameter(_pad_for_sentinels(reader.projection.weight.detach(), 2))
    return pinned.eval()


class FlatLabeller(Labeller):
    """Takes many sentences as one row of tokens, in linear time. A root's own arc gets scores that mean nothing."""

    def get_tree_moves(self, heads: Tensor, dtype: torch.dtype) -> tuple[Move, Move]:
        rows, is_token = heads[0].clamp(min=0), (heads[0, :, None] >= 0).to(dtype)

        def sum_at_heads(states: Tensor) -> Tensor:
            values = states.flatten(0, 1) * is_token
            return SumAtRows.apply(torch.zeros_like(values), rows[:, None], values)[None]

        return lambda states: states.index_select(1, rows), sum_at_heads


def export_link_network(network: LinkNetwork) -> dict[str, Any]:
    network = copy.deepcopy(network).cpu().eval()
    network.sentence_layer = _FusedLSTM(_get_fused_weights(network.sentence_layer))  # type: ignore[assignment]
    indices = torch.tensor([0, 0, 1])
    inputs = {
        "states": torch.zeros(3, network.width),
        "features": torch.zeros(3, len(TOKEN_FEATURE_SIZES), dtype=torch.long),
        "neighbours": torch.zeros(3, NEIGHBOUR_COUNT, dtype=torch.long),
    } | dict.fromkeys(("sentences", "node_rows", "node_kinds", "frame_rows"), indices)
    inputs = {name: tensor.clone() for name, tensor in inputs.items()}
    return {
        "graph": _to_onnx(network, inputs, {name: {0: f"{name}_count"} for name in inputs}).SerializeToString(),
        "pair_embeddings": network.pair_embeddings.detach().numpy(),
        "pair_weights": network.pair_output.weight[0].detach().numpy(),
        "temperatures": [1.0, 1.0],
        "min_name_probability": 0.6,
    }


def export_labeller(labeller: Labeller) -> bytes:
    flat = copy.deepcopy(labeller).eval()
    flat.__class__ = FlatLabeller
    inputs = {name: torch.zeros(1, 3, labeller.lemmas.embedding_dim) for name in ("governors", "dependents")}
    inputs |= {name: torch.zeros(1, 3, dtype=torch.long) for name in ("heads", "lemmas", "predicates")}
    return _to_onnx(flat, inputs).SerializeToString()


def _to_onnx(module: nn.Module, inputs: dict[str, Tensor], axes: dict[str, Any] | None = None) -> onnx.ModelProto:
    buffer: Any = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(  # the newer exporter fixes an LSTM's length
            module,
            tuple(inputs.values()),
            buffer,
            dynamo=False,
            opset_version=17,
            input_names=list(inputs),
            output_names=list(module(**inputs)),
            dynamic_axes=axes
            or {name: {0: "sentences", 1: "verbs" if name == "predicates" else "words"} for name in inputs},
        )
    return onnx.load_from_string(buffer.getvalue())


def _quantize(graph: onnx.ModelProto) -> bytes:
    nodes = [node.name for node in graph.graph.node if node.op_type == "LSTM" or node.name == "/projection/MatMul"]
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "reader.onnx")
        logging.disable(logging.WARNING)
        try:  # seven-bit weights, since processors without VNNI overflow on eight
            quantize_dynamic(graph, path, nodes_to_quantize=nodes, per_channel=True, reduce_range=True)
        finally:
            logging.disable(logging.NOTSET)
        return path.read_bytes()


def export_network(network: Network, piece_vectors: np.ndarray) -> dict[str, Any]:
    network = copy.deepcopy(network).cpu().eval()
    table = np.vstack(
        [network.words.features.weight.detach().numpy(), piece_vectors @ network.words.pieces.weight.detach().numpy().T]
    )
    scales = np.maximum(np.abs(table).max(1), 1e-8) / 63
    numbers = torch.zeros(2, 3, dtype=torch.long)
    reader_inputs = {"vectors": torch.zeros(2, 3, table.shape[1]), "modes": numbers}
    if network.reader.context is not None:
        reader_inputs["context"] = torch.zeros(2, 3, network.reader.context.in_features)
    return {
        "table": np.round(table / scales[:, None]).astype(np.int8),
        "scales": scales.astype(np.float32),
        "reader": _quantize(_to_onnx(_add_sentinels(network.reader), reader_inputs)),
        "labeller": export_labeller(network.labeller),
    }
