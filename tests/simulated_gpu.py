"""A CUDA device on the CPU, to check the code's GPU path where there is none.

Memory is marked as being on the device. Operations fail as on CUDA when they mix devices, and the simulation lists what
would make the host wait and what is copied to the device. It runs the CPU's kernels, so it says nothing about CUDA's
own, or about time, and it does not see inside a backward pass.
"""

from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

CPU, CUDA = torch.device("cpu"), torch.device("cuda", 0)
_READS = {"item", "tolist", "__bool__", "__int__", "__float__", "__index__", "__format__", "equal", "allclose"}
# The shape of their result depends on values, or they check an error code.
_BLOCKING = {"nonzero", "argwhere", "unique", "unique_consecutive", "masked_select", "bincount", "__contains__"}
_BLOCKING |= {f"linalg_{name}" for name in ("eigh", "eigvalsh", "svd", "cholesky", "solve", "inv", "pinv", "lstsq")}
_MAY_MIX = {"__set__", "_has_compatible_shallow_copy_type", "view_as", "expand_as", "reshape_as", "tensor_split"}
_MOVES = {"to", "cuda", "cpu", "type_as"}


def _leaves(value):
    if isinstance(value, list | tuple):
        return [leaf for item in value for leaf in _leaves(item)]
    return _leaves(list(value.values())) if isinstance(value, dict) else [value]


def _tensors(value):
    return [leaf for leaf in _leaves(value) if isinstance(leaf, Tensor)]


def _memory(tensor):
    """Views, `.data` and parameters share their storage, and so their device."""
    return tensor.untyped_storage() if tensor.layout == torch.strided else tensor


def _on_device(tensor):
    return getattr(_memory(tensor), "simulated", False)


def _marked(result):
    for tensor in _tensors(result):
        _memory(tensor).simulated = True
    return result


def _is_cuda(device):
    return isinstance(device, int) or torch.device(device).type == "cuda"


class _Generator(torch.Generator):
    def __new__(cls, device="cpu"):
        made = super().__new__(cls)
        made.simulated = _is_cuda(device)
        return made

    def __init__(self, device="cpu"):
        pass


