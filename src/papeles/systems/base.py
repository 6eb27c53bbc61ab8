"""The interface of every system: it is built from a model file, is saved as that file, and labels sentences."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from papeles.document import Argument, Sentence
from papeles.errors import PapelesError
from papeles.syntax.source_annotations import remove_source_tree
from papeles.syntax.ud.scheme import detect_scheme
from papeles.systems.model_file import CorpusSize, Manifest, ModelFile, SystemName
from papeles.version import __version__

_PICKLED_OPTIONS = ("threads", "stage", "refuses_foreign")


class Parse(NamedTuple):
    """A system's sentence, with what the link stage needs and the public types do not hold."""

    sentence: Sentence
    states: np.ndarray | None = None  # the network's vector for each token
    implicit_subjects: Mapping[int, Argument] = {}  # by verb: the subject that it would have, had it one


class System(ABC):
    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.threads = -1

    def __reduce__(self) -> tuple[type, tuple[ModelFile], dict[str, Any]]:
        """Pickle only the model file and the options. Sessions and caches are rebuilt."""
        return type(self), (self.file,), {name: vars(self)[name] for name in _PICKLED_OPTIONS if name in vars(self)}

    @property
    def name(self) -> str:
        return self.file.manifest.name

    def save(self, path: str | Path) -> None:
        self.file.save(Path(path))

    def stop_at(self, stage: str) -> None:
        """Make `label` return the output of `stage` instead of the final one."""
        raise PapelesError(f"only a stack model has stages, and {self.name} is not one")

    def can_label(self, sentence: Sentence) -> bool:
        """Return whether `sentence` has the input layers that this system requires."""
        return True

    def fill_missing_layers(self, sentence: Sentence, parsed: Sentence) -> Sentence:
        """Add the input layers that `sentence` lacks from `parsed`, the built-in model's analysis of it."""
        return parsed

    @abstractmethod
    def label(self, sentences: Sequence[Sentence], language: str | None = None) -> list[Sentence]:
        """Analyse `sentences`. Their tokens and marked predicates are kept; senses and roles are never read."""


def build_manifest(system: SystemName, name: str, settings: dict[str, Any], sentences: Sequence[Sentence]) -> Manifest:
    tokens = sum(len(sentence.tokens) for sentence in sentences)
    elliptic = sum(token.elliptic for sentence in sentences for token in sentence.tokens)
    size = CorpusSize(len(sentences), tokens, elliptic, detect_scheme(sentences[0]) if sentences else None)
    return Manifest(system, name, __version__, settings, size, {})


def replace_tree(sentence: Sentence, heads: Iterable[int | None], relations: Iterable[str | None]) -> Sentence:
    """Replace the sentence's tree, and remove the source file's annotations of the old tree and its roles."""
    arcs = zip(sentence.tokens, heads, relations, strict=True)
    tokens = tuple([replace(token, head=head, relation=relation) for token, head, relation in arcs])
    return remove_source_tree(replace(sentence, tokens=tokens))
