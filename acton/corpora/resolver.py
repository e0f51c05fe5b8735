"""The one way in: from whatever a user names to the recordings that it stands for."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from functools import partial
from numbers import Number
from os import PathLike, fsdecode
from pathlib import Path
from typing import Any

import numpy as np

from acton.corpora.corpus import Corpus, Take
from acton.corpora.entries import Entry, absolute, with_unique_names
from acton.corpora.folder import with_labels
from acton.corpora.inputs import Inputs
from acton.corpora.listing import Lister, is_recording
from acton.corpora.ranges import Range, split_range
from acton.corpora.reading import OnProgress
from acton.corpora.sheets import NOT_UTF8
from acton.datasets.clips import TrimmedClips
from acton.datasets.registry import find_dataset
from acton.errors import ActonError, error_context
from acton.motion.recording import Recording
from acton.notices import notify
from acton.readers.precedence import checked, ranked
from acton.settings import Settings, require

type Motion = str | PathLike[str] | np.ndarray | Recording | Corpus | Iterable[Any] | Mapping[Any, Any]
"""A file, folder or dataset, an array or tensor, a Recording or a Corpus; or a list or dict of any of them."""

EXPECTED = (
    "a path, an array or tensor of shape (frames, joints, 2 or 3), a Recording, a Corpus, or a list or dict of those"
)
DEEPEST = 8
FACTS = [fact.name for fact in fields(Take) if fact.name != "recording"]


def resolve(
    motion: Motion,
    hints: Settings | None = None,
    *,
    fallback: Settings | None = None,
    defaults: Settings | None = None,
    on_progress: OnProgress | None = None,
    datasets: bool = True,
) -> Inputs:
    """Lists `motion`. Only the datasets whose labels need their recordings are read now, which `on_progress` follows.

    `hints` are the keys of corpus.yaml. `fallback` are those given for another input of the same command, which only
    fill in, and `defaults` rank below a corpus.yaml. Without `datasets`, a folder in an official layout is like any
    other.
    """
    resolver = _Resolver(checked(hints or {}), checked(fallback or {}), defaults or {}, on_progress, datasets)
    parts = list(resolver.parts(motion, "array", 0))
    require(parts, f"there is no motion in it: expected {EXPECTED}.")
    inputs = parts[0] if len(parts) == 1 else _joined(parts)
    is_collection = not (isinstance(motion, str | PathLike | Recording | Take) or _is_array(motion))
    return replace(inputs, is_single=False) if is_collection else inputs


class _Resolver:
    def __init__(
        self, hints: Settings, fallback: Settings, defaults: Settings, on_progress: OnProgress | None, datasets: bool
    ) -> None:
        self._hints, self._on_progress, self._datasets = hints, on_progress, datasets
        self._lister, self._for_arrays = (
            Lister(hints, fallback, defaults),
            ranked(own=hints, shared=fallback, defaults=defaults),
        )

    def parts(self, motion: Any, name: str, depth: int) -> Iterator[Inputs]:
        """`name` is for an array, which has none."""
        if isinstance(motion, Corpus):
            yield self._corpus(motion)
        elif isinstance(motion, Recording | Take):
            take = motion if isinstance(motion, Take) else Take(motion)
            yield replace(self._corpus(Corpus(take.name, (take,))), is_single=True)
        elif isinstance(motion, str | PathLike):
            yield self._place(fsdecode(motion))
        elif _is_array(motion):
            yield Inputs([Entry(as_array(motion, name), name, self._for_arrays)], title=name, is_single=True)
        elif isinstance(motion, Mapping) and depth < DEEPEST:
            for key, value in motion.items():
                yield _called(str(key), list(self.parts(value, str(key) if _is_array(value) else "array", depth + 1)))
        elif isinstance(motion, Iterable) and not isinstance(motion, bytes | bytearray) and depth < DEEPEST:
            for at, item in enumerate(motion):
                yield from self.parts(item, f"{name}_{at}", depth + 1)
        else:
            raise ActonError(f"expected {EXPECTED}, not {type(motion).__name__}.")

    def _corpus(self, corpus: Corpus, with_hints: bool = False) -> Inputs:
        """Its recordings have been read already. Unless that was `with_hints`, those are not for them."""
        for take in corpus if self._hints and not with_hints else ():
            source = take.recording.source
            facts = {"fps": take.recording.fps, "units": source.units, "up": source.up, "mirrored": source.mirrored}
            facts["person"] = source.first_person if take.recording.people == 1 else None
            if unused := [key for key, value in facts.items() if self._hints.get(key, value) != value]:
                notify(take.recording.origin, f"{unused[0]}= was not applied, since it is a recording already")
        entries = [
            Entry(take.recording, take.name, self._for_arrays, {fact: getattr(take, fact) for fact in FACTS})
            for take in corpus
        ]
        return Inputs(entries, title=corpus.name, finish=lambda read: replace(corpus, takes=read.takes))

    def _place(self, word: str) -> Inputs:
        try:
            require(word, f"a path is empty: expected {EXPECTED}.")
            inputs = self._listed(word, *split_range(word))
        except ActonError as error:
            return Inputs([], [error], word)
        for file in inputs.files:
            if NOT_UTF8.search(file.name):
                notify(str(file), "its name is not UTF-8, so its odd bytes are written as in a URL")
        return inputs

    def _listed(self, word: str, path: Path, part: Range | None) -> Inputs:
        if not part and self._datasets and (dataset := find_dataset(word)):
            if isinstance(dataset, TrimmedClips):
                return Inputs(dataset.entries(self._hints), title=word, finish=partial(replace, name=dataset.name))
            corpus = dataset(self._hints, self._on_progress)
            return replace(self._corpus(corpus, with_hints=not corpus.synthetic), title=word)
        require(path.exists(), f"{word}: no such file or folder.")
        if is_recording(path):
            # A file that is named is wanted, whatever its split.
            entries = [replace(e, facts=e.facts | {"split": ""}, range=part) for e in self._lister.file(path)]
            return Inputs(entries, [], str(path), partial(replace, name=entries[0].name), is_single=len(entries) == 1)
        require(not part, f"{path}: a range is of one recording, and this is a folder.")
        entries = self._lister.folder(path)
        return Inputs(entries, title=str(path), finish=partial(with_labels, path, entries))


def _is_array(motion: Any) -> bool:
    """Lists of numbers count, and so does a list of single poses."""
    if hasattr(motion, "__array__"):
        return getattr(getattr(motion, "dtype", None), "kind", "") not in ("O", "U") or not getattr(motion, "ndim", 0)
    for _ in range(4):
        if not (isinstance(motion, list | tuple) and motion):
            break
        motion = motion[0]
        if isinstance(motion, Number):
            return True
        if hasattr(motion, "shape"):
            return len(motion.shape) < 2 or (len(motion.shape) == 2 and motion.shape[-1] <= 4)
    return False


def as_array(motion: Any, name: str) -> np.ndarray:
    with error_context(name, ValueError, TypeError, RuntimeError):
        if hasattr(motion, "detach"):  # a tensor, which may be on a GPU, in a graph or of a type that NumPy lacks
            motion = motion.detach().cpu()
            motion = motion.float() if motion.is_floating_point() else motion
        return np.asarray(motion)


def _called(key: str, parts: list[Inputs]) -> Inputs:
    """A dict's key is the name of one recording, and goes in front of the names of several."""
    inputs = parts[0] if len(parts) == 1 else _joined(parts)
    names = {entry.name: f"{key}/{entry.name}" if len(inputs.entries) > 1 else key for entry in inputs.entries}

    def finish(corpus: Corpus) -> Corpus:
        finished = inputs.finish(_renamed(corpus, {new: old for old, new in names.items()}))
        return _renamed(finished, names)

    return replace(inputs, entries=[replace(entry, name=names[entry.name]) for entry in inputs.entries], finish=finish)


