import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def report(
    arguments: Annotated[
        list[str],
        Argument(
            metavar="[MODEL] DATA",
            help="A saved tokenizer or MLflow run; a video, a motion file, a folder of them or a dataset; and hints"
            " such as fps=30. Without a model, one is fitted on DATA, with any settings that `acton fit` takes.",
        ),
    ],
    out: Annotated[Path, Option(help="An .html file, which needs no other and works offline.")],
    k: options.NamedSize = None,
    names: Annotated[Path | None, Option(help="Names, as exported from an earlier report.")] = None,
    detections: Annotated[Path | None, Option(help="A table from `acton detect`, to show.")] = None,
    hits: Annotated[Path | None, Option(help="A table from `acton search`, to show.")] = None,
    tags: Annotated[Path | None, Option(help="A table from `acton tag`, to show.")] = None,
    repetitions: Annotated[Path | None, Option(help="A table from `acton count`, to show.")] = None,
    embed_video: Annotated[
        bool, Option("--embed-video", help="Put a small copy of each video in the page, instead of a link to it.")
    ] = False,
    figures: Annotated[
        Path | None, Option(help="A folder for Figures 4, 5, 7 and 8 of the TAN paper, as PNG and SVG.")
    ] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """See the actons move, find them in the recordings, name them, and label the motion."""
    from acton.recipe import Recipe
    from acton.report.names import lexicon_id, read_names
    from acton.report.page import write_page
    from acton.report.results import read_results
    from acton.report.short_corpus import short_corpus_overrides
    from acton.report.survey import Survey
    from acton.report.takes import corpus_folder
    from acton.report.videos import check_embedding
    from acton.settings import parse_overrides, require
    from acton.tokenizer import Tokenizer
    from acton_platform.cli.arguments import paths_and_settings, source_and_settings, source_hints_and_overrides
    from acton_platform.cli.inputs import read_corpus
    from acton_platform.cli.models import kind_of_model, load_tokenizer
    from acton_platform.cli.outputs import check_file, check_files
    from acton_platform.cli.wording import counted
    from acton_platform.progress import ProgressDisplay

    model = arguments[0] if len(paths := paths_and_settings(arguments)[0]) > 1 and paths[0] == arguments[0] else None
    if model:
        require(not Path(model).is_file(), f"{model}: this is no model; for a report on several files, give a folder.")
        source, hints = source_and_settings(arguments[1:])
    else:
        source, hints, overrides = source_hints_and_overrides(arguments)
        require(not kind_of_model(Path(source)), f"{source}: this is a model; name the recordings after it.")
        overrides = [f"lexicon.sizes=[{k}]"] * (k is not None) + overrides
        recipe = Recipe.resolve(parse_overrides(overrides))  # a slip is reported before the files are read
    require(out.suffix.lower() in (".html", ".htm"), f"{out}: --out names an .html file.")
    check_file(out, [source], overwrite)
    if figures:
        from acton.report.figures import figure_paths

        require(not figures.is_file(), f"{figures}: this is a file; --figures names a folder.")
        check_files(figure_paths(figures), [source], overwrite)
    tokenizer = load_tokenizer(model, tracking_uri, device, k) if model else None
    given = read_names(names, tokenizer, k) if names and tokenizer else None
    corpus = read_corpus(source, hints, [out])
    results = read_results(corpus, {"detections": detections, "hits": hits, "tags": tags, "repetitions": repetitions})
    if embed_video:
        check_embedding(corpus.takes)
    if not tokenizer:
        overrides += short_corpus_overrides(recipe, corpus)
        with ProgressDisplay("Training") as progress:
            tokenizer = Tokenizer.fit(corpus, *overrides, device=device, on_progress=progress.update)
        given = read_names(names, tokenizer, k) if names else None
    size, named = (given.size, given.names) if given else (tokenizer.choose_size(k), {})
    with ProgressDisplay("Tokenizing") as progress:
        survey = Survey.of(tokenizer, corpus, size, progress.update)
    write_page(survey, out, named, results, corpus_folder(source), embed_video)
    recordings = counted(len(corpus), "recording")
    print(f"{out}: {len(survey.segments)} segments (K = {size}) of {recordings}, {out.stat().st_size / 1e6:.1f} MB")
    if not model:
        words = dict.fromkeys([*arguments, *overrides])
        print(f"Its tokenizer was not saved. To keep it: acton fit {shlex.join(words)} --out model")
    if figures:
        from acton.report.figures import write_figures

        write_figures(survey, figures, named.get(lexicon_id(tokenizer, size), {}))
        print(f"{figures}: Figures 4, 5, 7 and 8, as PNG and SVG")
