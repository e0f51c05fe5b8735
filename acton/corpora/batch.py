"""Files and folders named together, read one recording at a time. One that is bad does not stop the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from acton.corpora.listing import Entry, Lister, absolute, is_recording, with_unique_names
from acton.corpora.loading import find_dataset
from acton.corpora.reading import Outcome, read_each
from acton.errors import ActonError
from acton.motion.recording import Recording
from acton.settings import Settings, require


@dataclass(frozen=True)
class Batch:
    entries: list[Entry]
    loaded: list[Recording]
    """Of datasets, which are read whole, into the cache."""
    errors: list[ActonError]
    """Of sources that could not even be listed."""
    folders: list[Path]

    @classmethod
    def of(cls, sources: Sequence[str], hints: Settings) -> Batch:
        lister, entries, loaded, errors, folders = Lister(hints), [], [], [], []
        for source in dict.fromkeys(sources):
            path = Path(source).expanduser()
            try:
                folders += [path] if path.is_dir() else []
                if load_dataset := find_dataset(source, hints):
                    loaded += [take.recording for take in load_dataset(None)]
                elif is_recording(path):
                    entries += lister.file(path, alone=len(sources) == 1)
                else:
                    require(path.exists(), f"{source}: no such file or folder.")
                    entries += lister.folder(path)
            except ActonError as error:
                errors.append(error)
        once = {(absolute(entry.path), entry.name, entry.hints.person): entry for entry in entries}
        batch = cls(with_unique_names(list(once.values())), loaded, errors, folders)
        require(len(set(batch.names)) == len(batch.names), "a dataset shares names with another input; give it alone.")
        return batch

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries] + [recording.name for recording in self.loaded]

    @property
    def files(self) -> list[Path]:
        return [entry.path for entry in self.entries] + [Path(r.source.path) for r in self.loaded if r.source.path]

    def __len__(self) -> int:
        return len(self.errors) + len(self.entries) + len(self.loaded)

    def __iter__(self) -> Iterator[Outcome]:
        # Many files of one folder fail alike when its description is at fault.
        yield from {str(error): error for error in self.errors}.values()
        yield from read_each([entry.request for entry in self.entries])
        yield from self.loaded
