"""A corpus, encoded once so that a movement can be found in it."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from acton.arguments import checks_methods
from acton.corpora.resolver import Motion, resolve
from acton.errors import error_context
from acton.motion.body import Stretch
from acton.motion.limbs import mirrored, other_sides
from acton.motion.recording import Recording
from acton.notices import gathered
from acton.settings import require
from acton.tasks.excerpts import Excerpt
from acton.tasks.search.candidates import Candidates
from acton.tasks.search.features import UNIT, effort_codes, frame_codes, model_fingerprint
from acton.tasks.search.index_file import Indexed, Listing, Track, read_index, shares, write_index
from acton.tasks.search.index_stamp import Stamp, source_fingerprint
from acton.tasks.search.parts import ROWS_PER_SECOND, excused, query_parts
from acton.tasks.search.warping import NEVER, best_apart, part_matches
from acton.tokenizer import Tokenizer

COLUMNS = ("name", "start", "end", "score")
LONGEST_QUERY_SECONDS = 60
MOST_HITS = 10_000
PLACES, PLACES_PER_HIT = 300, 5
"""How many candidates are aligned: the first for a query of two seconds, fewer for longer, but at least the second."""
OVERLAP = 0.25


@checks_methods(made_by="SearchIndex.build or SearchIndex.load")
class SearchIndex:
    """Recordings that have been encoded once, so that a movement can be found in them quickly.

    Attributes:
        stale: Whether other code encoded it. `refreshed` then encodes everything again.

    Example:
        >>> index
        SearchIndex(16 recordings, ... s)
    """

    def __init__(self, tokenizer: Tokenizer, recordings: Sequence[Indexed] = (), stamp: Stamp | None = None) -> None:
        """`stamp` is that of a saved index. Without one, the recordings were encoded by the code that runs now."""
        self.tokenizer, self._stamp = tokenizer, stamp
        self._fits = stamp is None or stamp.fits(tokenizer)
        self.stale = stamp is not None and not (self._fits and stamp.source == source_fingerprint(tokenizer))
        self.listings = [each.listing for each in recordings]
        codes = [each.codes for each in recordings if len(each.codes)]
        require(len({part.shape[1] for part in codes}) <= 1, "the index is damaged; rebuild it.")
        self._codes = np.concatenate(codes) if codes else np.zeros((0, 0), np.int8)
        reusable = [] if self.stale else shares(self.listings, self._codes)
        self._known = {each.listing.fingerprint: each for each in reusable}
        self._tracks = [(listing, track) for listing in self.listings for track in listing.tracks]
        self._first_rows = np.cumsum([0, *(track.rows for _, track in self._tracks)])
        self._stride = max(round(tokenizer.encoder.body.rate / ROWS_PER_SECOND), 1)

    @classmethod
    def build(
        cls, tokenizer: Tokenizer, motion: Motion, *, fps: float | None = None, layout: str | None = None, **hints: Any
    ) -> SearchIndex:
        """Encodes every recording, whatever its split.

        Args:
            tokenizer: The model whose features are compared.
            motion: The recordings to search in, in any form.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            The index.

        Raises:
            ActonError: A recording can't be read or lacks joints.

        Example:
            >>> acton.SearchIndex.build(tokenizer, arrays[:2], fps=30, layout="coco17")
            SearchIndex(2 recordings, ... s)
        """
        return cls(tokenizer).refreshed(motion, fps=fps, layout=layout, **hints)

    @classmethod
    def load(cls, path: str | PathLike[str], tokenizer: Tokenizer) -> SearchIndex:
        """Opens a saved index.

        Args:
            path: The file that `save` wrote.
            tokenizer: The model that it was built with.

        Returns:
            The index.

        Raises:
            ActonError: The file is no index, is damaged, or belongs to another model.

        Example:
            >>> index.save("takes.index")
            >>> acton.SearchIndex.load("takes.index", tokenizer).stale
            False
        """
        return cls(tokenizer, *read_index(Path(path), model_fingerprint(tokenizer)))

    def save(self, path: str | PathLike[str]) -> None:
        """Saves the index as one file, without its tokenizer.

        Args:
            path: The file to write.

        Raises:
            ActonError: It can't be written.

        Example:
            >>> index.save("takes.index")
        """
        stamp = self._stamp or Stamp.of(self.tokenizer)
        write_index(Path(path), model_fingerprint(self.tokenizer), self.listings, self._codes, stamp)

    @gathered()
    def refreshed(
        self, motion: Motion, *, fps: float | None = None, layout: str | None = None, **hints: Any
    ) -> SearchIndex:
        """Brings the index up to date. Only motion that it lacks is encoded.

        Args:
            motion: All the recordings to search in from now on, in any form.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            A new index of exactly those recordings.

        Raises:
            ActonError: A recording can't be read or lacks joints.

        Example:
            >>> index.refreshed(corpus[:5])
            SearchIndex(5 recordings, ... s)
        """
        recordings = resolve(motion, dict(hints, fps=fps, layout=layout)).recordings()
        return SearchIndex(self.tokenizer, [self.indexed(recording) for recording in recordings])

    def holds(self, fingerprint: str) -> bool:
        return fingerprint in self._known

    def indexed(self, recording: Recording) -> Indexed:
        if known := self._known.get(recording.fingerprint):
            tracks, codes = known.listing.tracks, known.codes
        else:
            stretches = self.tokenizer.encoder.body.stretches(recording)
            parts = [self._encoded(stretch.motion, recording) for stretch in stretches]
            tracks = tuple(Track(s.person, s.start, s.end, len(part)) for s, part in zip(stretches, parts, strict=True))
            codes = np.concatenate(parts) if parts else np.zeros((0, 0), np.int8)
        facts = recording.fingerprint, recording.frames, float(recording.fps), recording.source.first_person
        return Indexed(Listing(recording.name, _place(recording), *facts, tracks, recording.source.playback_fps), codes)

    def search(
        self,
        query: Motion | Excerpt,
        top: int = 10,
        *,
        per_take: bool = False,
        mirror: bool = False,
        fps: float | None = None,
        layout: str | None = None,
        **hints: Any,
    ) -> pd.DataFrame:
        """Finds the places that move most like the query. The query's own frames are not searched.

        A query of over two seconds may match by its best part, so it also finds recordings that are shorter than it.

        Args:
            query: One recording in any form, or an `Excerpt`, of 0.5 to 60 seconds.
            top: The most hits to give.
            per_take: Whether to give only the best hit of each recording.
            mirror: Whether the query's mirror image is searched for too. The column `mirrored` then says which matched.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            A row per hit, best first: name, start, end, score, start_seconds, end_seconds and person. The score is
            1 / (1 + the mean distance of paired frames), where a part of the query pays a little extra.

        Raises:
            ActonError: The query is too short or too long, has a gap, or shows several people.

        Example:
            >>> hits = index.search(arrays[0][30:90], top=3, fps=30, layout="coco17")
            >>> hits["name"][0] == recording.name
            True
        """
        require(1 <= top <= MOST_HITS, f"top={top}: expected 1 to {MOST_HITS} hits.")
        excerpt = Excerpt.of(query, dict(hints, fps=fps, layout=layout))
        stretch = excerpt.stretch(self.tokenizer.encoder.body, LONGEST_QUERY_SECONDS)
        require(len(self._codes), "there is nothing to search: no indexed frame has a whole body.")
        require(self._fits, "the method's code has changed since this index was built; use index.refreshed(corpus).")
        images = [stretch.motion]
        if mirror:
            images.append(mirrored(stretch.motion, other_sides(self.tokenizer.encoder.body.skeleton)))
        wanted = [self._encoded(image, excerpt.recording, self._codes.shape[1]) for image in images]
        require(wanted[0].shape[1] == self._codes.shape[1], "the index does not fit this model; rebuild it.")
        places = max(min(PLACES, PLACES * 2 * ROWS_PER_SECOND // len(wanted[0])), PLACES_PER_HIT * top)
        barred = self._own_rows(excerpt.recording, stretch)
        hits = self._hits(wanted, places, barred, top, per_take)
        # The likeliest places may all lie in a few long recordings.
        while per_take and len(hits) < min(top, len(self.listings)) and places < len(self._codes):
            places *= 8
            hits = self._hits(wanted, places, barred, top, per_take)
        table = pd.DataFrame(hits, columns=[*COLUMNS, "start_seconds", "end_seconds", "person", "mirrored"])
        return table if mirror else table.drop(columns="mirrored")

    def __repr__(self) -> str:
        seconds = sum(listing.frames / listing.fps for listing in self.listings)
        return f"SearchIndex({len(self.listings)} recordings, {seconds:.0f} s)"

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates(self._codes)

    def _hits(
        self, images: Sequence[np.ndarray], places: int, barred: np.ndarray, top: int, per_take: bool
    ) -> list[tuple[object, ...]]:
        """`images` are the codes of the query, and perhaps of its mirror image."""
        rows = np.flatnonzero(np.any([self._candidates.near(image, places, barred) for image in images], 0))
        tracks = np.searchsorted(self._first_rows, rows, "right") - 1
        begins = (np.diff(rows, prepend=-2) > 1) | (np.diff(tracks, prepend=-1) > 0)
        found = [part_matches(image, self._codes, rows, begins, *query_parts(image, self._codes)) for image in images]
        all_costs, all_starts = map(np.array, zip(*found, strict=True))
        chosen = all_costs.argmin(0)
        costs = np.maximum(chosen.choose(all_costs) - excused(len(images[0]), np.diff(self._first_rows)[tracks]), 0)
        starts, order = chosen.choose(all_starts), np.argsort(costs, kind="stable")[: np.sum(costs < NEVER / 2)]
        if per_take:
            takes = np.repeat(np.arange(len(self.listings)), [len(listing.tracks) for listing in self.listings])
            order = order[np.sort(np.unique(takes[tracks[order]], return_index=True)[1])]
        return [
            (
                *self._hit(int(tracks[end]), int(rows[starts[end]]), int(rows[end]) + 1, costs[end] / UNIT),
                chosen[end] > 0,
            )
            for end in best_apart(order, starts, top, OVERLAP)
        ]

    def _encoded(self, motion: np.ndarray, recording: Recording, width: int | None = None) -> np.ndarray:
        with error_context(recording.origin):
            codes = frame_codes(self.tokenizer, motion, self._stride)
        if codes.shape[1] == width:  # an index of format 1 has no efforts
            return codes
        return np.concatenate([codes, effort_codes(self.tokenizer.encoder.body, motion, self._stride)], 1)

    def _frames_per_row(self, listing: Listing) -> float:
        return self._stride * listing.fps / self.tokenizer.encoder.body.rate

    def _own_rows(self, query: Recording, stretch: Stretch) -> np.ndarray:
        own, place = np.zeros(len(self._codes), bool), _place(query)
        person = query.source.first_person + stretch.person
        for (listing, track), first in zip(self._tracks, self._first_rows, strict=False):
            if listing.frames != query.frames or listing.first_person + track.person != person:
                continue
            if (place and listing.path == place) or (
                listing.name == query.name and listing.fingerprint == query.fingerprint
            ):
                low, high = (np.array([stretch.start, stretch.end]) - track.start) / self._frames_per_row(listing)
                own[first : first + track.rows][max(int(np.floor(low)), 0) : max(int(np.ceil(high)), 0)] = True
        return own

    def _hit(self, number: int, first_row: int, end_row: int, distance: float) -> tuple[object, ...]:
        listing, track = self._tracks[number]
        start, end = (
            min(track.start + round((row - self._first_rows[number]) * self._frames_per_row(listing)), track.end)
            for row in (first_row, end_row)
        )
        fps = listing.playback_fps or listing.fps
        seconds = round(start / fps, 3), round(end / fps, 3)
        return listing.name, start, end, round(1 / (1 + distance), 4), *seconds, listing.first_person + track.person


def _place(recording: Recording) -> str:
    return str(Path(recording.source.path).resolve()) if recording.source.path else ""
