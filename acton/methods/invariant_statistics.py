"""The default: window statistics at two time scales, projected so that the performer is lost and the movement kept.

The projection is a discriminant analysis without labels. Pairs of frames that ought to get the same acton stand in for
classes, and it keeps the directions in which the corpus varies most relative to such pairs. See docs/methods.md.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from acton.methods.base import Method
from acton.methods.batches.bank import MotionBank
from acton.methods.batches.miscapture import filmed_and_lifted, with_noise, with_other_joints
from acton.methods.batches.restyling import restyled
from acton.methods.objectives.discriminant import difference_scatter, discriminant_axes, mutual_neighbours, persistence
from acton.methods.statistics_encoder import COMPONENTS, InvariantStatisticsConfig, StatisticsEncoder, StatisticsWindows
from acton.methods.timing import natural_seconds
from acton.motion.body import Body
from acton.motion.geometry import core_joints

BRIEF, LASTING = 0.15, 0.35
"""The persistence of a corpus of brief actions, and of one in which a movement goes on."""
PERSISTENCE_ACTONS = (1.5, 1.9, 2.45, 2.9)
"""The lags at which it is measured, in natural durations."""
LASTING_ACTONS = 4.5
"""In the second kind, actons come out this many times as long as the corpus's natural duration."""
TEMPO = 0.15
"""The standard deviation of a restyled copy's log speed."""
CAPTURE_SHARE = 0.3
"""Pairs that differ in capture grow in weight with this share of the neighbouring ones, which would drown them."""
NEAR_SECONDS = 1.0
FITTING_FRAMES = 60_000
PIECE_SECONDS = 20
PAIRS = 16_000
MATCHED_FRAMES = 4000
MATCHING_ROUNDS = 2


class InvariantStatistics(StatisticsEncoder, Method):
    prepared_per_part = True
    centre: Tensor
    projection: Tensor
    habits: Tensor
    components: Tensor

    def __init__(self, config: InvariantStatisticsConfig, body: Body) -> None:
        super().__init__(config, body)
        for name, array in self.blank_arrays().items():
            self.register_buffer(name, torch.from_numpy(array), persistent=self.is_saved(name))

    def array(self, name: str) -> np.ndarray:
        return self.get_buffer(name).cpu().numpy()

    def encode(self, motion: Tensor) -> Tensor:
        return torch.from_numpy(self.projected_statistics(motion.cpu().numpy())).to(motion.device)

    def prepare(self, bank: MotionBank, upstream: Mapping[str, Method]) -> None:
        config = self.config
        motions, performers = bank.draw_pieces(FITTING_FRAMES, self.frames_in(PIECE_SECONDS))
        cores = [core_joints(motion, self.body.skeleton).cpu() for motion in motions]
        if config.adapts:
            self.habits[0] = natural_seconds(motions, self.body)
        pieces = [self._poses(core.numpy(), self.windows) for core in cores]
        lengths, lasting = torch.tensor([len(piece) for piece in pieces]), self._persistence(pieces)
        if config.adapts:
            self.habits[1] = min(max((lasting - BRIEF) / (LASTING - BRIEF), 0), 1)
            steps = torch.from_numpy(np.concatenate([np.diff(piece, axis=0) for piece in pieces])).double()
            self.components.copy_(torch.linalg.eigh(steps.T @ steps).eigenvectors.flip(1)[:, :COMPONENTS])
        windows = self.windows
        frames = torch.cat([self._described(piece, windows) for piece in pieces])

        def captured(fault: Callable[[Tensor], Tensor]) -> Tensor:
            copies = [self._described(self._poses(fault(core[None])[0].numpy(), windows), windows) for core in cores]
            return difference_scatter(frames, torch.cat(copies))

        styles = [torch.cat([self._in_another_style(piece, windows) for piece in pieces]) for _ in range(2)]
        within = config.restyled * difference_scatter(torch.cat([frames, *styles]), torch.cat([*styles, frames]))
        neighbouring = config.neighbouring * lasting**2
        within += neighbouring * self._neighbouring_scatter(frames, lengths)
        noisy, displaced = captured(partial(with_noise, rate=self.body.rate)), captured(with_other_joints)
        capture = config.noisy * noisy + config.displaced * displaced
        if config.lifted and self.body.lifter:
            lift = partial(filmed_and_lifted, lifter=self.body.lifter_network, rate=self.body.rate)
            capture += config.lifted * captured(lift)
        within += (1 + CAPTURE_SHARE * neighbouring) * capture
        self._project(frames, within, performers.repeat_interleave(lengths))

    def _project(self, frames: Tensor, within: Tensor, owners: Tensor) -> None:
        config, used = self.config, frames.shape[1]
        self.centre[:used] = centre = frames.mean(0)
        features = frames = frames - centre
        total, matched = frames.T @ frames / len(frames), torch.zeros_like(within)
        # Each round matches performers in the space that the last one found.
        for _ in range(MATCHING_ROUNDS):
            if config.matched:
                sample = torch.randperm(len(frames))[:MATCHED_FRAMES]
                first, second = sample[mutual_neighbours(normalize(features[sample], dim=1), owners[sample])]
                matched = config.matched * difference_scatter(frames[first], frames[second])
            axes = discriminant_axes(total, within + matched, self.projection.shape[1], config.shrinkage)
            features = frames @ axes
        self.projection[:used, : axes.shape[1]] = axes

    def _described(self, poses: np.ndarray, windows: StatisticsWindows, tempo: float = 1.0) -> Tensor:
        return torch.from_numpy(self._statistics(poses, windows, tempo))

    def _in_another_style(self, poses: np.ndarray, windows: StatisticsWindows) -> Tensor:
        clip = torch.from_numpy(poses).view(1, len(poses), -1, self.body.dims)
        other = restyled(clip, self._steps_in(max(windows.scales)))[0]
        tempo = math.exp(TEMPO * float(torch.randn(())))
        return self._described(other.flatten(1).contiguous().numpy(), windows, tempo)

    def _persistence(self, pieces: list[np.ndarray]) -> float:
        """High where a movement goes on for seconds, as in dance, and low among brief actions."""
        config, windows, seconds = self.config, self.windows, float(self.habits[0])
        shortest = windows.scales.index(min(windows.scales))
        statistics = [self._described(piece, windows).chunk(len(windows.scales), 1)[shortest] for piece in pieces]
        centre, lags = torch.cat(statistics).mean(0), [self._steps_in(seconds * n) for n in PERSISTENCE_ACTONS]
        measured = persistence([piece - centre for piece in statistics], [max(lag, 1) for lag in lags])
        # What lasts makes actons long, so it is given up by degrees when brief ones are asked for.
        return measured * min((config.acton_seconds or math.inf) / (LASTING_ACTONS * seconds), 1)

    def _neighbouring_scatter(self, frames: Tensor, lengths: Tensor) -> Tensor:
        rows = torch.randint(len(frames), (PAIRS,))
        last = (lengths.cumsum(0) - 1).repeat_interleave(lengths)[rows]
        later = torch.minimum(rows + torch.randint(1, max(self._steps_in(NEAR_SECONDS), 1) + 1, (PAIRS,)), last)
        return difference_scatter(frames[rows], frames[later])
