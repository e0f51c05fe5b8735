"""From a sequence of instances to one animation, with place and heading carried across the joins."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from acton.motion.rigs.quaternions import UP, about
from acton.motion.rigs.rig import Animation
from acton.tasks.composition.joins import Piece, join
from acton.tasks.composition.library import ClipLibrary

PARTS = ("name", "start", "end", "acton", "source", "source_person", "source_start", "source_end", "gap")
NAME = "dance"


class Link(NamedTuple):
    instance: int
    gap: float
    times: np.ndarray
    """The fractional frames of the library that it plays."""
    ends: tuple[int, int]
    """The frames of the library at which it takes over the heading, and hands it on."""
    join_frames: int | None = None
    """Before it. None is as many as it takes."""
    follows: bool = False
    """It is what really came next, and needs no join."""


def assemble(library: ClipLibrary, links: Iterable[Link], most_frames: int) -> tuple[Animation, pd.DataFrame]:
    """With a table of PARTS."""
    pieces, rows, frames, facing = [], [], 0, 0.0
    last: Piece | None = None
    for run in _runs(links):
        times = np.concatenate([link.times for link in run])
        opening, closing = library.poses_at(np.array([run[0].ends[0], run[-1].ends[1]]))[0]
        animation = library.motion.between_frames(times).moved(
            library.carrier, np.zeros(3), about(UP, facing - opening)
        )
        piece = Piece(animation, library.planted[times.round().astype(int)])
        if last is None:
            start = library.hips(animation.at(slice(1)).pose())[0] * [1, 0, 1]
            piece = piece._replace(animation=animation.moved(library.carrier, -start))
        else:
            bridge, piece = join(last, piece, library, run[0].join_frames)
            pieces.append(bridge)
            frames += len(bridge)
        for link in run:
            rows.append((link.instance, frames, min(frames + len(link.times), most_frames), round(link.gap, 4)))
            frames += len(link.times)
        pieces.append(piece.animation)
        last, facing = piece, facing + closing - opening + piece.turn
        if frames >= most_frames:
            break
    parts = pd.DataFrame(rows, columns=["instance", "start", "end", "gap"]).query("start < end")
    sources = library.instances.iloc[parts["instance"]].set_index(parts.index)
    parts = parts.assign(name=NAME, acton=sources["acton"], source=sources["name"])
    parts = parts.join(sources[["person", "start", "end"]].add_prefix("source_"))
    return Animation.joined(pieces).at(slice(most_frames)), parts[list(PARTS)]


def _runs(links: Iterable[Link]) -> Iterable[list[Link]]:
    """Of links with no join between them."""
    run: list[Link] = []
    for link in links:
        if run and not link.follows:
            yield run
            run = []
        run.append(link)
    yield run
