from typing import Annotated

from typer import Argument, Option


def cache(
    names: Annotated[
        list[str] | None,
        Argument(metavar="[NAME]...", help="parsed, poses, search, corpora, written, datasets or models."),
    ] = None,
    clear: Annotated[
        bool, Option("--clear", help="Empty the named caches. Default: parsed, poses, search and corpora.")
    ] = False,
) -> None:
    """Show how much the caches hold, or clear them."""
    import math

    from acton.caches import CACHES
    from acton.errors import ActonError
    from acton.files import cache_root

    for name in names or []:
        if name.lower() not in CACHES:
            raise ActonError(f"{name}: the caches are {', '.join(CACHES)}; to empty them, add --clear.")
    chosen = [CACHES[name] for name in dict.fromkeys(name.lower() for name in names or CACHES)]
    limits = [each.limit() for each in chosen]
    if clear:
        cleared = [each for each in chosen if names or not each.fixed_limit]
        print(f"Freed {_amount(sum(each.shrink(0) for each in cleared))}.")
        if kept := [each.name for each in cleared if each.entries()]:
            print(f"What is left in {', '.join(kept)} is in use, or may not be deleted.")
    print(cache_root())
    print(f"{'cache':<9}{'entries':>9}{'size':>11}{'limit':>11}  holds")
    for each, limit in zip(chosen, limits, strict=True):
        sizes, most = [entry.size for entry in each.entries()], _amount(limit) if limit < math.inf else "none"
        print(f"{each.name:<9}{len(sizes):>9,}{_amount(sum(sizes)):>11}{most:>11}  {each.holds}")


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
