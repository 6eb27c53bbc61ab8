"""Open a model of any system."""

import importlib
from pathlib import Path

import msgspec

from papeles.errors import ModelError
from papeles.systems.base import System
from papeles.systems.model_file import ModelFile

BUILT_IN = ("fast", "large")


def get_model_path(model: str | Path) -> Path:
    path = Path(__file__).parent.parent / "models" / f"{model}.papeles" if model in BUILT_IN else Path(model)
    if not path.is_file():
        raise ModelError(f"{model}: no such model; name a model file, or one of {', '.join(BUILT_IN)}")
    return path


def open_system(model: str | Path) -> System:
    file = ModelFile.open(get_model_path(model))
    try:
        name = file.manifest.system
        return getattr(importlib.import_module(f"papeles.systems.{name}.system"), f"{name.title()}System")(file)
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        raise ModelError(f"{model}: damaged, or not a papeles model (at {error})") from error
