"""One variant at one seed: one Tune trial, and one MLflow run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property

from acton.evaluation.scoring import ScoreConfig
from acton.methods.base import LearnedMethod
from acton.motion.body import Body
from acton.recipe import Recipe
from acton.settings import Settings
from acton_platform.sweep.stages import Stage, digest
from acton_platform.sweep.tasks.base import Task
from acton_platform.sweep.tasks.report import Report
from acton_platform.sweep.tasks.table import TASKS
from acton_platform.sweep.trial_data import DataChoice


@dataclass(frozen=True, eq=False)
class Trial:
    variant: str
    base: str
    """The variant of the sweep file that a grid or a search made this one from."""
    changes: Settings
    """What that grid or search set."""
    recipe: Recipe
    score: ScoreConfig
    data: DataChoice
    encoder_data: str
    """The encoder's corpus in words, where that is not the one that the trial is scored on."""
    body: Body
    precision: str
    """What `auto` stands for in its settings, on whichever node it runs."""
    needs: Mapping[str, Trial]
    """By role, the trials whose fitted methods this one's method is given."""
    train: Stage
    lexicons: Stage | None
    scores: Stage | None
    """Both are None without tokens."""
    tasks: Mapping[Task, Stage]
    """In the order that they run, with the report last."""
    reads_sweep_data: bool
    """False for one that is trained and scored on a corpus of its own, and so is the same trial in any sweep."""
    sample: Settings | None = None
    """What a search drew."""
    stopping_key: str | None = None
    """Names the rule by which a search may stop this trial early."""

    @cached_property
    def key(self) -> str:
        if self.scores and not self.tasks:
            return self.scores.key
        return digest([stage.key for stage in (self.scores or self.train, *self.tasks.values())])

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in (self.train, self.lexicons, self.scores, *self.tasks.values()) if stage]

    @property
    def learns(self) -> bool:
        return issubclass(self.recipe.method_class, LearnedMethod)

    @property
    def takes_gpu(self) -> bool:
        return self.learns or any(task.takes_gpu for task in self.tasks)

    @property
    def trainings(self) -> list[Stage]:
        of_tasks = [stage for task, stage in self.tasks.items() if task.trains]
        return [self.train, *of_tasks] if self.learns and self.recipe.train.steps else of_tasks

    @property
    def name(self) -> str:
        task = self.data.split_task
        return f"{self.variant} seed {self.recipe.seed}" + (f" ({task} split)" if task else "")

    @property
    def code(self) -> str:
        """Equal across seeds, and different wherever the logged settings alone don't tell two trials apart."""
        needed = [
            (trial.code, trial.settings | {"seed": None}, trial.data.encoder_corpus) for trial in self.needs.values()
        ]
        return digest([stage.code for stage in self.stages if stage.kind != Report.name], needed)

    @property
    def settings(self) -> Settings:
        settings = self.recipe.as_settings()
        if self.scores:
            settings["score"] = asdict(self.score)
        else:
            del settings["lexicon"]
            settings["tokens"] = False
        if not self.learns:
            del settings["train"]
        if any(stage.has_auto_precision for stage in self.stages):
            settings["auto_precision"] = self.precision
        if self.encoder_data:
            settings["encoder_data"] = self.encoder_data
        settings |= {task.name: task.settings for task in self.tasks if task.name in TASKS}
        return settings | {"needs": {role: trial.variant for role, trial in self.needs.items()}}
