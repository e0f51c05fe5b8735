"""Turns skeleton recordings into sequences of motion words (actons), without labels."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from acton.corpora.corpus import Corpus
    from acton.corpora.loading import load, load_corpus
    from acton.errors import ActonError
    from acton.exports import write_segments
    from acton.live.tokenizer import LiveTokenizer
    from acton.motion.recording import Recording
    from acton.tasks.lifting import lift
    from acton.tasks.search import Excerpt, SearchIndex, align
    from acton.tasks.segmentation.segmenter import Segmenter
    from acton.tokenizer import Tokenizer

__all__ = [
    "ActonError",
    "Corpus",
    "Excerpt",
    "LiveTokenizer",
    "Recording",
    "SearchIndex",
    "Segmenter",
    "Tokenizer",
    "align",
    "lift",
    "load",
    "load_corpus",
    "write_segments",
]

_HOMES = {
    "ActonError": "acton.errors",
    "Corpus": "acton.corpora.corpus",
    "LiveTokenizer": "acton.live.tokenizer",
    "Excerpt": "acton.tasks.search",
    "Recording": "acton.motion.recording",
    "SearchIndex": "acton.tasks.search",
    "Segmenter": "acton.tasks.segmentation.segmenter",
    "Tokenizer": "acton.tokenizer",
    "align": "acton.tasks.search",
    "lift": "acton.tasks.lifting",
    "load": "acton.corpora.loading",
    "load_corpus": "acton.corpora.loading",
    "write_segments": "acton.exports",
}


def __getattr__(name: str) -> object:
    # On first use, so that reading a file or printing help does not wait for torch.
    if name not in _HOMES:
        raise AttributeError(f"module 'acton' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
