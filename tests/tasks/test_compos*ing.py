def test_a_large_corpus_lends_some_of_its_recordings_and_every_acton(fitted, corpus, monkeypatch):
    monkeypatch.setattr("acton.tasks.composition.library.ENOUGH_FRAMES", 500)
    monkeypatch.setattr("acton.tasks.composition.library.ENOUGH_INSTANCES", 1)
    actons = sorted(set(fitted.tokenize(corpus)["acton"]))
    parts = compose(fitted, corpus, actons=actons * 3).parts
    assert parts["acton"].tolist() == actons * 3 and parts["source"].nunique() < len(corpus) * 0.75
