"""The Muon optimiser (Jordan et al., 2024): momentum, with each matrix's update made nearly orthogonal.

torch's own always computes in bfloat16, which is a hundred times slower on a CPU that has to emulate it.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from acton.hardware import has_fast_bfloat16

NEWTON_SCHULZ, ITERATIONS = (3.4445, -4.7750, 2.0315), 5


class Muon(torch.optim.Optimizer):
    """For matrices only. Updates are scaled to be as large as AdamW's, so like learning rates serve."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float, momentum: float) -> None:
        by_shape: dict[torch.Size, list[Tensor]] = {}
        for matrix in matrices:
            by_shape.setdefault(matrix.shape, []).append(matrix)
        defaults = {"lr": lr, "weight_decay": weight_decay, "momentum": momentum}
        super().__init__([{"params": alike} for alike in by_shape.values()], defaults)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices, rate, momentum = group["params"], group["lr"], group["momentum"]
            gradients, state = torch.stack([matrix.grad for matrix in matrices]), self.state[matrices[0]]
            mean = state.setdefault("momentum", torch.zeros_like(gradients)).lerp_(gradients, 1 - momentum)
            updates = _orthogonalised(gradients.lerp(mean, momentum))
            scale = 0.2 * math.sqrt(max(updates.shape[1:]))
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - rate * group["weight_decay"]).add_(update, alpha=-rate * scale)


def _orthogonalised(matrices: Tensor) -> Tensor:
    """(count, rows, columns), with their singular values brought near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    x = matrices / torch.linalg.matrix_norm(matrices, keepdim=True).clamp(min=1e-7)
    x = x.bfloat16() if has_fast_bfloat16(x.device) else x
    a, b, c = NEWTON_SCHULZ
    for _ in range(ITERATIONS):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), x, beta=a)
    return x
