"""The front door of segmentation: fit, segment, save, load."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from acton.corpora.corpus import Take
from acton.corpora.loading import load, load_corpus
from acton.corpora.resolver import Motion, resolve
from acton.errors import error_context
from acton.files import atomic_write
from acton.hardware import pick_device
from acton.methods.base import Method
from acton.methods.encoding import BATCH_FRAMES
from acton.model_folder import check_writable, read_description, write_description
from acton.motion.body import nearest_frames
from acton.notices import gathered
from acton.readers.precedence import split_hints
from acton.recipe import Recipe
from acton.settings import merged, nested, parse_overrides, require, typed
from acton.tasks.labels import ADD_SEGMENTS, classes_of
from acton.tasks.segmentation.classifier import FrameClassifier, LabelledScenes
from acton.tasks.segmentation.config import PRESETS, SegmentationConfig
from acton.tasks.segmentation.events import events
from acton.tasks.segmentation.labels import labelled_share, labels_overlap, smoothing_for, window_for
from acton.tasks.segmentation.scenes import Scenes
from acton.tokenizer import Tokenizer
from acton.training.checkpoint import load_weights, save_weights
from acton.training.loop import Trainer

FILES = DESCRIPTION, WEIGHTS = "segmenter.json", "segmenter.safetensors"
COLUMNS = ("name", "start", "end", "label", "score", "start_seconds", "end_seconds")


@dataclass(frozen=True, eq=False, repr=False)
class Segmenter:
    recipe: Recipe
    """Of the encoder that it began from."""
    classifier: FrameClassifier
    classes: Sequence[str]
    device: torch.device

    @classmethod
    def fit(
        cls,
        tokenizer: Tokenizer,
        corpus: Motion,
        *overrides: str,
        on_progress: Callable[[int, int], None] | None = None,
        **settings: Any,
    ) -> Segmenter:
        """Trains a copy of the tokenizer's encoder on the labels of the corpus's train split.

        Settings are the fields of `SegmentationConfig`, as words ("train.steps=100") or keywords (mode="probe").
        """
        hints, others = split_hints(merged(parse_overrides(overrides), nested(settings)))
        config, corpus = resolve_config(tokenizer.recipe, others), load_corpus(corpus, **hints)
        with error_context(corpus.name):
            takes = corpus.training_takes()
            segmenter, trainer = begin_segmenter(tokenizer.recipe, tokenizer.method, takes, config, tokenizer.device)
        trainer.finish(on_progress)
        return segmenter

    @classmethod
    def load(cls, folder: str | PathLike[str], device: str = "auto") -> Segmenter:
        chosen, path = pick_device(device), Path(folder, DESCRIPTION)
        recipe, body, described = read_description(path)
        with error_context(path, KeyError, TypeError, AttributeError):
            config, classes = typed(SegmentationConfig, described["segmentation"]), list(map(str, described["classes"]))
        classifier = FrameClassifier(config, recipe.new_method(body, chosen), len(classes)).to(chosen).eval()
        load_weights(classifier, path.with_name(WEIGHTS))
        return cls(recipe, classifier, classes, chosen)

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        check_writable(Path(folder), overwrite, FILES)
        own = {"segmentation": asdict(self.classifier.config), "classes": list(self.classes)}
        with atomic_write(Path(folder)) as draft:
            write_description(draft / DESCRIPTION, self.recipe, self.classifier.body, own)
            save_weights(self.classifier, draft / WEIGHTS)

    @property
    def overlapping(self) -> bool:
        return bool(self.classifier.config.overlapping)

    def probabilities(self, recording: Motion, **hints: Any) -> np.ndarray:
        """(source frames, classes); 0 where nobody was tracked. Windows overlap by half, and fade into each other."""
        recording, frames = load(recording, **hints), self.classifier.window_frames
        scenes, hop = Scenes(self.classifier.body, [recording], 0, self.device), frames // 2
        length = int(scenes.origins[-1])
        times = (torch.arange(-hop // 2, max(length - hop, 1), hop)[:, None] + torch.arange(frames)).double()
        fade = torch.hann_window(frames + 2, periodic=False)[1:-1]
        total, weight = torch.zeros(length + 2 * frames, len(self.classes)), torch.zeros(length + 2 * frames)
        for batch in times.split(max(BATCH_FRAMES // frames, 1)):
            if not len((windows := scenes.windows(batch)).clips):
                continue
            with torch.no_grad():
                logits, tracked = self.classifier.logits(windows)
            weights, rows = (tracked.cpu() * fade).flatten(), batch.long().flatten() + frames
            total.index_add_(0, rows, self.classifier.probabilities(logits).cpu().flatten(0, 1) * weights[:, None])
            weight.index_add_(0, rows, weights)
        require(total.isfinite().all(), f"{recording.origin}: the encoder gave features that are not finite numbers.")
        rows = nearest_frames(np.arange(recording.frames), scenes.steps[0])
        # At a lower rate, a stretch's last source frames can lie nearer to the frame after it.
        rows -= (weight[rows + frames] == 0).numpy() & recording.valid.any((0, 2))
        return (total / weight.clamp(min=1e-12)[:, None]).numpy()[rows + frames]

    @gathered()
    def segment(self, motion: Motion, **hints: Any) -> pd.DataFrame:
        """A row per action found: name, start, end, label, score, start_seconds, end_seconds."""
        tables, inputs = [], resolve(motion, hints)
        for recording in inputs.recordings():
            probabilities = self.probabilities(recording)
            require(probabilities.any() or not inputs.is_single, f"{recording.origin}: no frame has a whole body.")
            _, start, end, label, score = events(probabilities, self.classifier.config, recording.fps)
            seconds = (start / recording.playback_fps).round(4), (end / recording.playback_fps).round(4)
            columns = recording.name, start, end, np.array(self.classes, object)[label], score.round(4), *seconds
            tables.append(pd.DataFrame(dict(zip(COLUMNS, columns, strict=True))))
        return pd.concat(tables, ignore_index=True)

    def __repr__(self) -> str:
        return f"Segmenter(method={self.recipe.method!r}, classes={list(self.classes)})"


def resolve_config(recipe: Recipe, settings: dict[str, Any]) -> SegmentationConfig:
    return typed(SegmentationConfig, merged(PRESETS[recipe.size], settings))


def begin_segmenter(
    recipe: Recipe, method: Method, takes: Sequence[Take], config: SegmentationConfig, device: torch.device
) -> tuple[Segmenter, Trainer]:
    """`method` is copied, not changed. The segmenter is ready once the trainer has run."""
    chosen = labelled_share(takes, config.labelled, recipe.seed)
    require(chosen, f"no training recording has labelled actions; {ADD_SEGMENTS}.")
    config = replace(config, overlapping=labels_overlap(chosen) if config.overlapping is None else config.overlapping)
    if config.smoothing_seconds is None:
        config = replace(config, smoothing_seconds=smoothing_for(chosen))
    frames = config.window_frames or window_for(chosen, method.body.rate)
    config, classes = replace(config, window_frames=frames), classes_of(chosen)
    scenes = LabelledScenes(method.body, chosen, classes, round(frames * config.speed), device)
    require(len(scenes.tracked_frames), "no frame of the labelled recordings has a whole body.")
    with torch.random.fork_rng([]):
        classifier = FrameClassifier(config, deepcopy(method), len(classes)).to(device).eval()
    classifier.prepare(scenes)
    return Segmenter(recipe, classifier, classes, device), Trainer(classifier, scenes, config.train, recipe.seed)
