"""The videos that a page plays beside the skeletons: links to them, or on request small copies."""

import base64
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from acton.corpora.corpus import Take
from acton.corpora.entries import absolute
from acton.corpora.sheets import composed
from acton.errors import error_context
from acton.settings import require
from acton.video.extra import require_extra

MOST_EMBEDDED_MINUTES = 20
EMBEDDED_SIDE = 480


def check_embedding(takes: Sequence[Take]) -> None:
    seconds = {take.recording.source.video: take.recording.frames / take.recording.playback_fps for take in takes}
    seconds.pop(None, None)
    require(seconds, "no recording is a video, so there is none to embed.")
    require(
        (minutes := sum(seconds.values()) / 60) <= MOST_EMBEDDED_MINUTES,
        f"a report can embed {MOST_EMBEDDED_MINUTES} minutes of video, and these are {minutes:.1f}; by default it links"
        " to them instead.",
    )


def page_videos(takes: Sequence[Take], page: Path, embed: bool) -> list[dict[str, Any]]:
    """For each file: its `name`, the places of its `takes`, and a `link` from `page` or else its `content`."""
    users: dict[Path, list[int]] = {}
    for place, take in enumerate(takes):
        if video := take.recording.source.video:
            users.setdefault(absolute(Path(video)), []).append(place)
    return [
        {"name": composed(video.name), "takes": places}
        | ({"content": _small_copy(video)} if embed else {"link": _link(video, page)})
        for video, places in users.items()
    ]


def _link(video: Path, page: Path) -> str:
    with suppress(ValueError):  # on another drive
        return "./" + quote(os.fsencode(Path(os.path.relpath(video, absolute(page).parent)).as_posix()))
    return video.as_uri()


def _small_copy(video: Path) -> str:
    require_extra("av")
    from acton.video.redrawing import redraw

    with TemporaryDirectory() as folder, error_context(video):
        redraw(video, copy := Path(folder, "copy.mp4"), longest_side=EMBEDDED_SIDE, sound=False)
        return base64.b64encode(copy.read_bytes()).decode()
