"""NumPy's .npy and .npz, and plain arrays."""

import tokenize
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from acton.errors import ActonError
from acton.motion.gaps import LARGEST_COORDINATE
from acton.readers.raw import MOST_NUMBERS, RawMotion

DAMAGE = (ValueError, EOFError, SyntaxError, TypeError, OverflowError, MemoryError, tokenize.TokenError)
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError)
POSITION_KEYS = ("positions", "keypoints3d_optim", "keypoints3d", "joints3d", "keypoints", "joints", "motion")
RATE_KEYS = ("fps", "frame_rate", "framerate", "rate", "mocap_framerate", "mocap_frame_rate")
NAME_KEYS = ("joint_names", "joints")


def from_array(array: np.ndarray, format: str = "array") -> RawMotion:
    if not _is_motion(array):
        raise ActonError(
            f"expected numbers of shape ([people,] frames, joints, 2 or 3), not {array.dtype} of shape {array.shape}."
        )
    positions = array if array.ndim == 4 else array[None]
    if positions.shape[-1] == 3 and positions.size and _ends_in_confidence(positions):
        positions = np.where(positions[..., 2:] > 0, positions[..., :2], np.nan)
    return RawMotion(positions, format)


def read_npy(path: Path) -> RawMotion:
    try:
        # Mapped, so that the size is checked before anything is read.
        array = np.lib.format.open_memmap(path, mode="r")
    except DAMAGE as error:
        raise _unreadable(error) from error
    return from_array(array, "npy")


def read_npz(path: Path) -> RawMotion:
    """The one array shaped like motion, with the rate, joint names, parents, units, up or layout saved beside it."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            sizes = [member.file_size for member in archive.zip.infolist()] if archive.zip else []
            if sum(sizes) > 8 * MOST_NUMBERS:
                raise ActonError(f"it unpacks to over {8 * MOST_NUMBERS / 1e9:g} GB, which is the limit; split it.")
            stored = {key.lower(): np.asarray(archive[key]) for key in archive.files}
    except (*DAMAGE, *ZIP_DAMAGE) as error:
        raise _unreadable(error) from error
    motions = [key for key, array in stored.items() if _is_motion(array)]
    chosen = [key for key in POSITION_KEYS if key in motions][:1] or motions
    if len(chosen) != 1:
        held = ", ".join(f"{key} {array.shape}" for key, array in stored.items()) or "nothing"
        raise ActonError(f"expected one array, or one called positions, of shape (frames, joints, 2 or 3), not {held}.")
    raw = from_array(stored[chosen[0]], "npz")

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
    return replace(raw, joints=joints, parents=parents, fps=fps, units=units, up=up, layout=layout)


def _is_motion(array: np.ndarray) -> bool:
    return array.ndim in (3, 4) and array.shape[-1] in (2, 3) and array.dtype.kind in "fiu"


@np.errstate(invalid="ignore")
def _ends_in_confidence(positions: np.ndarray) -> bool:
    """Pose estimators save x and y in pixels, then a score."""
    poses = positions[0, :: max(positions.shape[1] // 100, 1)].reshape(-1, 3).astype(float)
    poses = poses[(np.abs(poses) < LARGEST_COORDINATE).all(1)]
    return bool(
        len(poses) and poses[:, 2].min() >= 0 and 0 < poses[:, 2].max() < 1.5 and poses[:, :2].std(0).max() > 15
    )


def _unreadable(error: Exception) -> ActonError:
    if "object" in str(error).lower() and isinstance(error, ValueError):
        return ActonError("it holds pickled objects, such as rows of unequal length; only plain arrays are opened.")
    return ActonError("not a whole NumPy file: it is empty, cut short or of another kind.")
