"""The one type that every reader gives and everything later takes."""

import hashlib
import math
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from acton.arguments import checks_methods
from acton.errors import ActonError
from acton.motion.skeleton import Skeleton

if TYPE_CHECKING:
    from acton.motion.rigs.rig import Animation, Rig


@dataclass(frozen=True)
class Source:
    """What the file held before it was converted. For messages and outputs only."""

    path: str = ""
    format: str = "array"
    units: str = "m"
    up: str = "y"
    layout: str = ""
    mirrored: bool = False
    """Its axes were left-handed, or its left and right exchanged."""
    notes: tuple[str, ...] = ()
    """What was corrected, or is in doubt."""
    first_person: int = 0
    """The file's own number for person 0 here, if one was chosen."""
    possible_ups: tuple[str, ...] = ()
    """The axes that the file leaves open, the likeliest first; none where a hint gave `up`."""
    up_in_doubt: bool = False
    units_guessed: bool = False
    twist: float | None = None
    """What `mirrored` was judged by, unless a hint gave it: see `axes.twist`."""
    metres: float = 1.0
    """In one of its units."""
    playback_fps: float | None = None
    """Of a video: the rate at which a player shows it, which for slow motion is not that of the motion."""
    animation: str = ""
    """The name of the one that was read, of a file that may hold several."""
    opening: int = 0
    """The frame whose pose replaces a calibration pose before it."""
    first_frame: int = 0
    """The file's own number for frame 0 here, if the recording was cut."""

    @property
    def video(self) -> str | None:
        """Its path, if it is one."""
        return self.path if self.playback_fps else None


@checks_methods(made_by="acton.load")
@dataclass(frozen=True, eq=False)
class Recording:
    """One motion file or array, as `acton.load` gives it. In a notebook it plays.

    Frame i here is frame i of the source file, counted from 0: readers neither drop nor resample frames.

    Attributes:
        name: What tables call it.
        positions: (people, frames, joints, 2 or 3) float32, in metres, Y up, right-handed; NaN where not tracked.
        skeleton: The names of its `joints`, and their `parents`.
        fps: Frames per second.
        source: What the file held before it was converted, and what was guessed.
        cuts: The frames at which a video's later shots begin. Motion does not run on across them.
        rig: Its file's hierarchy and rest pose: `names`, `parents`, `offsets` and `rest`. None if it has no rig.
        animation: Its motion on that rig: `rotations` of (frames, nodes, 4), as quaternions x, y, z, w within each
            parent. Both are read from the file when they are first asked for.

    Example:
        >>> recording.people, len(recording.skeleton.joints), recording.dims, recording.fps
        (1, 17, 3, 30.0)
    """

    name: str
    positions: np.ndarray
    skeleton: Skeleton
    fps: float
    source: Source = field(default_factory=Source)
    cuts: tuple[int, ...] = ()
    known_animation: Any = None  # an Animation, whose module is too slow to import for every recording
    """Of motion that was made on a rig, or cut from a recording whose rig had been read."""

    def __post_init__(self) -> None:
        if self.positions.ndim != 4:
            shape = f"(people, frames, joints, 2 or 3), not {self.positions.shape}"
            raise ActonError(f"{self.name}: a Recording's positions have the shape {shape}; use acton.load.")

    def __repr__(self) -> str:
        people, joints = f"{self.people} people, " * (self.people != 1), self.positions.shape[2]
        return (
            f"Recording({self.name!r}, {people}{self.frames} frames at {self.fps:g} fps, {joints} joints, {self.dims}D)"
        )

    def _repr_html_(self) -> str:
        from acton.display import player_html

        return player_html(self)

    @property
    def people(self) -> int:
        return int(self.positions.shape[0])

    @property
    def frames(self) -> int:
        return int(self.positions.shape[1])

    @property
    def dims(self) -> int:
        return int(self.positions.shape[3])

    @property
    def valid(self) -> np.ndarray:
        """(people, frames, joints)"""
        return ~np.isnan(self.positions[..., 0])

    @cached_property
    def animation(self) -> Animation | None:
        from acton.readers.rigged import animation_of

        return animation_of(self)

    @property
    def rig(self) -> Rig | None:
        return self.animation.rig if self.animation else None

    @property
    def origin(self) -> str:
        """What to call this recording in an error."""
        return self.source.path or self.name

    @property
    def playback_fps(self) -> float:
        """Frames per second of the times that a user gives and is told, which are a video's own."""
        return self.source.playback_fps or self.fps

    @property
    def shots(self) -> list[tuple[int, int]]:
        """The start and end of each run of frames between cuts."""
        return list(pairwise([0, *(cut for cut in self.cuts if cut < self.frames), self.frames]))

    @property
    def is_from_images(self) -> bool:
        return (self.dims, self.source.units, self.source.up) == (2, "px", "-y")

    def pixels(self) -> np.ndarray:
        """Of one that `is_from_images`: its positions there, with Y down."""
        return self.positions * (np.array([1, -1]) / self.source.metres).astype(np.float32)

    def between(self, start: int, end: int) -> Recording:
        """Those frames alone, counted from 0."""
        cuts = tuple(cut - start for cut in self.cuts if start < cut < end)
        source = replace(self.source, first_frame=self.source.first_frame + start)
        known = vars(self).get("animation", self.known_animation)
        known = known.at(slice(start, end)) if known else None
        return replace(self, positions=self.positions[:, start:end], source=source, cuts=cuts, known_animation=known)

    @cached_property
    def fingerprint(self) -> str:
        """Of the motion alone, whatever its name and wherever it came from."""
        digest = hashlib.sha256(repr((self.positions.shape, self.skeleton, float(self.fps), *self.cuts)).encode())
        digest.update(np.ascontiguousarray(self.positions).data)
        return digest.hexdigest()

    def header(self) -> dict[str, Any]:
        """With `raw_positions`, the motion's form on disk: in the parse cache, and in a packed corpus."""
        header = {"name": self.name, "shape": self.positions.shape, "fps": self.fps, "skeleton": asdict(self.skeleton)}
        return header | ({"cuts": self.cuts} if self.cuts else {})

    def raw_positions(self) -> memoryview:
        return np.ascontiguousarray(self.positions, "<f4").data

    @classmethod
    def from_header(cls, header: dict[str, Any], content: Any, offset: int) -> Recording:
        """Its positions are a view of the buffer `content`, from the byte `offset`."""
        positions = np.frombuffer(content, "<f4", math.prod(header["shape"]), offset).reshape(header["shape"])
        skeleton, cuts = _shared(Skeleton.from_json(header["skeleton"])), tuple(header.get("cuts", ()))
        return cls(header["name"], positions, skeleton, header["fps"], cuts=cuts)


@lru_cache(64)
def _shared(skeleton: Skeleton) -> Skeleton:
    """An equal one that is in use already: for each of many short clips, a copy would weigh a tenth of its motion."""
    return skeleton
