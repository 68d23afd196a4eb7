"""Where, and in which precision, matrix products run."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from glif_pipeline.runtime.driver import check_no_gpu_is_wasted
from glif_pipeline.runtime.errors import GlifError


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    #: Of matrix products only. Pooling, losses and thresholds stay in fp32.
    dtype: torch.dtype

    @classmethod
    def choose(cls, device: str = "auto", precision: str = "auto") -> "Hardware":
        if device not in ("auto", "cpu", "cuda") or precision not in ("auto", "bf16", "fp32"):
            raise GlifError(
                f"device must be auto, cpu or cuda, and precision auto, bf16 or fp32; got {device}, {precision}."
            )
        cuda = device != "cpu" and torch.cuda.is_available()
        if device != "cpu" and not cuda:
            check_no_gpu_is_wasted(torch.version.cuda, asked=device == "cuda")
        if device == "cuda" and not cuda:
            raise GlifError("The device is set to cuda, but torch sees no GPU here.")
        bf16 = _native_bf16(cuda) if precision == "auto" else precision == "bf16"
        return cls(torch.device("cuda" if cuda else "cpu"), torch.bfloat16 if bf16 else torch.float32)

    @property
    def bf16(self) -> bool:
        return self.dtype == torch.bfloat16

    @property
    def precision(self) -> str:
        return "bf16" if self.bf16 else "fp32"

    @contextmanager
    def autocast(self) -> Iterator[None]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16), steady_attention(self.device):
            yield

    def describe(self) -> dict[str, str]:
        name = torch.cuda.get_device_name() if self.device.type == "cuda" else "cpu"
        return {"device": name, "precision": self.precision}


def to_device(values: np.ndarray, device: torch.device) -> torch.Tensor:
    """A copy from pinned memory does not make the host wait for the GPU."""
    tensor = torch.from_numpy(values)
    return tensor if device.type == "cpu" else tensor.pin_memory().to(device, non_blocking=True)


def steady_attention(device: torch.device) -> AbstractContextManager[None]:
    """Leaves out cuDNN's attention, which torch prefers on Hopper. It builds a plan for each of our many shapes."""
    if device.type != "cuda":
        return nullcontext()
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])


def _native_bf16(cuda: bool) -> bool:
    """Emulated bf16 is slower than fp32, and oneDNN's own test also accepts emulation."""
    if cuda:
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
