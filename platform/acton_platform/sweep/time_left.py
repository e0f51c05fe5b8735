"""A sweep's time left, from what each kind of stage has cost in it so far."""

import heapq
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from acton_platform.progress import ProgressDisplay
from acton_platform.sweep.schedule import Schedule
from acton_platform.sweep.stages import Stage
from acton_platform.sweep.trial import Trial

SHOW_EVERY_SECONDS = 1.0


@dataclass
class _Timing:
    """Of a stage that a worker has begun."""

    trial: Trial
    stage: Stage
    began: float
    first: tuple[float, float] | None = None
    last: tuple[float, float] | None = None
    """Times and shares of a training's reports. The first leaves out start-up, and what was done before a resume."""
    ended: float | None = None

    @property
    def cost(self) -> float | None:
        """Seconds for the whole stage, once they are known."""
        spent = None if self.ended is None else self.ended - self.began
        if self.first and self.last and self.last[1] > self.first[1]:
            return max((self.last[0] - self.first[0]) / (self.last[1] - self.first[1]), spent or 0)
        return spent

    def left(self, cost: float, now: float) -> float:
        since, share = self.last or (self.began, 0)
        return max(cost * (1 - share) - (now - since), 0)


class Forecast:
    """A stage is expected to cost what the most similar ones did. Times are in seconds, on any one clock."""

    def __init__(self, is_stored: Callable[[Stage], bool], with_gpus: bool) -> None:
        self._is_stored, self._with_gpus = is_stored, with_gpus
        self._timings: dict[str, _Timing] = {}
        self._running: dict[Trial, _Timing] = {}
        self._ended: set[Trial] = set()
        self._to_run: dict[Trial, list[Stage]] = {}
        self._planned: set[str] = set()
        self._workers = Counter[bool]()
        """The most trials that have run at once, with a GPU and without."""

    def plan(self, trials: Sequence[Trial]) -> None:
        """In the order that they start. A stage that several share counts once."""
        for trial in (trial for trial in trials if trial not in self._to_run):
            stages = [one for one in trial.stages if one.key not in self._planned and not self._is_stored(one)]
            self._to_run[trial] = stages
            self._planned |= {stage.key for stage in stages}

    def advance(self, trial: Trial, stage_key: str, share: float, now: float) -> None:
        """A share of 0 begins a stage, and ends the trial's last one."""
        if not share or trial not in self._running:
            if (last := self._running.get(trial)) and last.stage.key != stage_key:
                last.ended = now
            stage = next(stage for stage in trial.stages if stage.key == stage_key)
            self._running[trial] = self._timings[stage_key] = _Timing(trial, stage, now)
            self._workers |= Counter(map(self._has_gpu, self._running))
        if share:
            timing = self._running[trial]
            timing.first, timing.last = timing.first or (now, share), (now, share)

    def end(self, trial: Trial, finished: bool, now: float) -> None:
        """A stage that failed or was stopped took less than its cost."""
        self._ended.add(trial)
        if (last := self._running.pop(trial, None)) and finished:
            last.ended = now

    def share_done(self, undrawn: int = 0) -> float:
        """Of the stages, each counted alike, so that it does not fall as costs become known."""
        shares = [
            1.0 if trial in self._ended else self._share(stage)
            for trial, stages in self._to_run.items()
            for stage in stages
        ]
        return fmean(shares or [0]) * len(self._to_run) / (len(self._to_run) + undrawn or 1)

    def seconds_left(self, now: float, undrawn: int = 0) -> tuple[float, bool]:
        """And whether every kind of stage has been timed; until then it is a lower bound.

        `undrawn` trials are taken to be like the last that was planned.
        """
        timed, under_way = defaultdict(list), defaultdict(list)
        for timing in self._timings.values():
            for kind in _kinds(timing.trial, timing.stage):
                if timing.cost is not None:
                    timed[kind].append(timing.cost / _units(timing.trial, timing.stage))
                elif timing.trial in self._running:
                    under_way[kind].append((now - timing.began) / _units(timing.trial, timing.stage))
        costs, all_timed = {kind: fmean(each) for kind, each in timed.items()}, True

        def cost(trial: Trial, stage: Stage) -> float:
            nonlocal all_timed
            kinds, is_fit = list(_kinds(trial, stage)), stage.kind == "train" and stage not in trial.trainings
            if is_fit:  # another method's may do nothing at all; like lexicons, it reads the training motion once
                kinds[-1] = ("lexicons", False)
            if known := next((kind for kind in kinds if kind in costs), None):
                return costs[known] * _units(trial, stage)
            all_timed &= is_fit
            return max(under_way[kinds[-1]], default=0) * _units(trial, stage)

        def left(trial: Trial, stage: Stage) -> float:
            if not (timing := self._timings.get(stage.key)):
                return cost(trial, stage)
            return 0 if timing.ended is not None else timing.left(timing.cost or cost(trial, stage), now)

        trials = sorted(self._to_run.keys() - self._ended, key=self._start_order())
        work = [(trial, sum(left(trial, stage) for stage in self._to_run[trial])) for trial in trials]
        if undrawn and (last := next(reversed(self._to_run), None)):
            work += [(last, sum(cost(last, stage) for stage in last.stages))] * undrawn
        free_at = {has_gpu: [0.0] * max(self._workers[has_gpu], 1) for has_gpu in (False, True)}
        for trial, seconds in work:
            workers = free_at[self._has_gpu(trial)]
            heapq.heapreplace(workers, workers[0] + seconds)
        return max(map(max, free_at.values())), all_timed

    def _start_order(self) -> Callable[[Trial], tuple[bool, int]]:
        places = {trial: place for place, trial in enumerate(self._to_run)}
        return lambda trial: (trial not in self._running, places[trial])

    def _share(self, stage: Stage) -> float:
        if not (timing := self._timings.get(stage.key)):
            return 0
        return 1 if timing.ended is not None else timing.last[1] if timing.last else 0

    def _has_gpu(self, trial: Trial) -> bool:
        return self._with_gpus and trial.takes_gpu


