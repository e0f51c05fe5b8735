"""The built-in corpus: articulated dances generated from a seed, with true move segments."""

from acton.corpora.synthetic.config import SyntheticConfig
from acton.corpora.synthetic.dances import generate_corpus

__all__ = ["SyntheticConfig", "generate_corpus"]
