"""What a sweep needs to know about a task."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

import torch

from acton.methods.base import Method
from acton.recipe import Recipe
from acton.settings import Settings
from acton.tokenizer import Tokenizer
from acton.training.loop import Trainer
from acton_platform.reporting.task_summaries import TaskResults, TaskSummary
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores


@dataclass(frozen=True)
class Job:
    """All that a running task is given."""

    recipe: Recipe
    trial_data: TrialData
    method: Method
    device: torch.device
    train: Callable[[Trainer], None]
    """Runs a trainer to its end, with a loss curve and checkpoints in the trial's run."""
    tokens: Tokenizer | None = None
    scores: Scores = field(default_factory=dict)
    """Of the tokens."""

    @property
    def tokenizer(self) -> Tokenizer:
        """With lexicons of the training motion. Only for a task that follows them."""
        assert self.tokens
        return self.tokens


@dataclass(eq=False)
class Task[Config]:
    config: Config

    name: ClassVar[str]
    """Of its section of settings, its stage and its artifact folder."""
    schema: ClassVar[type]
    """The dataclass of `config`."""
    presets: ClassVar[Mapping[str, Settings]] = {}
    modules: ClassVar[tuple[str, ...]]
    """Its stage's key hashes these, and all that they import."""
    follows: ClassVar[Literal["train", "lexicons", "scores"] | None]
    takes_gpu: ClassVar[bool] = False
    trains: ClassVar[bool] = False
    """Whether it calls `Job.train`."""
    on_encoder_data: ClassVar[bool] = False
    """It is scored on held-out takes of the corpus that the encoder trains on, and reads no other."""
    headline: ClassVar[tuple[str, ...]] = ()
    """Its columns in a table that names none."""
    own_metrics: ClassVar[tuple[str, ...]] = ()
    """How those of its metrics start that `summary` plots, or that a protocol gives a split of their own."""

    @classmethod
    def preset(cls, recipe: Recipe) -> Settings:
        return cls.presets.get(recipe.size, {})

    @property
    def corpus_names(self) -> list[str]:
        """Further corpora that it reads, which it then finds in `Materials.task_corpora`."""
        return []

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        """Refuses what can't be done, before anything runs."""

    def companions(self) -> Sequence[Task]:
        """Work that this task asks for and that has a stage of its own."""
        return []

    def keyed(self, recipe: Recipe) -> Settings:
        """What decides its result, besides the data, the code and the stage that it follows."""
        return self.settings

    @property
    def settings(self) -> Settings:
        return asdict(self.config)  # type: ignore[call-overload]

    def run(self, job: Job, folder: Path) -> Scores:
        """What it writes into `folder` is kept in the trial's run."""
        raise NotImplementedError

    @classmethod
    def summary(cls, results: TaskResults) -> TaskSummary:
        """Its own tables and files in a sweep's results."""
        return TaskSummary()
