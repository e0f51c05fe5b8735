from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def align(
    model: options.Model,
    files: Annotated[
        list[str],
        Argument(
            help="Two motion files, or ranges such as take.bvh@2.5-4, and hints such as fps=30 or second.person=1."
        ),
    ],
    out: Annotated[Path, Option(help="A .csv file: first_frame, second_frame, difference, joint.")],
    animation: Annotated[Path | None, Option(help="A .gif or .mp4 of both, side by side and in time.")] = None,
    top: Annotated[int, Option(help="How many of the greatest differences to print.")] = 3,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Pair the frames of two performances, and say where they differ most."""
    from acton.files import write_text
    from acton.settings import require
    from acton.spreadsheets import to_csv
    from acton.tasks.search import alignment
    from acton_platform.cli.arguments import paths_and_settings
    from acton_platform.cli.excerpts import read_excerpts
    from acton_platform.cli.models import load_model
    from acton_platform.cli.outputs import check_apart, check_file, check_table, files_of

    words, hints = paths_and_settings(files)
    require(len(words) == 2, f"give two motion files, not {len(words)}.")
    require(top >= 1, f"--top {top}: expected 1 or more.")
    check_table(out, words, overwrite)
    if animation:
        alignment.check_animation(animation)
        check_file(animation, words, overwrite)
    first, second = read_excerpts(words, hints)
    check_apart([out, animation], files_of([first.recording, second.recording]))
    aligned = alignment.align(load_model(model, tracking_uri, device), first, second)
    table = aligned.frames
    write_text(out, to_csv(table))
    if animation:
        aligned.animate(animation)

    print(f"{out}: {len(table)} frames, {table['difference'].mean():.3f} m apart on average. They differ most at:")
    one, other = aligned.first.playback_fps, aligned.second.playback_fps
    for row in aligned.differences(top).itertuples():
        print(
            f"  {row.first_start / one:.2f}-{row.first_end / one:.2f} s of the first,"
            f" {row.second_start / other:.2f}-{row.second_end / other:.2f} s of the second:"
            f" {row.difference:.3f} m, most at the {row.joint.replace('_', ' ')}"
        )
