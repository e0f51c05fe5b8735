"""One trial's stages, from training to its report, into its MLflow run."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

import torch

from acton.corpora.corpus import Corpus, Take
from acton.errors import ActonError
from acton.evaluation.protocols import Fold, Split, split_corpus
from acton.evaluation.scoring import mean_over_folds, score_fold
from acton.files import write_text
from acton.fitting import begin_fit
from acton.lexicon.transcript import segment_table
from acton.methods.base import Method
from acton.model_folder import LEXICONS, read_lexicons, write_lexicons
from acton.motion.recording import Recording
from acton.spreadsheets import to_csv
from acton.tokenizer import Tokenizer
from acton.training.checkpoint import load_weights, save_weights
from acton_platform.sweep.plan import Trial
from acton_platform.sweep.search_space import SearchConfig
from acton_platform.sweep.stage_cache import fetch_stage, store_stage
from acton_platform.sweep.stages import Stage
from acton_platform.sweep.task_runs import TaskRunner
from acton_platform.sweep.training import RecordedTraining
from acton_platform.tracking import tags
from acton_platform.tracking.ledger import Record
from acton_platform.tracking.scores import FILE, Scores, load_scores, log_scores

WEIGHTS = "checkpoint/weights.safetensors"
TOKENIZER = "tokenizer"
Tokenizers = tuple[Tokenizer, dict[Fold, Tokenizer]]


@dataclass
class TrialRun:
    trial: Trial
    record: Record
    corpus: Corpus
    device: torch.device
    scratch: Path
    checkpoint_seconds: float
    search: SearchConfig | None
    report: Callable[[dict[str, float]], None]
    """To Tune. It does not return if the trial is to stop."""

    @cached_property
    def split(self) -> Split:
        return split_corpus(self.corpus, self.trial.validation_turn, self.trial.split_task)

    def run(self) -> None:
        whole, by_fold = self._tokenizers(self._method())
        scores = self._scored(self.trial.scores, "", partial(self._score, by_fold))
        runner = TaskRunner(self.trial.tasks, whole, self.corpus, self.split.folds[0], scores)
        for stage in self.trial.later:
            self._scored(stage, stage.kind, partial(runner.run, stage.kind))

    def _method(self) -> Method:
        folder = self.scratch / "train"
        if found := self._fetch_method(self.trial, folder):
            method, holder = found
            if holder.id != self.record.id:
                self.record.log(metrics=[("loss", step, loss) for step, loss in holder.history("loss").items()])
                self.record.log({"acton.trained_in": holder.id})
                store_stage(self.record, self.trial.train, folder)
            return method
        method, trainer = begin_fit(self.trial.recipe, self.split.encoder_takes, self.device, self._needs())
        training = trainer and RecordedTraining(trainer, self.record, self.scratch, self.checkpoint_seconds)
        if training:
            self._train(training)
        save_weights(method, folder / WEIGHTS)
        store_stage(self.record, self.trial.train, folder)
        if training:
            training.discard_checkpoints()
        return method

    def _train(self, training: RecordedTraining) -> None:
        def on_progress(share: float) -> None:
            self.report({"progress": share})

        begun = {tags.TRAINING: self.trial.train.key}
        training.resume([other for other in self.record.ledger.find(begun) if other.id != self.record.id])
        self.record.log(begun)
        search = self.search
        for step, budget in (
            search.asha.budgets(self.trial.recipe.train.steps).items() if search and search.asha else ()
        ):
            if search and step >= training.trainer.step:
                training.run(on_progress, step)
                training.checkpoint()  # so that a stopped trial can be taken further by a later sweep
                score = self._score_so_far(training.trainer.method, search.metric)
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

    def _fetch_method(self, trial: Trial, folder: Path) -> tuple[Method, Record] | None:
        def read(folder: Path) -> Method:
            method = trial.recipe.new_method(trial.recipe.body_for(_recordings(self.split.encoder_takes)), self.device)
            load_weights(method, folder / WEIGHTS)
            return method

        return fetch_stage(self.record.ledger, trial.train, [WEIGHTS], folder, read)

    def _tokenizers(self, method: Method) -> Tokenizers:
        """The run's tokenizer has lexicons of the encoder's own training motion. Other folds' are stored beside it."""
        recipe, folder = self.trial.recipe, self.scratch / "lexicons"
        files = {
            fold: f"{TOKENIZER if fold.train == self.split.encoder_takes else f'folds/{fold.name}'}/{LEXICONS}"
            for fold in self.split.folds
        }

        def read(folder: Path) -> Tokenizers:
            whole = replace(Tokenizer.load(folder / TOKENIZER, "cpu"), recipe=recipe, method=method, device=self.device)
            return whole, {fold: replace(whole, lexicons=read_lexicons(folder / file)) for fold, file in files.items()}

        artifacts = list({TOKENIZER, *(file.partition("/")[0] for file in files.values())})
        if found := fetch_stage(self.record.ledger, self.trial.lexicons, artifacts, folder, read):
            fetched, holder = found
            if holder.id != self.record.id:
                store_stage(self.record, self.trial.lexicons, folder)
            return fetched
        whole = Tokenizer.from_method(recipe, method, _recordings(self.split.encoder_takes), self.device)
        whole.save(folder / TOKENIZER)
        tokenizers = dict.fromkeys(files, whole)
        for fold, file in files.items():
            if not (folder / file).exists():
                tokenizers[fold] = Tokenizer.from_method(recipe, method, _recordings(fold.train), self.device)
                write_lexicons(folder / file, tokenizers[fold].lexicons)
        store_stage(self.record, self.trial.lexicons, folder)
        return whole, tokenizers

    def _scored(self, stage: Stage, subfolder: str, compute: Callable[[Path], Scores]) -> Scores:
        """A stage whose result is scores and files. Those of the first such stage lie at the top of the run."""
        folder = self.scratch / stage.kind
        artifacts = [subfolder] if subfolder else [FILE, "tokens", "split.json"]
        found = fetch_stage(self.record.ledger, stage, artifacts, folder, lambda at: load_scores(at / subfolder / FILE))
        if found and found[1].id == self.record.id:
            return found[0]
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
