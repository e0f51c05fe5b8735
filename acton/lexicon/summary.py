"""What a table of segments says of each acton, and of each pair."""

import numpy as np
import pandas as pd

from acton.corpora.corpus import Corpus

QUARTILES = {"seconds_q1": 0.25, "seconds_median": 0.5, "seconds_q3": 0.75}


def with_take_facts(segments: pd.DataFrame, corpus: Corpus) -> pd.DataFrame:
    """With each segment's `seconds`, and its `subject`, which is NA where that is not known."""
    rates = segments["name"].map({take.name: take.recording.fps for take in corpus}).astype(float)
    subjects = segments["name"].map({take.name: take.subject for take in corpus if take.subject})
    return segments.assign(seconds=(segments["end"] - segments["start"]) / rates, subject=subjects)


def acton_table(segments: pd.DataFrame, size: int) -> pd.DataFrame:
    """A row for each of the K, from segments `with_take_facts`. An unused acton has no durations."""
    by_acton = segments.groupby("acton")
    table = pd.DataFrame(
        {
            "share": by_acton["seconds"].sum() / segments["seconds"].sum(),
            "instances": by_acton.size(),
            "performers": by_acton["subject"].nunique(),
            "recordings": by_acton["name"].nunique(),
        }
    ).reindex(pd.RangeIndex(size, name="acton"), fill_value=0)
    return table.assign(**{name: by_acton["seconds"].quantile(share) for name, share in QUARTILES.items()})


def transition_counts(segments: pd.DataFrame, size: int) -> np.ndarray:
    """(from, to). A pair never spans two people, or a gap in tracking."""
    pairs = segments.merge(segments, left_on=["name", "person", "end"], right_on=["name", "person", "start"])
    return np.bincount(pairs["acton_x"] * size + pairs["acton_y"], minlength=size**2).reshape(size, size)
