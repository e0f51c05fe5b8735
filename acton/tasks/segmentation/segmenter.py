"""The front door of segmentation: fit, segment, save, load."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, overload

import numpy as np
import pandas as pd
import torch

from acton.arguments import checks_methods
from acton.corpora.corpus import Take
from acton.corpora.loading import load_corpus
from acton.corpora.reading import OnProgress
from acton.corpora.resolver import Motion, resolve
from acton.display import with_timeline
from acton.errors import error_context
from acton.files import atomic_write
from acton.hardware import pick_device
from acton.methods.base import Method
from acton.methods.encoding import BATCH_FRAMES
from acton.model_folder import check_writable, read_description, write_description
from acton.motion.body import nearest_frames
from acton.motion.recording import Recording
from acton.notices import gathered
from acton.readers.precedence import split_hints
from acton.recipe import Recipe
from acton.settings import merged, nested, parse_overrides, require, typed, without_none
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


@checks_methods(made_by="Segmenter.fit or Segmenter.load")
@dataclass(frozen=True, eq=False, repr=False)
class Segmenter:
    """An encoder with a classifier on top, which gives your own labels to the frames of new recordings.

    Attributes:
        classes: The labels that it knows.
        overlapping: Whether a frame can have several.

    Example:
        >>> segmenter
        Segmenter(method='tan', ... classes)
    """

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
        mode: str | None = None,
        labelled: float | None = None,
        fps: float | None = None,
        layout: str | None = None,
        on_progress: OnProgress | None = None,
        **settings: Any,
    ) -> Segmenter:
        """Trains a copy of the tokenizer's encoder on the labelled segments of a corpus's train split.

        Args:
            tokenizer: The model to begin from. It is not changed.
            corpus: Motion with labelled segments: a folder with a segments.csv, or `load_corpus(..., segments=table)`.
            *overrides: Settings as on the command line, such as "train.steps=100". Keywords win over them.
            mode: "finetune", the default, or "probe" to train only the last layer.
            labelled: The share of the labelled recordings to use. None is all of them.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            on_progress: Is called with the training steps done and their total.
            **settings: The others under segmentation in docs/settings.md, and the other hints of `acton.load`.

        Returns:
            The trained segmenter.

        Raises:
            ActonError: A setting is wrong, or no training recording has labelled segments.

        Example:
            >>> acton.Segmenter.fit(tokenizer, corpus[:2], mode="probe", train={"steps": 2}).overlapping
            False
        """
        settings |= without_none({"mode": mode, "labelled": labelled, "fps": fps, "layout": layout})
        hints, others = split_hints(merged(parse_overrides(overrides), nested(settings)))
        config, corpus = resolve_config(tokenizer.recipe, others), load_corpus(corpus, **hints)
        with error_context(corpus.name):
            takes = corpus.training_takes()
            segmenter, trainer = begin_segmenter(tokenizer.recipe, tokenizer.method, takes, config, tokenizer.device)
        trainer.finish(on_progress)
        return segmenter

    @classmethod
    def load(cls, folder: str | PathLike[str], device: str | torch.device = "auto") -> Segmenter:
        """Opens a segmenter that `save` or `acton finetune` wrote, in this release or an earlier one.

        Args:
            folder: Where it was saved.
            device: "auto", "cpu", "cuda" or "cuda:N".

        Returns:
            The segmenter.

        Raises:
            ActonError: The folder holds no segmenter, is damaged, or needs a newer release.

        Example:
            >>> segmenter.save("model")
            >>> acton.Segmenter.load("model").classes == segmenter.classes
            True
        """
        chosen, path = pick_device(device), Path(folder, DESCRIPTION)
        recipe, body, described = read_description(path)
        with error_context(path, KeyError, TypeError, AttributeError):
            config, classes = typed(SegmentationConfig, described["segmentation"]), list(map(str, described["classes"]))
        classifier = FrameClassifier(config, recipe.new_method(body, chosen), len(classes)).to(chosen).eval()
        load_weights(classifier, path.with_name(WEIGHTS))
        return cls(recipe, classifier, classes, chosen)

    def save(self, folder: str | PathLike[str], overwrite: bool = False) -> None:
        """Saves it as a folder of JSON and safetensors, whole or not at all.

        Args:
            folder: A new or empty folder.
            overwrite: Whether to replace a segmenter that is there. Other files are never deleted.

        Raises:
            ActonError: The folder is in use, or can't be written.

        Example:
            >>> segmenter.save("model", overwrite=True)
        """
        check_writable(Path(folder), overwrite, FILES)
        own = {"segmentation": asdict(self.classifier.config), "classes": list(self.classes)}
        with atomic_write(Path(folder)) as draft:
            write_description(draft / DESCRIPTION, self.recipe, self.classifier.body, own)
            save_weights(self.classifier, draft / WEIGHTS)

    @property
    def overlapping(self) -> bool:
        return bool(self.classifier.config.overlapping)

    @overload
    def probabilities(
        self,
        recording: Recording | np.ndarray | torch.Tensor,
        *,
        fps: float | None = ...,
        layout: str | None = ...,
        **hints: Any,
    ) -> np.ndarray: ...
    @overload
    def probabilities(
        self, recording: Motion, *, fps: float | None = ..., layout: str | None = ..., **hints: Any
    ) -> np.ndarray | dict[str, np.ndarray]: ...
    @gathered()
    def probabilities(
        self, recording: Motion, *, fps: float | None = None, layout: str | None = None, **hints: Any
    ) -> np.ndarray | dict[str, np.ndarray]:
        """Gives each frame's probability of each label.

        Args:
            recording: One recording or many, in any form.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            (source frames, classes), in the order of `classes`; 0 where nobody was tracked. For a folder, corpus, list
            or dict, a dict of those by each recording's name.

        Raises:
            ActonError: A recording can't be read or lacks joints.

        Example:
            >>> segmenter.probabilities(recording).shape == (recording.frames, len(segmenter.classes))
            True
        """
        return resolve(recording, dict(hints, fps=fps, layout=layout)).each(self._probabilities)

    def _probabilities(self, recording: Recording) -> np.ndarray:
        """Windows overlap by half, and fade into each other."""
        frames = self.classifier.window_frames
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
    def segment(
        self, motion: Motion, *, fps: float | None = None, layout: str | None = None, **hints: Any
    ) -> pd.DataFrame:
        """Finds labelled actions. In a notebook they draw as a timeline.

        Args:
            motion: One recording or many, in any form.
            fps: Frames per second, for arrays and for files that state none.
            layout: The order of their joints, such as "coco17".
            **hints: The other hints of `acton.load`.

        Returns:
            A row per action: name, start, end, label, score, start_seconds and end_seconds. Frames are the source's,
            with the end excluded. The score is the mean probability.

        Raises:
            ActonError: A recording can't be read or lacks joints, or the only one given shows no whole body.

        Example:
            >>> segmenter.segment(corpus[:2]).columns.tolist()[:5]
            ['name', 'start', 'end', 'label', 'score']
        """
        inputs = resolve(motion, dict(hints, fps=fps, layout=layout))

        def table_of(recording: Recording) -> pd.DataFrame:
            probabilities = self._probabilities(recording)
            require(probabilities.any() or not inputs.is_single, f"{recording.origin}: no frame has a whole body.")
            _, start, end, label, score = events(probabilities, self.classifier.config, recording.fps)
            seconds = (start / recording.playback_fps).round(4), (end / recording.playback_fps).round(4)
            columns = recording.name, start, end, np.array(self.classes, object)[label], score.round(4), *seconds
            return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))

        tables = list(self.classifier.encoder.each(table_of, inputs.recordings(), self.device))
        return with_timeline(pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=COLUMNS))

    def __repr__(self) -> str:
        return f"Segmenter(method={self.recipe.method!r}, {len(self.classes)} classes)"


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
