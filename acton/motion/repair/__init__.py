"""Mending the faults of capture in one person's core joints. See docs/repair.md."""
