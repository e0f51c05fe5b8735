"""Training within a trial: the loss curve and resumable checkpoints go to its MLflow run."""

import time
from collections.abc import Callable
from pathlib import Path

from acton.errors import ActonError
from acton.training.checkpoint import load_checkpoint, save_checkpoint
from acton.training.loop import Trainer
from acton_platform.sweep.stages import Stage
from acton_platform.tracking import tags
from acton_platform.tracking.run_store import RunRecord

REPORT_SECONDS = 2.0


def loss_metric(stage: Stage) -> str:
    return "loss" if stage.kind == "train" else f"{stage.kind}/loss"


def checkpoint_folder(stage: Stage) -> str:
    """Outside the stage's own folder, which holds only what is finished."""
    return "resume" if stage.kind == "train" else f"resume_{stage.kind}"


class RecordedTraining:
    """Checkpoints alternate between two files, so that one cut off in its upload leaves the other."""

    def __init__(
        self, trainer: Trainer, stage: Stage, record: RunRecord, scratch: Path, checkpoint_seconds: float
    ) -> None:
        self.trainer, self.stage, self.record, self.checkpoint_seconds = trainer, stage, record, checkpoint_seconds
        self._metric, self._folder = loss_metric(stage), checkpoint_folder(stage)
        self.scratch = scratch / self._folder
        self._slot = 0
        self._logged_step = 0
        self._saved_at = time.monotonic()

    def resume(self) -> None:
        """From this run, or from any that began the same training for a trial that differs in other stages."""
        task = "" if self.stage.kind == "train" else self.stage.kind
        begun = {tags.of_task(tags.TRAINING, task): self.stage.key}
        others = [other for other in self.record.run_store.find(begun) if other.id != self.record.id]
        self._logged_step = max(self.record.history(self._metric), default=0)
        for holder in (self.record, *others):
            folder, step = holder.download(self._folder, self.scratch / "found" / holder.id), self.trainer.step
            for slot in (0, 1):
                try:
                    loaded = folder and load_checkpoint(self.trainer, folder / f"{slot}.safetensors")
                except ActonError:
                    continue  # missing or damaged
                if loaded and holder is self.record:
                    self._slot = 1 - slot
            if holder is not self.record and self.trainer.step > step:
                self._log({at: loss for at, loss in holder.history(self._metric).items() if at <= self.trainer.step})
        resumed = {tags.of_task(tags.RESUMED_FROM, task): str(self.trainer.step)} if self.trainer.step else {}
        self.record.log(begun | resumed)

    def run(self, on_progress: Callable[[float], None], until: int | None = None) -> None:
        losses: dict[int, float] = {}
        reported_at = time.monotonic()
        try:
            for loss in self.trainer.run(until):
                losses[self.trainer.step] = loss
                checkpoint_is_due = time.monotonic() > self._saved_at + self.checkpoint_seconds
                if checkpoint_is_due or time.monotonic() > reported_at + REPORT_SECONDS:
                    self._log(losses)
                    if checkpoint_is_due:
                        self.checkpoint()
                    on_progress(self.trainer.step / self.trainer.config.steps)
                    reported_at = time.monotonic()
        except ActonError:
            self._log(losses)  # the curve shows how it diverged
            raise
        self._log(losses)

    def _log(self, losses: dict[int, float]) -> None:
        new = [(self._metric, step, loss) for step, loss in losses.items() if step > self._logged_step]
        self.record.log(metrics=new)
        self._logged_step = max([self._logged_step, *losses])
        losses.clear()

    def checkpoint(self) -> None:
        folder = self.scratch / f"slot{self._slot}"
        save_checkpoint(self.trainer, folder / f"{self._slot}.safetensors")
        self.record.upload(folder, self._folder)
        self._slot, self._saved_at = 1 - self._slot, time.monotonic()
