"""A sweep's trials, each checked against the data before anything starts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cache
from itertools import product

from acton.corpora.corpus import Corpus
from acton.errors import ActonError, blaming
from acton.evaluation.protocols import TASK_PROTOCOLS, VALIDATION_FOLDS, Split, split_corpus
from acton.evaluation.scoring import ScoreConfig
from acton.methods.base import LearnedMethod
from acton.methods.registry import find_method
from acton.motion.body import Body
from acton.motion.recording import Recording
from acton.recipe import Recipe
from acton.settings import Settings, flattened, merged, nested, require, typed
from acton_platform.sweep.config import Sweep, look_for_methods_in
from acton_platform.sweep.search_space import described
from acton_platform.sweep.stages import Stage, digest, lexicon_stage, score_stage, train_stage
from acton_platform.sweep.tasks import REPORT, TASK_KEYS, TasksConfig, report_stage
from acton_platform.tracking.scores import GENRE


@dataclass(frozen=True, eq=False)
class Trial:
    """One variant at one seed: one Tune trial, and one MLflow run."""

    variant: str
    base: str
    """The variant of the sweep file that a grid or a search made this one from."""
    recipe: Recipe
    score: ScoreConfig
    validation_turn: int | None
    needs: Mapping[str, "Trial"]
    """By role, the trials whose fitted methods this one's method is given."""
    learns: bool
    train: Stage
    lexicons: Stage
    scores: Stage
    tasks: TasksConfig
    later: tuple[Stage, ...]
    """Tasks, then the report."""
    split_task: str
    """The task that this trial is for, where the protocol gives that task its own split and encoder."""
    sample: Settings | None = None
    """What a search drew."""
    stopping_key: str | None = None
    """Names the rule by which a search may stop this trial early."""

    @property
    def key(self) -> str:
        return digest([stage.key for stage in (self.scores, *self.later)]) if self.later else self.scores.key

    @property
    def stages(self) -> tuple[Stage, ...]:
        return self.train, self.lexicons, self.scores, *self.later

    @property
    def takes_gpu(self) -> bool:
        return self.learns or GENRE in self.tasks.tasks

    @property
    def name(self) -> str:
        return f"{self.variant} seed {self.recipe.seed}" + (f" ({self.split_task} split)" if self.split_task else "")

    @property
    def code(self) -> str:
        """Equal across seeds, and different wherever the logged settings alone don't tell two trials apart."""
        needed = [(trial.code, trial.settings | {"seed": None}) for trial in self.needs.values()]
        return digest([stage.code for stage in self.stages if stage.kind != REPORT], needed)

    @property
    def settings(self) -> Settings:
        settings = self.recipe.as_settings() | {"score": asdict(self.score)}
        settings |= {task: asdict(getattr(self.tasks, task)) for task in self.tasks.tasks}
        if not self.learns:
            del settings["train"]
        return settings | {"needs": {role: trial.variant for role, trial in self.needs.items()}}


