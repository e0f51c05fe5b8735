"""The colour of each acton."""

import colorsys
import math

GOLDEN_RATIO = (5**0.5 - 1) / 2


def colour(acton: int) -> str:
    """Depends on the id alone, so that it is the same in every page and figure. Neighbouring ids differ most."""
    luma, chroma = [(0.52, 0.32), (0.72, 0.25), (0.61, 0.32)][acton % 3]
    hue = 2 * math.pi * (0.46 + acton * GOLDEN_RATIO)
    channels = colorsys.yiq_to_rgb(luma, chroma * math.cos(hue), 0.62 * chroma * math.sin(hue))
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