def _kinds(trial: Trial, stage: Stage) -> Iterator[Hashable]:
    """From the most specific to the most general."""
    kind = stage.kind, stage in trial.trainings
    yield from ((kind, "variant", trial.variant), (kind, "method", trial.recipe.method), kind)


def _units(trial: Trial, stage: Stage) -> int:
    return trial.recipe.train.steps if stage.kind == "train" and stage in trial.trainings else 1


class SweepProgress:
    """Shows a schedule's forecast as its trials report."""

    def __init__(self, schedule: Schedule, display: ProgressDisplay, with_gpus: bool, seeds: int) -> None:
        self.schedule, self.display, self.seeds = schedule, display, seeds
        self._forecast, self._shown = Forecast(schedule.is_stored, with_gpus), 0.0
        self._forecast.plan(schedule.waiting)

    def advance(self, trial: Trial, stage_key: str, share: float) -> None:
        self._forecast.plan([trial])  # a search draws trials as it goes
        self._forecast.advance(trial, stage_key, share, time.monotonic())
        if not share or time.monotonic() > self._shown + SHOW_EVERY_SECONDS:
            self._show(trial)

    def end(self, trial: Trial, finished: bool, said: str) -> None:
        self._forecast.end(trial, finished, time.monotonic())
        self.display.say(f"{trial.name}: {said}")
        self._show(trial)

    def _show(self, latest: Trial) -> None:
        self._forecast.plan(self.schedule.waiting)
        self._shown, undrawn = time.monotonic(), self.schedule.undrawn * self.seeds
        seconds, all_timed = self._forecast.seconds_left(self._shown, undrawn)
        self.display.show(self._forecast.share_done(undrawn), in_words(seconds, all_timed, bool(latest.stopping_key)))


def in_words(seconds: float, all_timed: bool, may_stop_early: bool = False) -> str:
    """No more exact than it is."""
    if not all_timed and (may_stop_early or seconds < 10):
        return ""
    hours, minutes = divmod(round(seconds / 60), 60)
    amount = f"{hours} h {minutes:02} min" if hours else f"{minutes} min"
    if seconds < 95:
        amount = f"{max(round(seconds / 10), 1) * 10} s"
    return f"{'up to' if may_stop_early else 'about' if all_timed else 'at least'} {amount} left"
