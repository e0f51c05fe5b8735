"""Naming both of two moves that happen at once: by a channel for each, or by one whole-body lexicon."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from acton.corpora.corpus import Take
from acton.evaluation.protocols import Fold
from acton.evaluation.scoring import Scores
from acton.evaluation.token_scores import frame_labels
from acton.lexicon.transcript import NO_ACTON
from acton.metrics.transfer import acton_meanings
from acton.motion.parts import WHOLE_BODY
from acton.recipe import Recipe
from acton.settings import require
from acton.tokenizer import Tokenizer

JOIN = "+"


@dataclass(kw_only=True)
class PairsConfig:
    channels: list[str] = field(default_factory=lambda: ["arms", "legs"])
    """The parts whose moves a label such as wave+walk names, in that order."""

    def __post_init__(self) -> None:
        self.channels = [channel.lower() for channel in self.channels]
        require(len(set(self.channels)) == len(self.channels) == 2, "pairs.channels must name two different parts.")


def check_pairs(source: str, recipe: Recipe, fold: Fold, config: PairsConfig) -> None:
    wanted = ",".join(config.channels)
    require(set(config.channels) <= set(recipe.parts), f"tasks: pairs needs parts=[{wanted}].")
    for takes, side in [(fold.train, "training"), (fold.test, "scored")]:
        require(
            _moves(takes, {"": 0}).any(),
            f"{source}: no {side} recording has a label of two moves, such as wave{JOIN}walk.",
        )


def score_pairs(tokenizer: Tokenizer, fold: Fold, config: PairsConfig) -> Scores:
    """At K, each part has K actons, and the whole body as many as all the tokenizer's parts together.

    Either way, an acton stands for its commonest move of each kind in training. Frames without a pair are left out.
    """
    sizes, ids = tokenizer.sizes, {"": 0}
    totals = [size * len(tokenizer.parts) for size in sizes]
    recipe = replace(tokenizer.recipe, lexicon=replace(tokenizer.recipe.lexicon, sizes=totals))
    whole = Tokenizer.from_method(recipe, tokenizer.method, [take.recording for take in fold.train], tokenizer.device)
    known, truth = _moves(fold.train, ids), _moves(fold.test, ids)
    of_body = _actons(whole, WHOLE_BODY, fold)
    rivals = {"parts": [_actons(tokenizer, name, fold) for name in config.channels], "whole": [of_body, of_body]}
    scores: Scores = defaultdict(dict)
    for rival, by_move in rivals.items():
        for index, size in enumerate(sizes):
            right = [_is_right(by_move[move][index], known[move], truth[move], totals[index]) for move in range(2)]
            scores[f"{rival}_both"][size] = float((right[0] & right[1]).mean())
            for channel, of_move in zip(("first", "second"), right, strict=True):
                scores[f"{rival}_{channel}"][size] = float(of_move.mean())
    return dict(scores)


def _moves(takes: Sequence[Take], ids: dict[str, int]) -> np.ndarray:
    """(2, frames of the takes end to end); 0 where the label is not a pair. New moves are added to `ids`."""
    labels = {"": 0}
    frames = np.concatenate([frame_labels(take, labels) for take in takes])
    pairs = [moves if len(moves := label.split(JOIN)) == 2 and all(moves) else ["", ""] for label in labels]
    return np.array([[ids.setdefault(move.strip(), len(ids)) for move in pair] for pair in pairs])[frames].T


def _actons(tokenizer: Tokenizer, channel: str, fold: Fold) -> list[np.ndarray]:
    """For each size, the first person's acton in every training frame, then in every scored one."""
    by_take = [tokenizer.transcribe(take.recording, tokenizer.sizes, channel) for take in fold.train + fold.test]
    return [np.concatenate([by_size[size].actons[0] for by_size in by_take]) for size in tokenizer.sizes]


def _is_right(actons: np.ndarray, known: np.ndarray, truth: np.ndarray, size: int) -> np.ndarray:
    train, test = np.split(actons, [len(known)])
    voting = (train != NO_ACTON) & (known != 0)
    guess = acton_meanings(train[voting], known[voting], size)[test]
    return np.asarray((guess == truth)[(test != NO_ACTON) & (truth != 0)])
