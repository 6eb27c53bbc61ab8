"""The experiments' figures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from papeles.errors import require
from papeles.files import atomic_write


def _create_axes(x_label: str, y_label: str) -> Any:
    axes = require("matplotlib.figure", "plots").Figure(figsize=(7, 4.4), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.grid(alpha=0.3)
    return axes


def _save_figure(axes: Any, path: Path) -> None:
    axes.legend()
    with atomic_write(path) as stream:
        axes.figure.savefig(stream, format="png", dpi=120)


def plot_learning_curves(rows: Sequence[Mapping[str, float]], path: Path) -> None:
    axes = _create_axes("Training sentences", "Score")
    for name in list(rows[0])[1:]:
        style = {"color": "C0" if "LAS" in name else "C1", "linestyle": "-" if name.startswith("joint") else "--"}
        axes.semilogx([row["sentences"] for row in rows], [row[name] for row in rows], marker=".", label=name, **style)
    _save_figure(axes, path)


def plot_stages(rows: Sequence[Mapping[str, Any]], path: Path) -> None:
    axes = _create_axes("", "Span F1, with its 95% interval")
    names, parts = (list(dict.fromkeys(row[key] for row in rows)) for key in ("system", "test"))
    for index, part in enumerate(parts):
        part_rows = [row for row in rows if row["test"] == part]
        errors = [[abs(row["95% interval"][side] - row["F1"]) for row in part_rows] for side in (0, 1)]
        axes.errorbar(
            [names.index(row["system"]) + index / 12 for row in part_rows],
            [row["F1"] for row in part_rows],
            errors,
            marker="o",
            label=part,
        )
    axes.set_xticks(range(len(names)), names)
    _save_figure(axes, path)
