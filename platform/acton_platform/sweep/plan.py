"""A sweep's trials, each checked against the data before anything starts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache

from acton.corpora.corpus import Corpus
from acton.corpora.holdout import VALIDATION_FOLDS
from acton.errors import error_context
from acton.evaluation.protocols import TASK_PROTOCOLS, Split
from acton.recipe import Recipe
from acton.settings import Settings, require
from acton_platform.sweep.checks import DataChecks, check_needs, check_tables
from acton_platform.sweep.config import Sweep, look_for_methods_in
from acton_platform.sweep.search_space import described
from acton_platform.sweep.stages import Stage, digest, lexicon_stage, score_stage, train_stage
from acton_platform.sweep.tasks.base import Task
from acton_platform.sweep.tasks.report import Report
from acton_platform.sweep.trial import Trial
from acton_platform.sweep.trial_data import DataChoice, TrialData, pooled
from acton_platform.sweep.variants import Variant, Variants
from acton_platform.tracking.corpora import open_data


class Planner:
    def __init__(self, sweep: Sweep, corpus: Corpus, size: str, precision: str = "float32") -> None:
        """`precision` is what `auto` stands for."""
        look_for_methods_in(sweep.method_folders)
        self.sweep, self.corpus, self.size, self.precision = sweep, corpus, size, precision
        self.data = corpus.fingerprint
        self.corpora = {self.data: corpus}
        """By fingerprint: the sweep's, and those that encoders train on or tasks read."""
        self.fingerprints = {sweep.config.data: self.data}
        """Of those corpora, by the names that the sweep gives them."""
        self.trial_data = cache(self._trial_data)
        self._variants, self._checks = Variants(sweep, size), DataChecks()
        self._planned: dict[tuple[str, int, str], Trial] = {}
        self._pools: dict[tuple[str, ...], str] = {}

    @property
    def title(self) -> str:
        return f"{self.sweep.name} on {display_name(self.corpus)}, size {self.size}"

    def trials(self) -> list[Trial]:
        """Those that `only` names, whatever they need, and a random search's samples."""
        config, search = self.sweep.config, self.sweep.config.search
        self._variants.check_shared_model_settings()
        for base in config.only or config.variants:
            for point in self._variants.grid(base):
                name = f"{base} [{described(point)}]" if point else base
                for seed in config.seeds:
                    for task in ["", *self._tasks_with_own_split(self._variants.resolve(name, base, point))]:
                        self._plan(name, base, point, seed, task)
        if search:
            for corner in search.corners():
                trial = self._trial(search.variant, search.variant, corner, config.seeds[0], "", ())
                with error_context(self._variants.where(search.variant)):
                    require(trial.scores or not search.asha, "search.asha scores tokens, and tokens is false.")
            for number in range(search.samples if search.sampler == "random" else 0):
                self.sample_trials(number, search.draw(number))
        trials = list(self._planned.values())
        with error_context(f"sweep {self.sweep.name}"):
            check_tables(config.tables, trials)
        return trials

    def sample_trials(self, number: int, sample: Settings) -> list[Trial]:
        search = self.sweep.config.search
        assert search
        name, trials = f"{search.variant} #{number + 1}", []
        apart = self._tasks_with_own_split(self._variants.resolve(name, search.variant, sample))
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
        return digest(self.sweep.name, self.data, [(trial.variant, trial.key) for trial in trials], searching)

    def scored_on(self, trial: Trial) -> tuple[str, Split]:
        """A corpus's fingerprint, and its split."""
        trial_data = self.trial_data(trial.data)
        if trial.reads_sweep_data:
            return self.data, trial_data.split
        return trial.data.encoder_corpus, trial_data.encoder_split or Split(trial_data.encoder_takes, (), "not scored")

    def _tasks_with_own_split(self, variant: Variant) -> list[str]:
        return [task.name for task in variant.tasks if (self.corpus.protocol, task.name) in TASK_PROTOCOLS]

    def _plan(
        self, name: str, base: str, changes: Settings, seed: int, task: str, waiting: tuple[str, ...] = ()
    ) -> Trial:
        if (name, seed, task) not in self._planned:
            self._planned[name, seed, task] = self._trial(name, base, changes, seed, task, waiting)
        return self._planned[name, seed, task]

    def _trial(self, name: str, base: str, changes: Settings, seed: int, task: str, waiting: tuple[str, ...]) -> Trial:
        variant, where = self._variants.resolve(name, base, changes), self._variants.where(name)
        with error_context(where):
            for other in variant.needs.values():
                require(other not in (*waiting, base), f"needs: {other} waits for itself.")
        needs = {role: self._plan(one, one, {}, seed, task, (*waiting, base)) for role, one in variant.needs.items()}
        recipe, tokens, tasks = replace(variant.recipe, seed=seed), variant.config.tokens, self._tasks(variant, task)
        reads_data = tokens or not all(one.on_encoder_data for one in tasks)
        with error_context(where):
            trial_data = self.trial_data(self._data_choice(variant, seed, task))
            body = self._checks.checked_body(recipe, trial_data, tokens, reads_data)
            check_needs(recipe, body, needs)
            for one in tasks:
                one.check(recipe, trial_data)
        train = train_stage(recipe, trial_data.encoder_takes, {role: trial.train for role, trial in needs.items()})
        train = train.rounding_in(self.precision)
        lexicons = lexicon_stage(recipe, trial_data.split, train).rounding_in(self.precision) if tokens else None
        scores = score_stage(variant.config.score, trial_data.scored_key, lexicons) if lexicons else None
        earlier = {stage.kind: stage for stage in (train, lexicons, scores) if stage}
        data, corpus = trial_data.choice, trial_data.encoder_corpus
        return Trial(
            variant=name,
            base=base,
            changes=changes,
            recipe=recipe,
            score=variant.config.score,
            data=data,
            encoder_data=f"{corpus.name} ({data.encoder_corpus[:8]})" if data.has_own_corpus and reads_data else "",
            body=body,
            precision=self.precision,
            needs=needs,
            train=train,
            lexicons=lexicons,
            scores=scores,
            tasks={one: _task_stage(one, recipe, trial_data, earlier).rounding_in(self.precision) for one in tasks},
            reads_sweep_data=reads_data or not data.has_own_corpus,
        )

    def _tasks(self, variant: Variant, split_task: str) -> list[Task]:
        apart, report = self._tasks_with_own_split(variant), self.sweep.config.report
        named = [one for one in variant.tasks if (one.name == split_task if split_task else one.name not in apart)]
        tasks = [part for task in named for part in (task, *task.companions())]
        reports = variant.recipe.size != "tiny" if report is None else report
        return [*tasks, Report(None)] if reports and variant.config.tokens and not split_task else tasks

    def _data_choice(self, variant: Variant, seed: int, split_task: str) -> DataChoice:
        config = self.sweep.config
        own = self._pooled(tuple(self._opened("encoder_data", name) for name in variant.config.encoder_data))
        further = tuple((name, self._opened(task.name, name)) for task in variant.tasks for name in task.corpus_names)
        holds_out = own != self.data and any(task.on_encoder_data for task in variant.tasks)
        turn = seed % VALIDATION_FOLDS if config.split == "validation" else None
        return DataChoice(self.data, own, turn, split_task, holds_out, further)

    def _opened(self, setting: str, name: str) -> str:
        """A corpus's fingerprint."""
        if name not in self.fingerprints:
            with error_context(setting):
                corpus = open_data(self.sweep.config.stored_data.get(name, name), self.sweep.config.tracking_uri)
            self.fingerprints[name] = corpus.fingerprint
            self.corpora.setdefault(corpus.fingerprint, corpus)
        return self.fingerprints[name]

    def _pooled(self, fingerprints: tuple[str, ...]) -> str:
        """The fingerprint of one corpus that has the training takes of all these; for none, the sweep's."""
        if len(fingerprints) < 2:
            return fingerprints[0] if fingerprints else self.data
        if fingerprints not in self._pools:
            pool = pooled([self.corpora[fingerprint] for fingerprint in fingerprints])
            self._pools[fingerprints] = pool.fingerprint
            self.corpora[self._pools[fingerprints]] = pool
        return self._pools[fingerprints]

    def _trial_data(self, choice: DataChoice) -> TrialData:
        return choice.trial_data(self.corpora.__getitem__)


def display_name(corpus: Corpus) -> str:
    return "the synthetic corpus" if corpus.synthetic else corpus.name


def _task_stage(task: Task, recipe: Recipe, trial_data: TrialData, earlier: Mapping[str, Stage]) -> Stage:
    data = trial_data.held_out_key if task.on_encoder_data else trial_data.scored_key
    if task.corpus_names:
        data = digest(data, [dict(trial_data.choice.task_corpora)[name] for name in task.corpus_names])
    upstream = [earlier[task.follows]] if task.follows else []
    return Stage.of(task.name, task.keyed(recipe), data, task.modules, *upstream)
