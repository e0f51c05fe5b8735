"""Which reader a file needs, and which files of a folder are motion."""

import os
import re
from importlib import import_module
from pathlib import Path

from acton.errors import ActonError
from acton.readers.delimited import NoHeaderError
from acton.readers.raw import RawMotion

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
JSON_KEYS = {
    "openpose": re.compile(rb'"pose_keypoints(_[23]d)?"|"people"\s*:\s*\[\s*(\]|\{\s*\}|$)'),
    "mmpose": re.compile(rb'"(instance_info|keypoint_id2name|instances)"\s*:'),
    "lcrnet": re.compile(rb'"(pose[23]d|njts)"\s*:|"frames"\s*:\s*\[\s*\['),
}
ROW_OF_MANY_NUMBERS = re.compile(rb"^[ \t]*([-+.\deE]+[ \t,;]+){25}", re.MULTILINE)
BYTES_TO_RECOGNISE = 1 << 16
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
        if not (found := _json_format(path)):
            raise ActonError("this is not the JSON of OpenPose, MMPose or LCR-Net.")
        return found
    if suffix == ".txt":
        return "pku" if ROW_OF_MANY_NUMBERS.match(_start(path).lstrip()) else "table"
    if suffix not in BY_SUFFIX:
        raise ActonError(f"not a kind of motion file that is read; those end in {', '.join(SUFFIXES)}.")
    return BY_SUFFIX[suffix]


def find_motion(folder: Path) -> list[Path]:
    """Every recording under `folder`. Damaged ones are among them, so that reading them reports the damage."""
    found: list[Path] = []
    visited = set()
    for parent, subfolders, names in os.walk(folder, followlinks=True, onerror=lambda e: found.append(Path(e.filename))):
        here = Path(parent)
        if (real := here.resolve()) in visited:
            subfolders.clear()
            continue
        visited.add(real)
        subfolders[:] = sorted(name for name in subfolders if not NEVER_MOTION.fullmatch(name.lower()))
        files = [here / name for name in names if not NEVER_MOTION.fullmatch(name.lower())]
        if is_frame_folder(here):
            found.append(here)
            files = [path for path in files if path.suffix.lower() != ".json"]
        found += filter(_may_be_motion, files)
    return sorted(found)


def is_frame_folder(path: Path) -> bool:
    """Whether `path` is a folder of OpenPose frames, and so one recording."""
    from acton.readers.openpose import frame_files

    frames = frame_files(path) if path.is_dir() else []
    return any(_json_format(frame) == "openpose" for frame in frames[:: max(1, len(frames) // 5)])


def _may_be_motion(path: Path) -> bool:
    suffix = path.suffix.lower()
    try:
        if suffix == ".json":
            return not _start(path).strip() or _json_format(path) is not None
        if suffix in (".csv", ".tsv", ".txt"):
            return bool(ROW_OF_MANY_NUMBERS.search(_start(path))) or _has_joint_columns(path)
    except OSError:
        return True
    return suffix in BY_SUFFIX


def _has_joint_columns(path: Path) -> bool:
    from acton.readers.wide_table import open_wide_table

    try:
        open_wide_table(path)
    except NoHeaderError:
        return False
    except ActonError:
        # Empty or not UTF-8: that may be a failed export, but as .txt it is more often a note.
        return path.suffix.lower() != ".txt"
    return True


def _json_format(path: Path) -> str | None:
    start = _start(path)
    return next((name for name, keys in JSON_KEYS.items() if keys.search(start)), None)


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(BYTES_TO_RECOGNISE).removeprefix(b"\xef\xbb\xbf")
