"""Dilated convolutions over time, on each joint by itself, with the same weights for all."""

import torch
from torch import Tensor, nn


class JointConvolution(nn.Module):
    def __init__(self, inputs: int, outputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(inputs, width), nn.Linear(width, outputs)
        self.residuals = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(width, width, (3, 1), padding=(2**layer, 0), dilation=(2**layer, 1)),
                nn.ReLU(inplace=True),
                nn.Conv2d(width, width, 1),
            )
            for layer in range(layers)
        )
        self.reach = 2**layers - 1
        """How many frames either side an output depends on."""

    def forward(self, joints: Tensor) -> Tensor:
        """(clips, frames, joints, inputs) -> (clips, frames, joints, outputs), in float32 at both ends."""
        with torch.autocast(joints.device.type, enabled=False):
            # As an image of frames by joints with its channels last, the layout that convolves without copies.
            hidden = self.first(joints).permute(0, 3, 1, 2)
        if torch.is_autocast_enabled(joints.device.type):
            hidden = hidden.to(torch.get_autocast_dtype(joints.device.type))
        for residual in self.residuals:
            hidden = hidden + residual(hidden)
        return self.last(hidden.permute(0, 2, 3, 1)).float()
