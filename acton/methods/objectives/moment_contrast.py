"""TAN's contrast between frames, with the other moments of a frame's own clip among its negatives."""

import torch
from torch import Tensor


def moment_contrast(first: Tensor, second: Tensor, gaps: Tensor, temperature: float) -> Tensor:
    """The cross-entropy of finding each step of one view among all steps of the batch's other views, both ways.

    `first` and `second` are (crops, steps, width), at unit length. `gaps` (crops, steps, steps) are the times between
    their steps, in deviations of the Gaussian that is the target. A step that the other view lacks doesn't count.
    """
    crops, steps, _ = first.shape
    logits = (first.flatten(0, 1) / temperature @ second.flatten(0, 1).T).float()
    own, closeness = (first / temperature @ second.mT).float(), torch.exp(-gaps.square() / 2)
    losses = []
    for axis in (1, 0):
        targets = closeness / closeness.sum(axis + 1, keepdim=True).clamp(min=1e-12)
        surprise = logits.logsumexp(axis).view(crops, steps) - (targets * own).sum(axis + 1)
        shown = gaps.amin(axis + 1) <= 2
        losses.append((surprise * shown).sum() / shown.sum().clamp(min=1))
    return (losses[0] + losses[1]) / 2
