"""Linear layers for encoding in bfloat16 on a CPU, where rounding and reordering weights anew takes a seventh of it."""

from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu_, linear
from torch.utils.weak import WeakTensorKeyDictionary

from acton.hardware import has_fast_bfloat16

USUAL_ROWS = 512
_PACKED = WeakTensorKeyDictionary()
"""By weight: its bytes, and itself as oneDNN wants it. A module that held these could not be copied."""


def packed_linear(x: Tensor, weight: Tensor, bias: Tensor, relu: bool = False) -> Tensor:
    if not torch.is_grad_enabled() and x.is_cpu and x.dtype == torch.bfloat16 and can_pack():
        # Every byte is compared, since torch's version counter misses fused optimisers and writes through `.data`.
        content = weight.detach().contiguous().view(torch.uint8).numpy().data
        if weight not in _PACKED or _PACKED[weight][0] != content:
            _PACKED[weight] = bytearray(content), _packed(weight)
        return _product(x, _PACKED[weight][1], bias, relu)
    # ReLU, by the name whose backward pass is three times faster in bfloat16.
    return leaky_relu_(linear(x, weight, bias), 0.0) if relu else linear(x, weight, bias)


@cache
def can_pack() -> bool:
    """oneDNN's two operators are private to torch, so they are tried once: a release that changes them costs speed."""
    ones = torch.ones(8, 8)
    try:
        return has_fast_bfloat16(ones.device) and bool(
            (_product(ones.bfloat16(), _packed(ones), ones[0], True) == 9).all()
        )
    except AttributeError, RuntimeError, TypeError:
        return False


def _packed(weight: Tensor) -> Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight.bfloat16(), USUAL_ROWS)


def _product(x: Tensor, packed: Tensor, bias: Tensor, relu: bool) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(x, packed, bias.bfloat16(), "relu" if relu else "none", [], "")
