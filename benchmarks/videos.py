"""Video: its speed against its own length, whether a changed copy keeps its tokens, and whether cameras agree."""

import os
import resource
import shutil
import struct
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.spatial.transform import Rotation

import acton
from acton.motion.geometry import hip_centre
from acton.motion.proportions import core_body
from acton.motion.skeleton import CORE
from acton.notices import silenced
from acton.video import weights
from benchmarks.measuring import ACTON, SHARED, NoBaseline

CLIPS = SHARED / "data" / "video"
COPIES = {
    "turned": "-vf transpose=cclock",
    "halved": "-vf scale=trunc(iw/4)*2:trunc(ih/4)*2",
    "variable": r"-vf select=lt(mod(n\,20)\,10)+mod(n\,2) -fps_mode passthrough",
}
"""The last has half its rate half of the time."""
PORTRAIT = (0, 1, -1, 0)


def make_video(target: Path, *options: str | Path) -> Path:
    """With FFmpeg's own program. Options that are text are split into words."""
    quick = ["-preset", "ultrafast"] if target.suffix in (".mp4", ".mov", ".mkv") else []
    words = [word for option in options for word in (option.split() if isinstance(option, str) else [option])]
    first_of_output = max(at for at, word in enumerate(words) if word == "-i") + 2
    words[first_of_output:first_of_output] = quick
    subprocess.run(["ffmpeg", "-v", "error", "-y", *words, target], check=True)
    return target


def tag_turn(video: Path, corner: tuple[int, int, int, int]) -> Path:
    """Sets the display matrix of an MP4's first track, as a phone does. FFmpeg's option for it varies by release."""
    content, (a, b, c, d) = bytearray(video.read_bytes()), (value << 16 for value in corner)
    struct.pack_into(">5i", content, content.index(b"tkhd", content.rindex(b"mvhd")) + 44, a, b, 0, c, d)
    video.write_bytes(content)
    return video


def speed() -> Iterator[str]:
    with _workplace() as folder:
        once = make_video(
            folder / "once.mp4", "-i", CLIPS / "two_squats.mp4", "-s 1920x1080 -preset veryfast -b:v 10M -g 30"
        )
        video, seconds = make_video(folder / "long.mp4", "-stream_loop 8 -i", once, "-c copy"), 63
        tokenizer = acton.Tokenizer.fit(SHARED / "data" / "dance190", device="cpu")
        tokenizer.save(folder / "model")
        time.sleep(2)  # a younger file is not put in the parse cache
        for run in ("first", "second"):
            before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
            subprocess.run(
                [*ACTON, "tokenize", "model", video, "--out", "t.csv"], cwd=folder, check=True, capture_output=True
            )
            wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
            cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
            yield f"{seconds} s of 1080p30, {run} time: {wall:.1f} s, {seconds / wall:.1f} x real time, {cpu:.1f} CPU s"
        recording, start = acton.load(video), time.process_time()
        tokenizer.method.body.lifted(recording)
        yield f"lifting it: {time.process_time() - start:.2f} CPU s"


def copies() -> Iterator[str]:
    with _workplace() as folder:
        tokenizer, kept = acton.Tokenizer.fit(SHARED / "data" / "dance190", device="cpu"), {kind: [] for kind in COPIES}
        for clip in sorted(CLIPS.glob("*.mp4")):
            actons = tokenizer.transcript(acton.load(clip), 100).actons
            for kind, options in COPIES.items():
                copy = make_video(folder / f"{clip.stem}_{kind}.mp4", "-i", clip, options, "-an -crf 18")
                others = tokenizer.transcript(acton.load(tag_turn(copy, PORTRAIT) if kind == "turned" else copy), 100)
                kept[kind].append((others.actons[: len(actons)] == actons).ravel())
        for kind, same in kept.items():
            each = " ".join(f"{one.mean():.0%}" for one in same)
            yield f"{kind}: {np.concatenate(same).mean():.0%} of frames keep their acton at K = 100 (by clip: {each})"


def cameras() -> Iterator[str]:
    """Four synchronised views of one performance, lifted. Each pair is compared after the one turn that fits best."""
    with _workplace():
        takes = [_centred(acton.lift(clip)) for clip in sorted(CLIPS.glob("balance_camera*.mp4"))]
    distances = []
    for one, other in combinations(takes, 2):
        one, other = (take[: min(map(len, takes))].reshape(-1, 3) for take in (one, other))
        seen = np.isfinite(one + other).all(1)
        turn = Rotation.align_vectors(one[seen], other[seen])[0]
        distances.append(100 * np.linalg.norm(one[seen] - turn.apply(other[seen]), axis=1).mean())
    yield f"{np.mean(distances):.1f} cm between two cameras (by pair: {' '.join(f'{one:.1f}' for one in distances)})"


def _centred(recording: acton.Recording) -> np.ndarray:
    """The main person's core joints about the hips, at a root mean square radius of 0.5 m."""
    poses = core_body(recording.positions[0], recording.skeleton).astype(float)
    poses -= hip_centre(poses, CORE)[:, None]
    return poses * 0.5 / np.sqrt(np.nanmean(np.square(poses).sum(-1)))


@contextmanager
def _workplace() -> Iterator[Path]:
    """With a cache of its own, which holds only the pose model."""
    if not (CLIPS.is_dir() and weights.has_pose_model() and shutil.which("ffmpeg")):
        raise NoBaseline(f"it needs {CLIPS}, ffmpeg and `acton fetch pose-model`")
    fetched, usual = weights.model_folder(), os.environ.get("ACTON_CACHE", "")
    with TemporaryDirectory() as folder, silenced():
        os.environ["ACTON_CACHE"] = f"{folder}/cache"
        try:
            weights.fetch_pose_model(str(fetched))
            yield Path(folder)
        finally:
            os.environ["ACTON_CACHE"] = usual
