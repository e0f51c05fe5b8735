"""Downloading one file, which only `acton fetch` does."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from acton.errors import ActonError, first_line

LARGEST_DOWNLOAD_BYTES = 2_000_000_000
TIMEOUT_SECONDS = 60

OnBytes = Callable[[int, int], None]


def is_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


@dataclass
class _Meter:
    """What pooch takes for a progress bar."""

    on_progress: OnBytes | None
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        self.done += count
        if max(self.done, self.total) > LARGEST_DOWNLOAD_BYTES:
            raise ActonError(f"it is larger than the limit of {LARGEST_DOWNLOAD_BYTES:,} bytes.")
        if self.on_progress and self.total:
            self.on_progress(min(self.done, self.total), self.total)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        self.on_progress = None


def download(url: str, target: Path, on_progress: OnBytes | None) -> None:
    import pooch
    import requests

    download = pooch.HTTPDownloader(progressbar=_Meter(on_progress), chunk_size=1 << 18, timeout=TIMEOUT_SECONDS)
    try:
        download(url, str(target), None)
    except requests.HTTPError as error:
        raise ActonError(f"the server answered {first_line(error).partition(' for url')[0]}.") from error
    except (requests.RequestException, ValueError) as error:
        raise ActonError(f"the download failed ({type(error).__name__}); check the address and try again.") from error
