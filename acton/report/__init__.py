"""Figures of motion and of what a tokenizer found in it."""
