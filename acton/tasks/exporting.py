"""Recordings, ranges of them, or the rows of a table, each as a file of its own."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from acton.arguments import checks_arguments
from acton.corpora.entries import absolute
from acton.corpora.inputs import Inputs
from acton.corpora.ranges import Range, frames_within
from acton.corpora.resolver import Motion, resolve
from acton.corpora.sheets import composed, read_rows
from acton.errors import ActonError, error_context
from acton.exports import NAME, as_file_name
from acton.files import atomic_write, check_suffix
from acton.motion.recording import Recording
from acton.notices import gathered
from acton.settings import require
from acton.spreadsheets import require_columns
from acton.video.extra import is_video, require_extra
from acton.writers.animation import on_the_floor
from acton.writers.formats import ANIMATIONS, RIGS, SUFFIXES, check_format, write_motion

FIELD = re.compile(r"\{(\w+)\}")


class Clip(NamedTuple):
    path: Path
    part: Range | None
    person: int | None = None
    """As the file numbers them."""


@dataclass(frozen=True)
class Export:
    """What is to be written, known before any recording is read."""

    wholes: Inputs
    """The recordings that are needed, without their ranges."""
    clips: Mapping[str, Sequence[Clip]]
    """By the name of the recording."""

    @property
    def paths(self) -> list[Path]:
        return [clip.path for clips in self.clips.values() for clip in clips]

    @classmethod
    def of(cls, inputs: Inputs, out: Path, rows: pd.DataFrame | Path | None) -> Export:
        check_suffix(out, SUFFIXES)
        if not all(map(is_video, inputs.files)) or not inputs.files:
            check_format(out)
        clips = defaultdict(list)
        if rows is None:
            for entry in inputs.entries:
                clips[entry.name].append(Clip(_filled(out, {"name": entry.name}), entry.range))
        else:
            table = (
                read_rows(rows, ["name", "start", "end"], ["start", "end", "person"])
                if isinstance(rows, Path)
                else rows
            )
            for number, row in enumerate(_records(table, inputs, str(rows) if isinstance(rows, Path) else "rows")):
                part, person = Range(f"{int(row['start'])}f-{int(row['end'])}f"), row.get("person", float("nan"))
                clip = Clip(_filled(out, row | {"row": number}), part, None if pd.isna(person) else int(person))
                clips[row["name"]].append(clip)
        entries = [replace(entry, range=None) for entry in inputs.entries if entry.name in clips]
        export, each = cls(replace(inputs, entries=entries), clips), NAME if rows is None else NAME + "_{row}"
        require(
            len({str(path).casefold() for path in export.paths}) == len(export.paths),
            f"{out}: each of the {len(export.paths)} clips needs a file of its own; write 'clips/{each}{out.suffix}'.",
        )
        return export

    def write(self, recording: Recording) -> list[int]:
        """Every clip of one recording. Gives their numbers of frames."""
        clips, suffix = self.clips[recording.name], self.paths[0].suffix.lower()
        if suffix in RIGS and recording.dims == 2:
            from acton.tasks.lifting import lift

            recording = lift(recording)
        if suffix in RIGS:
            _ = recording.animation  # read once, for all the clips
        whole, rate, written = (0, None), recording.playback_fps, []
        spans = [frames_within(recording, *(clip.part.frames(rate) if clip.part else whole)) for clip in clips]
        for clip, (start, end) in zip(clips, spans, strict=True):
            if suffix == ".mp4" and recording.source.video:
                _cut_video(recording, recording.source.first_frame + start, end - start, clip.path)
            else:
                cut = _alone(recording.between(start, end), clip.person)
                write_motion(on_the_floor(cut) if suffix in ANIMATIONS else cut, clip.path)
            written.append(end - start)
        return written


@checks_arguments
@gathered()
def export(
    motion: Motion,
    path: str | PathLike[str],
    rows: pd.DataFrame | str | PathLike[str] | None = None,
    *,
    fps: float | None = None,
    layout: str | None = None,
    **hints: Any,
) -> list[Path]:
    """Writes recordings, or clips of them, on their own rig where they have one. It replaces files, but no input.

    Args:
        motion: One recording or many, in any form. A path may name a range, as in "take.bvh@2.5-4".
        path: Its ending chooses the format: .bvh, .glb, .npz, .npy, .csv, .gif or .mp4. In it, {name} stands for each
            recording's name, {row} for a row's number from 0, and any other column of `rows` for its value.
        rows: A table of hits, tokens or detections, or its CSV file. Each row's name, start and end give a clip.
        fps: Frames per second, for arrays and for files that state none.
        layout: The order of their joints, such as "coco17".
        **hints: The other hints of `acton.load`.

    Returns:
        The files that were written.

    Raises:
        ActonError: A recording can't be read, a row is not within one, or two clips would have the same file.

    Example:
        >>> tokens = tokenizer.tokenize(recording)[:2]
        >>> [file.name for file in acton.export(recording, "clips/{row}.glb", rows=tokens)]
        ['0.glb', '1.glb']
    """
    inputs = resolve(motion, dict(hints, fps=fps, layout=layout))
    if inputs.errors:
        raise inputs.errors[0]
    plan = Export.of(inputs, Path(path), rows if rows is None or isinstance(rows, pd.DataFrame) else Path(rows))
    own = {absolute(file) for file in inputs.files}
    for target in plan.paths:
        require(absolute(target) not in own, f"{target}: this is an input; choose another name.")
    for recording in plan.wholes.recordings():
        plan.write(recording)
    return plan.paths


def _records(table: pd.DataFrame, inputs: Inputs, title: str) -> list[dict[str, Any]]:
    with error_context(title):
        require_columns(table, ["name"], ["start", "end"])
        require(len(table), "it has no rows.")
        records, names = table.assign(name=table["name"].map(str).map(composed)).to_dict("records"), set(inputs.names)
        for number, row in enumerate(records):
            if row["name"] not in names:
                raise (
                    inputs.errors[0]
                    if inputs.errors
                    else ActonError(f"row {number} is of {row['name']}, which is not among the inputs.")
                )
            is_span = 0 <= row["start"] < row["end"] and row["start"] % 1 == row["end"] % 1 == 0
            require(is_span, f"row {number}: start and end must be whole frames from 0, with the end after the start.")
    return list(records)


def _filled(pattern: Path, fields: Mapping[str, Any]) -> Path:
    for field in FIELD.findall(str(pattern)):
        require(field in fields, f"{pattern}: there is no {{{field}}}; it may have {', '.join(map(str, fields))}.")
    return Path(FIELD.sub(lambda field: as_file_name(str(fields[field[1]])), str(pattern)))


def _alone(recording: Recording, person: int | None) -> Recording:
    if person is None:
        return recording
    at = person - recording.source.first_person
    require(0 <= at < recording.people, f"{recording.origin}: a row is of person {person}, who was not read from it.")
    return recording if recording.people == 1 else replace(recording, positions=recording.positions[at : at + 1])


def _cut_video(recording: Recording, start: int, frames: int, path: Path) -> None:
    require_extra()
    from acton.video.redrawing import redraw

    with atomic_write(path) as draft, error_context(path):
        redraw(Path(recording.source.path), draft, frames=range(start, start + frames))
