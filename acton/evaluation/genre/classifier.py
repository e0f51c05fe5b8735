"""The two-layer LSTM of the TAN paper's section 6.1, and its training."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from acton.evaluation.genre.config import GenreConfig
from acton.hardware import seeded
from acton.methods.base import Learner
from acton.training.loop import Trainer


@dataclass(frozen=True)
class Examples:
    sequences: Sequence[Tensor]
    """Each (steps,) of actons, or (steps, channels) of coordinates."""
    genres: Tensor


class SequenceClassifier(Learner[Examples]):
    def __init__(self, inputs: int, tokens: bool, genres: int, config: GenreConfig) -> None:
        super().__init__()
        self.embedding = (nn.Embedding if tokens else nn.Linear)(inputs, config.width)
        self.lstm = nn.LSTM(config.width, config.width, num_layers=2)
        self.head = nn.Linear(config.width, genres)
        self.batch, self._rest_of_epoch = config.batch, list[Tensor]()

    def draw(self, bank: Examples) -> Examples:
        self._rest_of_epoch = self._rest_of_epoch or list(torch.randperm(len(bank.sequences)).split(self.batch))
        rows = self._rest_of_epoch.pop(0)
        return Examples([bank.sequences[row] for row in rows.tolist()], bank.genres[rows])

    def loss(self, batch: Examples) -> Tensor:
        return cross_entropy(self(batch.sequences), batch.genres)

    def optimiser(self, learning_rate: float, weight_decay: float) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), learning_rate, weight_decay=weight_decay, fused=True)

    def forward(self, sequences: Sequence[Tensor]) -> Tensor:
        """Sequences of like length are padded together: a packed sequence would lose the CPU's fused kernel."""
        lengths = torch.tensor([len(sequence) for sequence in sequences])
        octaves = (lengths.max() / lengths).log2().floor()
        groups = [(octaves == octave).nonzero()[:, 0] for octave in octaves.unique()]
        states = torch.cat([self._last_states([sequences[row] for row in rows.tolist()]) for rows in groups])
        return self.head(states[torch.cat(groups).argsort()])

    def _last_states(self, sequences: list[Tensor]) -> Tensor:
        states = self.lstm(self.embedding(pad_sequence(sequences)))[0]
        return states[[len(sequence) - 1 for sequence in sequences], list(range(len(sequences)))]


def train_classifier(
    train: Examples, validation: Examples, inputs: int, genres: int, config: GenreConfig, seed: int
) -> SequenceClassifier:
    """As it was after the epoch with the best validation accuracy; among equals, the lowest validation loss."""
    first = train.sequences[0]
    with seeded(seed):
        model = SequenceClassifier(inputs, not first.is_floating_point(), genres, config).to(first.device)
    batches, best, chosen = math.ceil(len(train.sequences) / config.batch), (-1.0, 0.0), {}
    trainer = Trainer(model, train, config.schedule(batches), seed)
    for epoch in range(1, config.epochs + 1):
        list(trainer.run(epoch * batches))
        accuracy, loss = assess(model, validation, config.batch)
        if (accuracy, -loss) > best:
            best, chosen = (accuracy, -loss), deepcopy(model.state_dict())
    model.load_state_dict(chosen)
    return model


@torch.no_grad()
def assess(model: SequenceClassifier, examples: Examples, batch: int) -> tuple[float, float]:
    """Accuracy and loss."""
    starts = range(0, len(examples.sequences), batch)
    logits = torch.cat([model(examples.sequences[start : start + batch]) for start in starts])
    return float((logits.argmax(1) == examples.genres).double().mean()), float(cross_entropy(logits, examples.genres))
