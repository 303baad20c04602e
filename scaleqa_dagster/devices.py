"""Choosing where models run, and at what precision."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass

from scaleqa_dagster.errors import UserError
from scaleqa_dagster.settings import Compute


@dataclass(frozen=True)
class Device:
    kind: str
    precision: str

    def __str__(self) -> str:
        return f"{self.kind}, {self.precision}"

    def autocast(self) -> AbstractContextManager:
        import torch

        dtype = torch.float16 if self.precision == "fp16" else torch.bfloat16
        return torch.autocast(self.kind, dtype, enabled=self.precision != "fp32")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def pick_device(compute: Compute) -> Device:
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
