"""What the commands that make motion with a generator share."""

from collections.abc import Sequence
from pathlib import Path

from acton.motion.recording import Recording
from acton.settings import require
from acton.tasks.retargeting import Generated
from acton_platform.cli.arguments import paths_and_settings
from acton_platform.cli.excerpts import read_excerpts
from acton_platform.cli.outputs import check_apart, check_new_motion, files_of


def read_inputs(
    arguments: Sequence[str], counts: Sequence[int], wanted: str, out: Path, overwrite: bool
) -> list[Recording]:
    """`out` is checked first."""
    sources, hints = paths_and_settings(arguments)
    require(len(sources) in counts, f"give {wanted}, not {len(sources)}.")
    check_new_motion(out, sources, overwrite)
    excerpts = read_excerpts(sources, hints)
    check_apart([out], files_of(excerpt.recording for excerpt in excerpts))
    return [excerpt.cut() for excerpt in excerpts]


def write_generated(generated: Generated, out: Path) -> None:
    generated.save(out)
    motion = generated.recording
    lost = int((~motion.valid[0, :, 0]).sum())
    print(
        f"{out}: {motion.frames / motion.fps:.1f} s at {motion.fps:g} fps, {len(motion.skeleton.joints)} joints"
        f" in {motion.dims}D" + (f"; {lost} frames are empty, where an input lacks part of the body" if lost else "")
    )
