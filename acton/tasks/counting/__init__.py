"""Counting repetitions without a model: trace -> loops -> bouts, or the matches of an example -> measures."""

from acton.tasks.counting.counter import Repetitions, count_repetitions

__all__ = ["Repetitions", "count_repetitions"]
