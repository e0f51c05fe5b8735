from typing import Annotated

from typer import Abort, Argument, Option, confirm


def fetch(
    dataset: Annotated[str, Argument(help="aistpp")],
    yes: Annotated[bool, Option("--yes", "-y", help="Accept the dataset's terms without being asked.")] = False,
    mirror: Annotated[
        str | None, Option("--from", metavar="URL", help="A folder with keypoints3d.zip and ignore_list.txt.")
    ] = None,
    again: Annotated[bool, Option("--again", help="Replace a copy that was fetched before.")] = False,
) -> None:
    """Download a dataset into the cache, after showing its terms."""
    from acton.datasets.fetching import AISTPP_TERMS, AISTPP_URL, aistpp_folder, fetch_aistpp
    from acton.errors import ActonError
    from acton_platform.progress import ProgressDisplay

    if dataset.lower() not in ("aistpp", "aist++"):
        raise ActonError(f"{dataset}: only aistpp can be fetched; other datasets come from their owners' sites.")
    if again or not (folder := aistpp_folder()):
        print(AISTPP_TERMS)
        try:
            accepted = yes or confirm("Accept these terms and download?")
        except Abort:
            accepted = False
        if not accepted:
            raise ActonError("aistpp: nothing was downloaded; answer y, or give --yes, to accept the terms.")
        with ProgressDisplay("Downloading AIST++") as progress:
            folder = fetch_aistpp(AISTPP_URL if mirror is None else mirror, progress.update)
    print(f"{folder}: {len(list(folder.glob('keypoints3d/*.pkl'))):,} dances. Use them with data=aistpp.")
