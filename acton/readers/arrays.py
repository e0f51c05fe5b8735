"""NumPy's .npy and .npz, and plain arrays."""

import math
import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from acton.errors import ActonError
from acton.motion.gaps import LARGEST_COORDINATE
from acton.readers import timeline
from acton.readers.depth import without_false_depth
from acton.readers.raw import MOST_NUMBERS, RawMotion, check_size
from acton.readers.tracking import in_frames, scored

DAMAGE = (ValueError, EOFError, SyntaxError, TypeError, OverflowError, MemoryError, tokenize.TokenError)
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError)
SMALL_NPY_BYTES, HEADER_BYTES = 2**17, 128
POSITION_KEYS = ("positions", "keypoints3d_optim", "keypoints3d", "joints3d", "keypoints", "joints", "motion")
RATE_KEYS = ("fps", "frame_rate", "framerate", "rate", "mocap_framerate", "mocap_frame_rate")
SMPL_KEYS = ("smpl_poses", "poses", "pose", "fullpose", "body_pose", "pose_body")
TRANSLATION_KEYS = ("smpl_trans", "trans", "transl")
AMASS_OBJECTS = ("markers_latent_vids", "marker_meta", "markers_obs", "labels_obs", "markers_sim")
"""These may be pickled, and are never needed."""
NAME_KEYS = ("joint_names", "joints")
FRAME_KEYS = ("frames", "frame", "frame_ids", "frame_id", "frame_numbers", "frame_idx")
TIME_KEYS = ("time", "times", "timestamps", "timestamp", "time_s", "time_ms", "timestamp_ms", "timestamps_ms")
FLAT_MEDIAPIPE_WIDTHS = (132, 258, 1662)
"""A row of 33 landmarks with their visibility: alone, before the hands, or before the face and the hands."""


def from_array(array: np.ndarray) -> RawMotion:
    return without_false_depth(as_given(array))


def as_given(array: np.ndarray, format: str = "array") -> RawMotion:
    """Its coordinates, with NaN where a confidence beside them says so."""
    if (shaped := _as_motion(array)) is None:
        raise ActonError(
            f"expected numbers of shape ([people,] frames, joints, 2 or 3), not {array.dtype} of shape {array.shape}."
        )
    positions = shaped if shaped.ndim == 4 else shaped[None]
    if positions.shape[-1] == 4:
        check_size(positions.shape[1], positions.shape[2], len(positions))
        positions = scored(positions)
    elif positions.shape[-1] == 3 and positions.size and ends_in_confidence(positions[0]):
        positions = np.where(positions[..., 2:] > 0, positions[..., :2], np.nan)
    return RawMotion(positions, format)


def read_npy(path: Path) -> RawMotion:
    try:
        with path.open("rb", buffering=0) as file:
            start = file.read(SMALL_NPY_BYTES)
        if len(start) < SMALL_NPY_BYTES and (header := _usual_header(start[:HEADER_BYTES])):
            shape, dtype = header
            array = np.frombuffer(start, dtype, math.prod(shape), HEADER_BYTES).reshape(shape)
        else:  # mapped, so that the size is checked before anything is read
            array = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except DAMAGE as error:
        raise _unreadable(error) from error
    return as_given(array, "npy")


@lru_cache(4096)
def _usual_header(start: bytes) -> tuple[tuple[int, ...], np.dtype] | None:
    """Its shape and type. Parsing a header takes longer than reading a short file, and many files share one."""
    if not (start.startswith(np.lib.format.magic(1, 0)) and start.endswith(b"\n") and len(start) == HEADER_BYTES):
        return None
    shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(BytesIO(start[np.lib.format.MAGIC_LEN :]))
    is_usual = int.from_bytes(start[8:10], "little") == HEADER_BYTES - 10 and min(shape, default=0) > 0
    return (shape, dtype) if is_usual and not fortran_order and dtype.kind in "fiu" else None


def read_archive(path: Path) -> dict[str, np.ndarray]:
    """An .npz file's arrays, by their names in lower case."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            sizes = [member.file_size for member in archive.zip.infolist()] if archive.zip else []
            if sum(sizes) > 8 * MOST_NUMBERS:
                raise ActonError(f"it unpacks to over {8 * MOST_NUMBERS / 1e9:g} GB, which is the limit; split it.")
            keys = [key for key in archive.files if key not in AMASS_OBJECTS]
            return {key.lower(): np.asarray(archive[key]) for key in keys}
    except (*DAMAGE, *ZIP_DAMAGE) as error:
        raise _unreadable(error) from error


def holds_smpl(stored: Mapping[str, Any]) -> bool:
    """`poses` of (frames, joints, 3) could be positions, unless something of SMPL's lies beside them."""
    key = next((key for key in SMPL_KEYS if key in stored), None)
    if key in ("poses", "pose") and stored.keys().isdisjoint([*TRANSLATION_KEYS, "betas"]):
        return getattr(stored[key], "shape", ())[1:] in [(72,), (156,), (165,)]
    return key is not None


