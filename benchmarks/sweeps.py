"""What the platform adds to the work itself."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from acton import Tokenizer, load_corpus
from acton.corpora.synthetic import SyntheticConfig, generate_corpus
from acton.evaluation.protocols import split_corpus
from acton.evaluation.scoring import ScoreConfig, score_fold
from acton_platform.sweep.ray_session import RaySession
from benchmarks.measuring import median_seconds

TRIALS = 100


def overhead() -> Iterator[str]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "data").mkdir()
        (folder / "data" / "corpus.yaml").write_text("{fps: 30, units: m, up: y, layout: coco17}")
        for take in generate_corpus(SyntheticConfig(genres=2, choreographies=2, performers=3)):
            np.save(folder / "data" / take.name, take.recording.positions[0])

        def seconds_of(*words: str) -> float:
            start, environment = time.perf_counter(), os.environ | {"ACTON_CACHE": name}
            command = [sys.executable, "-m", "acton_platform", *words]
            subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
            return time.perf_counter() - start

        record = ["tracking_uri=sqlite:///mlflow.db", f"seeds={list(range(TRIALS))}"]
        words = ["sweep", "table2", "only=[tan]", "data=data", "size=tiny", "gpus=0", *record]
        first, again = seconds_of(*words), seconds_of(*words)
        work, workers = _one_trial_alone(folder / "data"), RaySession().nodes()[0].cpus
        extra = first * workers / TRIALS - work
        yield f"{TRIALS} tiny trials on {workers} workers: {first:.0f} s; each {work:.2f} s of work, {extra:.2f} s more"
        yield f"the same sweep again: {again:.1f} s, {again / first:.1%} of the first time"


def _one_trial_alone(data: Path) -> float:
    corpus, threads = load_corpus(data), torch.get_num_threads()
    split = split_corpus(corpus)

    def trial() -> None:
        train = type(corpus)(corpus.name, split.encoder_takes)
        score_fold(Tokenizer.fit(train, method="tan", size="tiny", device="cpu"), split.folds[0], ScoreConfig())

    torch.set_num_threads(1)
    seconds = median_seconds(trial)
    torch.set_num_threads(threads)
    return seconds
