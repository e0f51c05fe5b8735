"""Use of actons by group, and which differ, as the page shows them."""

from itertools import combinations
from typing import Any

from acton.errors import ActonError
from acton.report.survey import Survey
from acton.tasks.usage import Usage, compare_usage

MOST_GROUPS_TESTED_IN_PAIRS = 10


def group_use(survey: Survey) -> dict[str, Any]:
    """Without performers to test over, the shares alone; without groups, only the reason. Nothing is rounded."""
    pairs = {}
    try:
        usage = compare_usage(survey.tokenizer, survey.corpus, survey.size, segments=survey.segments)
    except ActonError as error:
        seconds = survey.segments.groupby(["acton", survey.fact("group").rename("group")])["seconds"].sum()
        shares = seconds.unstack(fill_value=0).reindex(range(survey.size), fill_value=0)
        shares, test = shares / shares.sum(), {"lines": [str(error)], "differences": []}
    else:
        shares, test = usage.by_group, _test(usage, survey)
        if 2 < shares.shape[1] <= MOST_GROUPS_TESTED_IN_PAIRS:
            for (first, one), (second, other) in combinations(enumerate(shares), 2):
                usage = compare_usage(
                    survey.tokenizer, survey.corpus, survey.size, groups=[one, other], segments=survey.segments
                )
                pairs[f"{first} {second}"] = _test(usage, survey)
    return {"names": list(shares), "shares": shares.to_numpy().tolist(), "all": test, "pairs": pairs}


def _test(usage: Usage, survey: Survey) -> dict[str, Any]:
    lines = usage.summary().splitlines()
    if usage.detectable and not usage.differences["differs"].any():
        lines.append(_smaller_lexicon(survey))
    tested = usage.differences.dropna(subset="p")[["acton", "differs", "effect_size", "p", "q", "most_in"]]
    return {"lines": lines, "differences": tested.to_dict("records")}


def _smaller_lexicon(survey: Survey) -> str:
    """The advice names a size that this model has."""
    if smaller := [size for size in survey.tokenizer.sizes if size < survey.size]:
        size = min(smaller, key=lambda size: abs(size - survey.size / 3))
        return f"For a smaller lexicon, give `acton report` or `acton usage` the option `--k {size}`."
    return f"For a smaller lexicon, give `acton fit` the setting `lexicon.sizes=[{max(survey.size // 3, 2)}]`."
