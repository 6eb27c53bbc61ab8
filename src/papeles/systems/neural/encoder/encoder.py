"""A pretrained encoder in ONNX Runtime, which gives each word a vector in context."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from tokenizers import Tokenizer

from papeles.errors import ModelError, require
from papeles.systems.neural.encoder.pretrained import Factors, Pretrained
from papeles.systems.neural.encoder.windows import WindowBuilder, Words, average_pieces, run_layers
from papeles.systems.neural.sessions import list_gpu_providers, open_session

CACHE_VERSION = 1


class EncoderConfig(NamedTuple):
    """What a model file says of its encoder. The defaults are those of files that do not say."""

    name: str
    adapters: Factors
    checksum: str | None = None
    moments: dict[str, np.ndarray] | None = None
    layer_count: int = 9
    first_adapted_layer: int | None = None  # None: the first of those whose outputs are averaged
    window_pieces: int = 0  # 0: each sentence is read on its own

    @classmethod
    def from_parts(cls, name: str, parts: Mapping[str, Any]) -> EncoderConfig:
        return cls(os.environ.get("PAPELES_ENCODER") or name, parts.get("adapters") or {}, **parts.get("encoder", {}))

    def to_parts(self) -> dict[str, Any]:
        return {"adapters": self.adapters, "encoder": dict(list(self._asdict().items())[2:])}

    def compute_digest(self) -> str:
        """Identify all that the vectors depend on, without reading the weights."""
        files = sorted(Path(self.name).iterdir()) if Path(self.name).is_dir() else []
        stamps = [(str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        encoded = msgspec.msgpack.encode([CACHE_VERSION, self, stamps], enc_hook=np.ndarray.tobytes)
        return hashlib.sha256(encoded).hexdigest()[:24]

    def load_pretrained(self) -> Pretrained:
        pretrained = Pretrained(self.name, self.layer_count, self.adapters, self.first_adapted_layer)
        if self.checksum and pretrained.compute_checksum() != self.checksum:
            raise ModelError(f"{self.name} is not the encoder that this model was trained on: its checksum differs")
        return pretrained


def _prepare_cache(config: EncoderConfig) -> Path:
    """Return the cache directory of this encoder, creating it the first time."""
    directory = require("platformdirs", "large").user_cache_path("papeles") / config.compute_digest()
    if directory.is_dir():
        return directory
    require("onnx", "large")
    from papeles.systems.neural.encoder.graph import GraphBuilder

    pretrained = config.load_pretrained()
    try:
        directory.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=directory.parent) as temporary:
            (staged := Path(temporary, directory.name)).mkdir()
            (staged / "graph.onnx").write_bytes(GraphBuilder(pretrained, config.moments).serialize())
            for name, vectors in zip(("pieces", "positions"), pretrained.get_embeddings(), strict=True):
                np.save(staged / name, vectors)
            pretrained.tokenizer.save(str(staged / "tokenizer.json"), pretty=False)
            shutil.move(staged, directory.parent)
    except OSError as error:
        if not directory.is_dir():  # another process may have created it first
            raise ModelError(f"cannot cache the encoder in {directory.parent}: {error}; set XDG_CACHE_HOME") from error
    return directory


class Encoder:
    def __init__(self, builder: WindowBuilder, window_pieces: int, run: Callable[[np.ndarray], np.ndarray]) -> None:
        """`run` maps a batch of piece ids to their vectors."""
        self.builder, self.window_pieces, self.run = builder, window_pieces, run

    def __call__(self, passages: Sequence[Sequence[Words]]) -> list[np.ndarray]:
        """Return a (words, width) array for each sentence of each passage. No window spans two passages."""
        windows = [window for passage in passages for window in self.builder.iter_windows(passage, self.window_pieces)]
        if not windows:
            return []
        states = run_layers(self.run, [window.piece_ids for window in windows])
        vectors = np.concatenate([*map(average_pieces, windows, states, strict=True)])
        return np.split(vectors, list(accumulate(map(len, chain.from_iterable(passages))))[:-1])


def open_encoder(config: EncoderConfig, threads: int = -1) -> Encoder:
    providers = list_gpu_providers()
    directory = _prepare_cache(config._replace(moments=None) if providers else config)  # a GPU is fastest in floats
    session = open_session(directory / "graph.onnx", max(threads, 0), providers)
    piece_vectors, positions = np.load(directory / "pieces.npy", mmap_mode="r"), np.load(directory / "positions.npy")

    def run(piece_ids: np.ndarray) -> np.ndarray:
        return session.run(None, {"embedded": piece_vectors[piece_ids] + positions[: piece_ids.shape[1]]})[0]

    return Encoder(WindowBuilder(Tokenizer.from_file(str(directory / "tokenizer.json"))), config.window_pieces, run)


def measure_encoder(config: EncoderConfig, passages: Sequence[Sequence[Words]]) -> EncoderConfig:
    """Add the checksum to `config`, and the moments that 8-bit products need, as measured on `passages`."""
    from papeles.systems.neural.encoder.graph import GraphBuilder

    pretrained = config.load_pretrained()
    graph, (piece_vectors, positions) = GraphBuilder(pretrained), pretrained.get_embeddings()
    outputs = [graph.add_node("Identity", name) for name in graph.product_inputs.values()]
    session, builder, samples = open_session(graph.serialize(*outputs), 0), WindowBuilder(pretrained.tokenizer), []
    for passage in passages:
        piece_ids = next(builder.iter_windows(passage, config.window_pieces)).piece_ids[: len(positions)]
        embedded = piece_vectors[piece_ids] + positions[: len(piece_ids)]
        samples.append([inputs[0] for inputs in session.run(None, {"embedded": embedded[None]})])
    sites = zip(graph.product_inputs, map(np.concatenate, zip(*samples, strict=True)), strict=True)
    moments = {site: np.stack([inputs.mean(0), inputs.std(0)]) for site, inputs in sites}
    return config._replace(checksum=pretrained.compute_checksum(), moments=moments)
