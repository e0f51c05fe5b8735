"""Use of actons by group, and which differ, as the page shows them."""

import json
from typing import Any

from acton.errors import ActonError
from acton.report.survey import Survey
from acton.tasks.usage import compare_usage

MOST_COLUMNS = 40


def group_use(survey: Survey) -> dict[str, Any]:
    """Without performers to test over, the shares alone; without groups, only the reason."""
    try:
        usage = compare_usage(survey.tokenizer, survey.corpus, survey.size, segments=survey.segments)
    except ActonError as error:
        seconds = survey.segments.groupby(["acton", survey.fact("group").rename("group")])["seconds"].sum()
        shares = seconds.unstack(fill_value=0).reindex(range(survey.size), fill_value=0)
        shares, lines, differences = shares / shares.sum(), [str(error)], []
    else:
        shares, lines = usage.by_group, usage.summary().splitlines()
        tested = usage.differences.dropna(subset="p")[["acton", "differs", "effect_size", "p", "q", "most_in"]]
        differences = json.loads(tested.to_json(orient="records"))
    if shares.shape[1] > MOST_COLUMNS:
        lines.append(f"The table shows the first {MOST_COLUMNS} of {shares.shape[1]} groups.")
    shares = shares.iloc[:, :MOST_COLUMNS].round(4)
    return {"names": list(shares), "shares": shares.to_numpy().tolist(), "lines": lines, "differences": differences}
