"""A pretrained encoder's files, from the hub or a folder, read without PyTorch."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

import msgspec
import numpy as np
from tokenizers import Tokenizer

from papeles.errors import ModelError, require
from papeles.systems.neural.encoder.windows import MAX_PIECES

AVERAGED_LAYERS = 3  # a piece's vector is the mean of the input and the outputs of so many last layers
FILES = ("config.json", "tokenizer.json", "model.safetensors")
ADVICE = "Connect to huggingface.co once, or copy the encoder to a folder and name that in PAPELES_ENCODER."
MAX_TIMEOUT = 24 * 60 * 60  # in seconds
_TENSOR_NAME = re.compile(r"(?:\w+\.)?((?:embeddings\.(?!position_ids)|encoder\.layer\.(\d+)\.).*)")
_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert", "electra")

type Factors = Mapping[str, Mapping[str, np.ndarray]]  # each adapted matrix's `up` and `down`


class Config(msgspec.Struct):
    model_type: str
    num_attention_heads: int
    num_hidden_layers: int
    hidden_act: str = "gelu"
    layer_norm_eps: float = 1e-12
    pad_token_id: int = 0

    @property
    def first_position(self) -> int:
        return 0 if self.model_type in ("bert", "electra") else self.pad_token_id + 1


def import_hub_client() -> ModuleType:
    """A timeout of years, set to mean "none", overflows the client's wait for a connection. A day does not."""
    hub = require("huggingface_hub", "large")
    from huggingface_hub import constants

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, MAX_TIMEOUT)
    return hub


def _locate_files(name: str) -> Path:
    if Path(name).is_dir():
        return Path(name)
    hub = import_hub_client()
    try:
        paths = [hub.hf_hub_download(name, file, local_files_only=True) for file in FILES]
        return Path(paths[0]).parent
    except FileNotFoundError:
        return Path(hub.snapshot_download(name, allow_patterns=list(FILES)))


class Pretrained:
    def __init__(
        self, name: str, layer_count: int = 0, adapters: Factors | None = None, first_adapted_layer: int | None = None
    ) -> None:
        """Open the first `layer_count` layers. The names of `adapters` count layers from `first_adapted_layer`."""
        safetensors = require("safetensors", "large")
        self.name = name
        try:
            directory = _locate_files(name)
            self.config = msgspec.json.decode((directory / "config.json").read_bytes(), type=Config)
            self.tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
            self.tensors = safetensors.safe_open(directory / "model.safetensors", "np")
        except ModuleNotFoundError:
            raise
        except Exception as error:  # the three libraries share no narrower type
            raise ModelError(f"cannot load the encoder {name}: {str(error).splitlines()[0]}\n{ADVICE}") from error
        if self.config.model_type not in _FAMILY or self.config.hidden_act != "gelu":
            raise ModelError(f"{name} is a {self.config.model_type}; the encoder must be one of {', '.join(_FAMILY)}")
        self.layer_count = min(layer_count, self.config.num_hidden_layers)
        self.first_averaged_layer = max(min(layer_count - AVERAGED_LAYERS, self.layer_count - 1), 0)
        self.first_adapted_layer = self.first_averaged_layer if first_adapted_layer is None else first_adapted_layer
        matches = filter(None, map(_TENSOR_NAME.fullmatch, self.tensors.keys()))
        self.keys = {
            match[1].replace(".gamma", ".weight").replace(".beta", ".bias"): match[0]
            for match in matches
            if not match[2] or int(match[2]) < self.layer_count
        }
        self.adapters = adapters or {}

    def __getitem__(self, name: str) -> np.ndarray:
        return self.tensors.get_tensor(self.keys[name]).astype(np.float32, copy=False)

    def get_embeddings(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the vectors of the pieces, and those of the positions."""
        positions = self["embeddings.position_embeddings.weight"][self.config.first_position :][: MAX_PIECES + 2]
        pieces = self["embeddings.word_embeddings.weight"].astype(np.float16)
        return pieces, positions + self["embeddings.token_type_embeddings.weight"][0]

    def compute_checksum(self) -> str:
        """Cover the values that are used, not the files' bytes, which change when the model is saved again."""
        digest = hashlib.sha256(msgspec.json.encode(self.tokenizer.get_vocab(False), order="sorted"))
        for name in sorted(self.keys):
            digest.update(self[name].data)
        return digest.hexdigest()

    def get_linear(self, layer: int, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Give a matrix as (inputs, outputs), with its adapter added in, and its bias."""
        weight = self[f"encoder.layer.{layer}.{name}.weight"]
        if factors := self.adapters.get(f"{layer - self.first_adapted_layer}.{name}"):
            change = factors["up"].astype(np.float32) @ factors["down"].astype(np.float32)
            if change.shape != weight.shape:
                raise ModelError(f"{self.name} is not the encoder that this model was trained on: its layers differ")
            weight = weight + change
        return weight.T, self[f"encoder.layer.{layer}.{name}.bias"]
