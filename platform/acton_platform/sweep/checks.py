"""Refusing, before anything starts, what does not suit its data, the variants that it needs or its table."""

from collections.abc import Mapping, Sequence
from functools import cache

import torch

from acton.corpora.corpus import Take
from acton.methods.base import Method
from acton.methods.registry import find_method
from acton.motion.body import Body
from acton.motion.recording import Recording
from acton.recipe import Recipe
from acton.settings import flattened, require
from acton_platform.sweep.config import TableConfig
from acton_platform.sweep.trial import Trial
from acton_platform.sweep.trial_data import TrialData


class DataChecks:
    def __init__(self) -> None:
        self._frames = cache(_tracked_frames)

    def checked_body(self, recipe: Recipe, trial_data: TrialData, tokens: bool, reads_sweep_data: bool) -> Body:
        """The body comes from the encoder's own takes, and has to suit those that it is used on."""
        body = recipe.body_for([take.recording for take in trial_data.encoder_takes])
        _check_training_dims(recipe, body, trial_data)
        split = trial_data.split
        used: list[Sequence[Take]] = [trial_data.held_out]
        if reads_sweep_data:
            used += [takes for fold in split.folds for takes in (fold.train, fold.test)]
        for take in (take for takes in used for take in takes):
            body.check(take.recording)
        for takes in (split.encoder_takes, *(fold.train for fold in split.folds)) if tokens else ():
            recipe.lexicon.sizes_for(sum(self._frames(body, take.recording) for take in takes), body.rate)
        return body


def check_needs(recipe: Recipe, body: Body, needs: Mapping[str, Trial]) -> None:
    """A role that the method does not ask for is passed on unchecked: a user's own method may want anything."""
    for role, method in recipe.method_class.needs(recipe.model_config).items():
        require(role in needs, f"it needs a {role}; add a variant with method={method}, and needs.{role}=ITS_NAME.")
        other = needs[role]
        require(
            issubclass(other.recipe.method_class, find_method(method)),
            f"needs.{role}: expected a variant with method={method}, and {other.variant} is {other.recipe.method}.",
        )
        require(
            other.body.dims == body.dims,
            f"it is {body.dims}D, but its {role}, {other.variant}, is {other.body.dims}D; dims=2 makes both 2D.",
        )
        require(
            other.body.skeleton == body.skeleton,
            f"it has other joints than its {role}, {other.variant}; give both body=core.",
        )


def check_tables(tables: Mapping[str, TableConfig], trials: Sequence[Trial]) -> None:
    for name, table in tables.items():
        if table.columns and (shown := [trial for trial in trials if trial.base in table.rows or not table.rows]):
            known = any(table.columns in flattened(trial.settings) for trial in shown)
            require(known, f"tables.{name}.columns: none of its rows has the setting {table.columns}.")


def _check_training_dims(recipe: Recipe, body: Body, trial_data: TrialData) -> None:
    if recipe.method_class.training_body is Method.training_body:
        return  # spares building a large network
    trained = recipe.new_method(body, torch.device("cpu")).training_body
    require(
        any(trained.has_depth_for(take.recording) for take in trial_data.encoder_takes),
        f"method={recipe.method} trains on {trained.dims}D motion, and {trial_data.encoder_corpus.name} is 2D;"
        " give this variant encoder_data=A_3D_CORPUS, such as synthetic.",
    )


def _tracked_frames(body: Body, recording: Recording) -> int:
    return sum(len(stretch.motion) for stretch in body.stretches(recording))
