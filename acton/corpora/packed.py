"""A whole corpus in two files, which other processes map into memory and other machines can be sent."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from acton.corpora.corpus import Corpus, Interval, Take
from acton.errors import blaming
from acton.files import replacing
from acton.motion.recording import Recording
from acton.motion.skeleton import Skeleton


def pack(corpus: Corpus, folder: Path) -> None:
    takes = [
        {
            "name": take.name,
            "shape": take.recording.positions.shape,
            "fps": take.recording.fps,
            "skeleton": asdict(take.recording.skeleton),
            "facts": [take.subject, take.group, take.label, take.split],
            "intervals": take.intervals,
            "tempo": take.tempo,
        }
        for take in corpus
    ]
    described = {"name": corpus.name, "protocol": corpus.protocol, "synthetic": corpus.synthetic, "takes": takes}
    with replacing(folder) as draft, blaming(folder):
        draft.mkdir()
        (draft / "corpus.json").write_text(json.dumps(described))
        with (draft / "positions.f32").open("wb") as file:
            for take in corpus:
                take.recording.positions.astype("<f4", copy=False).tofile(file)


def unpack(folder: Path) -> Corpus:
    with blaming(folder, ValueError):
        described = json.loads((folder / "corpus.json").read_text())
        numbers, start, takes = np.asarray(np.memmap(folder / "positions.f32", "<f4", "r")), 0, []
        for take in described.pop("takes"):
            end = start + int(np.prod(take["shape"]))
            positions, start = numbers[start:end].reshape(take["shape"]), end
            recording = Recording(take["name"], positions, Skeleton.from_json(take["skeleton"]), take["fps"])
            subject, group, label, split = take["facts"]
            intervals = tuple(Interval(*interval) for interval in take["intervals"])
            takes.append(Take(recording, subject, group, label, split, intervals, take.get("tempo", 0.0)))
    return Corpus(takes=tuple(takes), **described)
