"""A folder of CHARACTER/MOTION.bvh files, in which several characters perform the same motions, as from Mixamo."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from acton.corpora.corpus import Corpus
from acton.corpora.entries import absolute
from acton.corpora.listing import INDEX_CSV, descriptions_in
from acton.corpora.sheets import composed


def with_characters(corpus: Corpus, folder: Path) -> Corpus:
    """If it has that layout, each take's subject is its character. People's own `take_1.bvh` differ in length."""
    files = [absolute(Path(take.recording.source.path)) for take in corpus]
    in_layout = all(file.suffix.lower() == ".bvh" and file.parent.parent == absolute(folder) for file in files)
    if not in_layout or INDEX_CSV in descriptions_in(folder):
        return corpus
    lengths = defaultdict(list)
    for file, take in zip(files, corpus, strict=True):
        lengths[file.stem].append(take.recording.frames)
    agreeing = [len(set(each)) < len(each) for each in lengths.values() if len(each) > 1]
    if 2 * sum(agreeing) <= len(agreeing):
        return corpus
    takes = (replace(take, subject=composed(file.parent.name)) for file, take in zip(files, corpus, strict=True))
    return replace(corpus, takes=tuple(takes))
