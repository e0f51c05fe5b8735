"""Vector quantisation whose codes are moving averages (van den Oord et al., 2017, appendix A.1)."""

import torch
from torch import Tensor, nn

DEAD_SHARE = 0.1
"""Of an even share of the vectors. A code that gets less is dead."""
RIDGE = 1e-6


class Codebook(nn.Module):
    codes: Tensor
    shares: Tensor
    """Per code, a moving average of the share of vectors that chose it."""

    def __init__(self, size: int, width: int, decay: float) -> None:
        super().__init__()
        self.decay = decay
        self.register_buffer("codes", torch.zeros(size, width))
        self.register_buffer("shares", torch.full((size,), 1 / size))

    def nearest(self, vectors: Tensor) -> Tensor:
        """(vectors, width) -> (vectors,)"""
        with torch.autocast(vectors.device.type, enabled=False):
            return torch.addmm(self.codes.square().sum(1), vectors.detach(), self.codes.T, alpha=-2).argmin(1)

    def update(self, vectors: Tensor, chosen: Tensor) -> None:
        """Each code moves towards the vectors that chose it; a dead one starts again as a random vector."""
        size = len(self.codes)
        members = (torch.arange(size, device=chosen.device)[:, None] == chosen) * ((1 - self.decay) / len(vectors))
        kept = self.decay * self.shares
        shares = kept + members.sum(1)
        dead = shares < DEAD_SHARE / size
        fresh = torch.randperm(max(size, len(vectors)), device=vectors.device)[:size] % len(vectors)
        restarts = (fresh[:, None] == torch.arange(len(vectors), device=vectors.device)).float()
        # Both cases are a weighted sum of the old code and the vectors, so one product does it all.
        self.codes.mul_((kept / shares).masked_fill(dead, 0)[:, None])
        self.codes.addmm_(torch.where(dead[:, None], restarts, members / shares[:, None]), vectors)
        self.shares.copy_(shares.masked_fill(dead, 1 / size))

    def span(self) -> Tensor:
        """(size, width): orthonormal axes of the space that the codes span. Projecting on them keeps the nearest code.

        They are the axes closest to the codes themselves, so no sign or order is left to the linear algebra library.
        """
        codes = self.codes.double()
        values, vectors = torch.linalg.eigh(codes @ codes.T)
        ridge = RIDGE * values.mean() + 1e-30  # two codes may be equal
        return ((vectors * (values.clamp(min=0) + ridge).rsqrt()) @ vectors.T @ codes).float()
