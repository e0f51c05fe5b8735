"""Segments as text on a video's timeline: subtitles, and what ELAN needs to find the video."""

import html
import mimetypes
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from acton.settings import require
from acton.spreadsheets import require_columns

SUBTITLES = ".vtt"


def token_ids(segments: pd.DataFrame) -> list[int]:
    """Of actons or of phrases."""
    return list(segments["phrase" if "phrase" in segments else "acton"])


def token_labels(segments: pd.DataFrame) -> list[str]:
    """Each row's name, or else its id. Where there are several people, it says whose it is."""
    kind = "phrase" if "phrase" in segments else "acton"
    names = segments["acton_name"].fillna("") if "acton_name" in segments else [""] * len(segments)
    labels = [
        " ".join(str(name).split()) or f"{kind} {id}" for id, name in zip(token_ids(segments), names, strict=True)
    ]
    if segments["person"].nunique() > 1:
        return [f"person {person}: {label}" for person, label in zip(segments["person"], labels, strict=True)]
    return labels


def write_subtitles(segments: pd.DataFrame, path: Path) -> None:
    """WebVTT: a cue per segment, in order of their starts."""
    token = "phrase" if "phrase" in segments else "acton"
    require_columns(segments, ["name", "person", token], ["start_seconds", "end_seconds"])
    count = segments["name"].nunique()
    require(count <= 1, f"subtitles are of one recording, and these segments are of {count}.")
    ordered = segments.sort_values(["start_seconds", "person"], kind="stable")
    starts, ends = (ordered[column].map(_clock) for column in ("start_seconds", "end_seconds"))
    cues = [
        f"{start} --> {end}\n{html.escape(label, quote=False)}\n"
        for start, end, label in zip(starts, ends, token_labels(ordered), strict=True)
        if start != end
    ]
    path.write_text("\n".join(["WEBVTT\n", *cues]), encoding="utf-8", newline="")


def link_video(document: Any, video: Path, folder: Path) -> None:
    """In an ELAN document that will lie in `folder`. The relative link holds when both are moved together."""
    video, relative = video.resolve(), None
    with suppress(ValueError):  # on another drive
        relative = "./" + Path(os.path.relpath(video, folder.resolve())).as_posix()
    # ELAN writes these paths without percent-encoding.
    address = "file:///" + video.as_posix().removeprefix("/")
    document.add_linked_file(address, relative, mimetypes.guess_file_type(video)[0] or "video/*")


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
