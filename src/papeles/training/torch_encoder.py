"""The encoder in PyTorch, with low-rank adapters (Hu et al. 2021) on its frozen layers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from papeles.systems.neural.encoder.encoder import Encoder, EncoderConfig
from papeles.systems.neural.encoder.pretrained import Factors, Pretrained
from papeles.systems.neural.encoder.windows import MAX_PIECES, Window, WindowBuilder

_RANK = 32
_DROPOUT = 0.1
_ATTENTION = ("attention.self.query", "attention.self.key", "attention.self.value")
_LINEAR_LAYERS = (*_ATTENTION, "attention.output.dense", "intermediate.dense", "output.dense")


class PackedWindows(NamedTuple):
    """Windows laid end to end in rows of one length. Each array is (rows, pieces)."""

    piece_ids: Tensor
    positions: Tensor
    window_indices: Tensor  # -1 for padding
    word_indices: Tensor  # counted through all the windows from 1; 0 for no word


def pack_windows(windows: Sequence[Window]) -> PackedWindows:
    """Pack by first fit, longest first. The words of a window past the encoder's limit get no vector."""
    lengths = [min(len(window.piece_ids), MAX_PIECES + 2) for window in windows]
    first_words, row_length = np.cumsum([1, *(window.word_count for window in windows)]), max(lengths)
    arrays, filled = np.zeros((4, len(windows), row_length), np.int64), [0] * len(windows)
    arrays[2] = -1
    for index in sorted(range(len(windows)), key=lengths.__getitem__, reverse=True):
        length = lengths[index]
        row = next(row for row, used in enumerate(filled) if used + length <= row_length)
        words = windows[index].word_indices[:length]
        arrays[:, row, filled[row] : filled[row] + length] = [
            windows[index].piece_ids[:length],
            np.arange(length),
            np.full(length, index),
            np.where(words < 0, 0, words + first_words[index]),
        ]
        filled[row] += length
    return PackedWindows(*torch.from_numpy(arrays[:, : np.count_nonzero(filled)].copy()))


class _AdaptedLinear(nn.Module):
    weight: Tensor
    bias: Tensor

    def __init__(self, weight: np.ndarray, bias: np.ndarray) -> None:
        super().__init__()
        self.register_buffer("weight", torch.tensor(weight.T), persistent=False)
        self.register_buffer("bias", torch.tensor(bias), persistent=False)
        self.down = nn.Parameter(torch.randn(_RANK, len(weight)) * len(weight) ** -0.5)
        self.up = nn.Parameter(torch.zeros(len(bias), _RANK))

    def forward(self, states: Tensor) -> Tensor:
        outputs = functional.linear(states, self.weight, self.bias)
        return torch.addmm(outputs, functional.linear(states, self.down), self.up.T)


class _FrozenNorm(nn.Module):
    weight: Tensor
    bias: Tensor

    def __init__(self, pretrained: Pretrained, prefix: str) -> None:
        super().__init__()
        self.epsilon = pretrained.config.layer_norm_eps
        for name in ("weight", "bias"):
            self.register_buffer(name, torch.tensor(pretrained[f"{prefix}.LayerNorm.{name}"]), persistent=False)

    def forward(self, states: Tensor) -> Tensor:
        return functional.layer_norm(states, self.weight.shape, self.weight, self.bias, self.epsilon)


class _Layer(nn.Module):
    def __init__(self, pretrained: Pretrained, index: int) -> None:
        super().__init__()
        self.head_count = pretrained.config.num_attention_heads
        self.linears = nn.ModuleList(_AdaptedLinear(*pretrained.get_linear(index, name)) for name in _LINEAR_LAYERS)
        prefixes = (f"encoder.layer.{index}.{name}" for name in ("attention.output", "output"))
        self.norms = nn.ModuleList(_FrozenNorm(pretrained, prefix) for prefix in prefixes)
        self.drop = nn.Dropout(_DROPOUT)

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        """`states` has a row for each piece of each row of `mask`."""
        query, key, value, mix, widen, narrow = self.linears
        heads = [
            linear(states).view(*mask.shape[::2], self.head_count, -1).transpose(1, 2) for linear in (query, key, value)
        ]
        attended = functional.scaled_dot_product_attention(heads[0], heads[1], heads[2], mask)
        states = self.norms[0](states + self.drop(mix(attended.transpose(1, 2).reshape(states.shape))))
        return self.norms[1](states + self.drop(narrow(functional.gelu(widen(states)))))


class TorchEncoder(nn.Module):
    """Its parameters are the adapters alone, so checkpoints are small. They start at no change."""

    pieces: Tensor
    positions: Tensor

    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        pretrained = config.load_pretrained()
        self.config, self.builder = config, WindowBuilder(pretrained.tokenizer)
        for name, vectors in zip(("pieces", "positions"), pretrained.get_embeddings(), strict=True):
            self.register_buffer(name, torch.tensor(vectors), persistent=False)
        self.norm = _FrozenNorm(pretrained, "embeddings")
        self.layers = nn.ModuleList(_Layer(pretrained, index) for index in range(pretrained.layer_count))
        self.first_averaged_layer, self.width = pretrained.first_averaged_layer, self.positions.shape[1]

    def encode_pieces(self, piece_ids: Tensor, positions: Tensor, window_indices: Tensor) -> Tensor:
        mask = (window_indices[:, :, None] == window_indices[:, None, :])[:, None]
        outputs = [self.norm(self.pieces[piece_ids] + self.positions[positions]).flatten(0, 1)]
        for layer in self.layers:
            outputs.append(layer(outputs[-1], mask))
        return torch.stack([states.float() for states in outputs[self.first_averaged_layer :]]).mean(0)

    def forward(self, windows: PackedWindows, word_count: int) -> Tensor:
        """Return a row of zeros, and then each word's vector."""
        states, words = self.encode_pieces(*windows[:3]), windows.word_indices.flatten()
        is_word = (words > 0).float()
        sums = states.new_zeros(word_count + 1, self.width).index_add(0, words, states * is_word[:, None])
        return sums / is_word.new_zeros(word_count + 1).index_add(0, words, is_word).clamp(min=1)[:, None]

    def get_adapters(self) -> Factors:
        return {
            f"{index}.{name}": {side: getattr(linear, side).detach().half().cpu().numpy() for side in ("down", "up")}
            for index, layer in enumerate(self.layers)
            for name, linear in zip(_LINEAR_LAYERS, layer.get_submodule("linears").children(), strict=True)
        }

    def to_runtime(self) -> Encoder:
        """Return an encoder for the `neural` system that runs this one, on its device."""

        @torch.inference_mode()
        def run(batch: np.ndarray) -> np.ndarray:
            piece_ids = torch.from_numpy(batch).to(self.pieces.device)
            positions = torch.arange(batch.shape[1], device=piece_ids.device).expand(batch.shape)
            with torch.autocast("cuda", torch.bfloat16, enabled=piece_ids.is_cuda):
                states = self.eval().encode_pieces(piece_ids, positions, torch.zeros_like(piece_ids))
            return states.view(*batch.shape, -1).half().cpu().numpy()

        return Encoder(self.builder, self.config.window_pieces, run)
