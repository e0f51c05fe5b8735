"""From a recording of any length, rate and skeleton to the generator's two parts, and back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from acton.arguments import checks_methods
from acton.errors import ActonError, error_context
from acton.methods.lac_generator import LacGenerator, steered
from acton.methods.smoothing import hann_mean
from acton.motion.body import resampled
from acton.motion.bones import FLOOR_QUANTILE, without_gaps
from acton.motion.geometry import body_size, hip_centre
from acton.motion.recording import Recording
from acton.motion.rigs.character import Character
from acton.motion.rigs.derived import COMMON_BODY, animate, common_body, derive_rig, require_whole_bodies
from acton.motion.rigs.retargeting import retargeted
from acton.motion.rigs.rig import Rig
from acton.motion.skeleton import CORE
from acton.networks.autoencoder import STEP_FRAMES
from acton.notices import notify, silenced
from acton.settings import require
from acton.writers.formats import write_motion

MOST_FRAMES = 500_000
"""At the generator's rate."""
DRIFT_SECONDS = 1.0


@checks_methods(made_by="acton.retarget, acton.combine or acton.move_along")
@dataclass(frozen=True, eq=False)
class Generated:
    recording: Recording
    """On the rig of the body that it is for, or else on the common body; NaN where a motion in it was not tracked."""
    inputs: tuple[Recording, ...]
    """On the common body, as the generator saw them."""

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the generated motion.

        Args:
            path: Its ending chooses the format: .bvh, .glb, .npy, .npz or .csv; or .gif or .mp4, which show the inputs
                beside it.

        Raises:
            ActonError: The ending is another, or the file can't be written.

        Example:
            >>> acton.retarget(generator, recording, view=90).save("side.bvh")
        """
        seconds = self.recording.frames / self.recording.fps
        shown = [replace(each, positions=each.positions[:, : math.ceil(seconds * each.fps)]) for each in self.inputs]
        write_motion(self.recording, Path(path), beside=shown)

    def __repr__(self) -> str:
        return f"Generated({self.recording!r})"

    def _repr_html_(self) -> str:
        return self.recording._repr_html_()


@dataclass(frozen=True, eq=False)
class Performance:
    """The first person of a recording. Tensors are of one clip, at the generator's rate."""

    seen: Recording
    """On the common body, in the generator's dimensions; NaN in the frames that lack part of it."""
    rig: Rig
    """The common body, with its bone lengths."""
    given: Recording
    motion: Tensor
    static: Tensor
    """(1, steps, S): the mean around each step, which in 2D follows a person who turns. In 3D it is the front view."""
    heading: Tensor
    """(1, frames): the slow turning that was taken out for that."""
    path: Tensor
    """(1, frames, dims): of the hips, without the turning."""

    @classmethod
    def of(cls, recording: Recording, generator: LacGenerator) -> Performance:
        body = generator.body
        body.check(recording)
        require(
            recording.frames / recording.fps * body.rate <= MOST_FRAMES,
            f"{recording.origin}: it is longer than the {MOST_FRAMES / body.rate / 60:.0f} minutes allowed.",
        )
        first = body.lifted(replace(recording, positions=recording.positions[:1, ..., : body.dims]))
        require_whole_bodies([first])
        with error_context(f"{recording.origin}, first person"):
            rig = derive_rig([first], common=True)
        poses = common_body(first.positions[0], first.skeleton)
        tracked = np.isfinite(poses).all((1, 2)) & (body_size(poses, COMMON_BODY) > 0)
        require(tracked.any(), f"{recording.origin}, first person: no frame has a whole body.")
        seen = replace(recording, positions=_where(tracked, poses)[None], skeleton=COMMON_BODY)
        stretch = body.stretches(replace(seen, positions=without_gaps(seen.positions[0])[None]))[0]
        clip, heading = generator.facing_front(torch.from_numpy(stretch.motion)[None].to(generator.mean_pose.device))
        motion, static = generator.magnitudes(_held(clip, clip.shape[1] + -clip.shape[1] % STEP_FRAMES))
        static = hann_mean(static, generator.config.frames // STEP_FRAMES)
        return cls(seen, rig, recording, motion, static, heading, hip_centre(clip, CORE))

    @property
    def tracked(self) -> np.ndarray:
        return np.isfinite(self.seen.positions[0, :, 0, 0])

    @property
    def size(self) -> float:
        return float(np.nanmedian(body_size(self.seen.positions[0], COMMON_BODY)))

    @property
    def facing(self) -> float:
        """Its mean heading, in radians."""
        return math.atan2(self.heading.sin().mean().item(), self.heading.cos().mean().item())


def performed(
    generator: LacGenerator, made: Performance, sources: Sequence[Performance], build: Performance, name: str
) -> Recording:
    """The two parts of `made` as a recording, for as long as all of the `sources` of its motion last."""
    rate, first, frames = generator.body.rate, sources[0].seen, made.heading.shape[1]
    clip = generator.generate(made.motion, made.static)[:, :frames]
    # The network gives the hips' steps, whose errors add up, so the slow part of the path is the input's own.
    drift = hann_mean(hip_centre(clip, CORE) - made.path, round(DRIFT_SECONDS * rate))
    clip = steered(clip - drift[:, :, None], made.heading) * build.size
    count = max(min(int(each.seen.frames * first.fps / each.seen.fps + 1e-6) for each in sources), 1)
    lasting = _held(clip, math.ceil(count * rate / first.fps) + 1)[0].cpu().numpy()
    poses = common_body(resampled(lasting, rate / first.fps)[:count], CORE)
    # The network comes only near a body's bone lengths. In 2D they can't be set, since turning shortens them.
    poses = animate(build.rig, poses).joint_positions() if build.rig.dims == 3 else poses
    poses[..., 1] -= np.quantile(poses[..., 1].min(1), FLOOR_QUANTILE)
    result = Recording(name, poses[None].astype(np.float32), COMMON_BODY, first.fps)
    if build.rig.dims == 3 and (character := _character(build.given)):
        with silenced():
            result = retargeted(result, character).as_recording(name, first.fps)
    poses = result.positions[0]
    for each in sources:
        poses = _where(each.tracked[(np.arange(count) * each.seen.fps / first.fps).astype(int)], poses)
    return replace(result, positions=poses[None])


def _character(recording: Recording) -> Character | None:
    try:
        return Character.of(recording.animation) if recording.animation else None
    except ActonError as error:
        notify(recording.origin, f"the common body stands in for its rig: {str(error).rstrip('.')}")
        return None


def _held(clip: Tensor, frames: int) -> Tensor:
    return clip[:, torch.arange(frames, device=clip.device).clamp(max=clip.shape[1] - 1)]


def _where(tracked: np.ndarray, poses: np.ndarray) -> np.ndarray:
    return np.where(tracked[:, None, None], poses, np.nan)
