"""What can be known of a video without the extra `acton[video]`, and the message that asks for it."""

from importlib.util import find_spec
from pathlib import Path

from acton.errors import ActonError

SUFFIXES = (".mp4", ".mov", ".m4v", ".avi", ".mkv", ".webm")
DRAWN_BY_ACTON = "Drawn by acton"
"""The comment in every video that we write, so that it is not later taken for a recording."""


def is_video(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def require_extra(*modules: str) -> None:
    if not all(map(find_spec, modules or ("av", "ai_edge_litert"))):
        raise ActonError("video needs libraries that are not installed; run: pip install ai-edge-litert av flatbuffers")


def is_drawing(path: Path) -> bool:
    """Whether an MP4 has our comment, which ends its index. The index is one of its first few boxes."""
    try:
        with path.open("rb") as file:
            end = 0
            for _ in range(4):
                header = file.read(8)
                file.seek(end := end + int.from_bytes(header[:4]))
                if header[4:] == b"moov":
                    file.seek(max(end - 512, 0))
                    return DRAWN_BY_ACTON.encode() in file.read(512)
    except OSError:  # reading it will say so
        pass
    return False