def _joined(parts: list[Inputs]) -> Inputs:
    """A file that is named twice counts once."""
    once: dict[object, tuple[Inputs, Entry]] = {}
    for part in parts:
        for entry in part.entries:
            is_file = isinstance(entry.source, Path) and entry.path
            key = (absolute(is_file), entry.name, entry.hints.person, entry.range) if is_file else len(once)
            once.setdefault(key, (part, entry))
    entries = with_unique_names([entry for _, entry in once.values()])
    names: dict[int, dict[str, str]] = {id(part): {} for part in parts}
    for (part, old), new in zip(once.values(), entries, strict=True):
        names[id(part)][old.name] = new.name

    def finish(corpus: Corpus) -> Corpus:
        by_name, corpora = {take.name: take for take in corpus}, []
        for part in parts:
            own = names[id(part)]
            if takes := tuple(by_name[name] for name in own.values() if name in by_name):
                finished = part.finish(_renamed(Corpus("", takes), {new: old for old, new in own.items()}))
                corpora.append(_renamed(finished, own))
        # Beside a corpus that has splits, what has none was named in order to be learnt from.
        unsplit = "train" if any(each.has_splits for each in corpora) else ""
        takes = tuple(take if each.has_splits else replace(take, split=unsplit) for each in corpora for take in each)
        return replace(corpus, takes=takes, synthetic=any(each.synthetic for each in corpora))

    return Inputs(entries, [error for part in parts for error in part.errors], finish=finish)


def _renamed(corpus: Corpus, names: Mapping[str, str]) -> Corpus:
    takes = (
        take
        if names[take.name] == take.name
        else replace(take, recording=replace(take.recording, name=names[take.name]))
        for take in corpus
    )
    return replace(corpus, takes=tuple(takes))
