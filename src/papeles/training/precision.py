"""bfloat16 is the fastest arithmetic on processors that have it, and many times the slowest on the rest."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch.overrides import TorchFunctionMode


def cpu_has_bfloat16() -> bool:
    return torch.cpu._is_avx512_bf16_supported()


class _StayInFloat32(TorchFunctionMode):
    def __torch_function__(self, func: Callable, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        halved = func in (torch.Tensor.bfloat16, torch.Tensor.to) and result.dtype == torch.bfloat16
        return args[0].clone() if halved else result


def avoid_slow_bfloat16(device: torch.device) -> AbstractContextManager:
    """PyTorch's Muon converts to bfloat16 on any device, and has no option against it."""
    return _StayInFloat32() if device.type == "cpu" and not cpu_has_bfloat16() else nullcontext()
