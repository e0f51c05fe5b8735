"""Progress with time left: a bar on a terminal, an occasional line in a log."""

import time
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

SHOW_EVERY_SECONDS, LOG_EVERY_SECONDS = 0.1, 30


class ProgressDisplay:
    def __init__(self, title: str) -> None:
        self.title = title
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}"),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task(title, total=1, left="")
        self._logged, self._shown = time.monotonic(), -SHOW_EVERY_SECONDS
        self._first: tuple[float, float] | None = None

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def say(self, line: str) -> None:
        self._console.print(line)

    def update(self, done: float, total: float) -> None:
        share, now = done / total, time.monotonic()
        if now < self._shown + SHOW_EVERY_SECONDS and done < total:
            return
        self._shown = now
        # Timed from the first report, which leaves out start-up and whatever was done before a resume.
        began, share_then = self._first = self._first or (now, share)
        left = ""
        if share > share_then and now > began + 3:
            left = f"{timedelta(seconds=round((now - began) * (1 - share) / (share - share_then)))} left"
        self.show(share, left)

    def show(self, share: float, left: str) -> None:
        """For work whose parts differ in cost, and which has its own estimate."""
        now = time.monotonic()
        self._bar.update(self._task, completed=share, left=left)
        if left and not self._console.is_terminal and now > self._logged + LOG_EVERY_SECONDS:
            self._logged = now
            self.say(f"{self.title}: {share:.0%}, {left}")
