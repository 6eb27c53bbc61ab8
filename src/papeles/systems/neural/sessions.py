"""The one place that loads ONNX Runtime, whose telemetry importing `papeles` has switched off."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

_GPUS = ("CUDAExecutionProvider", "ROCMExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")


def list_gpu_providers() -> list[str]:
    return [name for name in _GPUS if name in onnxruntime.get_available_providers()]


def open_session(graph: bytes | Path, threads: int = 1, gpus: Sequence[str] = ()) -> onnxruntime.InferenceSession:
    """With 0 threads, every core is used. A small network does best on one, as processes share out the cores."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # it would keep a plan for each batch shape
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=[*gpus, "CPUExecutionProvider"])


class Graph:
    def __init__(self, graph: bytes, numbered_outputs: Sequence[str]) -> None:
        self.session = open_session(graph)
        self.inputs = [given.name for given in self.session.get_inputs()]
        names = [output.name for output in self.session.get_outputs()]
        self.names = numbered_outputs if names[0] == "output0" else names

    def __call__(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(self.names, self.session.run(None, inputs), strict=True))