class SimulatedGpu(TorchFunctionMode):
    def __init__(self):
        super().__init__()
        self.clear()

    def clear(self):
        #: The names of the operations that made the host wait, and the size in bytes of each copy to the device.
        self.waits, self.copies = [], []
        #: How many operations ran on the device, and how many of them were attention that cuDNN might have taken.
        self.operations = self.cudnn_attentions = 0

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), getattr(function, "__name__", "")
        if name == "__get__":
            return self._attribute(function, args[0])
        if name in _MOVES:
            return self._move(name, *args, **kwargs)
        if name == "pin_memory":
            return args[0]
        if name == "_parse_to" or function is torch.device:
            return function(*args, **kwargs)
        if function is torch.autograd.grad:
            return self._gradients(function, args, kwargs)
        tensors = _tensors([args, kwargs])
        there = any(map(_on_device, tensors))
        if kwargs.get("device") is not None:
            there = _is_cuda(kwargs["device"])
            kwargs["device"] = CPU if there else kwargs["device"]
            if name in ("tensor", "as_tensor", "asarray") and isinstance(args[0], Tensor):
                return self._move("to", args[0], CUDA if there else CPU, dtype=kwargs.get("dtype"))
        elif name in ("copy_", "_foreach_copy_"):
            for target, source in zip(_tensors(args[0]), _tensors(args[1]), strict=False):
                self._count_copy(source, _on_device(target), kwargs.get("non_blocking"))
            return function(*args, **kwargs)
        elif name in _MAY_MIX:
            return function(*args, **kwargs)
        elif there:
            self._check(name, function, args, kwargs, tensors)
        if (generator := kwargs.get("generator")) is not None and getattr(generator, "simulated", False) != there:
            raise RuntimeError(f"{name}: the generator is of another device than the result")
        result = function(*args, **kwargs)
        if not there:
            return result
        self.operations += 1
        if name in ("tensor", "as_tensor", "asarray", "new_tensor"):
            result = result.clone()
            self._count_copy(result, True, False)
        return _marked(result)

    def _attribute(self, getter, tensor):
        name, value = getter.__self__.__name__, getter(tensor)
        if not _on_device(tensor):
            return value
        return {"device": CUDA, "is_cuda": True, "is_cpu": False}.get(name, _marked(value))

    def _gradients(self, function, args, kwargs):
        gradients = function(*args, **kwargs)
        for source, gradient in zip(_tensors(args[1]), gradients, strict=True):
            if _on_device(source):
                _marked(gradient)
        return gradients

    def _move(self, name, tensor, *args, **kwargs):
        there, dtype = {"cuda": True, "cpu": False}.get(name, _on_device(tensor)), kwargs.get("dtype")
        for value in [*args, kwargs.get("device")]:
            if isinstance(value, Tensor):
                there, dtype = _on_device(value), value.dtype
            elif isinstance(value, torch.dtype):
                dtype = value
            elif isinstance(value, str | torch.device):
                if torch.device(value).type == "meta":
                    return tensor.to(*args, **kwargs)
                there = _is_cuda(value)
        self._count_copy(tensor, there, kwargs.get("non_blocking") or any(value is True for value in args))
        result = tensor.to(dtype or tensor.dtype, copy=there != _on_device(tensor) or kwargs.get("copy", False))
        return _marked(result) if there else result

    def _count_copy(self, source, to_device, non_blocking):
        if to_device and not _on_device(source):
            self.copies.append(source.numel() * source.element_size())
            if not non_blocking:
                self.waits.append("copy to the device")
        elif _on_device(source) and not to_device:
            self.waits.append("copy to the host")

    def _check(self, name, function, args, kwargs, tensors):
        """For an operation that is given a tensor on the device."""
        if name in ("numpy", "__array__"):
            raise TypeError("can't convert cuda:0 device type tensor to numpy")
        if "mkldnn" in str(function):
            raise NotImplementedError(f"{function} has no CUDA kernel")
        if name in ("__getitem__", "__setitem__") and _on_device(args[0]):
            tensors = _tensors(args[2:])
            for index in args[1] if isinstance(args[1], tuple) else [args[1]]:
                if isinstance(index, list | np.ndarray | Tensor):
                    index = torch.as_tensor(index)
                    self._count_copy(index, True, False)
                    fills = name == "__setitem__" and not isinstance(args[2], Tensor)  # It becomes masked_fill.
                    if (index.dtype == torch.bool and not fills) or not index.dim():
                        self.waits.append("index by a mask or a scalar")
        if any(tensor.dim() and not _on_device(tensor) for tensor in tensors):
            raise RuntimeError(f"{name}: expected all tensors to be on the same device, but found cuda:0 and cpu")
        repeats = name == "repeat_interleave" and len(tensors) > 1 and "output_size" not in kwargs
        if name in _READS or name in _BLOCKING or repeats or (name == "where" and len(args) == 1 and not kwargs):
            self.waits.append(name)
        if name == "scaled_dot_product_attention" and torch.backends.cuda.cudnn_sdp_enabled():
            self.cudnn_attentions += 1


@contextmanager
def simulate():
    """Within it torch has one GPU, and the hub is out of reach."""
    from transformers.utils import import_utils

    autocast = torch.autocast.__init__
    replacements = {
        "torch.cuda.is_available": lambda: True,
        "torch.cuda.is_bf16_supported": lambda including_emulation=True: True,
        "torch.cuda.is_current_stream_capturing": lambda: False,
        "torch.cuda.get_device_name": lambda device=None: "simulated GPU",
        "torch.Generator": _Generator,
        "torch.autocast.__init__": lambda self, device_type, *more, **named: autocast(self, "cpu", *more, **named),
        "huggingface_hub.constants.HF_HUB_OFFLINE": True,
    }
    with ExitStack() as stack:
        stack.callback(import_utils.is_torch_cuda_available.cache_clear)
        for target, replacement in replacements.items():
            stack.enter_context(patch(target, replacement))
        yield stack.enter_context(SimulatedGpu())
