"""Dropout that does not spend its time drawing random numbers."""

import torch
from torch import Tensor, nn

ROW_SHIFT = 3


def dropout(x: Tensor, probability: float) -> Tensor:
    """On a CPU, each row's mask is a different window on one short random sequence.

    Within a row the units still drop independently. Drawing a number for every element takes longer
    than the matrix product before it.
    """
    if not probability or x.is_cuda:
        return nn.functional.dropout(x, probability)
    width = x.shape[-1]
    rows = x.numel() // width
    kept = (torch.rand(rows * ROW_SHIFT + width) >= probability) / (1 - probability)
    return x * kept.to(x.dtype).as_strided((rows, width), (ROW_SHIFT, 1)).view(x.shape)
