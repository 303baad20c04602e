"""Choosing where models run, and at what precision."""

import os
import shutil
import sys
from contextlib import AbstractContextManager
from dataclasses import dataclass

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Compute


@dataclass(frozen=True)
class Device:
    """A kind of processor, with the precision to compute in."""

    kind: str
    precision: str

    def __str__(self) -> str:
        return f"{self.kind}, {self.precision}"

    def autocast(self) -> AbstractContextManager:
        """Give a context in which PyTorch computes at this precision."""
        import torch

        dtype = torch.float16 if self.precision == "fp16" else torch.bfloat16
        return torch.autocast(self.kind, dtype, enabled=self.precision != "fp32")


def usable_cores() -> int:
    """Count the cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def uses_gpu(compute: Compute) -> bool:
    """Tell whether models would run on a GPU. With no driver in sight, it spares importing PyTorch."""
    if compute.device != "auto":
        return compute.device != "cpu"
    has_driver = sys.platform == "darwin" or any(map(shutil.which, ["nvidia-smi", "rocm-smi"]))
    return has_driver and pick_device(compute).kind != "cpu"


def pick_device(compute: Compute) -> Device:
    """Choose the device and precision that the settings name, or else the fastest that are present."""
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    kind = next(name for name in present if present[name]) if compute.device == "auto" else compute.device
    if not present[kind]:
        raise UserError(f"compute.device is '{kind}', but PyTorch finds no such device on this machine.")
    if compute.precision != "auto":
        return Device(kind, compute.precision)
    if kind == "cuda":
        return Device(kind, "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16")
    # A processor without bf16 instructions emulates them, which is slower than fp32.
    features = torch.cpu.get_capabilities()
    native = kind == "cpu" and (features.get("avx512_bf16") or features.get("amx_bf16"))
    return Device(kind, "bf16" if native else "fp32")
