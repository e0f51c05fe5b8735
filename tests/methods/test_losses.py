import pytest
import torch

from acton.methods.tan import frame_contrast
from acton.methods.tcc import cycle_consistency
from acton.methods.tcn import triplet_loss
from support import DEVICES, assert_same_value_and_gradient

pytestmark = pytest.mark.parametrize("device", DEVICES)
COUNTS = [[2, 3], [5, 2, 4, 7], [6, 6, 6]]


def unit(vectors):
    return vectors / vectors.norm(dim=-1, keepdim=True)


def projections(*shape, device):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(0)).to(device)


def naive_contrast(projected, group, temperature):
    z, losses = unit(projected), []
    for view in (0, 1):
        for i in range(len(group)):
            positive = (z[view, i] @ z[1 - view, i] / temperature).exp()
            others = [z[v, j] for v in (0, 1) for j in range(len(group)) if group[j] != group[i]]
            negative = sum((z[view, i] @ other / temperature).exp() for other in others)
            losses.append(-(positive / (positive + negative)).log())
    return torch.stack(losses).mean()


@pytest.mark.parametrize("counts", COUNTS)
@pytest.mark.parametrize("by_clip", [True, False])
@pytest.mark.parametrize(("bfloat16", "tolerance"), [(False, 1e-4), (True, 5e-3)])
def test_frame_contrast_matches_equation_3(counts, by_clip, bfloat16, tolerance, device):
    group = (torch.repeat_interleave(torch.tensor(counts)) if by_clip else torch.arange(sum(counts))).to(device)

    def fast(projected):
        with torch.autocast(device, torch.bfloat16, enabled=bfloat16):
            return frame_contrast(projected, group, 0.1)

    inputs = projections(2, sum(counts), 16, device=device)
    assert_same_value_and_gradient(fast, lambda x: naive_contrast(x, group, 0.1), inputs, tolerance)


@pytest.mark.parametrize("frames", [2, 5, 18])
def test_cycle_consistency_matches_a_loop_over_frames(frames, device):
    def naive(projected):
        losses, units = [], unit(projected)
        for own, other in (units, units.flip(0)):
            for i, frame in enumerate(own):
                neighbour = (-((other - frame) ** 2).sum(1) / 0.1).softmax(0) @ other
                losses.append(-(-((own - neighbour) ** 2).sum(1) / 0.1).log_softmax(0)[i])
        return torch.stack(losses).mean()

    inputs = projections(2, frames, 4, device=device)
    assert_same_value_and_gradient(lambda x: cycle_consistency(x, 0.1), naive, inputs)


@pytest.mark.parametrize("margin", [0.2, 2.0])
def test_triplet_loss_matches_a_loop_over_anchors(margin, device):
    def naive(projected):
        triplets = unit(projected).flatten(1, 2).transpose(0, 1)
        return torch.stack([((a - p).norm() - (a - n).norm() + margin).clamp(min=0) for a, p, n in triplets]).mean()

    assert_same_value_and_gradient(lambda x: triplet_loss(x, margin), naive, projections(3, 4, 5, 8, device=device))