class Planner:
    def __init__(self, sweep: Sweep, corpus: Corpus, size: str) -> None:
        look_for_methods_in(sweep.method_folders)
        self.sweep, self.corpus, self.size = sweep, corpus, size
        self.data = corpus.fingerprint
        self.split = cache(lambda turn, task="": split_corpus(corpus, turn, task))
        self._frames = cache(_tracked_frames)
        self._checked: dict[str, tuple[Recipe, ScoreConfig, TasksConfig]] = {}
        self._planned: dict[tuple[str, int, str], Trial] = {}

    @property
    def title(self) -> str:
        data = "the synthetic corpus" if self.corpus.synthetic else self.corpus.name
        return f"{self.sweep.name} on {data}, size {self.size}"

    def trials(self) -> list[Trial]:
        """Those that `only` names, whatever they need, and a random search's samples."""
        config, search = self.sweep.config, self.sweep.config.search
        self._check_shared_model_settings()
        for name in config.only or config.variants:
            for point in self._grid(name):
                for seed in config.seeds:
                    variant = f"{name} [{described(point)}]" if point else name
                    self._plan(variant, name, point, seed, "")
                    for task in self._tasks_with_own_split(name, point):
                        self._plan(variant, name, point, seed, task)
        if search:
            for corner in search.corners():
                self._trial(search.variant, search.variant, corner, config.seeds[0], "", ())
            for number in range(search.samples if search.sampler == "random" else 0):
                self.sample_trials(number, search.draw(number))
        return list(self._planned.values())

    def sample_trials(self, number: int, sample: Settings) -> list[Trial]:
        search = self.sweep.config.search
        assert search
        name, trials = f"{search.variant} #{number + 1}", []
        apart = self._tasks_with_own_split(search.variant, sample)
        task = next((task for task in apart if search.metric.startswith(f"{task}_")), "")
        for seed in self.sweep.config.seeds:
            trial = self._trial(name, search.variant, sample, seed, task, ())
            stopping_key = digest(asdict(search.asha), search.metric, search.mode) if search.asha else None
            trials.append(replace(trial, sample=sample, stopping_key=stopping_key if trial.learns else None))
            self._planned[name, seed, task] = trials[-1]
        return trials

    def sweep_key(self, trials: Sequence[Trial]) -> str:
        """Leaves out the number of Optuna's samples, so that asking for more goes on with the same search."""
        search = self.sweep.config.search
        searching = search and asdict(search) | {"samples": None}
        return digest(self.sweep.name, [(trial.variant, trial.key) for trial in trials], searching)

    def _grid(self, base: str) -> list[Settings]:
        with blaming(f"sweep {self.sweep.name}, variant {base}"):
            axes = flattened(_section(nested(self.sweep.config.variants[base]), "grid"))
            for key, values in axes.items():
                require(isinstance(values, list) and values, f"grid.{key}: expected a list of values.")
        return [dict(zip(axes, point, strict=True)) for point in product(*axes.values())]

    def _tasks_with_own_split(self, base: str, changes: Settings) -> list[str]:
        tasks = merged(self.sweep.shared, self.sweep.config.variants[base], changes).get("tasks", [])
        return [task for protocol, task in TASK_PROTOCOLS if protocol == self.corpus.protocol and task in tasks]

    def _plan(
        self, name: str, base: str, changes: Settings, seed: int, task: str, waiting: tuple[str, ...] = ()
    ) -> Trial:
        if (name, seed, task) not in self._planned:
            self._planned[name, seed, task] = self._trial(name, base, changes, seed, task, waiting)
        return self._planned[name, seed, task]

    def _trial(self, name: str, base: str, changes: Settings, seed: int, task: str, waiting: tuple[str, ...]) -> Trial:
        config, where = self.sweep.config, f"sweep {self.sweep.name}, variant {name}"
        own = merged(nested(config.variants[base]), nested(changes))
        with blaming(where):
            require("seed" not in own, "seed: set the sweep's seeds instead.")
            wanted = _section(own, "needs")
            for other in wanted.values():
                require(other in config.variants and self._grid(other) == [{}], f"needs: no single variant is {other}.")
                require(other not in (*waiting, base), f"needs: {other} waits for itself.")
        needs = {role: self._plan(other, other, {}, seed, task, (*waiting, base)) for role, other in wanted.items()}
        with blaming(where):
            unseeded, score, every_task = self._typed(own)
            recipe, tasks = replace(unseeded, seed=seed), replace(every_task)
            apart = self._tasks_with_own_split(base, changes)
            tasks.tasks = [one for one in tasks.tasks if (one == task if task else one not in apart)]
            turn = seed % VALIDATION_FOLDS if config.split == "validation" else None
            split = self.split(turn, task)
            self._check_against_data(recipe, split)
        train = train_stage(recipe, split, {role: trial.train for role, trial in needs.items()})
        lexicons = lexicon_stage(recipe, split, train)
        learns = issubclass(recipe.method_class, LearnedMethod)
        scores = score_stage(score, split, self.data, lexicons)
        with blaming(where):
            later = tasks.stages(recipe, self.corpus, split, scores.data, lexicons)
        if (recipe.size != "tiny" if config.report is None else config.report) and not task:
            later.append(report_stage(self.data, scores))
        stages = train, lexicons, scores
        return Trial(name, base, recipe, score, turn, needs, learns, *stages, tasks, tuple(later), task)

    def _typed(self, own: Settings) -> tuple[Recipe, ScoreConfig, TasksConfig]:
        """Once for all of a variant's seeds, since checking types is most of the time that planning takes."""
        if (key := repr(own)) not in self._checked:
            settings, others = merged({"size": self.size}, self._shared_with(own), own), ("score", "needs", "grid")
            score = typed(ScoreConfig, _section(settings, "score"), "score.")
            recipe = Recipe.resolve({one: settings[one] for one in settings if one not in (*others, *TASK_KEYS)})
            self._checked[key] = recipe, score, TasksConfig.resolve(settings, recipe)
        return self._checked[key]

    def _shared_with(self, own: Settings) -> Settings:
        """A shared `model.` setting goes to the methods that have it."""
        known = self._model_keys(own)
        model = {key: value for key, value in _section(self.sweep.shared, "model").items() if key in known}
        return self.sweep.shared | {"model": model}

    def _model_keys(self, own: Settings) -> set[str]:
        method = own.get("method", self.sweep.shared.get("method", Recipe.method))
        return {setting.name for setting in fields(find_method(str(method)).Config)}

    def _check_shared_model_settings(self) -> None:
        with blaming(f"sweep {self.sweep.name}"):
            known = set().union(*(self._model_keys(own) for own in self.sweep.config.variants.values()))
            for key in flattened(_section(self.sweep.shared, "model")):
                require(key.partition(".")[0] in known, f"model.{key}: no method of this sweep has that setting.")

    def _check_against_data(self, recipe: Recipe, split: Split) -> None:
        body = recipe.body_for([take.recording for take in split.encoder_takes])
        for fold in split.folds:
            for take in fold.test:
                body.check(take.recording)
        for takes in (split.encoder_takes, *(fold.train for fold in split.folds)):
            recipe.lexicon.check_frames(sum(self._frames(body, take.recording) for take in takes))


def _tracked_frames(body: Body, recording: Recording) -> int:
    return sum(len(stretch.motion) for stretch in body.stretches(recording))


def _section(settings: Settings, key: str) -> Settings:
    if not isinstance(section := settings.get(key, {}), dict):
        raise ActonError(f"{key}: expected a section, as in {key}.name=value.")
    return section
