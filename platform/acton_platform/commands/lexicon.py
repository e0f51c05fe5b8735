from pathlib import Path
from typing import Annotated

from typer import Option

from acton_platform import options


def lexicon(
    model: options.Model,
    data: options.Data,
    k: options.Size = None,
    against: Annotated[
        list[str] | None,
        Option(help="A tokenizer fitted with another seed; repeat it for more. Default: re-cluster on DATA twice."),
    ] = None,
    out: Annotated[Path | None, Option(help="A .csv file, with a row for each acton.")] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a table that is not such a report.")] = False,
) -> None:
    """Check a lexicon without labels: each acton's use, duration, performers and stability."""
    from acton.errors import blaming
    from acton.evaluation.lexicon_report import COLUMNS, report_lexicon
    from acton.files import write_text
    from acton.settings import require
    from acton.spreadsheets import to_csv
    from acton_platform.inputs import check_apart, read_corpus
    from acton_platform.outputs import check_table
    from acton_platform.progress import ProgressDisplay
    from acton_platform.results.tables import plain
    from acton_platform.tracking.run_models import load_model
    from acton_platform.words import paths_and_settings

    sources, hints = paths_and_settings(data)
    require(sources, "name a motion file or folder to report on.")
    require(len(sources) == 1, f"{sources[-1]}: DATA is one file or folder, and each other model needs an --against.")
    if out:
        check_table(out, COLUMNS, overwrite)
    tokenizer, others = load_model(model, tracking_uri, device), []
    size = tokenizer.choose_size(k)
    for name in against or []:
        others.append(load_model(name, tracking_uri, device))
        with blaming(name):
            others[-1].choose_size(size)
    corpus = read_corpus(sources[0], hints)
    if out:
        check_apart([out], corpus, model)
    with ProgressDisplay("Tokenizing") as progress:
        report = report_lexicon(tokenizer, corpus, size, others, progress.update)
    print(plain(f"{model} at K = {size}, on {'the synthetic corpus' if corpus.synthetic else corpus.name}"))
    print(report.summary())
    if out:
        write_text(out, to_csv(report.actons.round(6)))
        print(f"{out}: a row for each of the {size} actons")
