"""Scoring a tokenizer on a corpus: how it is divided, and what is measured."""