def read_npz(path: Path) -> RawMotion:
    """The one array shaped like motion, with the rate, joint names, parents, units, up or layout saved beside it."""
    stored = read_archive(path)
    if holds_smpl(stored) and not any(_as_motion(stored[key]) is not None for key in stored.keys() & POSITION_KEYS):
        from acton.readers.smpl import smpl_motion

        return smpl_motion(stored)
    motions = [key for key, array in stored.items() if _as_motion(array) is not None]
    motions = [key for key in motions if stored[key].shape[-1] in (2, 3)] or motions
    chosen = [key for key in POSITION_KEYS if key in motions][:1] or motions
    if len(chosen) != 1:
        held = ", ".join(f"{key} {array.shape}" for key, array in stored.items()) or "nothing"
        raise ActonError(f"expected one array, or one called positions, of shape (frames, joints, 2 or 3), not {held}.")
    raw = as_given(stored[chosen[0]], "npz")

    def first(keys: tuple[str, ...], kinds: str, size: int) -> Any:
        for key in keys:
            if key in stored and stored[key].dtype.kind in kinds:
                if stored[key].size != size:
                    raise ActonError(f"its {key} has {stored[key].size} values rather than {size}.")
                values = stored[key].ravel().tolist()
                return tuple(value.decode(errors="replace") if isinstance(value, bytes) else value for value in values)
        return None

    count = raw.positions.shape[2]
    [fps] = first(RATE_KEYS, "fiu", 1) or [None]
    [units], [up], [layout] = (first((key,), "US", 1) or [None] for key in ("units", "up", "layout"))
    joints, parents = first(NAME_KEYS, "US", count), first(("parents",), "i", count)
    raw = replace(raw, joints=joints, parents=parents, fps=fps, units=units, up=up, layout=layout)
    if (cuts := stored.get("cuts")) is not None and cuts.dtype.kind in "iu":
        raw = replace(raw, cuts=tuple(cut for cut in np.unique(cuts).tolist() if 0 < cut < raw.positions.shape[1]))
    return _on_timeline(raw, stored)


def _on_timeline(raw: RawMotion, stored: dict[str, np.ndarray]) -> RawMotion:
    """With gaps where the frame numbers or times saved beside it skip."""
    people, rows = raw.positions.shape[:2]
    each_row = {key: v for key, v in stored.items() if rows > 1 and v.shape == (rows,) and v.dtype.kind in "fiu"}
    numbered, timed = (next((key for key in keys if key in each_row), None) for keys in (FRAME_KEYS, TIME_KEYS))
    if not (key := numbered or timed):
        return raw
    since = {name: each_row[name].astype(float) - float(each_row[name][0]) for name in (numbered, timed) if name}
    if not (np.diff(since[key]) >= bool(numbered)).all() or not since[key][-1] < timeline.LAST_FRAME:
        raise ActonError(f"its {key} does not rise from frame to frame; a file holds one take.")
    frames = since[key].astype(np.int64) if numbered else timeline.frames_at(since[key])
    if raw.fps is None and timed and np.isfinite(since[timed]).all():
        timing = frames, since[timed], timeline.seconds_in(timed)
        fps = timeline.frame_rate(*timing)
        raw = replace(raw, fps=fps, fps_is_guessed=timeline.is_guessed(fps, *timing))
    if frames[-1] == rows - 1:
        return raw
    poses, own = raw.positions.reshape(-1, *raw.positions.shape[2:]), np.arange(people * rows).reshape(people, rows)
    return replace(raw, positions=in_frames(poses, np.tile(frames, people), int(frames[-1]) + 1, list(own)))


def _as_motion(array: np.ndarray) -> np.ndarray | None:
    if array.ndim == 2 and array.shape[1] in FLAT_MEDIAPIPE_WIDTHS:
        array = array[:, : FLAT_MEDIAPIPE_WIDTHS[0]].reshape(len(array), 33, 4)
    if array.ndim not in (3, 4) or array.dtype.kind not in "fiu":
        return None
    is_motion = array.shape[-1] in (2, 3) or (array.shape[-1] == 4 and array.size and ends_in_confidence(array))
    return array if is_motion else None


@np.errstate(invalid="ignore")
def ends_in_confidence(values: np.ndarray) -> bool:
    """Of (..., frames, joints, 3 or 4): pixels and a score, or x, y, z and a visibility or tracking state."""
    width = values.shape[-1]
    first = values[(0,) * (values.ndim - 2)].tolist() if values.size else []
    if any(
        joint[-1] < 0 and max(map(abs, joint)) < LARGEST_COORDINATE and math.isfinite(sum(joint)) for joint in first
    ):
        return False  # the first pose settles it for most 3D motion
    poses = values[..., :: max(values.shape[-3] // 100, 1), :, :].reshape(-1, width).astype(float)
    poses = poses[(np.abs(poses) < LARGEST_COORDINATE).all(1)]
    if not len(poses) or poses[:, -1].min() < 0:
        return False
    last = poses[:, -1]
    if width == 3:
        return bool(0 < last.max() < 1.5 and poses[:, :2].std(0).max() > 15)
    is_quaternion = np.allclose(np.linalg.norm(poses, axis=1), 1, atol=0.01)
    return bool((last.max() < 1.1 or np.isin(last, (0, 1, 2, 3)).all()) and not is_quaternion)


def _unreadable(error: Exception) -> ActonError:
    if "object" in str(error).lower() and isinstance(error, ValueError):
        return ActonError("it holds pickled objects, such as rows of unequal length; only plain arrays are opened.")
    return ActonError("not a whole NumPy file: it is empty, cut short or of another kind.")
