"""Which takes a trial trains on and is scored on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from acton.corpora.corpus import Corpus, Take, motion_fingerprint
from acton.evaluation.protocols import Fold, Split, split_corpus
from acton.settings import require
from acton_platform.sweep.stages import digest


@dataclass(frozen=True, eq=False)
class TrialData:
    corpus: Corpus
    """The sweep's."""
    split: Split
    encoder_corpus: Corpus
    encoder_split: Split | None
    """None where nothing is scored on the encoder's corpus, so that none of it is held out."""
    encoder_takes: tuple[Take, ...]
    left_out: int
    """Training takes of another corpus that the sweep's corpus has too, and scores."""
    choice: DataChoice
    task_corpora: Mapping[str, Corpus]
    """By the names that the tasks give them."""

    @property
    def fold(self) -> Fold:
        """The one that tasks learn from and are scored on."""
        return self.split.folds[0]

    @property
    def scored_takes(self) -> tuple[Take, ...]:
        return _scored_takes(self.split)

    @property
    def held_out(self) -> tuple[Take, ...]:
        """Of the encoder's corpus."""
        return _scored_takes(self.encoder_split) if self.encoder_split else ()

    @cached_property
    def scored_key(self) -> str:
        """Of the sweep's corpus with its labels, and of the split."""
        return digest(self.choice.corpus, self.split.names())

    @cached_property
    def held_out_key(self) -> str:
        return digest(motion_fingerprint(self.held_out), [(take.name, take.label) for take in self.held_out])


@dataclass(frozen=True)
class DataChoice:
    """What the driver and a worker each make the same materials from. Corpora are named by their fingerprints."""

    corpus: str
    encoder_corpus: str
    validation_turn: int | None
    split_task: str
    """The task that the trial is for, where the protocol gives that task its own split and encoder."""
    holds_out: bool
    """Whether a task is scored on the encoder's corpus, where that is another."""
    task_corpora: tuple[tuple[str, str], ...] = ()
    """The name and the fingerprint of each further corpus that a task reads."""

    @property
    def has_own_corpus(self) -> bool:
        return self.encoder_corpus != self.corpus

    def trial_data(self, corpora: Callable[[str], Corpus]) -> TrialData:
        corpus = corpora(self.corpus)
        split = split_corpus(corpus, self.validation_turn, self.split_task)
        further = {name: corpora(fingerprint) for name, fingerprint in self.task_corpora}
        if not self.has_own_corpus:
            return TrialData(corpus, split, corpus, split, split.encoder_takes, 0, self, further)
        other = corpora(self.encoder_corpus)
        its_split = split_corpus(other, self.validation_turn) if self.holds_out else None
        offered = its_split.encoder_takes if its_split else other.training_takes()
        # Two splits of one dataset overlap. Validation keeps the test recordings unseen as well.
        scored = (*_scored_takes(split), *_scored_takes(split_corpus(corpus, None, self.split_task)))
        unseen = {take.recording.fingerprint for take in scored}
        takes = tuple(take for take in offered if take.recording.fingerprint not in unseen)
        require(takes, f"encoder_data: every training recording of {other.name} is one that {corpus.name} scores.")
        return TrialData(corpus, split, other, its_split, takes, len(offered) - len(takes), self, further)


def pooled(corpora: Sequence[Corpus]) -> Corpus:
    """The training takes of several corpora. Their names and performers are numbered by corpus, to keep them apart."""
    takes = tuple(
        Take(replace(take.recording, name=f"{number}-{take.name}"), take.subject and f"{number}-{take.subject}")
        for number, corpus in enumerate(corpora, 1)
        for take in corpus.training_takes()
    )
    return Corpus(" + ".join(corpus.name for corpus in corpora), takes)


def _scored_takes(split: Split) -> tuple[Take, ...]:
    return tuple(dict.fromkeys(take for fold in split.folds for take in fold.test))
