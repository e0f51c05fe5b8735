from collections import Counter
from dataclasses import replace

import pytest
import torch

from acton.corpora.corpus import Corpus, Take
from acton.errors import ActonError
from acton.evaluation.genre.classifier import Examples, SequenceClassifier, assess, train_classifier
from acton.evaluation.genre.config import GenreConfig
from acton.evaluation.genre.experiment import genre_parts, skeleton_accuracies, token_accuracies
from acton.evaluation.protocols import split_corpus
from support import DEVICES

QUICK = GenreConfig(width=16, epochs=25, learning_rate=0.02, trials=2, stride=10)


def test_a_batch_gives_what_each_sequence_gives_alone():
    model = SequenceClassifier(9, True, 3, QUICK)
    sequences = [torch.randint(9, (length,)) for length in (5, 40, 1, 33, 7, 20)]
    alone = [model.head(model.lstm(model.embedding(sequence))[0][-1]) for sequence in sequences]
    torch.testing.assert_close(model(sequences), torch.stack(alone))


@pytest.mark.parametrize("device", DEVICES)
def test_it_learns_an_order_and_validation_chooses_the_epoch(device):
    sequences = [torch.tensor(order * repeats, device=device) for repeats in (1, 2, 3) for order in ([0, 1], [1, 0])]
    right = Examples(sequences, torch.tensor([0, 1] * 3, device=device))
    wrong = Examples(sequences, 1 - right.genres)
    assert assess(train_classifier(right, right, 2, 2, QUICK, 0), right, 4)[0] == 1
    assert assess(train_classifier(right, wrong, 2, 2, QUICK, 0), right, 4)[0] < 1


def test_aistpp_gets_table_7s_split_and_an_encoder_that_never_sees_its_test_dances(corpus):
    recording = corpus.takes[0].recording
    advanced = [Take(replace(recording, name=str(n)), f"d{n % 30}", f"g{n % 10}", split="train") for n in range(198)]
    aistpp = Corpus("aistpp", (*advanced, Take(recording, group="g0", split="basic")), "aistpp")
    split = split_corpus(aistpp, task="genre")
    train, validation, test = genre_parts("aistpp", split.folds[0])
    assert [len(part) for part in (train, validation, test)] == [109, 28, 61]
    assert set(split.encoder_takes) == {*train, *validation} == set(advanced) - set(test)
    assert sorted(Counter(take.group for take in test).values()) == [6] * 9 + [7]
    searching = split_corpus(aistpp, 0, "genre").folds[0]
    assert set(test).isdisjoint(searching.train + searching.test)


def test_accuracy_is_repeatable_and_taken_on_the_test_takes(corpus, tokenizer):
    fold, config = split_corpus(corpus).folds[0], replace(QUICK, epochs=3, sizes=[25])
    other = dict(zip(*(sorted({take.group for take in corpus}, reverse=way) for way in (False, True)), strict=True))
    swapped = replace(fold, test=tuple(replace(take, group=other[take.group]) for take in fold.test[:3]))
    fold = replace(fold, test=fold.test[:3])
    for accuracies in (
        lambda one: token_accuracies(tokenizer, one, config, 0)[25],
        lambda one: skeleton_accuracies(tokenizer.method.body, one, config, 0, tokenizer.device),
    ):
        assert [a + b for a, b in zip(accuracies(fold), accuracies(swapped), strict=True)] == pytest.approx([1, 1])


def test_a_corpus_without_groups_is_told_what_to_add(corpus):
    bare = replace(corpus, takes=tuple(replace(take, group="") for take in corpus))
    with pytest.raises(ActonError, match=r"group column in index\.csv"):
        genre_parts("mine", split_corpus(bare).folds[0])
