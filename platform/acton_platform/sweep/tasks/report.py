"""The HTML report of a trial's best lexicon."""

import hashlib
from functools import cache
from pathlib import Path

from acton.errors import ActonError
from acton.files import write_text
from acton.recipe import Recipe
from acton.settings import Settings
from acton.sources import source_files
from acton_platform.sweep.stages import digest
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.tracking.scores import Scores

MODULE = "acton.report.page"
BEST_BY = ("transfer", "nmi")


class Report(Task[None]):
    """No variant names it: the sweep's `report` key adds it."""

    name = "report"
    modules = (MODULE,)
    follows = "scores"  # which choose its lexicon

    def keyed(self, recipe: Recipe) -> Settings:
        return {"assets": _assets()}

    def run(self, job: Job, folder: Path) -> Scores:
        from acton.report.page import write_report

        by_size = next((job.scores[metric] for metric in BEST_BY if metric in job.scores), {})
        best = max(by_size, key=by_size.__getitem__, default=None)
        try:
            write_report(job.tokenizer, job.trial_data.corpus, folder / "report.html", best)
        except ActonError as refusal:  # such as a corpus beyond a page's limits, whose scores are no less good
            write_text(folder / "no_report.txt", f"{refusal}\n")
        return {}


@cache
def _assets() -> str:
    folder = source_files(MODULE)[MODULE].with_name("assets")
    files = sorted(path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return digest([(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in files])
