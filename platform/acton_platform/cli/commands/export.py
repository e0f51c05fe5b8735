from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from acton_platform.cli import options


def export(
    inputs: Annotated[
        list[str],
        Argument(help="Motion files, videos, folders or ranges such as take.bvh@2.5-4, and hints such as person=0."),
    ],
    out: Annotated[
        Path,
        Option(help="A .bvh, .glb, .npz, .npy, .csv, .gif or .mp4 file. For several, put {name} and {row} in it."),
    ],
    rows: Annotated[Path | None, Option(help="A .csv of hits, tokens or detections: a clip for each row.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Save recordings, or clips of them, in another format."""
    from acton.corpora.resolver import resolve
    from acton.tasks.exporting import Export
    from acton_platform.cli.arguments import sources_and_settings
    from acton_platform.cli.inputs import each_recording
    from acton_platform.cli.outputs import check_apart, check_files
    from acton_platform.cli.wording import counted, left_out

    sources, hints = sources_and_settings(inputs)
    batch = resolve(sources, hints)
    plan = Export.of(batch, out, rows)
    check_apart(plan.paths, [*batch.files, *filter(None, [rows])])
    check_files(plan.paths, sources, overwrite, is_motion=out.suffix.lower() != ".gif")
    written, failed = each_recording(plan.wholes, "Exporting", plan.write)
    if written:
        clips = f" in {counted(sum(map(len, written)), 'clip')}" if rows else ""
        frames = counted(sum(map(sum, written)), "frame")
        print(f"{out}: {frames}{clips} of {counted(len(written), 'recording')}{left_out(failed)}")
    if failed:
        raise Exit(1)
