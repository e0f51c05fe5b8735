from typing import Annotated

from typer import Abort, Argument, Option, confirm


def fetch(
    name: Annotated[str, Argument(help="aistpp, or pose-model for reading video.")],
    yes: Annotated[bool, Option("--yes", "-y", help="Accept a dataset's terms without being asked.")] = False,
    mirror: Annotated[
        str | None,
        Option(
            "--from",
            metavar="PLACE",
            help="For aistpp, the URL of a folder with keypoints3d.zip and ignore_list.txt. For pose-model, the URL"
            " or file of the mediapipe 0.10.21 wheel, or a folder with its two models.",
        ),
    ] = None,
    again: Annotated[bool, Option("--again", help="Replace a copy that was fetched before.")] = False,
) -> None:
    """Download a dataset, after showing its terms, or the pose model into the cache."""
    from acton.errors import ActonError

    if name.lower() in ("aistpp", "aist++"):
        _fetch_aistpp(yes, mirror, again)
    elif name.lower().replace("_", "-") == "pose-model":
        _fetch_pose_model(mirror, again)
    else:
        raise ActonError(
            f"{name}: only aistpp and pose-model can be fetched; other datasets come from their owners' sites."
        )


def _fetch_aistpp(yes: bool, mirror: str | None, again: bool) -> None:
    from acton.datasets.fetching import AISTPP_TERMS, AISTPP_URL, aistpp_folder, fetch_aistpp
    from acton.errors import ActonError
    from acton_platform.progress import ProgressDisplay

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


def _fetch_pose_model(source: str | None, again: bool) -> None:
    from acton.video.weights import CREDIT, fetch_pose_model, has_pose_model, model_folder
    from acton_platform.progress import ProgressDisplay

    if again or not has_pose_model():
        with ProgressDisplay("Downloading the pose model") as progress:
            fetch_pose_model(source, progress.update)
    print(f"{model_folder()}: {CREDIT}. Videos can now be read.")
