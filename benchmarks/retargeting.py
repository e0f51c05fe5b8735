"""Retargeting generated BVH takes onto another rig, with no model."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import acton
from benchmarks.measuring import median_seconds, run_acton
from benchmarks.takes import write_bvh


def retargeting() -> Iterator[str]:
    """The call is given a recording whose rig has been read. The command also starts, reads and writes."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rig = write_bvh(folder / "rig.bvh", 1)
        for minutes, fps in [(1, 30), (10, 30), (10, 120)]:
            take = write_bvh(folder / f"{minutes}_{fps}.bvh", 60 * minutes * fps, fps, fingers=True)
            call = median_seconds(partial(acton.retarget_to_rig, acton.load(take), acton.load(rig)), repeats=1)
            seconds, peak = run_acton(folder / "cache", "retarget", take, rig, "--out", folder / "new.bvh")
            spent = f"{call:.2f} s in Python; the command takes {seconds:.1f} s and {peak:.2f} GB"
            yield f"{minutes} minutes of 51 joints at {fps} fps: {spent}"
