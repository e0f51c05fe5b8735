"""The settings under `lexicon.`. Apart from the code that they steer, so that editing that code retrains nothing."""

from dataclasses import dataclass, field

from acton.errors import ActonError
from acton.settings import require


@dataclass(kw_only=True)
class LexiconConfig:
    sizes: list[int] = field(default_factory=lambda: list(range(10, 151, 10)))
    """The numbers of actons, K."""
    seconds: float | None = None
    """The median duration of an acton, which the decoder's penalty is set to reach. null: the nearest centroid."""
    lag_seconds: float | None = None
    """Each frame is decided this long after it, as it would be live. null: the exact optimum over the recording."""
    most_frames: int = 400_000
    """A larger corpus is sampled down to this many frames, which bounds memory."""

    def __post_init__(self) -> None:
        require(self.sizes and min(self.sizes) >= 2, "lexicon.sizes must list numbers from 2 up, such as [50,100].")
        require(self.seconds is None or 0 < self.seconds <= 60, "lexicon.seconds must be above 0, and 60 at most.")
        require(self.lag_seconds is None or 0 <= self.lag_seconds <= 60, "lexicon.lag_seconds must be from 0 to 60.")
        self.sizes = sorted(set(self.sizes))

    def lag_frames(self, rate: float) -> int | None:
        return None if self.lag_seconds is None else int(self.lag_seconds * rate + 1e-6)

    def check_frames(self, frames: int) -> None:
        if self.sizes[-1] > (frames := min(frames, self.most_frames)):
            raise ActonError(
                f"lexicon.sizes asks for {self.sizes[-1]} actons, but there are only {frames} frames to cluster."
            )
