"""A residual stack of dilated convolutions over time."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class DilatedConvolutions(nn.Module):
    """(clips, steps, channels) -> (clips, steps, width). An output sees the sum of the dilations either side."""

    def __init__(self, channels: int, width: int, dilations: Sequence[int]) -> None:
        super().__init__()
        self.embed = nn.Linear(channels, width)
        self.blocks = nn.Sequential(*(_Block(width, dilation) for dilation in dilations))
        self.norm = nn.LayerNorm(width)

    def forward(self, steps: Tensor) -> Tensor:
        return self.norm(self.blocks(self.embed(steps).float()))


class _Block(nn.Module):
    def __init__(self, width: int, dilation: int) -> None:
        super().__init__()
        self.dilation, self.norm = dilation, nn.LayerNorm(width)
        self.mix = nn.Sequential(nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, width))

    def forward(self, x: Tensor) -> Tensor:
        # A product over three shifted copies, since a convolution's kernel is planned anew for each length.
        steps, reach, normed = x.shape[1], self.dilation, self.norm(x)
        if torch.is_autocast_enabled(x.device.type):  # now, rather than after it is copied three times
            normed = normed.to(torch.get_autocast_dtype(x.device.type))
        padded = nn.functional.pad(normed, (0, 0, reach, reach))
        return x + self.mix(torch.cat([padded[:, tap * reach : tap * reach + steps] for tap in range(3)], -1))
