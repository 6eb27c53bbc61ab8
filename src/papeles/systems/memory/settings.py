"""Training settings of a `memory` model. The defaults are paper 1's."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from papeles.errors import FormatError

Task = Literal["joint", "syntax", "roles"]
Tags = Literal["gold", "predicted"]
TASKS: tuple[Task, ...] = ("joint", "syntax", "roles")


class LearnerSettings(Struct, frozen=True, forbid_unknown_fields=True):
    """Arguments for `MemoryClassifier`."""

    k: Annotated[int, Meta(ge=1)] = 9
    metric: Literal["overlap", "mvdm", "jeffrey"] = "mvdm"
    weighting: Literal["none", "information-gain", "gain-ratio"] = "gain-ratio"
    vote: Literal["equal", "inverse-distance", "inverse-linear", "exponential"] = "inverse-linear"
    threshold: Annotated[int, Meta(ge=1)] = 1


class MemorySettings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    task: Task = "joint"
    dep: LearnerSettings = LearnerSettings()
    dir: LearnerSettings = LearnerSettings()
    mod: LearnerSettings = LearnerSettings()
    max_distance: int = 20
    negatives: float = 2.0  # unrelated pairs kept for each arc
    seed: int = 0
    tags: Tags = "gold"  # of a CoNLL-2009 file: POS, or PPOS


class TunedSettings(Struct):
    """The file that `papeles tune` writes, without its search history."""

    settings: dict[Literal["dep", "dir", "mod"], LearnerSettings]


def read_tuned_settings(paths: Iterable[Path]) -> dict[str, Any]:
    learners: dict[Any, LearnerSettings] = {}
    for path in paths:
        try:
            learners |= msgspec.json.decode(path.read_bytes(), type=TunedSettings).settings
        except msgspec.DecodeError as error:
            raise FormatError(f"{path}: not settings from `papeles tune`: {error}") from error
    return learners
