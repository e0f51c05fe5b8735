import pytest
import torch

from acton.methods.objectives.moment_contrast import moment_contrast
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


def naive_moment_contrast(projected, gaps, temperature):
    z, means = unit(projected), []
    for own, other, apart in ((z[0], z[1], gaps), (z[1], z[0], gaps.mT)):
        losses = []
        for crop in range(len(own)):
            for step in range(own.shape[1]):
                if apart[crop, step].min() <= 2:
                    targets = torch.zeros_like(other[..., 0])
                    targets[crop] = (-(apart[crop, step] ** 2) / 2).softmax(0)
                    logits = other @ own[crop, step] / temperature
                    losses.append(torch.nn.functional.cross_entropy(logits.flatten(), targets.flatten()))
        means.append(torch.stack(losses).mean())
    return sum(means) / 2


@pytest.mark.parametrize(("crops", "steps"), [(1, 6), (3, 5), (4, 9)])
def test_moment_contrast_equals_a_naive_loop(device, crops, steps):
    times = torch.arange(steps, device=device) * 1.5 + 2 * projections(2, crops, 1, device=device)
    gaps = (times[0, :, :, None] - times[1, :, None]).abs()
    assert_same_value_and_gradient(
        lambda z: moment_contrast(*unit(z), gaps, 0.2),
        lambda z: naive_moment_contrast(z, gaps, 0.2),
        projections(2, crops, steps, 8, device=device),
    )
