"""The settings under `genre.`. The defaults are the TAN paper's Table 7."""

from dataclasses import dataclass

from acton.settings import Settings, require
from acton.training.config import TrainConfig

PRESETS: dict[str, Settings] = {
    "paper": {},
    "small": {"width": 64, "epochs": 30, "learning_rate": 0.005, "stride": 3, "sizes": [20, 50, 100, 150]},
    "tiny": {"width": 8, "epochs": 2, "learning_rate": 0.005, "stride": 8, "sizes": [100], "trials": 2},
}


@dataclass(kw_only=True)
class GenreConfig:
    width: int = 256
    """The width of the LSTM."""
    epochs: int = 200
    """The number of epochs. The best one on validation is kept."""
    batch: int = 50
    """The number of recordings in a batch."""
    learning_rate: float = 1e-4
    """Adam's rate, which is constant."""
    weight_decay: float = 1e-4
    """Adam's weight decay."""
    clip: float = 0.1
    """The largest gradient norm."""
    trials: int = 6
    """The number of classifiers, each from its own random start."""
    sizes: list[int] | None = None
    """The values of K to classify at. null is all of them."""
    skeletons: bool = False
    """Whether to run the baseline on raw skeletons too."""
    stride: int = 1
    """The baseline reads one frame in this many."""

    def __post_init__(self) -> None:
        for name in ("width", "epochs", "batch", "trials", "stride", "learning_rate", "clip"):
            require(getattr(self, name) > 0, f"genre.{name} must be above 0.")
        require(self.weight_decay >= 0, "genre.weight_decay can't be negative.")
        require(self.sizes is None or self.sizes, "genre.sizes must list lexicon sizes, or be null for all.")

    def schedule(self, batches: int) -> TrainConfig:
        """For epochs of so many batches."""
        return TrainConfig(
            steps=self.epochs * batches,
            learning_rate=self.learning_rate,
            decay="none",
            warmup=0,
            weight_decay=self.weight_decay,
            clip=self.clip,
            precision="float32",
        )
