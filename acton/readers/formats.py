"""Which reader a file needs, and which files of a folder are motion."""

import os
import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from acton.errors import ActonError, error_context
from acton.notices import notify
from acton.readers import unread
from acton.readers.depth import without_false_depth
from acton.readers.openpose import frame_files
from acton.readers.raw import RawMotion
from acton.readers.sniffing import first_bytes, json_format
from acton.readers.tables import holds_motion
from acton.video import extra

READERS = {
    "bvh": "bvh.read_bvh",
    "amc": "amc.read_amc",
    "gltf": "gltf.read_gltf",
    "fbx": "fbx.read_fbx",
    "c3d": "c3d.read_c3d",
    "trc": "trc.read_trc",
    "npy": "arrays.read_npy",
    "npz": "arrays.read_npz",
    "aistpp": "aistpp.read_aistpp",
    "ntu": "ntu.read_ntu",
    "table": "tables.read_motion_table",
    "openpose": "openpose.read_openpose",
    "mmpose": "mmpose.read_mmpose",
    "lcrnet": "lcrnet.read_lcrnet",
    "alphapose": "alphapose.read_alphapose",
    "azure_kinect": "azure_kinect.read_azure_kinect",
    "video": "video.read_video",
}
"""Named rather than imported, so that a format's library is needed only by those who read that format."""
BY_SUFFIX = {
    ".bvh": "bvh", ".c3d": "c3d", ".trc": "trc", ".npy": "npy", ".npz": "npz", ".pkl": "aistpp", ".skeleton": "ntu",
    ".amc": "amc", ".glb": "gltf", ".gltf": "gltf", ".fbx": "fbx",
    ".csv": "table", ".tsv": "table", ".txt": "table", **dict.fromkeys(extra.SUFFIXES, "video"),
}  # fmt: skip
SUFFIXES = (*BY_SUFFIX, ".json")
WITH_ANIMATIONS = ("gltf", "fbx")
COMPANIONS = {".amc": ".asf", ".gltf": ".bin"}
NEVER_MOTION = re.compile(r"[.].*|~\$.*|__macosx|(readme|licen[cs]e)([.].*)?|(index|segments)\.csv|tokenizer\.json")


def read_raw(path: Path, animation: str | None = None) -> RawMotion:
    """Errors leave the naming of `path` to the caller."""
    module, function = READERS[kind := format_of(path)].split(".")
    named = [animation] if kind in WITH_ANIMATIONS else []
    motion: RawMotion = getattr(import_module(f"acton.readers.{module}"), function)(path, *named)
    return without_false_depth(motion)


def companions(path: Path) -> list[Path]:
    """The files beside it that reading it may open."""
    suffix = COMPANIONS.get(path.suffix.lower())
    files = sorted(path.parent.iterdir()) if suffix else []
    return [file for file in files if file.suffix.lower() == suffix and not file.name.startswith(".")]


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
            raise ActonError(
                "this is not the JSON of OpenPose, MMPose, AlphaPose, LCR-Net or Azure Kinect; save its poses as a"
                " CSV table or a NumPy array."
            )
        return found
    if suffix not in BY_SUFFIX:
        known = f"not a kind of motion file that is read; those end in {', '.join(SUFFIXES)}."
        raise ActonError(unread.advice(path) or known)
    return BY_SUFFIX[suffix]


def find_motion(folder: Path) -> list[Path]:
    """Every recording under `folder`. Those that can't be read are among them, so that reading them says why."""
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
        with error_context(here):
            frames = {path for video in frame_files(here).values() for _, path in video}
        found += [here] if frames else []
        found += [path for path in files if path not in frames and (_may_be_motion(path) or unread.holds_motion(path))]
    return sorted(found + [Path(error.filename) for error in unreadable])


def find_pose_files(folder: Path) -> list[Path]:
    """For a public dataset, whose videos often lie beside its poses."""
    return [path for path in find_motion(folder) if not extra.is_video(path)]


def without_spare_videos(paths: Sequence[Path]) -> list[Path]:
    """A video gives way to another recording of its name in its folder, such as its own poses."""

    def key(path: Path) -> tuple[Path, str]:
        return path.parent, path.stem.casefold()

    posed = {key(path) for path in paths if not extra.is_video(path)} if any(map(extra.is_video, paths)) else ()
    spare = {path for path in paths if posed and extra.is_video(path) and key(path) in posed}
    for path in sorted(spare):
        notify(str(path), "this video was passed over for the poses of the same name")
    return [path for path in paths if path not in spare]


def is_frame_folder(path: Path) -> bool:
    """Whether `path` is a folder of OpenPose frames, and so one recording."""
    return path.is_dir() and bool(frame_files(path))


def _may_be_motion(path: Path) -> bool:
    suffix = path.suffix.lower()
    if extra.is_video(path):
        return not extra.is_drawing(path)
    if suffix not in (".json", ".csv", ".tsv", ".txt"):
        return suffix in BY_SUFFIX
    try:
        if not first_bytes(path):
            # What a failed export leaves; but an empty .txt is more often a note.
            return suffix != ".txt"
        return json_format(path) is not None if suffix == ".json" else holds_motion(path)
    except OSError:
        return True
