"""One trial's stages, from training to its report, into its MLflow run."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean

import torch

from acton.corpora.corpus import Take
from acton.errors import ActonError
from acton.evaluation.protocols import Fold, Split
from acton.evaluation.scoring import mean_over_folds, score_fold
from acton.files import write_text
from acton.fitting import begin_fit
from acton.lexicon.channel import Channel
from acton.lexicon.transcript import segment_table
from acton.methods.base import Method
from acton.model_folder import LEXICONS, read_lexicons, write_lexicons, write_model
from acton.motion.parts import WHOLE_BODY
from acton.motion.recording import Recording
from acton.spreadsheets import to_csv
from acton.tokenizer import Tokenizer
from acton.training.checkpoint import load_weights, save_weights
from acton.training.loop import Trainer
from acton_platform.sweep.search_space import SearchConfig
from acton_platform.sweep.stage_cache import fetch_stage, store_stage
from acton_platform.sweep.stages import Stage
from acton_platform.sweep.tasks.base import Job
from acton_platform.sweep.training import RecordedTraining, checkpoint_folder, loss_metric
from acton_platform.sweep.trial import Trial
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.inputs import log_uses
from acton_platform.tracking.logged_model import log_model
from acton_platform.tracking.run_store import RunRecord
from acton_platform.tracking.scores import FILE, Scores, load_scores, log_scores

WEIGHTS = "checkpoint/weights.safetensors"
TOKENIZER, ENCODER = "tokenizer", "encoder"
Tokenizers = tuple[Tokenizer, dict[Fold, Tokenizer]]


@dataclass
class TrialRun:
    trial: Trial
    record: RunRecord
    trial_data: TrialData
    device: torch.device
    scratch: Path
    checkpoint_seconds: float
    search: SearchConfig | None
    report: Callable[[dict[str, float | str]], None]
    """To Tune. It does not return if the trial is to stop."""

    @property
    def split(self) -> Split:
        return self.trial_data.split

    def run(self) -> None:
        log_uses(self.record, self._corpus_uses())
        trial, method, tokenizer, scores = self.trial, self._method(), None, {}
        if trial.lexicons and trial.scores:
            tokenizer, by_fold = self._tokenizers(trial.lexicons, method)
            log_model(self.record, self.scratch / "lexicons" / TOKENIZER)
            scores = self._scored(trial.scores, "", partial(self._score, by_fold))
        else:
            self._store_without_lexicons(method)
        for task, stage in trial.tasks.items():
            train = partial(self._train_for, stage)
            job = Job(trial.recipe, self.trial_data, method, self.device, train, tokenizer, scores)
            self._scored(stage, stage.kind, partial(task.run, job))
            if task.trains:
                self.record.remove(checkpoint_folder(stage))

    def _corpus_uses(self) -> dict[str, str]:
        data = self.trial.data
        scored = [corpus for _, corpus in data.task_corpora] + [data.corpus] * self.trial.reads_sweep_data
        return dict.fromkeys(scored, "evaluation") | {data.encoder_corpus: "training"}

    def _method(self) -> Method:
        stage, folder = self.trial.train, self.scratch / "train"
        if found := self._fetch_method(self.trial, folder):
            method, holder = found
            if holder.id != self.record.id:
                self._copy_loss(stage, holder)
                self.record.log({"acton.trained_in": holder.id})
                store_stage(self.record, stage, folder)
            return method
        self._progress(stage, 0)
        method, trainer = begin_fit(self.trial.recipe, self.trial_data.encoder_takes, self.device, self._needs())
        if trainer:
            self._train(method, self._resumed(stage, trainer))
        save_weights(method, folder / WEIGHTS)
        store_stage(self.record, stage, folder)
        if trainer:
            self.record.remove(checkpoint_folder(stage))
        return method

    def _copy_loss(self, stage: Stage, holder: RunRecord) -> None:
        metric = loss_metric(stage)
        if metric in holder.run.data.metrics:
            self.record.log(metrics=[(metric, step, loss) for step, loss in holder.history(metric).items()])

    def _resumed(self, stage: Stage, trainer: Trainer) -> RecordedTraining:
        training = RecordedTraining(trainer, stage, self.record, self.scratch, self.checkpoint_seconds)
        training.resume()
        return training

    def _progress(self, stage: Stage, share: float) -> None:
        """0 says that the stage begins, and is not fetched."""
        self.report({"stage": stage.key, "progress": share})

    def _train_for(self, stage: Stage, trainer: Trainer) -> None:
        self._resumed(stage, trainer).run(partial(self._progress, stage))

    def _train(self, method: Method, training: RecordedTraining) -> None:
        search, on_progress = self.search, partial(self._progress, training.stage)
        for step, budget in (
            search.asha.budgets(self.trial.recipe.train.steps).items() if search and search.asha else ()
        ):
            if search and step >= training.trainer.step:
                training.run(on_progress, step)
                training.checkpoint()  # so that a stopped trial can be taken further by a later sweep
                score = self._score_so_far(method, search.metric)
                self.record.log(metrics=[(f"by_step/{search.metric}", step, score)])
                self.report({"budget": budget, "score": score})
        training.run(on_progress)

    def _score_so_far(self, method: Method, metric: str) -> float:
        by_fold = {}
        for fold in self.split.folds:
            tokenizer = Tokenizer.from_method(self.trial.recipe, method, _recordings(fold.train), self.device)
            by_fold[fold] = score_fold(tokenizer, fold, self.trial.score)[0]
        if metric not in (scores := mean_over_folds(by_fold)):
            raise ActonError(f"search.metric={metric}: this corpus gives only {', '.join(scores)}.")
        return fmean(scores[metric].values())

    def _needs(self) -> dict[str, Method]:
        methods = {}
        for index, (role, needed) in enumerate(self.trial.needs.items()):
            if not (found := self._fetch_method(needed, self.scratch / f"needs{index}")):
                raise ActonError(f"it needs {needed.name}, which did not finish training.")
            methods[role] = found[0]
        return methods

    def _fetch_method(self, trial: Trial, folder: Path) -> tuple[Method, RunRecord] | None:
        def read(folder: Path) -> Method:
            method = trial.recipe.new_method(trial.body, self.device)
            load_weights(method, folder / WEIGHTS)
            return method

        return fetch_stage(self.record.run_store, trial.train, [WEIGHTS], folder, read)

    def _store_without_lexicons(self, method: Method) -> None:
        """In a saved tokenizer's form, for the commands that need only an encoder."""
        folder = self.scratch / "without_lexicons"
        write_model(folder / ENCODER, replace(self.trial.recipe, parts=None), {WHOLE_BODY: Channel(method)}, None)
        write_text(folder / "config.json", json.dumps(self.trial.settings, indent=1))
        self.record.upload(folder)

    def _tokenizers(self, stage: Stage, method: Method) -> Tokenizers:
        """The run's tokenizer has lexicons of the sweep's training motion. Other folds' are stored beside it.

        Folds are scored on the whole body alone.
        """
        recipe, folder = self.trial.recipe, self.scratch / "lexicons"
        files = {
            fold: f"{TOKENIZER if fold.train == self.split.encoder_takes else f'folds/{fold.name}'}/{LEXICONS}"
            for fold in self.split.folds
        }

        def read(folder: Path) -> Tokenizers:
            stored = Tokenizer.load(folder / TOKENIZER, str(self.device) if recipe.parts else "cpu")
            whole = replace(stored, recipe=recipe, encoder=method, place=self.device)
            return whole, {fold: replace(whole, lexicons=read_lexicons(folder / file)) for fold, file in files.items()}

        artifacts = list({TOKENIZER, *(file.partition("/")[0] for file in files.values())})
        if found := fetch_stage(self.record.run_store, stage, artifacts, folder, read):
            fetched, holder = found
            if holder.id != self.record.id:
                store_stage(self.record, stage, folder)
            return fetched
        self._progress(stage, 0)
        whole = Tokenizer.from_takes(recipe, method, self.split.encoder_takes, self.device)
        whole.save(folder / TOKENIZER)
        tokenizers = dict.fromkeys(files, whole)
        for fold, file in files.items():
            if not (folder / file).exists():
                own = Tokenizer.from_method(recipe, method, _recordings(fold.train), self.device)
                tokenizers[fold] = replace(whole, lexicons=own.lexicons)
                write_lexicons(folder / file, {WHOLE_BODY: tokenizers[fold].channel()})
        store_stage(self.record, stage, folder)
        return whole, tokenizers

    def _scored(self, stage: Stage, subfolder: str, compute: Callable[[Path], Scores]) -> Scores:
        """A stage whose result is scores and files. Those of the tokens lie at the top of the run."""
        folder = self.scratch / stage.kind
        artifacts = [subfolder] if subfolder else [FILE, "tokens", "split.json"]
        found = fetch_stage(
            self.record.run_store, stage, artifacts, folder, lambda at: load_scores(at / subfolder / FILE)
        )
        if found and found[1].id == self.record.id:
            return found[0]
        if found:
            self._copy_loss(stage, found[1])
        else:
            self._progress(stage, 0)
        scores = found[0] if found else compute(folder / subfolder)
        if not subfolder:
            write_text(folder / "config.json", json.dumps(self.trial.settings, indent=1))
        log_scores(self.record, scores, folder / subfolder)
        store_stage(self.record, stage, folder)
        return scores

    def _score(self, tokenizers: dict[Fold, Tokenizer], folder: Path) -> Scores:
        by_fold = {}
        for fold, tokenizer in tokenizers.items():
            by_fold[fold], transcripts = score_fold(tokenizer, fold, self.trial.score)
            tokens = folder / "tokens" / (fold.name if len(tokenizers) > 1 else "")
            for size, of_size in transcripts.items():
                write_text(tokens / f"k{size:03}.csv", to_csv(segment_table(of_size)))
        write_text(folder / "split.json", json.dumps(self.split.names(), indent=1))
        return mean_over_folds(by_fold)


def _recordings(takes: tuple[Take, ...]) -> list[Recording]:
    return [take.recording for take in takes]
