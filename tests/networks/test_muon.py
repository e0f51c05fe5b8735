import pytest
import torch

from acton.networks.muon import Muon
from support import DEVICES


@pytest.mark.parametrize("device", DEVICES)
def test_it_takes_the_steps_of_torchs_own(device):
    torch.manual_seed(0)
    starts = [torch.randn(shape, device=device) for shape in [(6, 12), (12, 6), (6, 12)]]
    ours, theirs = ([start.clone().requires_grad_() for start in starts] for _ in range(2))
    optimisers = [
        Muon(ours, 0.1, 0.2, 0.9),
        torch.optim.Muon(theirs, 0.1, 0.2, momentum=0.9, adjust_lr_fn="match_rms_adamw"),
    ]
    for _ in range(4):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        for optimiser in optimisers:
            optimiser.step()
    for start, one, other in zip(starts, ours, theirs, strict=True):
        assert (one - other).norm() < 0.05 * (other - start).norm()
