"""Finding a movement in a corpus, and aligning two performances of it."""

from acton.tasks.excerpts import Excerpt
from acton.tasks.search.alignment import Alignment, align
from acton.tasks.search.index import SearchIndex

__all__ = ["Alignment", "Excerpt", "SearchIndex", "align"]
