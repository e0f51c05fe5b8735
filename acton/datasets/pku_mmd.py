"""PKU-MMD in its official layout."""

import re
from pathlib import Path

from acton.corpora.corpus import Corpus, Take
from acton.corpora.labels import LabelCleaner, Span
from acton.corpora.reading import OnProgress
from acton.datasets.official import find_named, read_all, report_absent, span
from acton.datasets.splits import choose_split_file
from acton.errors import ActonError, error_context
from acton.readers.delimited import open_text
from acton.readers.precedence import ranked
from acton.settings import Settings

SKELETONS, LABELS = Path("Data", "PKU_Skeleton_Renew"), Path("Label", "Train_Label_PKU_final")
SPLIT_FILE = re.compile(r"cross-(subject|view)\.txt")


def find_pku_mmd(path: Path, split: str = "") -> Path | None:
    """The split file to load, given one of them or the dataset's folder, where cross-subject comes first."""
    splits = [file for file in find_named(path, SPLIT_FILE) if (_root(file) / SKELETONS).is_dir()]
    if not splits and (path / SKELETONS).is_dir():
        raise ActonError(f"{path}: PKU-MMD needs its Split/cross-subject.txt or Split/cross-view.txt too.")
    return choose_split_file(path, "PKU-MMD", splits, lambda file: file.stem, split)


def load_pku_mmd(split_file: Path, hints: Settings, on_progress: OnProgress | None = None) -> Corpus:
    """Labels are the class numbers, and the group is the view.

    The dataset names no performers. A take's number stands in for one, so that its three views are held out together.
    """
    root, splits = _root(split_file), read_split(split_file)
    files = {name: path for name in sorted(splits) if (path := root / SKELETONS / f"{name}.txt").exists()}
    report_absent(splits, files, split_file, root / SKELETONS)
    spans = {name: read_labels(root / LABELS / f"{name}.txt") for name in files}
    cleaner = LabelCleaner()
    takes = tuple(
        Take(
            r,
            subject=r.name.partition("-")[0],
            group=r.name[-1],
            split=splits[r.name],
            intervals=cleaner.intervals(spans[r.name], r.frames),
        )
        for r in read_all(files, ranked(shared=hints), on_progress)
    )
    cleaner.report(root / LABELS)
    return Corpus(f"pku-mmd-{split_file.stem}", takes)


def read_split(path: Path) -> dict[str, str]:
    with error_context(path), open_text(path) as file:
        # The dataset spells it "Validataion".
        parts = re.fullmatch(r"\s*Training videos:(.*?)Valida\w+ videos:(.*)", file.read(), re.DOTALL | re.IGNORECASE)
        if not parts:
            raise ActonError("expected 'Training videos:' and names, then 'Validataion videos:' and names.")
        train, test = (names.replace(",", " ").split() for names in parts.groups())
        if odd := [name for name in train + test if not re.fullmatch(r"[\w-]{1,100}", name)]:
            raise ActonError(f"{odd[0][:40]!r} is not a name such as 0002-L.")
        if both := sorted(set(train) & set(test)):
            raise ActonError(f"{both[0]} is listed for both training and validation.")
    return dict.fromkeys(train, "train") | dict.fromkeys(test, "test")


def read_labels(path: Path) -> list[Span]:
    spans = []
    with error_context(path), open_text(path) as file:
        for number, line in enumerate(file, 1):
            if words := line.replace(",", " ").split():
                try:
                    kind, start, end, _ = words
                    spans.append(span(start, end, str(int(kind))))
                except ValueError as error:
                    raise ActonError(f"line {number} should be class,start,end,confidence.") from error
    return spans


def _root(split_file: Path) -> Path:
    return split_file.absolute().parent.parent
