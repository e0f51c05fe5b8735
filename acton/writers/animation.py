"""Moving stick figures, side by side, as GIF or MP4, drawn and written one picture at a time."""

import math
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from PIL import GifImagePlugin, Image, ImageDraw
from scipy.ndimage import uniform_filter1d

from acton.errors import ActonError
from acton.motion.bones import FLOOR_QUANTILE, tree_order, without_gaps
from acton.motion.geometry import core_point, hip_centre
from acton.motion.recording import Recording
from acton.motion.skeleton import CORE_JOINTS
from acton.settings import require

GIF_PIXELS, GIF_RATE = 288, 20
MP4_PIXELS, MP4_RATE = 384, 30
PAPER, FLOOR, TRUNK, LEFT, RIGHT = range(5)
PALETTE = bytes.fromhex("ffffff d9d9d9 333333 0072b2 d55e00")
TILT_RADIANS = 0.22
FOLLOW_SECONDS = 1.5
TILE_METRES, TILES = 0.5, 5
CAPTION_PIXELS = 6
"""From the corner."""


def write_gif(recordings: Sequence[Recording], path: Path) -> None:
    # Pillow's own save keeps every picture in memory.
    with path.open("wb") as file:
        for index, picture in enumerate(side_by_side(recordings, GIF_PIXELS, GIF_RATE)):
            if not index:
                file.writelines(GifImagePlugin.getheader(picture.copy(), info={"loop": 0, "optimize": False})[0])
            file.writelines(chunks := GifImagePlugin.getdata(picture, duration=1000 // GIF_RATE))
            chunks.clear()  # some versions hold on to the list
        file.write(b";")


def find_ffmpeg() -> str:
    if not (program := shutil.which("ffmpeg")):
        raise ActonError("MP4 needs the ffmpeg program on PATH; install it, or write a .gif.")
    return program


def write_mp4(recordings: Sequence[Recording], path: Path) -> None:
    source = f"-f rawvideo -pix_fmt pal8 -s {MP4_PIXELS * len(recordings)}x{MP4_PIXELS} -r {MP4_RATE} -i -"
    options = f"-v error -y {source} -pix_fmt yuv420p -preset ultrafast -crf 28 -movflags +faststart -f mp4"
    palette = Image.frombytes("RGB", (256, 1), PALETTE.ljust(768, b"\0")).convert("RGBA").tobytes("raw", "BGRA")
    with TemporaryFile() as log:
        command = [find_ffmpeg(), *options.split(), f"file:{path}"]
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log)
        with suppress(BrokenPipeError), ffmpeg:  # its log says why it left
            assert ffmpeg.stdin
            for picture in side_by_side(recordings, MP4_PIXELS, MP4_RATE):
                ffmpeg.stdin.write(picture.tobytes() + palette)
        status = ffmpeg.wait()
        log.seek(0)
        require(not status, f"ffmpeg failed: {log.read(300).decode(errors='replace').strip() or status}")


def side_by_side(recordings: Sequence[Recording], pixels: int, rate: float) -> Iterator[Image.Image]:
    """Each under its name, on the floor, at one scale. One that ends early holds its last pose."""
    if len(recordings) == 1:
        yield from pictures(recordings[0], pixels, rate)
        return
    recordings = [on_the_floor(recording) for recording in recordings]
    seconds = max(recording.frames / recording.fps for recording in recordings)
    height = max(_height(recording.positions[0]) for recording in recordings)
    captions = Image.new("1", (pixels * len(recordings), pixels))
    for index, recording in enumerate(recordings):
        caption = Image.new("1", (pixels - 2 * CAPTION_PIXELS, pixels))
        ImageDraw.Draw(caption).text((0, 0), " ".join(recording.name.split()), 1, font_size=pixels // 22)
        captions.paste(caption, (index * pixels + CAPTION_PIXELS, CAPTION_PIXELS))
    for panels in zip(*(pictures(each, pixels, rate, seconds, height) for each in recordings), strict=True):
        picture = Image.fromarray(np.hstack([np.asarray(panel) for panel in panels]))
        picture.putpalette(PALETTE)
        picture.paste(TRUNK, mask=captions)
        yield picture


def pictures(
    recording: Recording, pixels: int, rate: float, seconds: float | None = None, height: float | None = None
) -> Iterator[Image.Image]:
    """The first person, left side blue and right side orange, from a camera that follows them over a tiled floor.

    What was not tracked is not drawn. `seconds`, and the `height` in metres that must fit, default to their own.
    """
    count = max(round((seconds or recording.frames / recording.fps) * rate), 1)
    frames = np.minimum(np.round(np.arange(count) * recording.fps / rate).astype(int), recording.frames - 1)
    poses = np.pad(recording.positions[0, frames], [(0, 0), (0, 0), (0, 3 - recording.dims)])
    skeleton = recording.skeleton
    hips = np.nan_to_num(without_gaps(hip_centre(poses, skeleton)[:, None])[:, 0])
    camera = uniform_filter1d(hips, math.ceil(FOLLOW_SECONDS * rate), 0) * [1, 0, 1]
    scale = 0.72 * pixels / (height or _height(poses))
    view = scale * np.array([[1, 0], [0, -math.cos(TILT_RADIANS)], [0, math.sin(TILT_RADIANS)]])
    centre = np.array([0.5, 0.84]) * pixels
    edges, reach = TILE_METRES * np.arange(-TILES, TILES + 1), TILE_METRES * TILES
    tiles = np.array([[(at, 0, -reach), (at, 0, reach)] for at in edges])
    tiles = np.r_[tiles, tiles[..., ::-1]]
    colours, width, radius = _colours(recording), round(pixels / 90), 0.085 * scale
    bones = [(joint, parent) for joint, parent in enumerate(skeleton.parents) if parent >= 0] + _braces(recording)
    blank = Image.new("P", (pixels, pixels), PAPER)
    blank.putpalette(PALETTE)
    for pose, head, place in zip(poses, core_point(poses, skeleton, "head"), camera, strict=True):
        picture = blank.copy()
        pen = ImageDraw.Draw(picture)
        floor = (tiles - place % TILE_METRES).clip(TILE_METRES - reach, reach - TILE_METRES)
        for line in (floor @ view + centre).reshape(-1, 4).tolist():
            pen.line(line, FLOOR)
        points, depths = ((pose - place) @ view + centre).tolist(), pose[:, 2].tolist()
        seen = np.isfinite(pose).all(1).tolist()
        for _, a, b in sorted((depths[a] + depths[b], a, b) for a, b in bones if seen[a] and seen[b]):
            pen.line(points[a] + points[b], colours[a] if colours[a] == colours[b] else TRUNK, width)
        x, y = (head - place) @ view + centre
        if math.isfinite(x):
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), TRUNK)
        yield picture


