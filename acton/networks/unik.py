"""UNIK (Yang et al., 2021): blocks that mix joints by learned matrices and attention, then convolve in time.

Activations are (clips, joints, frames, channels) throughout. In that order every step is a plain matrix product or a
channels-last convolution, and only the queries and keys are transposed in memory.
"""

import math
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, leaky_relu_

from acton.settings import require

HEADS, KERNEL = 3, 9


@dataclass(kw_only=True)
class UnikConfig:
    widths: list[int] = field(default_factory=lambda: [64] * 4 + [128] * 3 + [256] * 3)
    """The width of each of UNIK's blocks. A block that is wider than the last also halves the frame rate."""

    def __post_init__(self) -> None:
        require(self.widths and min(self.widths) >= 4, "model.encoder.widths must list numbers from 4 up.")
        require(self.stride <= 8, "model.encoder.widths may grow three times at most.")

    @property
    def strides(self) -> list[int]:
        return [1 + (width > last) for last, width in zip(self.widths[:1] + self.widths, self.widths, strict=False)]

    @property
    def stride(self) -> int:
        return math.prod(self.strides)


class Unik(nn.Module):
    def __init__(self, joints: int, dims: int, config: UnikConfig) -> None:
        super().__init__()
        self.norm = nn.BatchNorm1d(joints * dims)
        shapes = zip([dims, *config.widths], config.widths, config.strides, strict=False)
        self.blocks = nn.Sequential(*(Block(joints, *shape, skip=index > 0) for index, shape in enumerate(shapes)))

    def forward(self, clips: Tensor) -> Tensor:
        """(clips, frames, joints, dims) -> (clips, frames / stride, width)"""
        x = self.norm(clips.flatten(2).flatten(0, 1)).view_as(clips).transpose(1, 2).contiguous()
        if torch.is_autocast_enabled(x.device.type):
            x = x.to(torch.get_autocast_dtype(x.device.type))
        return self.blocks(x).mean(1)


class Block(nn.Module):
    def __init__(self, joints: int, inputs: int, width: int, stride: int, skip: bool) -> None:
        super().__init__()
        self.stride = stride
        self.mixing = nn.Parameter(torch.empty(HEADS, joints, joints).uniform_(-(joints**-0.5), joints**-0.5))
        self.query_key = nn.Linear(inputs, 2 * HEADS * (width // 4))
        self.heads = nn.Parameter(torch.randn(HEADS, inputs, width) * (2 / (HEADS * inputs)) ** 0.5)
        self.spatial_norm = ChannelNorm(width)
        self.spatial_skip = _shortcut(inputs, width)
        self.temporal = nn.Conv2d(width, width, (1, KERNEL), bias=False)
        self.temporal_norm = ChannelNorm(width)
        self.skip = _shortcut(inputs, width) if skip else None

    def forward(self, x: Tensor) -> Tensor:
        # ReLU, by the name whose backward pass is three times faster in bfloat16.
        mixed = leaky_relu_(self.spatial_norm(self._spatial(x)) + self.spatial_skip(x), 0.0)
        out = self.temporal_norm(_convolved(mixed, self.temporal.weight, None, self.stride, KERNEL // 2))
        return leaky_relu_(out + self.skip(x[:, :, :: self.stride]), 0.0) if self.skip else out.relu()

    def _spatial(self, x: Tensor) -> Tensor:
        clips, joints, frames, inputs = x.shape
        projected = _convolved(x, self.query_key.weight[..., None, None], self.query_key.bias)
        query, key = projected.unflatten(3, (2, HEADS, -1)).permute(3, 0, 4, 1, 2, 5).flatten(4).unbind()
        attention = ((query @ key.mT).float() / query.shape[-1]).softmax(-1)
        mixed = ((attention + self.mixing).flatten(1, 2) @ x.flatten(2)).view(clips, HEADS, -1, inputs)
        # With the heads as an image's rows, one convolution projects each and sums them.
        return _convolved(mixed, self.heads.permute(2, 1, 0)[..., None]).view(clips, joints, frames, -1)


class ChannelNorm(nn.BatchNorm1d):
    """Batch norm of the last axis."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.reshape(-1, x.shape[-1])).view(x.shape)


def _convolved(x: Tensor, kernel: Tensor, bias: Tensor | None = None, stride: int = 1, padding: int = 0) -> Tensor:
    """Of (clips, rows, columns, channels). The stride and padding are along the columns."""
    return conv2d(x.permute(0, 3, 1, 2), kernel, bias, (1, stride), (0, padding)).permute(0, 2, 3, 1)


def _shortcut(inputs: int, width: int) -> nn.Module:
    return nn.Identity() if inputs == width else nn.Sequential(nn.Linear(inputs, width, bias=False), ChannelNorm(width))
