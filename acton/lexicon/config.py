"""The settings under `lexicon.`. Apart from the code that they steer, so that editing that code retrains nothing."""

from dataclasses import dataclass, field

from acton.errors import ActonError
from acton.settings import require


@dataclass(kw_only=True)
class LexiconConfig:
    sizes: list[int] = field(default_factory=lambda: list(range(10, 151, 10)))
    """The numbers of actons, K."""
    most_frames: int = 400_000
    """A larger corpus is sampled down to this many frames, which bounds memory."""

    def __post_init__(self) -> None:
        require(self.sizes and min(self.sizes) >= 2, "lexicon.sizes must list numbers from 2 up, such as [50,100].")
        self.sizes = sorted(set(self.sizes))

    def check_frames(self, frames: int) -> None:
        if self.sizes[-1] > (frames := min(frames, self.most_frames)):
            raise ActonError(
                f"lexicon.sizes asks for {self.sizes[-1]} actons, but there are only {frames} frames to cluster."
            )
