"""Temporal Cycle-Consistency (Dwibedi et al., 2019), as the TAN paper adapts it in section 5.3."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from acton.methods.batches.views import Views
from acton.methods.objectives.two_view import TwoViewConfig, TwoViewMethod
from acton.settings import require


@dataclass(kw_only=True)
class TccConfig(TwoViewConfig):
    position_codes: bool = False
    """Position codes alone lead every frame back to itself, so with them it learns a clock and not the motion."""
    frames: int = 2
    """The number of frames drawn from each crop. The cycle runs through those of the whole batch, since within one crop
    it would teach the encoder to drop all that the crop's frames have in common."""
    temperature: float = 0.1
    """The temperature of the soft nearest neighbour."""

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.temperature > 0, "model.temperature must be above 0.")
        require(self.frames > 0, "model.frames must be above 0.")


class Tcc(TwoViewMethod):
    Config = TccConfig
    config: TccConfig

    def rows_compared(self, views: Views) -> Tensor:
        """(2, crops * frames): a random pair from each equal part of each crop."""
        counts = views.crop_of_pair.bincount()[:, None]
        shares = (torch.arange(self.config.frames) + torch.rand(len(counts), 1)) / self.config.frames
        within = torch.minimum((shares * counts).long(), counts - 1)
        return views.pairs[:, (counts.cumsum(0) - counts + within).flatten()]

    def compare(self, projected: Tensor, views: Views) -> Tensor:
        with torch.autocast(projected.device.type, enabled=False):  # near frames differ by less than bfloat16 resolves
            return cycle_consistency(projected, self.config.temperature)


def cycle_consistency(projected: Tensor, temperature: float) -> Tensor:
    """Cycle-back classification in both directions, by squared distances between (2, frames, width) at unit length."""
    own = nn.functional.normalize(projected, dim=-1)
    other = own.flip(0)

    def closeness(queries: Tensor, keys: Tensor) -> Tensor:
        # Keys have unit length, so the rest of the squared distance is constant under the softmax.
        return queries @ keys.mT * (2 / temperature)

    soft_neighbour = closeness(own, other).softmax(-1) @ other
    return -closeness(soft_neighbour, own).log_softmax(-1).diagonal(dim1=-2, dim2=-1).mean()
