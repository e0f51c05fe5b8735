import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def compare(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[SWEEP|RUN]...", help="Sweep names, run names, run ids or their starts. Default: the latest."
        ),
    ] = None,
    reference: Annotated[str | None, Option(help="The variant that differences are from. Default: the first.")] = None,
    metrics: Annotated[list[str] | None, Option(help="Such as nmi,f2. Default: all.")] = None,
    k: Annotated[list[str] | None, Option(help="Average over these, such as 50,100. Default: all shared K.")] = None,
    per_class: Annotated[
        bool,
        Option(
            "--per-class", help="Each row's best and worst classes against the reference. Two rows get them anyway."
        ),
    ] = False,
    out: Annotated[Path | None, Option(help="Also write a .md, .csv, .tex or .html file.")] = None,
    format: Annotated[str, Option(help="What to print: text, md, csv, tex or html.")] = "text",
    tracking_uri: options.TrackingUri = None,
    experiment: Annotated[str | None, Option(help="Look for names in this MLflow experiment. Default: all.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compare sweeps or runs: their settings, scores, paired differences and curves against K."""
    from acton.files import write_text
    from acton.settings import require
    from acton_platform.cli.outputs import check_file
    from acton_platform.reporting.compare import compare_runs
    from acton_platform.reporting.formats import renderer
    from acton_platform.reporting.selection import select_runs

    printed = renderer(format, f"--format {format}")
    written = renderer(out.suffix, str(out)) if out else None
    if out:
        check_file(out, [], overwrite)
    sizes = _items(k)
    require(all(size.isdecimal() and int(size) for size in sizes), "--k: expected lexicon sizes, such as 50,100.")

    runs = select_runs(names or [], tracking_uri, experiment)
    comparisons = compare_runs(runs, reference, _items(metrics), sorted(set(map(int, sizes))), per_class)
    if out and written:
        write_text(out, written(comparisons))
    sys.stdout.write(printed(comparisons))
    if out:
        print(f"Wrote {out}", file=sys.stderr)


def _items(lists: list[str] | None) -> list[str]:
    """From `a,b`, `[a, b]` as in a sweep's settings, or a repeated option."""
    return [item for text in lists or [] for item in text.strip("[]").replace(",", " ").split()]
