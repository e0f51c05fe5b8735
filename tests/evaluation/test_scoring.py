from dataclasses import replace

import pytest

import acton
from acton.evaluation.protocols import split_corpus
from acton.evaluation.scoring import ScoreConfig, mean_over_folds, score_fold
from acton.lexicon.transcript import segment_table
from support import import_file, write_aistpp_folder


@pytest.mark.parametrize("name", ["generated", "dance190", "precog"])
def test_scores_equal_the_yardsticks_on_the_same_tokens(name, shared, corpus_folder, tmp_path):
    folder = corpus_folder if name == "generated" else shared / "data" / name
    corpus, yardstick = acton.load_corpus(folder), import_file(shared / "yardstick.py").Corpus(folder)
    tokenizer = acton.Tokenizer.fit(corpus, method="raw", lexicon={"sizes": [10, 150]})
    scores, transcripts = score_fold(tokenizer, split_corpus(corpus).folds[0], ScoreConfig())
    for size in tokenizer.sizes:
        segment_table(transcripts[size]).to_csv(tmp_path / "tokens.csv")
        expected = yardstick.score(yardstick.read_tokens(tmp_path / "tokens.csv"))
        assert {metric: scores[metric][size] for metric in expected} == pytest.approx(expected, abs=1e-9)


def test_metrics_without_their_labels_are_left_out(corpus, tokenizer):
    unlabelled = replace(corpus, takes=tuple(replace(take, label="", intervals=()) for take in corpus))
    scores, _ = score_fold(tokenizer, split_corpus(unlabelled).folds[0], ScoreConfig(entropy_orders=[2, 3]))
    assert set(scores) == {"f2", "f3", "seconds", "dwell", "actons"}


def test_validation_takes_each_training_performer_in_turn_and_no_test_one(corpus):
    splits = [split_corpus(corpus, turn) for turn in range(3)]
    held_out = [take for split in splits for take in split.folds[0].test]
    assert sorted(take.name for take in held_out) == sorted(take.name for take in corpus.training_takes())
    for split in splits:
        assert not {take.subject for take in split.encoder_takes} & {take.subject for take in split.folds[0].test}


def test_a_corpus_without_splits_holds_out_performers(corpus):
    [fold] = split_corpus(replace(corpus, takes=tuple(replace(take, split="") for take in corpus))).folds
    assert fold.test and not {take.subject for take in fold.train} & {take.subject for take in fold.test}


def test_the_papers_protocol(tmp_path):
    split = split_corpus(acton.load_corpus(write_aistpp_folder(tmp_path)))
    assert len(split.encoder_takes) == 4 and all("_sFM_" in take.name for take in split.encoder_takes)
    assert [fold.name for fold in split.folds] == ["BR", "BR_by_dancer", "PO", "PO_by_dancer"]
    for fold in split.folds:
        assert all(take.name.startswith(f"g{fold.name[:2]}_sBM") for take in fold.train + fold.test)
        assert not set(fold.train) & set(fold.test)
    by_dancer = split.folds[1]
    assert not {take.subject for take in by_dancer.train} & {take.subject for take in by_dancer.test}
    scores = {fold: {"nmi": {10: index}, "transfer": {10: index}} for index, fold in enumerate(split.folds)}
    assert mean_over_folds(scores) == {"nmi": {10: 1}, "transfer": {10: 2}}
