"""Formats that hold motion but are not read, and what to do with each."""

import re
from pathlib import Path

from acton.readers.sniffing import first_bytes

_BLENDER = "convert it to BVH, for instance with Blender"
_TABLE = "save the joints' positions as a CSV table or a NumPy array"
_OPENSIM = "use the markers' TRC file, or save the origins of the model's bodies as a CSV table"
ALWAYS_MOTION = {
    ".dae": ("Collada", _BLENDER),
    ".vmd": ("MikuMikuDance's VMD", _BLENDER),
    ".htr": ("HTR", "convert it to BVH"),
    ".bip": ("3ds Max's Biped format", "convert it to BVH"),
    ".mvn": ("Xsens's MVN", "export it from MVN as BVH or C3D"),
    ".mvnx": ("Xsens's MVNX", "export it from MVN as BVH or C3D"),
    ".tak": ("Motive's take format", "export it from Motive as BVH, C3D or CSV"),
    ".qtm": ("Qualisys's QTM", "export it from QTM as C3D"),
    ".slp": ("SLEAP's project format", "export its analysis CSV"),
}
SOMETIMES_MOTION = {
    ".mot": ("OpenSim's MOT", _OPENSIM),
    ".sto": ("OpenSim's STO", _OPENSIM),
    ".h5": ("HDF5", _TABLE),
    ".hdf5": ("HDF5", _TABLE),
    ".mat": ("MATLAB's format", _TABLE),
    ".parquet": ("Parquet", _TABLE),
    ".jsonl": ("JSON Lines", _TABLE),
    ".xlsx": ("a workbook", "save the sheet as CSV"),
    ".xls": ("a workbook", "save the sheet as CSV"),
    ".ods": ("a workbook", "save the sheet as CSV"),
}
_PACKED = re.compile(r".*\.(bvh|c3d|trc|npy|skeleton|fbx)\.(gz|bz2|xz|zst|zip|7z)", re.IGNORECASE)
_MODEL_COLUMNS = re.compile(rb"pelvis_(tilt|Ox)\b")
_POSES = re.compile(
    rb'"\w*(keypoints?|landmarks?|joint_?positions)\w*"\s*:[\s\[]*(\[\s*-?\d|\{[^{}]{0,99}"x")'
    rb'|"bodies"\s*:\s*\[\s*\{\s*"joints"',
    re.IGNORECASE,
)
_POSE_ARRAYS = re.compile(rb"df_with_missing|track_occupancy")
_QUALISYS = re.compile(rb"\ANO_OF_FRAMES.*^MARKER_NAMES", re.DOTALL | re.MULTILINE)
SIGNS = {
    ".mot": _MODEL_COLUMNS, ".sto": _MODEL_COLUMNS, ".json": _POSES, ".jsonl": _POSES, ".h5": _POSE_ARRAYS,
    ".tsv": _QUALISYS,
}  # fmt: skip
"""What shows, near its start, that a file which could hold anything holds motion."""


def advice(path: Path) -> str | None:
    if path.suffix.lower() == ".asf":
        return "this is only a skeleton; name one of its .amc files."
    if known := (ALWAYS_MOTION | SOMETIMES_MOTION).get(path.suffix.lower()):
        return f"{known[0]} is not read; {known[1]}."
    return "it is compressed; unpack it." if _PACKED.fullmatch(path.name) else None


def holds_motion(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in ALWAYS_MOTION or _PACKED.fullmatch(path.name):
        return True
    try:
        return suffix in SIGNS and bool(SIGNS[suffix].search(first_bytes(path)))
    except OSError:
        return False
