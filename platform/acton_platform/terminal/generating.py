"""What the commands that make motion with a generator share."""

from collections.abc import Sequence
from pathlib import Path

from acton.corpora.listing import CORPUS_YAML, Lister, is_recording
from acton.motion.recording import Recording
from acton.readers.loading import read_recording
from acton.settings import require
from acton.tasks.retargeting import Generated
from acton_platform.terminal.outputs import JOINS_THE_CORPUS, READ_AS_MOTION, check_motion
from acton_platform.terminal.words import paths_and_settings


def read_inputs(
    words: Sequence[str], counts: Sequence[int], wanted: str, out: Path, overwrite: bool
) -> list[Recording]:
    """`out` is checked first. With two files, a hint only fills in what a file does not state."""
    sources, hints = paths_and_settings(words)
    require(len(sources) in counts, f"give {wanted}, not {len(sources)}.")
    check_motion(out, sources, overwrite)
    if out.suffix.lower() in READ_AS_MOTION:
        described = any(CORPUS_YAML in Lister({}).descriptions(folder) for folder in out.resolve().parents)
        require(not described, f"{out}: {JOINS_THE_CORPUS}")
    lister, recordings = Lister(hints), []
    for path in (Path(source).expanduser() for source in sources):
        require(path.exists(), f"{path}: no such file or folder.")
        require(is_recording(path), f"{path}: this folder is not one recording; name a file in it.")
        recordings.append(read_recording(*lister.file(path, alone=len(sources) == 1)[0].request))
    return recordings


def write_generated(generated: Generated, out: Path) -> None:
    generated.save(out)
    motion = generated.recording
    lost = int((~motion.valid[0, :, 0]).sum())
    print(
        f"{out}: {motion.frames / motion.fps:.1f} s at {motion.fps:g} fps, {len(motion.skeleton.joints)} joints"
        f" in {motion.dims}D" + (f"; {lost} frames are empty, where an input lacks part of the body" if lost else "")
    )
