"""Streaming one frame at a time on one core: its speed, and its agreement with offline tokens."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch

import acton
from acton.corpora.synthetic import SyntheticConfig, generate_corpus
from acton.lexicon.transcript import NO_ACTON
from acton.motion.body import resampled
from benchmarks.measuring import SHARED


def streaming() -> Iterator[str]:
    tokenizer = acton.Tokenizer.fit(generate_corpus(SyntheticConfig(seed=7)), device="cpu")
    for fps in (30, 60):
        takes = generate_corpus(SyntheticConfig(seed=8, fps=fps, performers=1, moves_per_take=40))
        yield f"synthetic, {fps} fps: {against_offline(tokenizer, [take.recording for take in takes])}"
    for name in ("dance190", "precog"):
        if not (SHARED / "data" / name).is_dir():
            yield f"{name}: skipped, it is not in {SHARED / 'data'} (ACTON_SHARED)"
            continue
        corpus = acton.load_corpus(SHARED / "data" / name)
        tokenizer = acton.Tokenizer.fit(corpus, device="cpu")
        unseen = [take.recording for take in corpus if take.split == "test"]
        yield f"{name}, 30 fps: {against_offline(tokenizer, unseen)}"
        doubled = [replace(one, positions=resampled(one.positions[0], 0.5)[None], fps=60.0) for one in unseen]
        yield f"{name}, interpolated to 60 fps: {against_offline(tokenizer, doubled)}"


def against_offline(tokenizer: acton.Tokenizer, recordings: Sequence[acton.Recording]) -> str:
    """Each recording is a stream of its own, told its rate, joint names, units and up axis."""
    size, threads = tokenizer.choose_size(None), torch.get_num_threads()
    equal, pushes, spent = [], [], 0.0
    torch.set_num_threads(1)
    for recording in recordings:
        frames = recording.positions[0]
        hints = {"fps": recording.fps, "joints": list(recording.skeleton.joints), "units": "m", "up": "y"}
        offline = tokenizer.transcribe(acton.load(frames, **hints), [size])[size].actons[0]
        live, segments = acton.LiveTokenizer(tokenizer, size, **hints), []
        began = time.thread_time()
        for frame in frames:
            before = time.thread_time()
            segments += live.push(frame)
            pushes.append(time.thread_time() - before)
        segments += live.flush()
        spent += time.thread_time() - began
        actons = np.full(len(frames), NO_ACTON)
        for segment in segments:
            actons[segment.start : segment.end] = segment.acton
        equal.append(actons == offline)
    torch.set_num_threads(threads)
    return (
        f"{len(pushes) / live.fps / spent:.0f}x real time, {np.concatenate(equal).mean():.2%} of {len(pushes):,} frames"
        f" as offline (worst stream {min(map(np.mean, equal)):.1%}), delay {live.delay_seconds:.2f} s,"
        f" 99% of pushes within {np.quantile(pushes, 0.99) * 1e3:.1f} ms"
    )


def other_models() -> Iterator[str]:
    """Briefly trained, since speed depends on a network's size alone."""
    corpus = generate_corpus(SyntheticConfig(seed=7, performers=4))
    takes = generate_corpus(SyntheticConfig(seed=8, genres=2, choreographies=2, performers=1, moves_per_take=40))
    recordings, brief = [take.recording for take in takes], "train.steps=10"
    for words in (
        ["lexicon.lag_seconds=null"],
        ["method=raw", "lexicon.seconds=0.55"],
        ["method=window_statistics"],
        ["method=phased_statistics"],
        ["method=smq", brief],
        ["method=tan", "model.windows=true", brief],
        ["method=tan", "model.windows=true", "lexicon.seconds=0.55", brief],
    ):
        tokenizer = acton.Tokenizer.fit(corpus, "lexicon.sizes=[100]", *words, device="cpu")
        yield f"synthetic, {' '.join(words)}: {against_offline(tokenizer, recordings)}"
