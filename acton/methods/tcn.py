"""Time-Contrastive Networks (Sermanet et al., 2018), as the TAN paper adapts them in section 5.3 and Table 5."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from acton.methods.batches.views import Views
from acton.methods.objectives.two_view import TwoViewConfig, TwoViewMethod
from acton.settings import require


@dataclass(kw_only=True)
class TcnConfig(TwoViewConfig):
    position_codes: bool = False
    """Position codes alone tell near frames from far ones, so with them it learns a clock and not the motion."""
    anchors: int = 16
    """The number of anchors in each crop."""
    positive_window: int = 2
    """A positive lies within this many frames of its anchor, in the same view."""
    negative_multiplier: int = 4
    """Negatives lie beyond this many positive windows from the anchor's instant, in the other view."""
    margin: float = 2.0
    """The margin of the triplet loss."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(min(self.anchors, self.positive_window, self.negative_multiplier) > 0, "model: counts must be above 0.")


class Tcn(TwoViewMethod):
    Config = TcnConfig
    config: TcnConfig

    def rows_compared(self, views: Views) -> Tensor:
        return draw_triplets(views, self.config)

    def compare(self, projected: Tensor, views: Views) -> Tensor:
        return triplet_loss(projected, self.config.margin)


def draw_triplets(views: Views, config: TcnConfig) -> Tensor:
    """(3, crops, anchors): the rows of anchors, positives and negatives."""
    pairs_of_crop = (views.crop_of_pair == torch.arange(views.lengths.shape[1])[:, None]).float()
    anchor, counterpart = views.pairs[:, torch.multinomial(pairs_of_crop, config.anchors, replacement=True)]

    def draw_near_or_far(view: int, row: Tensor, nearest: int, furthest: int) -> Tensor:
        start, length = views.starts[view, :, None], views.lengths[view, :, None, None]
        steps = torch.arange(int(length.max()))
        distance = (steps - (row - start)[..., None]).abs().masked_fill(steps >= length, -1)
        # In a view too short to hold a negative, the furthest frame serves.
        allowed = (distance >= distance.amax(-1, keepdim=True).clamp(max=nearest)) & (distance <= furthest)
        return start + torch.rand(allowed.shape).add_(allowed).argmax(-1)

    positive = draw_near_or_far(0, anchor, 1, config.positive_window)
    negative = draw_near_or_far(1, counterpart, config.positive_window * config.negative_multiplier + 1, 1 << 30)
    return torch.stack([anchor, positive, negative])


def triplet_loss(projected: Tensor, margin: float) -> Tensor:
    """`projected` is (3, ..., width): anchors, positives and negatives, compared at unit length."""
    anchor, positive, negative = nn.functional.normalize(projected, dim=-1).flatten(1, -2)
    return nn.functional.triplet_margin_loss(anchor, positive, negative, margin)
