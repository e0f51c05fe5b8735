"""New motion, chained from a corpus's acton instances."""

from acton.tasks.composition.dance import Dance, compose

__all__ = ["Dance", "compose"]
