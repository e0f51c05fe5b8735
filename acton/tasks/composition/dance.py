"""Composing a dance (Li et al. 2021, section 6.3), with place, heading and bone lengths kept across joins."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from acton.arguments import checks_arguments, checks_methods
from acton.corpora import resolver
from acton.corpora.corpus import Corpus
from acton.corpora.loading import load_corpus
from acton.errors import error_context
from acton.motion.recording import Recording
from acton.readers.precedence import checked
from acton.settings import require
from acton.tasks.composition.chains import draw_chain
from acton.tasks.composition.joins import join
from acton.tasks.composition.library import ClipLibrary
from acton.tasks.rig import Motion, Rig
from acton.tokenizer import Tokenizer
from acton.writers.formats import write_motion

CHAINS = ("random", "transitions")
PARTS = ("name", "start", "end", "acton", "source", "source_person", "source_start", "source_end", "gap")
USUAL_GAP_METRES = 0.12
LONGEST_SECONDS, MOST_FRAMES = 7200, 500_000
RATES = (5, 1000)
NAME = "dance"


@checks_methods(made_by="acton.compose")
@dataclass(frozen=True, eq=False)
class Dance:
    recording: Recording
    parts: pd.DataFrame
    """PARTS, with a row for each instance. Frames between one's `end` and the next `start` are a join."""

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the dance.

        Args:
            path: Its ending chooses the format: .npy of (frames, joints, dims) in metres, .bvh, .gif or .mp4.

        Raises:
            ActonError: The ending is another, or the file can't be written.

        Example:
            >>> acton.compose(tokenizer, corpus[:2], seconds=2).save("dance.bvh")
        """
        write_motion(self.recording, Path(path))

    def __repr__(self) -> str:
        return f"Dance({self.recording.frames / self.recording.fps:.1f} s, {len(self.parts)} instances)"

    def _repr_html_(self) -> str:
        return self.recording._repr_html_()


@checks_arguments
def compose(
    tokenizer: Tokenizer,
    corpus: resolver.Motion,
    seconds: float | None = None,
    k: int | None = None,
    *,
    actons: Sequence[int] | None = None,
    chain: str = "random",
    gap: float = USUAL_GAP_METRES,
    fps: float | None = None,
    core: bool = False,
    seed: int = 0,
    layout: str | None = None,
    **hints: Any,
) -> Dance:
    """Makes new motion by chaining instances of actons, with smooth joins.

    Args:
        tokenizer: The model whose actons are chained.
        corpus: The motion to take instances from, in any form, whatever its split.
        seconds: The length of the dance.
        k: The size of the lexicon. None takes the one nearest 100.
        actons: Ids to dance in this order: once, or repeated to fill `seconds`.
        chain: How to draw actons otherwise: "random", or by the corpus's "transitions".
        gap: The greatest distance between the poses on either side of a join, as the root mean square over joints in
            metres. Where no instance is that near, the nearest is taken.
        fps: Frames per second of the dance, and of arrays and files that state none. None is the corpus's commonest.
        core: Whether to dance on the common body rather than on the corpus's own skeleton.
        seed: For every draw.
        layout: The order of the arrays' joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        A dance, with its `recording`, a table of the `parts` that it is made of, and `save`. In a notebook it plays.

    Raises:
        ActonError: Neither `seconds` nor `actons` is given, a value is out of range, or an acton has no instance.

    Example:
        >>> acton.compose(tokenizer, corpus[:4], seconds=5, chain="transitions").recording.frames
        150
    """
    size, chain, wanted = tokenizer.choose_size(k), chain.lower(), [] if actons is None else list(actons)
    if not isinstance(corpus, Corpus):  # `fps` is the dance's, so it only fills in for what has no rate
        corpus = resolver.resolve(corpus, dict(hints, layout=layout), defaults=checked({"fps": fps})).corpus()
    else:
        corpus = load_corpus(corpus, layout=layout, **hints)
    recordings = [take.recording for take in corpus]
    fps = Counter(recording.fps for recording in recordings).most_common(1)[0][0] if fps is None else fps
    require(RATES[0] <= fps <= RATES[1], f"fps={fps:g}: a dance has {RATES[0]} to {RATES[1]} frames a second.")
    longest = min(LONGEST_SECONDS, MOST_FRAMES / fps)
    require(seconds is not None or wanted, "say how many seconds to compose, or which actons.")
    require(seconds is None or 0 < seconds <= longest, f"seconds={seconds}: expected above 0 and up to {longest:.0f}.")
    require(chain in CHAINS, f"chain={chain}: expected {' or '.join(CHAINS)}.")
    require(chain == "random" or not wanted, "actons are either given or drawn from transitions; choose one.")
    require(gap >= 0, f"gap={gap:g}: it is a distance in metres, and not negative.")
    require(seed >= 0, f"seed={seed}: it must not be negative.")
    for acton in wanted:
        require(acton in range(size), f"acton {acton}: this lexicon has 0 to {size - 1}.")

    segments, rng = tokenizer.tokenize(corpus, size), np.random.default_rng(seed)
    with error_context(corpus.name):
        require(len(segments), "no frame has a whole body.")
        library = ClipLibrary.of(corpus, segments, size, Rig.fitting(recordings, core), fps, rng)
        absent = sorted(set(wanted) - set(library.instances["acton"]))
        require(not absent, f"it has no instance to dance of acton {', '.join(map(str, absent))}.")
        links = draw_chain(library, wanted, chain == "transitions", gap, rng)
        if seconds is not None:
            return _danced(library, links, max(round(seconds * fps), 1))
        dance = _danced(library, islice(links, len(wanted)), int(longest * fps) + 1)
    require(dance.recording.frames <= longest * fps, f"these actons last over {longest:.0f} s; give fewer.")
    return dance


def _danced(library: ClipLibrary, links: Iterator[tuple[int, float]], most_frames: int) -> Dance:
    firsts, stops = library.instances["first"].to_numpy(), library.instances["stop"].to_numpy()
    pieces, rows, frames, facing = [], [], 0, 0.0
    last: Motion | None = None
    for instance, gap in links:
        opening, closing = library.headings[instance]
        motion = library.motion.at(slice(firsts[instance], stops[instance]))
        motion = motion.placed(facing - opening, np.zeros(library.rig.dims))
        if last is not None:
            bridge, motion = join(last, motion, library)
            pieces.append(library.rig.poses(bridge).astype(np.float32))
            frames += len(bridge.root)
        pieces.append(library.rig.poses(motion).astype(np.float32))
        rows.append((instance, frames, min(frames + len(motion.root), most_frames), round(gap, 4)))
        last, facing, frames = motion, facing + closing - opening, frames + len(motion.root)
        if frames >= most_frames:
            break
    parts = pd.DataFrame(rows, columns=["instance", "start", "end", "gap"]).query("start < end")
    sources = library.instances.iloc[parts["instance"]].set_index(parts.index)
    parts = parts.assign(name=NAME, acton=sources["acton"], source=sources["name"])
    parts = parts.join(sources[["person", "start", "end"]].add_prefix("source_"))
    positions = np.concatenate(pieces)[None, :most_frames]
    return Dance(Recording(NAME, positions, library.rig.skeleton, float(library.fps)), parts[list(PARTS)])
