"""Training, encoding and lexicons against the baseline."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from acton import Tokenizer
from acton.corpora.corpus import Corpus, Take
from acton.corpora.synthetic import SyntheticConfig, generate_corpus
from acton.evaluation.protocols import Fold, split_corpus
from acton.evaluation.tau import mean_tau
from acton.evaluation.token_scores import TokenScorer
from acton.fitting import begin_fit
from acton.hardware import autocast, has_fast_bfloat16
from acton.lexicon.building import build_lexicons
from acton.lexicon.config import LexiconConfig
from acton.lexicon.lexicon import decode
from acton.methods.encoding import encode_in_pieces
from acton.networks.unik import Unik, UnikConfig
from acton.recipe import Recipe
from benchmarks.measuring import DEVICES, baseline, median_seconds
from benchmarks.plain_unik import plain_unik

AIST_LENGTHS = [576] * 17 + [2200] * 3


def dances(**settings: int) -> tuple[Take, ...]:
    """With 17 joints, as the baseline has."""
    return generate_corpus(SyntheticConfig(fps=60, **settings)).takes


def training() -> Iterator[str]:
    for device in DEVICES:
        plain = baseline("train_step_seconds", device, 512, 5)
        yield f"{device} baseline step {plain:.3f} s; fast bfloat16: {has_fast_bfloat16(torch.device(device))}"
        for method, precision in [("tan", "auto"), ("tcn", "auto"), ("tcc", "auto"), ("tan", "float32")]:
            recipe = Recipe.resolve({"method": method, "size": "paper", "train.precision": precision})
            trainer = begin_fit(recipe, dances(), torch.device(device), {})[1]
            assert trainer
            trainer.method.train()
            seconds = median_seconds(trainer.take_step, 11, device)
            yield f"{device} size=paper {method} step ({precision}): {seconds:.3f} s, {plain / seconds:.1f}x"


def encoding() -> Iterator[str]:
    takes = dances(moves_per_take=40, performers=2)
    for name in DEVICES:
        plain, device = baseline("encode_seconds", AIST_LENGTHS, name), torch.device(name)
        method = begin_fit(Recipe.resolve({"method": "tan", "size": "paper"}), takes, device, {})[0]
        motions = [r.recording.positions[0, :length] for r, length in zip(takes, AIST_LENGTHS, strict=False)]
        assert list(map(len, motions)) == AIST_LENGTHS
        seconds = median_seconds(lambda: [list(encode_in_pieces(method, m, device)) for m in motions])  # noqa: B023
        yield f"{name} size=paper: {sum(AIST_LENGTHS) / seconds:,.0f} frames/s, {plain / seconds:.1f}x"


def tokenizing() -> Iterator[str]:
    """From recordings to a table of segments, against the baseline's encoding alone."""
    corpus = generate_corpus(SyntheticConfig(seed=7))
    fitting = median_seconds(lambda: Tokenizer.fit(corpus, device="cpu"), 1)
    yield f"default fit on {sum(take.recording.frames for take in corpus.training_takes()):,} frames: {fitting:.1f} s"
    tokenizer, plain = Tokenizer.fit(corpus, device="cpu"), baseline("encode_seconds", AIST_LENGTHS)
    takes = generate_corpus(SyntheticConfig(seed=8, moves_per_take=80, performers=2)).takes
    for fps in (30, 60):
        recordings = [
            replace(take.recording, positions=take.recording.positions[:, :length], fps=fps)
            for take, length in zip(takes, AIST_LENGTHS, strict=False)
        ]
        assert [recording.frames for recording in recordings] == AIST_LENGTHS
        seconds = median_seconds(partial(tokenizer.tokenize, Corpus("", tuple(map(Take, recordings)))), 9)
        yield f"cpu default, {fps} fps: {sum(AIST_LENGTHS) / seconds:,.0f} frames/s, {plain / seconds:.0f}x"


def lexicons() -> Iterator[str]:
    torch.manual_seed(0)
    walks = torch.randn(120, 290, 64).cumsum(1).flatten(0, 1) @ torch.randn(64, 512)
    corpus = generate_corpus(SyntheticConfig(seed=7))
    tan = Tokenizer.fit(corpus, "train.steps=30", "lexicon.sizes=[10]", method="tan", size="paper")
    inputs = {
        "the baseline's random walks": torch.nn.functional.normalize(walks, dim=1).numpy(),
        "size=paper TAN features": np.concatenate([tan.features(take.recording)[0] for take in corpus]),
    }
    for name, features in inputs.items():
        plain, plain_inertia = baseline("lexicons", features)
        for device in DEVICES:

            def build(features: np.ndarray = features, device: str = device) -> list:
                return list(build_lexicons(features, LexiconConfig(), 30, 0, torch.device(device)).values())

            seconds = median_seconds(build)
            inertia = [squares.sum() for _, squares in decode([features], build())]
            excess = np.mean(np.array(inertia) / list(plain_inertia.values())) - 1
            speed = f"{seconds:.2f} s, {plain / seconds:.1f}x"
            yield f"{device} 15 sizes on {name} {features.shape}: {speed}, inertia {excess:+.1%}"


def unik() -> Iterator[str]:
    """A step of the size=paper encoder alone, with its optimiser, on 16 clips of 64 frames."""
    for name in DEVICES:
        device = torch.device(name)
        network, clips = Unik(13, 3, UnikConfig()).to(device), torch.randn(16, 64, 13, 3, device=device)
        step = partial(_unik_step, torch.optim.SGD(network.parameters(), 0.01, 0.9, foreach=True), clips)
        forms = [(partial(plain_unik, network), "float32"), (network, "auto"), (network, "float32")]
        # In turns, so that a busy moment slows every form alike.
        turns = [[median_seconds(partial(step, *form), 1, name) for form in forms] for _ in range(9)]
        plain, *ours = np.median(turns, 0)
        for (_, precision), seconds in zip(forms[1:], ours, strict=True):
            yield f"{name} step ({precision}): {seconds:.3f} s, {plain / seconds:.2f}x its plain float32 form"


def _unik_step(optimiser: torch.optim.Optimizer, clips: torch.Tensor, forward: Callable, precision: str) -> None:
    with autocast(clips.device, precision):
        loss = forward(clips).float().square().mean()
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def metrics() -> Iterator[str]:
    """Both sides are given their input: features for the lexicons, and tokens and features for the metrics."""
    corpus = generate_corpus(SyntheticConfig(seed=7))
    fold = split_corpus(corpus).folds[0]
    for name, words in {"the default": [], "size=paper TAN": ["method=tan", "size=paper", "train.steps=10"]}.items():
        tokenizer = Tokenizer.fit(corpus, *words, device="cpu")
        features = {take.recording: tokenizer.features(take.recording) for take in corpus}
        tokens = {take.name: tokenizer.transcribe(take.recording, tokenizer.sizes) for take in corpus}
        training_features, recipe = [features[take.recording][0] for take in fold.train], tokenizer.recipe
        building = median_seconds(partial(build_lexicons, training_features, recipe.lexicon, 30, 0, tokenizer.device))
        scoring = median_seconds(partial(_every_metric, fold, tokens, features, tokenizer.sizes))
        yield f"15 lexicons of {name}: built in {building:.2f} s, scored in {scoring:.3f} s, {scoring / building:.1%}"


def _every_metric(fold: Fold, tokens: dict, features: dict, sizes: list[int]) -> None:
    scorer = TokenScorer(fold)
    for size in sizes:
        scorer.score({name: by_size[size].actons[0] for name, by_size in tokens.items()}, size, [2])
    mean_tau(fold, features.__getitem__)
