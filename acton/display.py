"""What a notebook shows: a recording as it plays, and segments on a timeline. Neither needs scripts or a network."""

import math
from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MethodType

import numpy as np
import pandas as pd

from acton.arguments import checks_arguments
from acton.colours import colour
from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.settings import require
from acton.spreadsheets import require_columns

PLAYED_SECONDS = 15
MOST_LANES, MOST_SEGMENTS = 20, 3000
"""These limits keep a saved notebook small."""
WIDTH, NAME_WIDTH, LANE_HEIGHT, LETTER_WIDTH = 900, 190, 24, 7
"""Pixels."""


class Timeline(str):
    """HTML with one SVG picture."""

    def _repr_html_(self) -> str:
        return str.__str__(self)

    def __repr__(self) -> str:
        return f"Timeline({self.count('<rect')} segments)"


def player_html(recording: Recording) -> str:
    """The first person, from where they are first tracked."""
    from acton.writers.animation import on_the_floor, write_gif

    start = int(np.isfinite(recording.positions[0, :, :, 0]).any(1).argmax())
    end = min(start + math.ceil(PLAYED_SECONDS * recording.fps), recording.frames)
    with TemporaryDirectory() as folder:
        shown = on_the_floor(replace(recording, positions=recording.positions[:1, start:end]))
        write_gif([shown], path := Path(folder, "recording.gif"))
        gif = b64encode(path.read_bytes()).decode()
    part = f"<br>Frames {start} to {end} are shown." if end - start < recording.frames else ""
    caption = f"<code>{escape(repr(recording))}</code>{part}"
    return f'<div><img src="data:image/gif;base64,{gif}" alt="A moving stick figure"><br>{caption}</div>'


def with_timeline(segments: pd.DataFrame) -> pd.DataFrame:
    """The same table, which a notebook now shows below its timeline."""
    # Not a subclass, which pandas.testing would tell apart from the same table read back from a file.
    object.__setattr__(segments, "_repr_html_", MethodType(_timeline_and_table, segments))
    return segments


def _timeline_and_table(segments: pd.DataFrame) -> str:
    table = pd.DataFrame._repr_html_(segments) or ""
    with suppress(ActonError):  # it is empty, or its columns were changed in place
        return draw_timeline(segments) + table
    return table


@checks_arguments
def draw_timeline(segments: pd.DataFrame) -> Timeline:
    """Draws segments as coloured bars, with a lane for each recording and person.

    A notebook does this by itself for what `tokenize` and `segment` return. Call it for a table that you have filtered.

    Args:
        segments: A table with the columns name, start_seconds, end_seconds, and one of acton, phrase and label.

    Returns:
        HTML text that a notebook displays. It holds the first 20 lanes, and their first 3,000 segments in time.

    Raises:
        ActonError: The table is empty, or lacks a column.

    Example:
        >>> acton.draw_timeline(tokenizer.tokenize(corpus).query("acton < 3"))
        Timeline(... segments)
    """
    token = next((column for column in ("phrase", "label") if column in segments and "acton" not in segments), "acton")
    require_columns(segments, ["name", token], ["start_seconds", "end_seconds"])
    require(len(segments), "the table has no segment to draw.")
    tokens, lanes = segments[token], _lanes(segments, token)
    is_id = pd.api.types.is_integer_dtype(tokens) and tokens.notna().all()
    bars = pd.DataFrame(
        {
            "lane": pd.factorize(lanes)[0],
            "start": segments["start_seconds"].to_numpy(float),
            "end": segments["end_seconds"].to_numpy(float),
            "text": tokens.map(str).to_numpy(),
            "id": tokens.to_numpy() if is_id else pd.factorize(tokens.map(str), sort=True)[0],
        }
    )
    drawn = bars[bars["lane"] < MOST_LANES].nsmallest(MOST_SEGMENTS, "start")
    titles, seconds = lanes.unique()[:MOST_LANES], max(drawn["end"].max(), 0.01)
    scale, bottom = (WIDTH - NAME_WIDTH - 3 * LETTER_WIDTH) / seconds, len(titles) * LANE_HEIGHT
    shapes = [_lane_title(title, lane) for lane, title in enumerate(titles)]
    shapes += [_bar(scale, *bar) for bar in drawn.itertuples(index=False)]
    shapes += [_text(f"{at:g} s", NAME_WIDTH + at * scale, bottom, "middle") for at in _ticks(seconds)]
    note = f"<br>{len(drawn):,} of {len(bars):,} segments are drawn." if len(drawn) < len(bars) else ""
    return Timeline(
        f'<div><svg viewBox="0 0 {WIDTH} {bottom + LANE_HEIGHT}" width="{WIDTH}" style="max-width:100%;height:auto"'
        f' font-family="sans-serif" font-size="11" fill="currentColor" role="img">{"".join(shapes)}</svg>{note}</div>'
    )


def _lanes(segments: pd.DataFrame, token: str) -> pd.Series:
    """Each row's lane, by its title. Where segments overlap, each label has its own, so that none is hidden."""
    rows = segments.reset_index(drop=True)
    lanes = rows["name"].map(str)
    if "person" in rows and rows["person"].nunique() > 1:
        lanes += ", person " + rows["person"].map(str)
    in_time = rows.sort_values("start_seconds")
    if (in_time["start_seconds"] < in_time.groupby(lanes)["end_seconds"].shift()).any():
        lanes += ": " + rows[token].map(str)
    return lanes


def _lane_title(title: str, lane: int) -> str:
    letters = NAME_WIDTH // LETTER_WIDTH
    short = title if len(title) <= letters else f"…{title[1 - letters :]}"
    return f"<g><title>{escape(title)}</title>{_text(short, NAME_WIDTH - 6, lane * LANE_HEIGHT, 'end')}</g>"


def _bar(scale: float, lane: int, start: float, end: float, text: str, number: int) -> str:
    left, width, top = NAME_WIDTH + start * scale, (end - start) * scale, lane * LANE_HEIGHT
    box = f'<rect x="{left:.1f}" y="{top + 2}" width="{width:.2f}" height="{LANE_HEIGHT - 4}" fill="{colour(number)}"/>'
    label = _text(text, left + width / 2, top, "middle") if width > LETTER_WIDTH * len(text) else ""
    return f'<g fill="#111"><title>{escape(text)}: {start:.2f} to {end:.2f} s</title>{box}{label}</g>'


def _text(text: str, x: float, top: float, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{top + LANE_HEIGHT * 2 / 3:g}" text-anchor="{anchor}">{escape(text)}</text>'


def _ticks(seconds: float) -> np.ndarray:
    decade = 10.0 ** math.floor(math.log10(seconds / 10))
    step = next(decade * factor for factor in (1, 2, 5, 10, 20) if seconds <= 10 * decade * factor)
    return np.arange(0, seconds + step / 1000, step)
