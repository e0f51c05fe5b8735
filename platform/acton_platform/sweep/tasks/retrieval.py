"""Motion search with a trial's encoder."""

from pathlib import Path

from acton.evaluation.retrieval import RetrievalConfig, askable_takes, score_search
from acton.files import write_text
from acton.recipe import Recipe
from acton.spreadsheets import to_csv
from acton.tokenizer import Tokenizer
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.sweep.trial_data import TrialData
from acton_platform.tracking.scores import Scores, without_lexicon


class Retrieval(Task[RetrievalConfig]):
    name = "retrieval"  # in a sweep, `search` is the search for settings
    schema = RetrievalConfig
    modules = ("acton.evaluation.retrieval",)
    follows = "train"
    headline = ("search_top1", "search_top3")

    def check(self, recipe: Recipe, trial_data: TrialData) -> None:
        askable_takes(trial_data.corpus.name, trial_data.fold, self.config)

    def run(self, job: Job, folder: Path) -> Scores:
        encoder = Tokenizer(job.recipe, job.method, {}, job.device)
        scores, queries = score_search(encoder, job.trial_data.corpus.name, job.trial_data.fold, self.config)
        write_text(folder / "queries.csv", to_csv(queries))
        return without_lexicon(scores)
