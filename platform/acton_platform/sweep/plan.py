"""A sweep's trials, each checked against the data before anything starts."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cache

from acton.corpora.corpus import Corpus
from acton.errors import ActonError, blaming
from acton.evaluation.protocols import VALIDATION_FOLDS, Split, split_corpus
from acton.evaluation.scoring import ScoreConfig
from acton.methods.base import LearnedMethod
from acton.methods.registry import find_method
from acton.motion.body import Body
from acton.motion.recording import Recording
from acton.recipe import Recipe
from acton.settings import Settings, flattened, merged, nested, require, typed
from acton_platform.sweep.config import Sweep
from acton_platform.sweep.stages import Stage, lexicon_stage, score_stage, train_stage


@dataclass(frozen=True, eq=False)
class Trial:
    """One variant at one seed: one Tune trial, and one MLflow run."""

    variant: str
    recipe: Recipe
    score: ScoreConfig
    validation_turn: int | None
    needs: Mapping[str, "Trial"]
    """By role, the trials whose fitted methods this one's method is given."""
    learns: bool
    train: Stage
    lexicons: Stage
    scores: Stage

    @property
    def key(self) -> str:
        return self.scores.key

    @property
    def name(self) -> str:
        return f"{self.variant} seed {self.recipe.seed}"

    @property
    def settings(self) -> Settings:
        settings = self.recipe.as_settings() | {"score": asdict(self.score)}
        if not self.learns:
            del settings["train"]
        return settings | {"needs": {role: trial.variant for role, trial in self.needs.items()}}


class Planner:
    def __init__(self, sweep: Sweep, corpus: Corpus, size: str) -> None:
        self.sweep, self.corpus, self.size = sweep, corpus, size
        self.data = corpus.fingerprint
        self.split = cache(lambda turn: split_corpus(corpus, turn))
        self._frames = cache(_tracked_frames)

    def trials(self) -> list[Trial]:
        """Those that `only` names, and whatever they need."""
        config = self.sweep.config
        self._check_shared_model_settings()
        planned: dict[tuple[str, int], Trial] = {}

        def plan(name: str, seed: int, waiting: tuple[str, ...] = ()) -> Trial:
            require(name in config.variants, f"needs: there is no variant {name}.")
            require(name not in waiting, f"needs: {name} waits for itself.")
            if (name, seed) not in planned:
                settings = nested(config.variants[name])
                wanted = settings.pop("needs", {})
                require(isinstance(wanted, dict), f"variants.{name}.needs: expected {{role: variant}}.")
                needs = {role: plan(other, seed, (*waiting, name)) for role, other in wanted.items()}
                with blaming(f"sweep {self.sweep.name}, variant {name}"):
                    planned[name, seed] = self.trial(name, settings, seed, needs)
            return planned[name, seed]

        for name in config.only or config.variants:
            for seed in config.seeds:
                plan(name, seed)
        return list(planned.values())

    def trial(self, variant: str, own: Settings, seed: int, needs: Mapping[str, Trial]) -> Trial:
        require("seed" not in own, "seed: set the sweep's seeds instead.")
        settings = merged({"size": self.size, "seed": seed}, self._shared_with(own), own)
        score = typed(ScoreConfig, _section(settings, "score"), "score.")
        recipe = Recipe.resolve({key: value for key, value in settings.items() if key != "score"})
        turn = seed % VALIDATION_FOLDS if self.sweep.config.split == "validation" else None
        split = self.split(turn)
        self._check_against_data(recipe, split)
        train = train_stage(recipe, split, {role: trial.train for role, trial in needs.items()})
        lexicons = lexicon_stage(recipe, split, train)
        learns = issubclass(recipe.method_class, LearnedMethod)
        scores = score_stage(score, split, self.data, lexicons)
        return Trial(variant, recipe, score, turn, needs, learns, train, lexicons, scores)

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
