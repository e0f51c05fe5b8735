"""A sweep's `search` section, and drawing samples from it."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from acton.settings import Settings, require


@dataclass(kw_only=True)
class Dimension:
    """A range, of whole numbers if `integer`; or `choices`."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    integer: bool = False
    choices: list[Any] = field(default_factory=list)


@dataclass(kw_only=True)
class AshaConfig:
    """Trials are scored after 1/reduction^rungs, ..., 1/reduction of their steps, and the best 1/reduction go on."""

    rungs: int = 2
    """How many times a sample is scored before its training ends."""
    reduction: int = 3
    """At each rung, the best one in this many go on, for this many times as long."""

    def __post_init__(self) -> None:
        require(self.rungs >= 1 and self.reduction >= 2, "search.asha needs rungs from 1 and a reduction from 2.")

    def budgets(self, steps: int) -> dict[int, int]:
        """The step of each rung -> its budget, in units of the first rung's."""
        budgets = [self.reduction**rung for rung in range(self.rungs)]
        return {max(steps * budget // self.reduction**self.rungs, 1): budget for budget in budgets}


@dataclass(kw_only=True)
class SearchConfig:
    variant: str
    """The variant whose settings are varied."""
    space: dict[str, Dimension]
    """A range or choices for each dotted setting, such as model.augment.speed."""
    samples: int = 20
    """The number of samples. Raising it adds to a search that has run."""
    sampler: Literal["random", "optuna"] = "random"
    """random, or optuna for TPE, in which each sample depends on the scores so far."""
    seed: int = 0
    """The sampler's seed."""
    metric: str = "transfer"
    """The metric by which samples are ranked."""
    mode: Literal["max", "min"] = "max"
    """max, or min for a metric such as f2."""
    asha: AshaConfig | None = None
    """Stops poor samples early, with the keys below."""
    correlate: list[str] = field(default_factory=list)
    """The metrics whose Pearson, Spearman and Kendall correlations over the samples make a table."""

    def __post_init__(self) -> None:
        require(self.space and self.samples >= 1, "search needs a space and at least one sample.")
        for name, one in self.space.items():
            is_range = one.low is not None and one.high is not None and one.low < one.high
            require(is_range != bool(one.choices), f"search.space.{name}: give either choices, or low below high.")
            require(not one.log or (one.low or 0) > 0, f"search.space.{name}: a log range must start above 0.")

    def corners(self) -> list[Settings]:
        """Each dimension's extremes or choices, to be checked before anything runs."""
        return [
            {name: int(value or 0) if one.integer else value}
            for name, one in self.space.items()
            for value in one.choices or (one.low, one.high)
        ]

    def draw(self, number: int, history: Sequence[tuple[Settings, float | None]] = ()) -> Settings:
        """Sample `number`. `history` has earlier samples with their scores: None for one stopped early or failed."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        seed, space = (self.seed * 100_003 + number) % 2**32, self._distributions()
        adaptive = optuna.samplers.TPESampler(seed=seed, n_startup_trials=min(10, max(self.samples // 3, 2)))
        sampler = adaptive if self.sampler == "optuna" else optuna.samplers.RandomSampler(seed)
        study = optuna.create_study(sampler=sampler, direction="maximize" if self.mode == "max" else "minimize")
        for settings, score in history:
            state = optuna.trial.TrialState.PRUNED if score is None else optuna.trial.TrialState.COMPLETE
            params = {
                name: json.dumps(value) if self.space[name].choices else value for name, value in settings.items()
            }
            study.add_trial(optuna.trial.create_trial(params=params, distributions=space, value=score, state=state))
        drawn = study.ask(space).params
        return {name: json.loads(drawn[name]) if one.choices else drawn[name] for name, one in self.space.items()}

    def _distributions(self) -> dict[str, Any]:
        from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

        def distribution(one: Dimension) -> Any:
            if one.low is None or one.high is None:
                return CategoricalDistribution([json.dumps(choice) for choice in one.choices])  # a choice may be a list
            if one.integer:
                return IntDistribution(int(one.low), int(one.high), log=one.log)
            return FloatDistribution(one.low, one.high, log=one.log)

        return {name: distribution(one) for name, one in self.space.items()}


def described(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key}={value:.4g}" if isinstance(value, float) else f"{key}={value}" for key, value in settings.items()
    )
