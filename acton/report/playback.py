"""The motion and timelines that a page carries, within limits that keep the file small."""

import base64
from typing import Any

import numpy as np
import pandas as pd

from acton.lexicon.familiarity import UNLIKE
from acton.report.clips import HEAD, LIMBS, TORSO, VIEW_ANGLE, GalleryClip, stride_for
from acton.report.survey import Survey

MOST_POSES, MOST_POSES_AT_FULL_RATE = 300_000, 120_000
"""For the timelines. A pose takes 68 bytes of the page."""
MOST_EXAMPLE_POSES = 30_000
LONGEST_EXAMPLE_SECONDS = 30
MOST_SEGMENTS = 150_000
MOST_TRACKS = 2000
FULL_RATE, REDUCED_RATE = 30, 15


def packed(values: Any, dtype: str) -> str:
    return base64.b64encode(np.asarray(values).astype(dtype).tobytes()).decode()


def packed_segments(segments: pd.DataFrame, token: str) -> list[str]:
    return [packed(segments[column], "<u4") for column in ("start", "end", token)]


class Reel:
    """Clips, end to end."""

    def __init__(self) -> None:
        self.hips: list[np.ndarray] = []
        self.joints: list[np.ndarray] = []
        self.poses = 0

    def add(self, clip: GalleryClip, fps: float) -> dict[str, float]:
        hips, joints, step = clip.quantised()
        self.hips.append(hips)
        self.joints.append(joints)
        self.poses += len(hips)
        measures = {"rate": fps / clip.stride, "size": clip.size, "floor": clip.floor, "heading": clip.heading}
        rounded = {name: float(f"{value:.7g}") for name, value in (measures | {"step": step}).items()}
        return {"first": self.poses - len(hips), "poses": len(hips), **rounded}


def playback(survey: Survey) -> tuple[dict[str, Any], list[str]]:
    """The page's `tracks`, `segments`, `examples` and `reel`, and a note on each thing that was left out."""
    reel, notes = Reel(), []
    segments = survey.segments[survey.segments["track"] < MOST_TRACKS].head(MOST_SEGMENTS)
    if len(segments) < len(survey.segments):
        notes.append(
            f"Timelines, lists and label shares cover the first {len(segments):,} of {len(survey.segments):,} segments."
            " The rest of the report covers them all."
        )
    spans = segments.groupby("track").agg(count=("end", "size"), end=("end", "max")).join(survey.tracks)
    takes = [survey.corpus.takes[take] for take in spans["take"]]
    for rate in (FULL_RATE, REDUCED_RATE):
        strides = np.array([stride_for(take.recording.fps, rate) for take in takes])
        lengths = -(-spans["end"].to_numpy() // strides)
        if lengths.sum() <= MOST_POSES_AT_FULL_RATE:
            break
    kept = np.minimum(lengths, fair_share(lengths, MOST_POSES))
    if kept.sum() < lengths.sum():
        notes.append(
            f"To keep this file small it holds {kept.sum() / lengths.sum():.0%} of the timelines' motion: the start of"
            " each recording. In the paler parts, an example of the acton plays instead."
        )
    tracks = []
    for take, (count, end, place, body), stride, poses in zip(
        takes, spans.to_numpy().tolist(), strides.tolist(), kept.tolist(), strict=True
    ):
        recording = take.recording
        person = recording.source.first_person + body if recording.people > 1 else None
        clip = reel.add(GalleryClip.of(recording, body, 0, poses * stride, stride), recording.playback_fps)
        tracks.append({"take": place, "person": person, "frames": end, "count": count, "clip": clip})
    examples = _examples(survey, reel)
    unlike = segments["unlikeness"] > UNLIKE if "unlikeness" in segments else []
    return {
        "tracks": tracks,
        "segments": packed_segments(segments, "acton"),
        "unlike": packed(unlike, "u1"),
        "examples": examples,
        "reel": {"hips": packed(np.concatenate(reel.hips), "<f4"), "joints": packed(np.concatenate(reel.joints), "i1")},
        "body": {"limbs": LIMBS, "torso": TORSO, "head": HEAD, "joints": reel.joints[0].shape[1]},
        "viewAngle": VIEW_ANGLE,
    }, notes


def fair_share(lengths: np.ndarray, total: int) -> int:
    """The greatest length at which cutting all of `lengths` leaves at most `total`."""
    ordered = np.sort(lengths)
    shares = (total - (ordered.cumsum() - ordered)) // np.arange(len(ordered), 0, -1)
    return int(shares[shares < ordered][0] if (shares < ordered).any() else ordered[-1])


def _examples(survey: Survey, reel: Reel) -> list[list[dict[str, Any]]]:
    """Long ones are thinned out rather than cut, where they would not all fit."""
    chosen = survey.examples
    lengths = np.ceil(chosen["seconds"].clip(upper=LONGEST_EXAMPLE_SECONDS).to_numpy() * FULL_RATE).astype(int)
    most_poses = max(fair_share(lengths, MOST_EXAMPLE_POSES), 2)
    examples: list[list[dict[str, Any]]] = [[] for _ in range(survey.size)]
    columns = ["acton", "take", "body", "track", "start", "end"]
    for acton, place, body, track, start, end in chosen[columns].to_numpy().tolist():
        take = survey.corpus.takes[place]
        fps = take.recording.fps
        last = min(end, start + max(round(LONGEST_EXAMPLE_SECONDS * fps), 1))
        stride = max(stride_for(fps, FULL_RATE), -(-(last - start) // most_poses))
        clip = reel.add(GalleryClip.of(take.recording, body, start, last, stride), fps)
        where = {"by": take.subject or take.name, "track": track, "start": start, "end": end}
        examples[acton].append(where | {"clip": clip})
    return examples
