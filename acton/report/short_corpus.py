"""Settings for a tokenizer that is fitted only to show what recurs in the motion at hand."""

from acton.corpora.corpus import Corpus
from acton.recipe import Recipe
from acton.tokenizer import USUAL_SIZE

SECONDS_PER_ACTON = 4
"""Of motion for each acton of the lexicon, so that each can occur a few times."""
FEWEST_ACTONS = 3


def short_corpus_overrides(recipe: Recipe, corpus: Corpus) -> list[str]:
    """Fewer actons than usual, where there is little motion and `recipe` leaves their number open."""
    recordings = [take.recording for take in corpus.training_takes()]
    seconds, overrides = sum(one.valid.any(-1).sum() / one.fps for one in recordings), []
    if recipe.lexicon.sizes is None and seconds < SECONDS_PER_ACTON * USUAL_SIZE:
        overrides.append(f"lexicon.sizes=[{max(int(seconds / SECONDS_PER_ACTON), FEWEST_ACTONS)}]")
    return overrides
