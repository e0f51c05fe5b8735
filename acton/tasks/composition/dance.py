"""Composing a dance (Li et al. 2021, section 6.3), with place, heading and bone lengths kept across joins."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from acton.arguments import checks_arguments, checks_methods
from acton.corpora import resolver
from acton.corpora.corpus import Corpus
from acton.corpora.loading import load_corpus
from acton.errors import error_context
from acton.motion.recording import Recording
from acton.motion.rigs.rig import Animation
from acton.notices import gathered, notify, silenced
from acton.readers.precedence import checked
from acton.settings import require
from acton.tasks.composition.assembly import NAME, assemble
from acton.tasks.composition.chains import draw_chain
from acton.tasks.composition.dancer import Dancer
from acton.tasks.composition.library import ClipLibrary
from acton.tasks.composition.performing import perform
from acton.tasks.composition.token_tables import Tokens, read_tokens
from acton.tasks.rigging import character_of
from acton.tokenizer import Tokenizer
from acton.writers.formats import write_motion

CHAINS = ("random", "transitions")
USUAL_GAP_METRES = 0.12
LONGEST_SECONDS, MOST_FRAMES = 7200, 500_000
RATES = (5, 1000)


@checks_methods(made_by="acton.compose")
@dataclass(frozen=True, eq=False)
class Dance:
    recording: Recording
    parts: pd.DataFrame
    """A row for each instance. Frames between one's `end` and the next `start` are a join."""
    agreement: float | None = None
    """Of a dance of given tokens: the share of its frames that tokenize as those again."""

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the dance.

        Args:
            path: Its ending chooses the format: .bvh, .glb, .npy, .npz, .csv, .gif or .mp4.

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
@gathered()
def compose(
    tokenizer: Tokenizer,
    corpus: resolver.Motion,
    seconds: float | None = None,
    k: int | None = None,
    *,
    actons: Sequence[int] | None = None,
    tokens: pd.DataFrame | str | PathLike[str] | None = None,
    rig: resolver.Motion | None = None,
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
        k: The size of the lexicon. None takes that of `tokens`, or else the one nearest 100.
        actons: Ids to dance in this order: once, or repeated to fill `seconds`.
        tokens: Actons to dance with their own durations, instead: a table as `tokenize` gives, or its .csv or .jsonl.
        rig: A file with the rig to dance on, or a `Recording` of one. None is the corpus's own, if it has one.
        chain: How to draw actons otherwise: "random", or by the corpus's "transitions".
        gap: The greatest distance between the poses on either side of a join, as the root mean square over joints in
            metres. Where no instance is that near, the nearest is taken.
        fps: Frames per second of the dance, and of arrays and files that state none. None is that of `tokens`,
            or else the corpus's commonest.
        core: Whether to dance on the common body rather than on the corpus's own skeleton.
        seed: For every draw.
        layout: The order of the arrays' joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        A dance, with its `recording`, a table of the `parts` that it is made of, and `save`. In a notebook it plays.

    Raises:
        ActonError: Nothing says what to dance or for how long, a value is out of range, or an acton has no instance.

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
    usual_fps, script = Counter(recording.fps for recording in recordings).most_common(1)[0][0], None
    if tokens is not None:
        require(
            seconds is None and not wanted and chain == "random",
            "tokens say what to dance and for how long; leave out seconds, actons and chain.",
        )
        script = read_tokens(tokens if isinstance(tokens, pd.DataFrame) else Path(tokens), tokenizer, k, usual_fps)
        size = script.size
    fps = (script and script.fps) or usual_fps if fps is None else fps
    require(RATES[0] <= fps <= RATES[1], f"fps={fps:g}: a dance has {RATES[0]} to {RATES[1]} frames a second.")
    longest = min(LONGEST_SECONDS, MOST_FRAMES / fps)
    require(seconds is not None or wanted or script, "say how many seconds to compose, or which actons or tokens.")
    require(
        not script or 0 < script.durations(fps).sum() <= longest * fps,
        f"tokens must last from a frame to {longest:.0f} s.",
    )
    require(rig is None or not core, "a dance is either on a rig or on the common body; choose one.")
    require(seconds is None or 0 < seconds <= longest, f"seconds={seconds}: expected above 0 and up to {longest:.0f}.")
    require(chain in CHAINS, f"chain={chain}: expected {' or '.join(CHAINS)}.")
    require(chain == "random" or not wanted, "actons are either given or drawn from transitions; choose one.")
    require(gap >= 0, f"gap={gap:g}: it is a distance in metres, and not negative.")
    require(seed >= 0, f"seed={seed}: it must not be negative.")
    for acton in wanted:
        require(acton in range(size), f"acton {acton}: this lexicon has 0 to {size - 1}.")

    segments, rng = tokenizer.tokenize(corpus, size), np.random.default_rng(seed)
    require(len(segments), f"{corpus.name}: no frame has a whole body.")
    dancer = Dancer.of(recordings, corpus.name, core, None if rig is None else character_of(rig))
    with error_context(corpus.name):
        library = ClipLibrary.of(corpus, segments, size, dancer, fps, rng)
        if script:
            return _performed(tokenizer, size, library, script, corpus.name, rng)
        absent = sorted(set(wanted) - set(library.instances["acton"]))
        require(not absent, f"it has no instance to dance of acton {', '.join(map(str, absent))}.")
        links = draw_chain(library, wanted, chain == "transitions", gap, rng)
        if seconds is not None:
            animation, parts = assemble(library, links, max(round(seconds * fps), 1))
        else:
            animation, parts = assemble(library, islice(links, len(wanted)), int(longest * fps) + 1)
    require(seconds or len(animation) <= longest * fps, f"these actons last over {longest:.0f} s; give fewer.")
    return Dance(animation.as_recording(NAME, fps), parts)


def _performed(
    tokenizer: Tokenizer, size: int, library: ClipLibrary, tokens: Tokens, title: str, rng: np.random.Generator
) -> Dance:
    present, centroids = np.unique(library.instances["acton"]), tokenizer.lexicons[size].centroids
    actons = present[cdist(centroids, centroids[present]).argmin(1)][tokens.actons]
    if absent := ", ".join(map(str, np.setdiff1d(tokens.actons, present))):
        notify(title, f"it has no instance to dance of acton {absent}, so the most similar acton stands in")

    def read_back(animation: Animation) -> np.ndarray:
        with silenced():
            return tokenizer.transcript(animation.as_recording(NAME, library.fps), size).actons[0]

    durations = tokens.durations(library.fps)
    animation, parts, found = perform(library, actons, durations, read_back, rng)
    agreement = float((found == np.repeat(tokens.actons, durations)).mean())
    return Dance(animation.as_recording(NAME, library.fps), parts, agreement)