def _height(poses: np.ndarray) -> float:
    return max(_tracked_quantile(np.fmax.reduce(poses[..., 1], 1), 0.99), 1.0)


def on_the_floor(recording: Recording) -> Recording:
    """A sensor's origin, or a picture's, may be at any height."""
    positions = recording.positions[:1].copy()
    positions[..., 1] -= _tracked_quantile(np.fmin.reduce(positions[0, ..., 1], 1), FLOOR_QUANTILE)
    return replace(recording, positions=positions)


def _tracked_quantile(heights: np.ndarray, share: float) -> float:
    return float(np.nanquantile(heights, share)) if np.isfinite(heights).any() else 0.0


def _colours(recording: Recording) -> list[int]:
    """A side's colour starts at its core joints, and runs outwards."""
    skeleton = recording.skeleton
    own = {
        joint: {"left": LEFT, "right": RIGHT}.get(name.partition("_")[0], TRUNK)
        for name, point in zip(CORE_JOINTS, skeleton.core, strict=True)
        for joint in point
    }
    for joint in tree_order(skeleton.parents):
        own.setdefault(joint, own.get(skeleton.parents[joint], TRUNK))
    return [own.get(joint, TRUNK) for joint in range(len(skeleton.joints))]


def _braces(recording: Recording) -> list[tuple[int, int]]:
    """A layout with no spine has an open frame for a trunk, which a line between the shoulders closes."""
    core, parents = dict(zip(CORE_JOINTS, recording.skeleton.core, strict=True)), recording.skeleton.parents
    left, right = core["left_shoulder"][0], core["right_shoulder"][0]
    return [(left, right)] if parents[left] in core["left_hip"] else []
