"""Downloading AIST++ into the cache."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from acton.caches import DATASETS
from acton.datasets.aistpp import NAME
from acton.downloads import OnBytes, download, is_address
from acton.errors import ActonError, error_context
from acton.files import atomic_write

AISTPP_URL = "https://github.com/google/aistplusplus_dataset/releases/download/v1.0/"
AISTPP_TERMS = """\
AIST++ (Li, Yang, Ross and Kanazawa, 2021): 3D keypoints of 1,408 dances, an 834 MB download.
Its annotations are licensed under CC BY 4.0. They derive from the AIST Dance Video Database, whose
terms of use also apply and limit it to academic research: https://aistdancedb.ongaaccel.jp/terms_of_use/"""
LARGEST_UNPACKED_BYTES = 4_000_000_000


def aistpp_folder() -> Path | None:
    """The fetched copy, if there is one."""
    folder = _destination()
    return folder if (folder / "keypoints3d").is_dir() else None


def fetch_aistpp(url: str = AISTPP_URL, on_progress: OnBytes | None = None) -> Path:
    """From the folder at `url`. The copy appears whole or not at all; the caller has shown AISTPP_TERMS."""
    if not is_address(url):
        raise ActonError(f"{url}: expected an address that starts with https:// or http://.")
    base, folder = url.rstrip("/"), _destination()
    with atomic_write(folder) as draft:
        with error_context(folder):
            (draft / "keypoints3d").mkdir(parents=True)
        with error_context(f"{base}/ignore_list.txt"):
            download(f"{base}/ignore_list.txt", draft / "ignore_list.txt", None)
            if b"<" in (draft / "ignore_list.txt").read_bytes():
                raise ActonError("this is a web page, not a list of dances.")
        with error_context(f"{base}/keypoints3d.zip"):
            download(f"{base}/keypoints3d.zip", draft / "keypoints3d.zip", on_progress)
            _unpack(draft / "keypoints3d.zip", draft / "keypoints3d")
            (draft / "keypoints3d.zip").unlink()
    return folder


def _destination() -> Path:
    return DATASETS.folder() / "aistpp"


def _unpack(archive: Path, folder: Path) -> None:
    """Only files with a dance's name are taken, under that name alone, so the archive chooses no path."""
    try:
        with zipfile.ZipFile(archive) as zipped:
            paths = [(PurePosixPath(member.filename), member) for member in zipped.infolist()]
            dances = {
                path.name: member for path, member in paths if path.suffix == ".pkl" and NAME.fullmatch(path.stem)
            }
            if not dances:
                raise ActonError("it holds no AIST++ keypoints.")
            if sum(member.file_size for member in dances.values()) > LARGEST_UNPACKED_BYTES:
                raise ActonError(f"it would unpack to more than the limit of {LARGEST_UNPACKED_BYTES:,} bytes.")
            for name, member in dances.items():
                with zipped.open(member) as packed, (folder / name).open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ActonError("not a whole zip archive; try again.") from error
