"""A tokenizer's phrases against its actons."""

from pathlib import Path

from acton.evaluation.phrase_scores import PhraseScoreConfig, score_phrases
from acton_platform.sweep.tasks.base import Job, Task
from acton_platform.tracking.scores import Scores


class Phrases(Task[PhraseScoreConfig]):
    name = "phrases"
    schema = PhraseScoreConfig
    modules = ("acton.evaluation.phrase_scores",)
    follows = "lexicons"
    headline = ("acton_boundary_f1", "phrase_boundary_f1", "phrase_shortening", "acton_bits", "phrase_bits")

    def run(self, job: Job, folder: Path) -> Scores:
        return score_phrases(job.tokenizer, job.trial_data.fold, self.config)
