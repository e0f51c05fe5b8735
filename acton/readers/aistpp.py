"""AIST++ keypoints and SMPL rotations in pickles, opened so that they can hold arrays and nothing else."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from acton.errors import ActonError
from acton.readers.arrays import holds_smpl
from acton.readers.raw import RawMotion

FAILED_RECONSTRUCTION_CM = 500


class _ArraysOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module == "numpy" and name in ("ndarray", "dtype"):
            return getattr(np, name)
        if module in ("numpy.core.multiarray", "numpy._core.multiarray") and name == "_reconstruct":
            return super().find_class("numpy._core.multiarray", name)
        if module in ("numpy.core.numeric", "numpy._core.numeric") and name == "_frombuffer":
            return super().find_class("numpy._core.numeric", name)
        if (module, name) == ("_codecs", "encode"):  # how protocol 2 writes bytes
            return lambda text, _: text.encode("latin-1")
        raise ActonError(f"this pickle holds {module}.{name}; only arrays are opened.")


def unpickled(path: Path) -> dict[str, Any]:
    """Empty unless it holds a dict."""
    with path.open("rb") as file:
        try:
            stored = _ArraysOnly(file).load()
        except ActonError, OSError:
            raise
        except Exception as error:  # damaged opcodes can raise nearly anything
            raise ActonError("not a whole pickle.") from error
    return {str(key).lower(): value for key, value in stored.items()} if isinstance(stored, dict) else {}


def read_aistpp(path: Path) -> RawMotion:
    stored = unpickled(path)
    if (keypoints := stored.get("keypoints3d_optim")) is None and holds_smpl(stored):
        from acton.readers.smpl import smpl_motion

        return smpl_motion(stored)
    if not isinstance(keypoints, np.ndarray) or keypoints.shape[1:] != (17, 3) or keypoints.dtype.kind != "f":
        raise ActonError("expected AIST++ keypoints, a dict whose keypoints3d_optim is (frames, 17, 3), or SMPL poses.")
    failed = (np.abs(keypoints) >= FAILED_RECONSTRUCTION_CM).any((1, 2), keepdims=True)
    # With most frames outside the studio, the file was saved again in other units or at another place.
    failed &= failed.mean() < 0.5 if failed.size else False
    return RawMotion(np.where(failed, np.nan, keypoints)[None], "aistpp", fps=60, units="cm", up="y", layout="coco17")
