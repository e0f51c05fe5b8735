"""Training within a trial: the loss curve and resumable checkpoints go to its MLflow run."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from acton.errors import ActonError
from acton.training.checkpoint import load_checkpoint, save_checkpoint
from acton.training.loop import Trainer
from acton_platform.tracking.ledger import Record

RESUME = "resume"
REPORT_SECONDS = 2.0


class RecordedTraining:
    """Checkpoints alternate between two files, so that one cut off in its upload leaves the other."""

    def __init__(self, trainer: Trainer, record: Record, scratch: Path, checkpoint_seconds: float) -> None:
        self.trainer, self.record, self.scratch, self.checkpoint_seconds = trainer, record, scratch, checkpoint_seconds
        self._slot = 0
        self._logged_step = 0
        self._saved_at = time.monotonic()

    def resume(self, others: Sequence[Record] = ()) -> None:
        """`others` began the same training, for trials that differ only in later stages."""
        self._logged_step = max(self.record.history("loss"), default=0)
        for holder in (self.record, *others):
            folder, step = holder.download(RESUME, self.scratch / "found" / holder.id), self.trainer.step
            for slot in (0, 1):
                try:
                    loaded = folder and load_checkpoint(self.trainer, folder / f"{slot}.safetensors")
                except ActonError:
                    continue  # missing or damaged
                if loaded and holder is self.record:
                    self._slot = 1 - slot
            if holder is not self.record and self.trainer.step > step:
                self._log({at: loss for at, loss in holder.history("loss").items() if at <= self.trainer.step})
        if self.trainer.step:
            self.record.log({"acton.resumed_from_step": str(self.trainer.step)})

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

    def discard_checkpoints(self) -> None:
        self.record.remove(RESUME)

    def _log(self, losses: dict[int, float]) -> None:
        self.record.log(metrics=[("loss", step, loss) for step, loss in losses.items() if step > self._logged_step])
        self._logged_step = max([self._logged_step, *losses])
        losses.clear()

    def checkpoint(self) -> None:
        folder = self.scratch / f"slot{self._slot}"
        save_checkpoint(self.trainer, folder / f"{self._slot}.safetensors")
        self.record.upload(folder, RESUME)
        self._slot, self._saved_at = 1 - self._slot, time.monotonic()
