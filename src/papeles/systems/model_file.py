"""A model on disk: one zip file with a JSON manifest, arrays and ONNX graphs. Opening it never runs code."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, Literal

import msgspec
import numpy as np
from msgspec import Struct

from papeles.errors import ModelError
from papeles.files import atomic_write

FORMAT_VERSION = 2
MANIFEST = "manifest.json"

SystemName = Literal["memory", "stack", "neural"]


class CorpusSize(Struct):
    sentences: int
    tokens: int
    elliptic: int  # tokens that stand for dropped subjects
    scheme: str | None = None  # `ud` or `ancora`, if it is in either


class Manifest(Struct, omit_defaults=True):
    system: SystemName
    name: str
    papeles: str  # the version that wrote it
    settings: dict[str, Any]  # the system's own
    corpus: CorpusSize
    scores: dict[str, dict[str, Any]]  # by the held-out set
    stages: dict[str, Any] = {}  # for a stack: which steps helped in training


class _Version(Struct):
    format: int


@dataclass
class ModelFile:
    """`manifest` describes the model. `parts` is nested dictionaries of arrays, bytes or JSON values."""

    manifest: Manifest
    parts: dict[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        with atomic_write(path) as stream, zipfile.ZipFile(stream, "w") as archive:
            fields = {"format": FORMAT_VERSION, **msgspec.to_builtins(self.manifest)}
            manifest = msgspec.json.format(msgspec.json.encode(fields))
            for name, content in [(MANIFEST, manifest), *_flatten_parts(self.parts, "")]:
                archive.writestr(zipfile.ZipInfo(name), content, _choose_compression(content), compresslevel=3)

    @classmethod
    def open(cls, path: Path) -> ModelFile:
        file = cls(read_manifest(path))
        with _open_archive(path) as archive:
            for name in archive.namelist():
                if name != MANIFEST:
                    with archive.open(name) as member:
                        file._add_member(name, member)
        return file

    def _add_member(self, name: str, member: IO[bytes]) -> None:
        stem, _, suffix = name.rpartition(".")
        *directories, key = stem.split("/")
        parts = self.parts
        for directory in directories:
            parts = parts.setdefault(directory, {})
        if suffix == "npy":
            parts[key] = np.lib.format.read_array(member, allow_pickle=False)
            member.read()  # reaching the end checks the CRC
        else:
            parts[key] = msgspec.json.decode(member.read()) if suffix == "json" else member.read()


def _choose_compression(content: bytes) -> int:
    """Quantised weights barely compress, and decompressing them would be the slowest step of a short run."""
    is_compressible = len(zlib.compress(content, 1)) < 0.75 * len(content)
    return zipfile.ZIP_DEFLATED if is_compressible else zipfile.ZIP_STORED


@contextmanager
def _open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, RuntimeError, OSError) as error:
        raise ModelError(f"{path}: damaged, or not a papeles model ({error})") from error


def read_manifest(path: Path) -> Manifest:
    with _open_archive(path) as archive:
        content = archive.read(MANIFEST)
        version = msgspec.json.decode(content, type=_Version).format
        if 1 <= version <= FORMAT_VERSION:
            return msgspec.json.decode(content, type=Manifest)
    raise ModelError(f"{path}: model format {version} needs a newer papeles")


def compute_model_digest(path: Path) -> str:
    """Identify a model by its members' checksums, which are verified as it opens."""
    with _open_archive(path) as archive:
        members = [(member.filename, member.file_size, member.CRC) for member in archive.infolist()]
    return hashlib.sha256(repr(members).encode()).hexdigest()


def _flatten_parts(parts: dict[str, Any], prefix: str) -> list[tuple[str, bytes]]:
    members = []
    for key, value in parts.items():
        if isinstance(value, np.ndarray):
            buffer = io.BytesIO()
            np.save(buffer, value, allow_pickle=False)
            members.append((f"{prefix}{key}.npy", buffer.getvalue()))
        elif isinstance(value, bytes):
            members.append((f"{prefix}{key}.bin", value))
        elif isinstance(value, dict) and value:
            members += _flatten_parts(value, f"{prefix}{key}/")
        else:
            members.append((f"{prefix}{key}.json", msgspec.json.encode(value)))
    return members
