from pathlib import Path
from typing import Annotated

from typer import Option

from acton_platform import options


def report(
    model: options.Model,
    data: options.Data,
    out: Annotated[Path, Option(help="An .html file, which needs no other and works offline.")],
    k: Annotated[
        int | None, Option(help="The lexicon's size. Default: that of --names, or the one nearest 100.")
    ] = None,
    names: Annotated[Path | None, Option(help="Names of actons, as exported from an earlier report.")] = None,
    figures: Annotated[
        Path | None, Option(help="A folder for Figures 4, 5, 7 and 8 of the TAN paper, as PNG and SVG.")
    ] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a page that is not such a report.")] = False,
) -> None:
    """See the actons move, find them in the recordings, and name them."""
    from acton.report.names import read_names
    from acton.report.page import write_page
    from acton.report.survey import Survey
    from acton.settings import require
    from acton_platform.inputs import read_corpus
    from acton_platform.progress import ProgressDisplay
    from acton_platform.tracking.run_models import load_model
    from acton_platform.words import paths_and_settings

    sources, hints = paths_and_settings(data)
    require(sources, "name a motion file or folder to report on.")
    require(len(sources) == 1, f"{sources[-1]}: DATA is one file or folder.")
    _check_outputs(out, figures, Path(model), overwrite)
    tokenizer = load_model(model, tracking_uri, device)
    given = read_names(names, tokenizer, k) if names else None
    size, by_acton = (given.size, given.by_acton) if given else (tokenizer.choose_size(k), {})
    corpus = read_corpus(sources[0], hints)
    with ProgressDisplay("Tokenizing") as progress:
        survey = Survey.of(tokenizer, corpus, size, progress.update)
    write_page(survey, out, by_acton)
    recordings = f"{len(corpus)} recording{'s' * (len(corpus) > 1)}"
    print(f"{out}: {len(survey.segments)} segments (K = {size}) of {recordings}, {out.stat().st_size / 1e6:.1f} MB")
    if figures:
        from acton.report.figures import write_figures

        write_figures(survey, figures, by_acton)
        print(f"{figures}: Figures 4, 5, 7 and 8, as PNG and SVG")


def _check_outputs(out: Path, figures: Path | None, model: Path, overwrite: bool) -> None:
    from acton.errors import blaming
    from acton.report.page import is_report
    from acton.settings import require

    for target in filter(None, (out, figures)):
        inside = target.resolve().is_relative_to(model.resolve())
        require(not inside, f"{target}: this is inside the model; choose another folder.")
    require(not (figures and figures.is_file()), f"{figures}: this is a file; --figures names a folder.")
    with blaming(out):
        require(out.suffix.lower() in (".html", ".htm") and not out.is_dir(), "--out names an .html file.")
        require(
            overwrite or not out.is_file() or not out.stat().st_size or is_report(out),
            "it exists, and is not a report; choose another name, or add --overwrite.",
        )
