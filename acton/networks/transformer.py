"""The TAN paper's encoder (section 9): post-norm Transformer layers over flattened poses."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

from acton.networks.dropout import dropout
from acton.networks.packed_linear import packed_linear
from acton.networks.packing import Packing
from acton.networks.softmax import softmax_
from acton.settings import require

QUERY_BLOCK = 768
"""Bounds the attention matrix held at once."""
ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
"""Not cuDNN's, which makes a new plan for each length."""


@dataclass(kw_only=True)
class TransformerConfig:
    width: int = 512
    """The width of the Transformer, and so of the features."""
    layers: int = 3
    """The number of its layers."""
    heads: int = 8
    """The number of attention heads."""
    feed_forward: int = 2048
    """The width of its feed-forward layers."""
    dropout: float = 0.1
    """The rate of dropout in training."""

    def __post_init__(self) -> None:
        require(
            min(self.width, self.layers, self.heads, self.feed_forward) > 0, "model.encoder: sizes must be above 0."
        )
        require(self.width % (2 * self.heads) == 0, "model.encoder.width must be a multiple of twice the heads.")
        require(0 <= self.dropout < 1, "model.encoder.dropout must be from 0 to below 1.")


class Transformer(nn.Module):
    """Holds its weights in stock `nn.TransformerEncoderLayer`s, and computes the same function faster."""

    def __init__(self, channels: int, config: TransformerConfig, position_codes: bool = True) -> None:
        super().__init__()
        self.config, self.position_codes = config, position_codes
        self.embed = nn.Sequential(nn.Linear(channels, 128), nn.Linear(128, config.width))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(config.width, config.heads, config.feed_forward) for _ in range(config.layers)
        )

    def forward(self, frames: Tensor) -> Tensor:
        """Sequences of one length: (sequences, time, channels) -> (sequences, time, width)"""
        x = self._embedded(frames, frames.shape[1], slice(None))
        for layer in self.layers:
            x = self._finish(layer, x, self._attend(self._project(layer, x), None))
        return x

    def packed(self, frames: Tensor, packing: Packing, wanted: Tensor) -> Tensor:
        """Sequences end to end: (rows, channels) -> (len(wanted), width), the features of the rows `wanted`."""
        x = self._embedded(frames, packing.key_biases[-1].shape[-1], packing.positions)
        for layer in self.layers:
            groups = zip(packing.pad(self._project(layer, x)), packing.key_biases, strict=True)
            attended = torch.cat([self._attend(group, bias).flatten(0, 1) for group, bias in groups])
            slots = packing.slot_of_row
            if layer is self.layers[-1]:  # from here on, no row looks at another
                x, slots = x.index_select(0, wanted), slots[wanted]
            x = self._finish(layer, x, attended.index_select(0, slots))
        return x

    @property
    def _dropout(self) -> float:
        return self.config.dropout if self.training else 0.0

    def _embedded(self, frames: Tensor, longest: int, positions: Tensor | slice) -> Tensor:
        # Coordinates need float32: bfloat16 would round a position 2 m away to the centimetre.
        with torch.autocast(frames.device.type, enabled=False):
            hidden = self.embed[0](frames)
        x, width = self.embed[1](hidden), self.config.width
        if not self.position_codes:
            return x * math.sqrt(width)
        rates = 1e4 ** -(torch.arange(0, width, 2, device=frames.device) / width)
        angle = torch.arange(longest, device=frames.device)[:, None] * rates
        codes = torch.stack([angle.sin(), angle.cos()], -1).flatten(1)
        return torch.add(codes.to(x.dtype)[positions], x, alpha=math.sqrt(width))

    @staticmethod
    def _project(layer: nn.Module, x: Tensor) -> Tensor:
        weight, bias = (layer.get_parameter(f"self_attn.in_proj_{name}") for name in ("weight", "bias"))
        return packed_linear(x, weight, bias)

    def _attend(self, projected: Tensor, key_bias: Tensor | None) -> Tensor:
        """(sequences, time, 3 * width) -> (sequences, time, width)"""
        heads = projected.unflatten(2, (3, self.config.heads, -1)).permute(2, 0, 3, 1, 4)
        bias = None if key_bias is None else key_bias.to(projected.dtype)
        if projected.is_cuda or (projected.dtype == torch.float32 and not self._dropout):
            query, key, value = heads.unbind()
            with sdpa_kernel(ATTENTION_KERNELS):
                return scaled_dot_product_attention(query, key, value, bias, self._dropout).transpose(1, 2).flatten(2)
        # The CPU's fused kernel has no dropout, and in bfloat16 takes over twice as long as this.
        query, key, value = heads.contiguous().unbind()
        blocks = []
        for queries in (query * query.shape[-1] ** -0.5).split(QUERY_BLOCK, 2):
            logits = queries @ key.mT
            weights = softmax_(logits if bias is None else logits.add_(bias))
            blocks.append((dropout(weights, self._dropout) @ value).transpose(1, 2))
        return torch.cat(blocks, 1).flatten(2)

    def _finish(self, layer: nn.Module, x: Tensor, attended: Tensor) -> Tensor:
        assert isinstance(layer, nn.TransformerEncoderLayer)
        x = layer.norm1(x + self._through(layer.self_attn.out_proj, attended))
        return layer.norm2(x + self._through(layer.linear2, self._through(layer.linear1, x, relu=True)))

    def _through(self, linear: nn.Linear, x: Tensor, relu: bool = False) -> Tensor:
        return dropout(packed_linear(x, linear.weight, linear.bias, relu), self._dropout)
