from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from acton_platform.cli import options


def count(
    inputs: options.Inputs,
    out: Annotated[Path | None, Option(help="A .csv file with a row for each repetition.")] = None,
    like: Annotated[
        str | None, Option(help="Count this movement alone, even once: a file, or a range such as take.bvh@2-4.")
    ] = None,
    mirror: Annotated[bool, Option("--mirror", help="Count the mirror image of --like too.")] = False,
    plot: Annotated[Path | None, Option(help="A .png, .svg or .pdf of the repetitions over one another.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find bouts of a repeated movement, and count and measure their repetitions. It needs no model."""
    from acton.corpora.resolver import resolve
    from acton.files import write_text
    from acton.settings import require
    from acton.spreadsheets import to_csv
    from acton.tasks.counting.counter import Repetitions, bouts_in
    from acton.tasks.counting.examples import Example
    from acton.tasks.excerpts import Excerpt
    from acton.tasks.plotting import check_plot
    from acton_platform.cli.arguments import own_hints, sources_and_settings
    from acton_platform.cli.inputs import each_recording
    from acton_platform.cli.outputs import check_apart, check_file, check_table, files_of
    from acton_platform.cli.wording import counted, left_out
    from acton_platform.reporting.tables import plain

    sources, hints = sources_and_settings(inputs)
    require(like or not mirror, "--mirror is the mirror image of --like, so give that too.")
    if out:
        check_table(out, sources, overwrite)
    if plot:
        check_plot(plot)
        check_file(plot, sources, overwrite)
    example = None
    if like is not None:
        excerpt = Excerpt.of(like, own_hints(hints, "like"), fallback=hints)
        check_apart([out, plot], files_of([excerpt.recording]))
        example = Example.of(excerpt, mirror)
    batch = resolve(sources, hints)
    check_apart([out, plot], batch.files)
    results, failed = each_recording(batch, "Counting", lambda recording: bouts_in(recording, example))
    if not results:
        raise Exit(1)  # each has been reported
    found = Repetitions([bout for bouts in results for bout in bouts])
    if out:
        write_text(out, to_csv(found.table))
    if plot:
        found.plot(plot)

    several = found.bouts["person"].any()
    for row in found.bouts.itertuples():
        print(
            f"{plain(row.name)}, {f'person {row.person}, ' * bool(several)}bout {row.bout}:"
            f" {counted(row.repetitions, 'repetition')} from {row.start_seconds:.1f} to {row.end_seconds:.1f} s,"
            f" {row.duration:.1f} s each" + f", {row.side} side leading" * (row.side != "both")
        )
    totals = f"{counted(len(found.table), 'repetition')} in {counted(len(found.bouts), 'bout')}"
    print(f"{out or 'In all'}: {totals}, in {counted(len(results), 'recording')}{left_out(failed)}")
    if failed:
        raise Exit(1)
