"""A segmenter's scores on recordings that have labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from acton.corpora.corpus import Take
from acton.metrics.average_precision import Spans, mean_average_precision
from acton.metrics.frame_precision import charades_frames, frame_average_precision
from acton.tasks.labels import IOUS, classes_of, label_flags
from acton.tasks.segmentation.events import events
from acton.tasks.segmentation.segmenter import Segmenter


def score_segmenter(segmenter: Segmenter, takes: Sequence[Take]) -> tuple[dict[str, float], pd.DataFrame]:
    """The scores, and rows of label, frames, ap. A class that the segmenter never learned scores as a guess would."""
    takes = [take for take in takes if take.intervals]
    classes = list(dict.fromkeys([*segmenter.classes, *classes_of(takes)]))
    bounds = np.r_[0, np.cumsum([take.recording.frames for take in takes])]
    scores, truth = np.zeros((bounds[-1], len(classes)), np.float32), np.zeros((bounds[-1], len(classes)), bool)
    found, true, sampled, right = [], [], [], 0
    for number, take in enumerate(takes):
        rows = slice(bounds[number], bounds[number + 1])
        scores[rows, : len(segmenter.classes)] = segmenter.probabilities(take.recording)
        truth[rows] = label_flags(take, classes)
        found.append(events(scores[rows], segmenter.classifier.config, take.recording.fps, number))
        right += _right_frames(found[-1], truth[rows], segmenter.overlapping)
        true.append(Spans.of(take.intervals, classes, number))
        sampled.append(rows.start + charades_frames(take.recording.frames))

    precision, points = frame_average_precision(scores, truth), np.concatenate(sampled)
    results = {"frame_accuracy": right / len(truth), "frame_map": float(np.nanmean(precision))}
    if truth[points].any():
        results["charades_map"] = float(np.nanmean(frame_average_precision(scores[points], truth[points])))
    results |= {
        f"{'official_' * official}event_map_{round(100 * iou)}": mean_average_precision(
            Spans.joined(found), Spans.joined(true), iou, official
        )
        for official in (False, True)
        for iou in IOUS
    }
    return results, pd.DataFrame({"label": classes, "frames": truth.sum(0), "ap": precision}).dropna()


def _right_frames(found: Spans, truth: np.ndarray, overlapping: bool) -> int:
    """With several labels at once, all must be right. With one, it must be among the true ones, if there are any."""
    chosen = np.zeros_like(truth)
    for start, end, label in zip(found.start, found.end, found.label, strict=True):
        chosen[start:end, label] = True
    exact = (chosen == truth).all(1)
    return int((exact if overlapping else exact | (chosen & truth).any(1)).sum())
