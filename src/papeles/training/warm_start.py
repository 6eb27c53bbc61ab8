"""Start training from a finished model: its tables and ONNX graphs hold all of its network's weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from papeles.numbering import build_index
from papeles.systems.neural.vocabulary import Vocabulary
from papeles.training.export import SENTINELS
from papeles.training.heads import list_heads
from papeles.training.link_network import LinkNetwork
from papeles.training.network import Network

type Weights = dict[str, np.ndarray]
_GATES = [0, 2, 3, 1]  # ONNX has input, output, forget, cell; PyTorch has input, forget, cell, output


def _remove_sentinels(weights: np.ndarray, blocks: int) -> np.ndarray:
    return weights.reshape(*weights.shape[:-1], blocks, -1)[..., :-SENTINELS].reshape(*weights.shape[:-1], -1)


def _read_graph_weights(graph_bytes: bytes) -> Weights:
    """Name the weights as PyTorch does. A node's name holds that of its layer."""
    graph = onnx.load_from_string(graph_bytes).graph
    stored = {item.name: numpy_helper.to_array(item) for item in graph.initializer}
    weights = {name: values for name, values in stored.items() if not name.startswith("onnx::")}

    def get_values(name: str) -> np.ndarray:
        scale = stored.get(name.replace("_quantized", "_scale")) if name.endswith("_quantized") else None
        return stored[name] if scale is None else stored[name] * scale[..., None, :]

    for node in graph.node:
        layer = node.name.strip("/").partition("/")[0]
        if node.op_type in ("MatMul", "MatMulInteger") and node.input[1] in stored:
            weights[f"{layer}.weight"] = get_values(node.input[1]).T
        elif node.op_type in ("DynamicQuantizeLSTM", "LSTM"):
            has_sentinels = node.op_type == "DynamicQuantizeLSTM"
            for direction in range(2):
                inputs, hidden = (get_values(name)[direction] for name in node.input[1:3])
                if has_sentinels:
                    inputs = _remove_sentinels(inputs.T, 1 if layer == "layers.0" else 2)
                    hidden = _remove_sentinels(hidden.T, 1)
                arrays = (inputs, hidden, *np.split(stored[node.input[3]][direction], 2))
                for name, rows in zip(("weight_ih", "weight_hh", "bias_ih", "bias_hh"), arrays, strict=True):
                    gates = rows.reshape(4, -1, *rows.shape[1:])[_GATES, : -SENTINELS if has_sentinels else None]
                    weights[f"{layer}.directions.{direction}.{name}_l0"] = gates.reshape(-1, *rows.shape[1:])
    if "projection.weight" in weights:
        weights["projection.weight"] = _remove_sentinels(weights["projection.weight"], 2)
    return weights


def reorder_rows(rows: np.ndarray, old: Sequence[object], new: Sequence[object], fill: float = 0.0) -> np.ndarray:
    indices = build_index(old)
    return np.concatenate([rows, np.full_like(rows[:1], fill)])[[indices.get(item, -1) for item in new]]


def load_start_weights(
    network: Network, new: Vocabulary, pieces: Sequence[str], piece_vectors: np.ndarray, parts: Mapping[str, Any]
) -> list[torch.nn.Parameter]:
    """Load a model's weights into a network of its shape, with more words and heads. List what the model lacked."""
    old = Vocabulary.from_parts(parts)
    weights = _read_graph_weights(parts["reader"]) | _read_graph_weights(parts["labeller"])
    if "tagger.weight" in weights:  # format 1 had one layer for these four
        ends = len(old.tags) + np.arange(3)
        for kind in ("weight", "bias"):
            names = (f"{head}.{kind}" for head in ("tags", "starts", "predicates", "languages"))
            weights.update(zip(names, np.split(weights.pop(f"tagger.{kind}"), ends), strict=True))
    for head in list_heads(new):
        if head.choices and head.name != "languages" and f"{head.name}.weight" in weights:
            before, after = head.choices(old), head.choices(new)
            weights[f"{head.name}.weight"] = reorder_rows(weights[f"{head.name}.weight"], before, after)
            weights[f"{head.name}.bias"] = reorder_rows(weights[f"{head.name}.bias"], before, after, -2.0)
    weights["lemmas.weight"] = reorder_rows(weights["lemmas.weight"], old.lemmas, new.lemmas)
    priors = reorder_rows(weights["sense_priors.weight"], old.lemmas, new.lemmas)
    weights["sense_priors.weight"] = reorder_rows(priors.T, old.senses or [""], new.senses or [""]).T

    table = parts["table"] * parts["scales"][:, None]
    weights["features.weight"] = reorder_rows(table[: len(old.features)], old.features, new.features)
    if parts["pieces"]:  # their rows are a linear map of the pretrained vectors
        inputs = reorder_rows(piece_vectors, pieces, [piece for piece, _ in parts["pieces"]])
        weights["pieces.weight"] = np.linalg.lstsq(inputs, table[len(old.features) :])[0].T
    for name, initial in network.reader.state_dict().items():  # the start may lack the link states' rows, or have them
        if name.startswith(("projection.", "shortcut.")):
            weights[name] = np.concatenate([weights[name], initial.numpy()[len(weights[name]) :]])[: len(initial)]
    new_parameters = []
    for part in (network.words, network.reader, network.labeller):
        part.load_state_dict(
            {name: torch.tensor(weights[name]) for name in part.state_dict() if name in weights}, False
        )
        new_parameters += [parameter for name, parameter in part.named_parameters() if name not in weights]
    return new_parameters


def load_link_weights(network: LinkNetwork, parts: Mapping[str, Any]) -> None:
    weights = _read_graph_weights(parts["graph"])
    weights |= {"pair_embeddings": parts["pair_embeddings"], "pair_output.weight": parts["pair_weights"][None]}
    network.load_state_dict({name: torch.tensor(weights[name]) for name in network.state_dict()})
