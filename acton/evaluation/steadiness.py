"""Whether held-out recordings keep their actons under the faults of capture, and on another device."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from acton.corpora.corpus import Corpus, Take
from acton.evaluation.faults import FAULTS, with_fault
from acton.evaluation.lifting import USUAL, film
from acton.metrics.stability import cohens_kappa
from acton.motion.recording import Recording
from acton.notices import silenced
from acton.settings import require
from acton.tokenizer import Tokenizer


@dataclass(kw_only=True)
class SteadinessConfig:
    faults: list[str] = field(default_factory=lambda: list(FAULTS))
    """The faults with which each test recording is copied."""
    cameras: bool = False
    """Whether to film each 3D take with two cameras too, whose 2D poses the model lifts."""
    device_data: str | None = None
    """A corpus of the same takes under the same names, frame for frame, as another device recorded them."""

    def __post_init__(self) -> None:
        for fault in self.faults:
            require(fault in FAULTS, f"steadiness.faults: there is no {fault}; expected any of {', '.join(FAULTS)}.")


def twins(takes: Sequence[Take], other: Corpus, section: str = "steadiness") -> list[Recording]:
    """The other device's recording of each take."""
    by_name = {take.name: take.recording for take in other}
    for take in takes:
        require(take.name in by_name, f"{section}.device_data: {other.name} has no recording named {take.name}.")
        counts = by_name[take.name].frames, take.recording.frames
        require(
            counts[0] == counts[1], f"{by_name[take.name].origin}: it has {counts[0]} frames, and its twin {counts[1]}."
        )
    return [by_name[take.name] for take in takes]


def score_steadiness(
    tokenizer: Tokenizer,
    takes: Sequence[Take],
    faults: Sequence[str],
    other_device: Corpus | None = None,
    cameras: bool = False,
) -> dict[str, dict[int, float]]:
    """metric -> K -> Cohen's kappa between the first person's actons, frame by frame, with and without the fault."""
    recordings, sizes = [take.recording for take in takes], tokenizer.sizes

    def actons(versions: Sequence[Recording]) -> list[np.ndarray]:
        with silenced():
            transcripts = [tokenizer.transcribe(version, sizes) for version in versions]
        return [np.concatenate([by_size[size].actons[0] for by_size in transcripts]) for size in sizes]

    def agreement(first: list[np.ndarray], second: list[np.ndarray]) -> dict[int, float]:
        return dict(zip(sizes, map(cohens_kappa, first, second, strict=True), strict=True))

    def kappas(versions: Sequence[Recording]) -> dict[int, float]:
        return agreement(clean, actons(versions))

    clean, scores = actons(recordings), {}
    for fault in faults:
        rng = np.random.default_rng([tokenizer.recipe.seed, list(FAULTS).index(fault)])
        scores[f"steady_{fault}"] = kappas([with_fault(recording, fault, rng) for recording in recordings])
    if cameras:
        rng = np.random.default_rng([tokenizer.recipe.seed, len(FAULTS)])
        first, second = (actons([_filmed(recording, rng) for recording in recordings]) for _ in range(2))
        scores |= {"steady_camera": agreement(clean, first), "steady_two_cameras": agreement(first, second)}
    return scores | ({"steady_device": kappas(twins(takes, other_device))} if other_device else {})


def _filmed(recording: Recording, rng: np.random.Generator) -> Recording:
    points = film(recording.positions[0], recording.skeleton, USUAL, rng)[0]
    return replace(recording, positions=points[None].astype(np.float32))
