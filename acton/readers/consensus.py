"""One up axis, unit and handedness for the takes of one rig or device, from what each of them shows."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

from acton.motion.axes import CLEAR_TWIST
from acton.motion.recording import Source
from acton.motion.vertical import USUAL_AXES


class RigKey(NamedTuple):
    """What the takes of one rig or device have in common."""

    format: str
    joints: tuple[str, ...]
    dims: int


@dataclass(frozen=True)
class Consensus:
    """None stands for what was not left to the body."""

    rig: RigKey
    up: str | None
    up_is_sure: bool
    units: str | None
    mirrored: bool | None

    def differs_from(self, source: Source) -> bool:
        """Whether a take that was read by itself has to be read again in the light of this."""
        settles_doubt = self.up_is_sure and source.up_in_doubt
        return bool(
            (self.up and source.possible_ups and (source.up != self.up or settles_doubt))
            or (self.units and source.units_guessed and source.units != self.units)
            or (source.twist is not None and self.mirrored not in (None, source.mirrored))
        )


def find_consensus(takes: Iterable[tuple[RigKey, Source]]) -> dict[RigKey, Consensus]:
    by_rig = defaultdict(list)
    for rig, source in takes:
        by_rig[rig].append(source)
    return {rig: _vote(rig, sources) for rig, sources in by_rig.items()}


def _vote(rig: RigKey, sources: Sequence[Source]) -> Consensus:
    allowing = Counter(axis for source in sources for axis in source.possible_ups)
    preferring = Counter(source.up for source in sources if source.possible_ups)
    votes = allowing + preferring
    up = max([*(axis for axis in USUAL_AXES if preferring[axis]), *preferring], key=votes.__getitem__, default=None)
    sure = any(source.up == up and source.possible_ups and not source.up_in_doubt for source in sources) or (
        up in USUAL_AXES and all(count < allowing[up] for axis, count in allowing.items() if axis != up)
    )
    # In an image, a body's size says how far away it is.
    units = Counter(source.units for source in sources if source.units_guessed and rig.dims == 3)
    twists = [source.twist for source in sources if source.twist is not None]
    usual_units = max(units, key=lambda name: (units[name], name in ("m", "cm", "mm")), default=None)
    return Consensus(rig, up, sure, usual_units, median(twists) < -CLEAR_TWIST if twists else None)
