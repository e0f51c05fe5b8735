"""From a file or an array to a Recording."""

from pathlib import Path

import numpy as np

from acton.errors import error_context
from acton.motion.recording import Recording
from acton.readers.arrays import from_array
from acton.readers.conversion import convert
from acton.readers.formats import read_raw
from acton.readers.lookalikes import Lookalikes
from acton.readers.precedence import RankedHints


def read_recording(
    source: Path | np.ndarray, name: str, hints: RankedHints, lookalikes: Lookalikes | None = None
) -> Recording:
    if isinstance(source, Path):
        with error_context(source):
            return convert(read_raw(source, hints.animation), name, str(source), hints, lookalikes)
    with error_context(name):
        return convert(from_array(source), name, "", hints, lookalikes)
