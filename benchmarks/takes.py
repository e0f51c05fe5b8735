"""Generated files of any length, for the benchmarks of files and for tests."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from acton.corpora.corpus import Corpus
from acton.corpora.synthetic import SyntheticConfig, generate_corpus

BONES = {"Hips": (None, 0, 0, 0), "Spine": ("Hips", 0, 12, 0), "Spine1": ("Spine", 0, 20, 0)}
BONES |= {"Neck": ("Spine1", 0, 20, 0), "Head": ("Neck", 0, 12, 1)}
for side, x in (("Left", 1), ("Right", -1)):
    BONES |= {
        f"{side}Shoulder": ("Spine1", 4 * x, 16, 0),
        f"{side}Arm": (f"{side}Shoulder", 14 * x, 0, 0),
        f"{side}ForeArm": (f"{side}Arm", 14 * x, -24, 0),
        f"{side}Hand": (f"{side}ForeArm", 5 * x, -18, 17),
        f"{side}UpLeg": ("Hips", 10 * x, -4, 0),
        f"{side}Leg": (f"{side}UpLeg", 0, -42, 8),
        f"{side}Foot": (f"{side}Leg", 0, -41, -8),
        f"{side}ToeBase": (f"{side}Foot", 0, -6, 14),
    }


def write_bvh(path: Path, frames: int, fps: float = 60, seed: int = 0, fingers: bool = False) -> Path:
    """A standing figure whose joints swing. It has 21 joints, or 51 with `fingers`."""
    bones = dict(BONES)
    for side, x in (("Left", 1), ("Right", -1)) if fingers else ():
        for finger in ("Thumb", "Index", "Middle", "Ring", "Pinky"):
            chain = [f"{side}Hand", *(f"{side}Hand{finger}{link}" for link in (1, 2, 3))]
            bones |= {chain[link]: (chain[link - 1], x, -2, 2) for link in (1, 2, 3)}
    rng = np.random.default_rng(seed)
    speeds, phases = rng.uniform(1, 6, (2, 3 * len(bones) + 3))
    motion = 10 * np.sin(np.arange(frames)[:, None] / fps * speeds + phases)
    motion[:, 1] += 95
    header = ["HIERARCHY", *_joint("Hips", bones), "MOTION", f"Frames: {frames}", f"Frame Time: {1 / fps:.7f}"]
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, motion, "%.4f", header="\n".join(header), comments="")
    return path


def _joint(name: str, bones: dict[str, tuple[str | None, int, int, int]]) -> list[str]:
    parent, x, y, z = bones[name]
    channels = "3" if parent else "6 Xposition Yposition Zposition"
    below = [line for child, bone in bones.items() if bone[0] == name for line in _joint(child, bones)]
    return [
        f"{'JOINT' if parent else 'ROOT'} {name}",
        "{",
        f"OFFSET {x} {y} {z}",
        f"CHANNELS {channels} Zrotation Xrotation Yrotation",
        *(below or ["End Site", "{", f"OFFSET {x / 2} {y / 2} {z / 2}", "}"]),
        "}",
    ]


def write_arrays(folder: Path, count: int, frames: int) -> None:
    """Pieces of generated dances, as .npy files of unnamed joints with a corpus.yaml that gives only their rate."""
    recordings, rng = [take.recording for take in generate_corpus(SyntheticConfig())], np.random.default_rng(0)
    folder.mkdir(parents=True)
    (folder / "corpus.yaml").write_text(f"fps: {recordings[0].fps}\n")
    for number in range(count):
        recording = recordings[number % len(recordings)]
        start = rng.integers(recording.frames - frames)
        np.save(folder / f"{number}.npy", recording.positions[0, start : start + frames])


def write_corpus_folder(corpus: Corpus, folder: Path) -> Path:
    (folder / "motion").mkdir(parents=True)
    first = corpus.takes[0].recording
    skeleton = {"joints": list(first.skeleton.joints), "parents": list(first.skeleton.parents)}
    (folder / "corpus.yaml").write_text(yaml.safe_dump({"fps": first.fps, "units": "m", "up": "y", **skeleton}))
    for take in corpus:
        np.save(folder / "motion" / f"{take.name}.npy", take.recording.positions[0])
    index = [(t.name, f"motion/{t.name}.npy", t.subject, t.group, t.label, t.split) for t in corpus]
    columns = ["name", "file", "subject", "group", "label", "split"]
    pd.DataFrame(index, columns=columns).to_csv(folder / "index.csv", index=False)
    if segments := [(take.name, *interval) for take in corpus for interval in take.intervals]:
        pd.DataFrame(segments, columns=["name", "start", "end", "label"]).to_csv(folder / "segments.csv", index=False)
    return folder
