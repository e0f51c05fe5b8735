from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def lexicon(
    model: Annotated[str, Argument(help="A saved tokenizer, or an MLflow run as ID or runs:/ID.")],
    data: Annotated[
        list[str],
        Argument(help="A folder of motion files, one file or a dataset, and hints such as fps=30 layout=coco17."),
    ],
    k: Annotated[int | None, Option(help="The lexicon's size. Default: the one nearest 100.")] = None,
    against: Annotated[
        list[str] | None,
        Option(help="A tokenizer fitted with another seed; repeat it for more. Default: re-cluster on DATA twice."),
    ] = None,
    out: Annotated[Path | None, Option(help="A .csv file, with a row for each acton.")] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    tracking_uri: Annotated[
        str | None, Option(help="Where the runs are. Default: MLFLOW_TRACKING_URI, or else sqlite:///mlflow.db.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a table that is not such a report.")] = False,
) -> None:
    """Check a lexicon without labels: each acton's use, duration, performers and stability."""
    from acton import load_corpus
    from acton.corpora.batch import Batch
    from acton.errors import blaming
    from acton.evaluation.lexicon_report import report_lexicon
    from acton.files import write_text
    from acton.settings import require
    from acton.spreadsheets import to_csv
    from acton_platform.outputs import plan_outputs
    from acton_platform.progress import ProgressDisplay
    from acton_platform.results.tables import plain
    from acton_platform.tracking.run_models import load_model
    from acton_platform.words import paths_and_settings

    sources, hints = paths_and_settings(data)
    require(sources, "name a motion file or folder to report on.")
    require(len(sources) == 1, f"{sources[-1]}: DATA is one file or folder, and each other model needs an --against.")
    if out:
        _check_table(out, overwrite)
    tokenizer, others = load_model(model, tracking_uri, device), []
    size = tokenizer.choose_size(k)
    for name in against or []:
        others.append(load_model(name, tracking_uri, device))
        with blaming(name):
            others[-1].choose_size(size)
    with ProgressDisplay("Reading") as progress:
        corpus = load_corpus(sources[0], on_progress=progress.update, **hints)
    if out:
        plan_outputs(out, Batch([], [take.recording for take in corpus], [], []), Path(model), overwrite=True)
    with ProgressDisplay("Tokenizing") as progress:
        report = report_lexicon(tokenizer, corpus, size, others, progress.update)
    print(plain(f"{model} at K = {size}, on {'the synthetic corpus' if corpus.synthetic else corpus.name}"))
    print(report.summary())
    if out:
        write_text(out, to_csv(report.actons.round(6)))
        print(f"{out}: a row for each of the {size} actons")


def _check_table(out: Path, overwrite: bool) -> None:
    from acton.errors import blaming
    from acton.evaluation.lexicon_report import COLUMNS
    from acton.exports import NAME
    from acton.settings import require

    require(out.suffix.lower() == ".csv" and NAME not in str(out), f"{out}: --out names one .csv file.")
    with blaming(out):
        if out.is_file() and not overwrite:
            with out.open("rb") as file:
                header = file.readline(4096).strip()
            require(
                header in (b"", ",".join(COLUMNS).encode()),
                "it exists, and is not a lexicon report; choose another name, or add --overwrite.",
            )
