"""NumPy's .npy."""

from pathlib import Path

import numpy as np

from acton.errors import ActonError
from acton.readers.raw import RawMotion


def read_npy(path: Path) -> RawMotion:
    try:
        array = np.load(path, allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise ActonError("not a whole NumPy array of numbers.") from error
    if array.ndim not in (3, 4) or array.shape[-1] not in (2, 3) or array.dtype.kind not in "fiu":
        raise ActonError(f"expected numbers of shape ([people,] frames, joints, 2 or 3), not {array.shape}.")
    return RawMotion(array if array.ndim == 4 else array[None], "npy")
