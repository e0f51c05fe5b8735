"""The settings under `lexicon.`. Apart from the code that they steer, so that editing that code retrains nothing."""

from dataclasses import dataclass
from typing import Any

from acton.errors import ActonError
from acton.settings import require

USUAL_SIZES = tuple(range(10, 151, 10))
LAG_PER_ACTON = 2.1


@dataclass(kw_only=True)
class LexiconConfig:
    sizes: list[int] | None = None
    """The values of K. null is 10, 20, ..., 150, but never more actons than seconds of training motion."""
    seconds: Any = None
    """The median duration of an acton, which the decoder's penalty is set to reach. auto is the corpus's own time
    scale. With null, each frame takes its nearest centroid."""
    lag_seconds: Any = None
    """How far the decoder looks ahead before it decides a frame. auto is 2.1 actons, and null is to the end of the
    recording. A lag much shorter than an acton leaves fragments."""
    most_frames: int = 400_000
    """A larger corpus is sampled down to this many frames for clustering, which bounds memory."""

    def __post_init__(self) -> None:
        if self.sizes is not None:
            require(self.sizes and min(self.sizes) >= 2, "lexicon.sizes must list numbers from 2 up, such as [50,100].")
            self.sizes = sorted(set(self.sizes))
        self.seconds, self.lag_seconds = _seconds(self.seconds, "seconds"), _seconds(self.lag_seconds, "lag_seconds")
        require(self.seconds != 0, "lexicon.seconds must be above 0.")

    @property
    def asked_sizes(self) -> list[int]:
        """Before any are left out for a small corpus."""
        return self.sizes or list(USUAL_SIZES)

    def sizes_for(self, frames: int, rate: float) -> list[int]:
        """Unless they were asked for, no more actons than there are seconds of motion."""
        frames = min(frames, self.most_frames)
        most = max(int(frames / rate), 2)
        sizes = self.sizes or [size for size in USUAL_SIZES if size <= most] or [most]
        if sizes[-1] > frames:
            asker = f"lexicon.sizes asks for {sizes[-1]} actons" if self.sizes else "a lexicon has 2 actons or more"
            raise ActonError(f"{asker}, but there are only {frames} frames to cluster.")
        return sizes

    def lag_frames(self, rate: float, acton_seconds: float = 0.0) -> int | None:
        if self.lag_seconds is None:
            return None
        return int((LAG_PER_ACTON * acton_seconds if self.lag_seconds == "auto" else self.lag_seconds) * rate + 1e-6)


def _seconds(value: object, key: str) -> float | str | None:
    if value is None or str(value).lower() == "auto":
        return None if value is None else "auto"
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 60:
        raise ActonError(f"lexicon.{key} must be a number up to 60, auto or null.")
    return float(value)
