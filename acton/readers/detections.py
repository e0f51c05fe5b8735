"""What the readers of pose estimators' JSON share."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from acton.errors import ActonError
from acton.readers.delimited import open_text
from acton.readers.tracking import NOBODY

LARGEST_JSON_BYTES = 1_000_000_000


def read_json(path: Path) -> Any:
    if (size := path.stat().st_size) > LARGEST_JSON_BYTES:
        raise ActonError(f"it has {size:,} bytes, and the limit for JSON is {LARGEST_JSON_BYTES:,}; split it.")
    with open_text(path) as file:
        text = file.read()
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ActonError(f"not whole JSON: it breaks at line {error.lineno}, column {error.colno}.") from error
    except (ValueError, RecursionError) as error:
        raise ActonError("its JSON is nested too deeply, or has a number that is too long.") from error


@contextmanager
def expecting(shape: str) -> Iterator[None]:
    """Around code that walks parsed JSON: anything out of place becomes one error, which says what was expected."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise ActonError(f"expected {shape}.") from error


def coordinates(values: Any) -> np.ndarray:
    """float32, with NaN for null and for what is infinite."""
    with np.errstate(over="ignore"):
        array = np.array(values, np.float32)
    array[np.isinf(array)] = np.nan
    return array


def id_of(person: dict[str, Any], key: str) -> int | None:
    """A tracker's number for this person, which some write inside a list."""
    value = person.get(key)
    while isinstance(value, list):
        value = value[0] if value else None
    return None if value is None else int(value)


def stack_poses(poses: Sequence[np.ndarray], frames: Sequence[int]) -> np.ndarray:
    if not poses:
        raise ActonError(NOBODY)
    for pose, frame in zip(poses, frames, strict=True):
        if pose.shape != poses[0].shape:
            shapes = [" x ".join(map(str, shape)) for shape in (pose.shape, poses[0].shape)]
            raise ActonError(f"frame {frame} has a pose of {shapes[0]} values, but the first has {shapes[1]}.")
    return np.stack(poses)
