"""The work of `acton inspect`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from acton.corpora.entries import Entry, absolute
from acton.corpora.listing import INDEX_CSV, descriptions_in
from acton.corpora.resolver import resolve
from acton.corpora.sheets import NOT_UTF8
from acton.errors import ActonError
from acton.files import write_text
from acton.motion.recording import Recording
from acton.notices import lines_of, notify, silenced
from acton.readers.inspection import facts_of
from acton.readers.precedence import UNSTATED_FPS
from acton.settings import Settings, require

Facts = dict[str, Any]
MOST_DRAWN = 24
COLUMNS = ("name", "format", "frames", "fps", "people", "joints", "dims", "units", "up", "layout")


def run_inspect(
    path: Path, hints: Settings, as_json: bool, draw: Path | None, write_index: bool, overwrite: bool
) -> int:
    """The exit status: 1 if any file could not be read."""
    if draw:
        from acton_platform.cli.outputs import check_file

        check_file(draw, [path], overwrite)
    inputs = resolve(path, hints, datasets=not write_index, defaults={"fps": UNSTATED_FPS})
    if inputs.errors:
        raise inputs.errors[0]
    single = inputs.is_single or (path.is_file() and set(inputs.files) == {path})
    if write_index:
        require(not single, f"{path}: --write-index needs a folder of recordings.")
        index = descriptions_in(path).get(INDEX_CSV)
        require(not index, f"{index}: it exists already, and is left as it is.")
    found: dict[str, Facts] = {}
    drawn: list[Recording] = []
    failed = False
    with silenced():  # each file's notes are shown with its facts
        for recording in inputs:
            if isinstance(recording, ActonError):
                if single:
                    raise recording
                print(recording, file=sys.stderr)
                failed = True
                continue
            found[recording.name] = facts_of(recording)
            if draw and len(drawn) < MOST_DRAWN:
                drawn.append(recording)

    facts = list(found.values())
    if as_json:
        print(json.dumps(facts[0] if single and len(facts) == 1 else facts, indent=2))
    elif facts:
        print("\n\n".join(map(_described, facts)) if single else _tabulated(facts))
    if write_index:
        _write_index(path, inputs.entries, found, hints)
    if draw and drawn:
        from acton.report.skeletons import draw_recordings

        draw_recordings(drawn, draw)
    return int(failed)


def _described(facts: Facts) -> str:
    shown = {key: _text(facts[key]) for key in (*COLUMNS, "seconds", "mirrored")}
    shown["tracked"] = ", ".join(f"{share:.0%}" for share in facts["tracked"])
    shown |= {core: " + ".join(joints) or "lacking" for core, joints in facts["core"].items()}
    if facts["lacking"]:
        shown["joint names"] = " ".join(facts["joint_names"])
    remarks = [f"{facts['name']}: {remark}." for remark in _remarks(facts)]
    return "\n".join([*(f"{key:<16}{value}" for key, value in shown.items()), *remarks])


def _tabulated(all_facts: Sequence[Facts]) -> str:
    rows = [list(COLUMNS), *([_text(facts[column]) for column in COLUMNS] for facts in all_facts)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in rows]
    with silenced() as pending:
        for facts in all_facts:
            for remark in _remarks(facts):
                notify(facts["name"], remark)
    return "\n".join([*lines, *lines_of(pending)])


def _remarks(facts: Facts) -> list[str]:
    remarks = list(facts["notes"])
    if facts["fps"] is None:
        remarks.append("it states no frame rate; give one with fps=, or in corpus.yaml or index.csv")
    if facts["lacking"]:
        remarks.append(f"it can't be tokenized without {', '.join(facts['lacking'])}")
    return remarks


def _text(value: object) -> str:
    return "unknown" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def _file_cell(entry: Entry, folder: Path) -> str:
    """Empty for a path that is not UTF-8, whose row then finds the file by its name."""
    file = absolute(entry.path or folder).relative_to(absolute(folder)).as_posix()
    return "" if NOT_UTF8.search(file) else file


def _write_index(folder: Path, entries: Sequence[Entry], found: dict[str, Facts], hints: Settings) -> None:
    """Files that could not be read get a row too, since a layout may be all that they need."""
    import pandas as pd

    from acton.spreadsheets import to_csv

    rows = [
        {"name": entry.name, "file": _file_cell(entry, folder)}
        | dict.fromkeys(("subject", "group", "label", "split"), "")
        | {"fps": found.get(entry.name, {}).get("fps"), "layout": entry.hints.layout, "person": entry.hints.person}
        | {key: hints[key] for key in ("units", "up") if key in hints}
        for entry in entries
    ]
    table = pd.DataFrame(rows).astype({"person": "Int64", "fps": float})
    write_text(folder / INDEX_CSV, to_csv(table))
    print(f"{folder / INDEX_CSV}: {len(rows)} recordings", file=sys.stderr)
