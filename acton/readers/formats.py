"""Which reader a file needs, and which files of a folder are motion."""

import os
import re
from importlib import import_module
from pathlib import Path

from acton.errors import ActonError, blaming
from acton.readers.delimited import NoHeaderError
from acton.readers.openpose import frame_files
from acton.readers.raw import RawMotion
from acton.readers.sniffing import ROW_OF_MANY_NUMBERS, first_bytes, json_format
from acton.readers.wide_table import open_wide_table

READERS = {
    "bvh": "bvh.read_bvh",
    "c3d": "c3d.read_c3d",
    "trc": "trc.read_trc",
    "npy": "arrays.read_npy",
    "npz": "arrays.read_npz",
    "aistpp": "aistpp.read_aistpp",
    "ntu": "ntu.read_ntu",
    "table": "wide_table.read_wide_table",
    "pku": "pku.read_pku",
    "openpose": "openpose.read_openpose",
    "mmpose": "mmpose.read_mmpose",
    "lcrnet": "lcrnet.read_lcrnet",
}
"""Named rather than imported, so that a format's library is needed only by those who read that format."""
BY_SUFFIX = {
    ".bvh": "bvh", ".c3d": "c3d", ".trc": "trc", ".npy": "npy", ".npz": "npz", ".pkl": "aistpp", ".skeleton": "ntu",
    ".csv": "table", ".tsv": "table",
}  # fmt: skip
SUFFIXES = (*BY_SUFFIX, ".txt", ".json")
NEVER_MOTION = re.compile(r"[.].*|~\$.*|__macosx|(readme|licen[cs]e)([.].*)?|(index|segments)\.csv|tokenizer\.json")


def read_raw(path: Path) -> RawMotion:
    """Errors leave the naming of `path` to the caller."""
    module, function = READERS[format_of(path)].split(".")
    motion: RawMotion = getattr(import_module(f"acton.readers.{module}"), function)(path)
    return motion


def format_of(path: Path) -> str:
    """A key of READERS."""
    if path.is_dir():
        if not is_frame_folder(path):
            raise ActonError("this folder is not one recording, as a folder of OpenPose frames is.")
        return "openpose"
    if not path.stat().st_size:
        raise ActonError("it is empty.")
    suffix = path.suffix.lower()
    if suffix == ".json":
        if not (found := json_format(path)):
            raise ActonError("this is not the JSON of OpenPose, MMPose or LCR-Net.")
        return found
    if suffix == ".txt":
        return "pku" if ROW_OF_MANY_NUMBERS.match(first_bytes(path)) else "table"
    if suffix not in BY_SUFFIX:
        raise ActonError(f"not a kind of motion file that is read; those end in {', '.join(SUFFIXES)}.")
    return BY_SUFFIX[suffix]


def find_motion(folder: Path) -> list[Path]:
    """Every recording under `folder`. Damaged ones are among them, so that reading them reports the damage."""
    found: list[Path] = []
    visited = set()
    unreadable: list[OSError] = []
    for parent, subfolders, names in os.walk(folder, followlinks=True, onerror=unreadable.append):
        here = Path(parent)
        if (real := here.resolve()) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not NEVER_MOTION.fullmatch(name.lower()))
        files = [here / name for name in names if not NEVER_MOTION.fullmatch(name.lower())]
        with blaming(here):
            frames = {path for video in frame_files(here).values() for _, path in video}
        found += [here] if frames else []
        found += [path for path in files if path not in frames and _may_be_motion(path)]
    return sorted(found + [Path(error.filename) for error in unreadable])


def is_frame_folder(path: Path) -> bool:
    """Whether `path` is a folder of OpenPose frames, and so one recording."""
    return path.is_dir() and bool(frame_files(path))


def _may_be_motion(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix not in (".json", ".csv", ".tsv", ".txt"):
        return suffix in BY_SUFFIX
    try:
        start = first_bytes(path)
        if not start:
            # What a failed export leaves; but an empty .txt is more often a note.
            return suffix != ".txt"
        if suffix == ".json":
            return json_format(path) is not None
        return bool(ROW_OF_MANY_NUMBERS.match(start) or open_wide_table(path))
    except OSError:
        return True
    except NoHeaderError:
        return False
    except ActonError:
        return bool(ROW_OF_MANY_NUMBERS.search(start.replace(b"\0", b"")))
