from pathlib import Path
from typing import Annotated

from typer import Option

from acton_platform.cli import options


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
    overwrite: options.Overwrite = False,
) -> None:
    """Check a lexicon without labels: each acton's use, duration, performers and stability."""
    from acton.evaluation.lexicon_report import report_lexicon
    from acton.files import write_text
    from acton.spreadsheets import to_csv
    from acton_platform.cli.arguments import source_and_settings
    from acton_platform.cli.inputs import read_corpus
    from acton_platform.cli.models import load_tokenizer
    from acton_platform.cli.outputs import check_table
    from acton_platform.progress import ProgressDisplay
    from acton_platform.reporting.tables import plain

    source, hints = source_and_settings(data, ", and each other model needs an --against")
    if out:
        check_table(out, [source], overwrite)
    tokenizer = load_tokenizer(model, tracking_uri, device, k)
    size = tokenizer.choose_size(k)
    others = [load_tokenizer(name, tracking_uri, device, size) for name in against or []]
    corpus = read_corpus(source, hints, [out])
    with ProgressDisplay("Tokenizing") as progress:
        report = report_lexicon(tokenizer, corpus, size, others, progress.update)
    print(plain(f"{model} at K = {size}, on {'the synthetic corpus' if corpus.synthetic else corpus.name}"))
    print(report.summary())
    if out:
        write_text(out, to_csv(report.actons.round(6)))
        print(f"{out}: a row for each of the {size} actons")
