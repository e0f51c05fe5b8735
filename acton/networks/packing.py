"""Sequences of different lengths laid end to end, so that no arithmetic is spent on padding."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor


def to_device(tensor: Tensor, device: torch.device) -> Tensor:
    """Copies from the host without waiting for the GPU."""
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


def positions_within(lengths: Tensor) -> Tensor:
    """[2, 3] -> [0, 1, 0, 1, 2]"""
    return torch.arange(int(lengths.sum())) - (lengths.cumsum(0) - lengths).repeat_interleave(lengths)


def rounded_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


@dataclass(frozen=True)
class Packing:
    """Attention alone needs padding. For it, sequences of similar length are grouped and padded group by group."""

    positions: Tensor
    """(rows,) each row's index in its own sequence."""
    row_of_slot: Tensor
    slot_of_row: Tensor
    key_biases: tuple[Tensor, ...]
    """Per group, (sequences, 1, 1, padded length): 0 at real frames, -inf at padding."""

    @classmethod
    def of(cls, lengths: Tensor, device: torch.device) -> Packing:
        """`lengths` is on the host, so every shape is known without asking the device."""
        starts = lengths.cumsum(0) - lengths
        # A GPU has arithmetic to spare and pays for each launch.
        groups = lengths.argsort(stable=True).chunk(1 if device.type == "cuda" else 4)
        rows, real = [], []
        for group in groups:
            # Few distinct shapes, since oneDNN compiles a kernel for each.
            steps = torch.arange(rounded_up(int(lengths[group].max()), 16))
            real.append(steps < lengths[group, None])
            rows.append((starts[group, None] + steps * real[-1]).flatten())
        row_of_slot = torch.cat(rows)
        real_slots = torch.cat([mask.flatten() for mask in real]).nonzero()[:, 0]
        slot_of_row = torch.empty_like(real_slots).index_copy_(0, row_of_slot[real_slots], real_slots)
        return cls(
            to_device(positions_within(lengths), device),
            to_device(row_of_slot, device),
            to_device(slot_of_row, device),
            tuple(to_device(mask.float().log()[:, None, None], device) for mask in real),
        )

    def pad(self, rows: Tensor) -> list[Tensor]:
        """(rows, width) -> per group, (sequences, padded length, width)"""
        slots = _Pad.apply(rows, self.row_of_slot, self.slot_of_row)
        shapes = [(bias.shape[0], bias.shape[-1]) for bias in self.key_biases]
        groups = slots.split([count * length for count, length in shapes])
        return [group.unflatten(0, shape) for group, shape in zip(groups, shapes, strict=True)]


class _Pad(torch.autograd.Function):
    """Padding slots get no gradient, so the backward pass can be a gather in place of a slow scatter-add."""

    @staticmethod
    def forward(context: Any, rows: Tensor, row_of_slot: Tensor, slot_of_row: Tensor) -> Tensor:
        context.slot_of_row = slot_of_row
        return rows.index_select(0, row_of_slot)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return gradients[0].index_select(0, context.slot_of_row), None, None
