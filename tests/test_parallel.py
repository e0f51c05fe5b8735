import logging
from threading import Event, get_ident

import numpy as np
import pytest
from threadpoolctl import threadpool_info

import acton
from acton.notices import gathered, notify
from acton.parallel import in_threads, product


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def test_results_and_notices_keep_their_order_when_later_work_ends_first(caplog):
    second_is_done = Event()

    def work(number):
        assert number or second_is_done.wait(60)
        notify(f"take{number}", "it was mended")
        second_is_done.set()
        return 10 * number

    with caplog.at_level(logging.WARNING, "acton"), gathered():
        assert list(in_threads(work, range(3))) == [0, 10, 20]
    assert caplog.messages == ["take0, take1, take2: it was mended."]


def test_an_error_comes_in_its_turn_and_little_is_drawn_ahead():
    drawn, results = [], []
    with pytest.raises(ZeroDivisionError):
        results += in_threads(lambda number: 6 // (2 - number), (drawn.append(n) or n for n in range(100)))
    assert results == [3, 6] and len(drawn) <= 7


def test_work_within_a_thread_stays_on_it():
    assert all(in_threads(lambda _: set(in_threads(lambda _: get_ident(), range(4))) == {get_ident()}, range(3)))


def test_products_leave_blas_with_the_threads_that_it_had():
    rows, before = np.random.default_rng(0).random((300, 300)), threadpool_info()
    for found in in_threads(lambda _: product(rows, rows), range(20)):
        np.testing.assert_allclose(found, np.einsum("ij,jk->ik", rows, rows, optimize=True))
    assert threadpool_info() == before


def test_threads_change_neither_lexicons_nor_tokens(corpus, monkeypatch):
    tokenizer = acton.Tokenizer.fit(corpus[:6], sizes=[5], device="cpu")

    def tokens():
        return tokenizer.with_sizes(corpus[:6], [10, 20]).tokenize(corpus, 20)

    shared = tokens()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert shared.equals(tokens())
