"""Phrases and body parts, which a page shows as lanes under the actons and as cards."""

from typing import Any

import numpy as np
import pandas as pd

from acton.colours import colour
from acton.motion.skeleton import CORE_JOINTS
from acton.report.names import lexicon_id
from acton.report.playback import MOST_SEGMENTS, packed_segments
from acton.report.survey import EXAMPLES, Survey

MOST_CARDS = 150


def lanes(survey: Survey, tracks: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """`tracks` are the page's. Examples play from their motion, so a lane adds no poses to the file."""
    found = []
    if survey.phrases is not None:
        spellings = survey.tokenizer.phrases(survey.size).spellings
        lane = _lane(survey, tracks, survey.phrases.rename(columns={"phrase": "token"}), len(spellings), survey.size)
        for card in lane["cards"]:
            card["actons"] = spellings[card["id"]]
        lexicon = lexicon_id(survey.tokenizer, survey.size, level="phrases")
        found.append(lane | {"name": "phrases", "lexicon": lexicon, "joints": None})
    for name, segments in survey.parts.items():
        joints = [at for at, joint in enumerate(CORE_JOINTS) if joint in survey.tokenizer.channel(name).joints]
        lane = _lane(survey, tracks, segments.rename(columns={"acton": "token"}), survey.size, 0)
        found.append(
            lane | {"name": name, "lexicon": lexicon_id(survey.tokenizer, survey.size, name), "joints": joints}
        )
    return found


def _lane(
    survey: Survey, tracks: list[dict[str, Any]], segments: pd.DataFrame, tokens: int, first_card: int
) -> dict[str, Any]:
    def by_track(values: list[float]) -> pd.Series:
        return segments["track"].map(dict(enumerate(values)))

    shown = segments[segments["start"] < by_track([track["frames"] for track in tracks])].head(MOST_SEGMENTS)
    by_token = segments[segments["token"] >= first_card].groupby("token")["seconds"]
    share = by_token.sum() / segments["seconds"].sum()
    table = pd.DataFrame({"instances": by_token.size(), "seconds": by_token.median(), "share": share})
    cards = table.nlargest(MOST_CARDS, "share").reset_index(names="id").to_dict("records")
    held = by_track([(track["clip"]["poses"] + 0.5) / track["clip"]["rate"] for track in tracks])
    examples = _examples(survey, segments[segments["end_seconds"] <= held], table["seconds"])
    return {
        "segments": packed_segments(shown, "token"),
        "counts": np.bincount(shown["track"], minlength=len(tracks)).tolist(),
        "colours": list(map(colour, range(tokens))),
        "instances": len(segments),
        "inUse": len(table),
        "cards": [card | {"examples": examples.get(card["id"], [])} for card in cards],
    }


def _examples(survey: Survey, segments: pd.DataFrame, medians: pd.Series) -> dict[int, list[list[int]]]:
    """Each token's [track, start, end]s: by different performers where it can, and nearest its median duration."""
    owners = {place: take.subject or take.name for place, take in enumerate(survey.corpus)}
    oddness = (segments["seconds"] - segments["token"].map(medians)).abs()
    ranked = segments.assign(oddness=oddness, owner=segments["take"].map(owners)).sort_values("oddness", kind="stable")
    ranked = ranked.assign(turn=ranked.groupby(["token", "owner"]).cumcount()).sort_values("turn", kind="stable")
    examples: dict[int, list[list[int]]] = {}
    for token, *where in ranked.groupby("token").head(EXAMPLES)[["token", "track", "start", "end"]].to_numpy().tolist():
        examples.setdefault(token, []).append(where)
    return examples
