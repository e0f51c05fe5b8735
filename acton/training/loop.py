"""The loop that trains every method."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch

from acton.errors import ActonError
from acton.hardware import autocast, seeded
from acton.methods.base import Learner
from acton.process import release_freed_memory
from acton.training.config import TrainConfig

REPORT_STEPS = 10
"""Reading the loss makes the host wait for the GPU, so it is read only this often."""


class Trainer:
    """The schedule and the random state follow from the seed and the step, so those are all that resuming needs."""

    def __init__[Data](self, method: Learner[Data], bank: Data, config: TrainConfig, seed: int) -> None:
        self.method: Learner[Any] = method
        self.bank, self.config, self.seed, self.device = bank, config, seed, next(method.parameters()).device
        self.optimiser = method.optimiser(config.learning_rate, config.weight_decay)
        self.step = 0

    def run(self, until: int | None = None) -> Iterator[float]:
        """Trains up to step `until`, or to the end, giving the mean loss of every few steps."""
        until = self.config.steps if until is None else until
        while self.step < until:
            count = min(REPORT_STEPS - self.step % REPORT_STEPS, until - self.step)
            self.method.train()
            loss = torch.stack([self.take_step() for _ in range(count)]).mean().item()
            self.method.eval()
            if not math.isfinite(loss):
                raise ActonError(f"the loss diverged by step {self.step}; try a lower train.learning_rate.")
            yield loss
        if self.step == self.config.steps:
            release_freed_memory()

    def finish(self, on_progress: Callable[[int, int], None] | None = None) -> None:
        """`on_progress` is called with the steps done and their total."""
        for _ in self.run():
            if on_progress:
                on_progress(self.step, self.config.steps)

    def take_step(self) -> torch.Tensor:
        for group in self.optimiser.param_groups:
            group["lr"] = self.config.rate_at(self.step)
        with seeded(int(np.random.SeedSequence([self.seed, self.step]).generate_state(1)[0]), self.device):
            batch = self.method.draw(self.bank)
            with autocast(self.device, self.config.precision):
                loss = self.method.loss(batch)
            self.optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.method.parameters(), self.config.clip, foreach=True)
            self.optimiser.step()
            self.method.after_step()
        self.step += 1
        return loss.detach()
