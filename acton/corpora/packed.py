"""A whole corpus in two files, which other processes map into memory and other machines can be sent."""

import json
from pathlib import Path

import numpy as np

from acton.corpora.corpus import Corpus, Interval, Take
from acton.errors import error_context
from acton.files import atomic_write
from acton.motion.recording import Recording


def pack(corpus: Corpus, folder: Path) -> None:
    takes = [
        take.recording.header()
        | {
            "facts": [take.subject, take.group, take.label, take.split],
            "intervals": take.intervals,
            "tempo": take.tempo,
        }
        for take in corpus
    ]
    described = {"name": corpus.name, "protocol": corpus.protocol, "synthetic": corpus.synthetic, "takes": takes}
    with atomic_write(folder) as draft, error_context(folder):
        draft.mkdir()
        (draft / "corpus.json").write_text(json.dumps(described))
        with (draft / "positions.f32").open("wb") as file:
            for take in corpus:
                file.write(take.recording.raw_positions())


def unpack(folder: Path) -> Corpus:
    with error_context(folder, ValueError):
        described = json.loads((folder / "corpus.json").read_text())
        content, offset, takes = np.memmap(folder / "positions.f32", mode="r"), 0, []
        for take in described.pop("takes"):
            recording = Recording.from_header(take, content, offset)
            offset += recording.positions.nbytes
            subject, group, label, split = take["facts"]
            intervals = tuple(Interval(*interval) for interval in take["intervals"])
            takes.append(Take(recording, subject, group, label, split, intervals, take.get("tempo", 0.0)))
    return Corpus(takes=tuple(takes), **described)
