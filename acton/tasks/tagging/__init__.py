"""Labelling a library of takes from a few examples, and its catalogue."""

from acton.tasks.tagging.catalogue import Tags, tag_takes

__all__ = ["Tags", "tag_takes"]
