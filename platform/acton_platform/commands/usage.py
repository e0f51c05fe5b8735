from pathlib import Path
from typing import Annotated

from typer import Argument, Option

SHOWN = 10


def usage(
    model: Annotated[str, Argument(help="A saved tokenizer, or an MLflow run as ID or runs:/ID.")],
    data: Annotated[
        list[str], Argument(help="A corpus folder with an index.csv, or a dataset, and hints such as fps=30.")
    ],
    out: Annotated[
        Path | None,
        Option(help="A .csv file with a row for each acton. Each performer's use goes beside it, in *_performers.csv."),
    ] = None,
    by: Annotated[str, Option(help="The column of index.csv to compare by: group, label or split.")] = "group",
    k: Annotated[int | None, Option(help="The lexicon's size. Default: the one nearest 100.")] = None,
    fdr: Annotated[float, Option(help="The false-discovery rate.")] = 0.05,
    permutations: Annotated[int | None, Option(help="Default: 9,999, or more where K and --fdr need it.")] = None,
    seed: Annotated[int, Option(help="Of the permutations.")] = 0,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    tracking_uri: Annotated[
        str | None, Option(help="Where the run is. Default: MLFLOW_TRACKING_URI, or else sqlite:///mlflow.db.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace tables that this command did not write.")] = False,
) -> None:
    """Find the actons whose use differs between groups of performers."""
    from acton import load_corpus
    from acton.corpora.batch import Batch
    from acton.files import write_text
    from acton.settings import require
    from acton.spreadsheets import to_csv
    from acton.tasks.usage import BY_PERFORMER, DIFFERENCES, compare_usage
    from acton_platform.outputs import plan_outputs
    from acton_platform.progress import ProgressDisplay
    from acton_platform.results.tables import plain
    from acton_platform.tracking.run_models import load_model
    from acton_platform.words import paths_and_settings

    sources, hints = paths_and_settings(data)
    require(len(sources) == 1, "DATA is one corpus folder or dataset.")
    targets = []
    if out:
        _check_table(out, DIFFERENCES, overwrite)
        targets = [out, out.with_stem(f"{out.stem}_performers")]
        _check_table(targets[1], BY_PERFORMER, overwrite)
    tokenizer = load_model(model, tracking_uri, device)
    with ProgressDisplay("Reading") as progress:
        corpus = load_corpus(sources[0], on_progress=progress.update, **hints)
    for target in targets:
        plan_outputs(target, Batch([], [take.recording for take in corpus], [], []), Path(model), overwrite=True)
    found = compare_usage(tokenizer, corpus, k, by, fdr=fdr, permutations=permutations, seed=seed)
    source = "the synthetic corpus" if corpus.synthetic else corpus.name
    print(plain(f"{model} at K = {len(found.differences)}, on {source}, by {found.by}"))
    print(found.summary())
    for row in found.differences.query("differs").head(SHOWN).itertuples():
        shares = found.by_group.loc[row.acton]
        ends = (f"{shares[group]:.1%} in {plain(group)}" for group in (row.most_in, row.least_in))
        print(f"  acton {row.acton}: {', '.join(ends)}; effect size {row.effect_size:.2f}, q = {row.q:.2g}")
    if targets:
        table = found.differences.join(found.by_group.add_prefix("share_"), on="acton")
        write_text(targets[0], to_csv(table.round(8)))
        write_text(targets[1], to_csv(found.by_performer.round(6)))
        print(f"{targets[0]}: a row for each acton; {targets[1]}: each performer's use")


def _check_table(out: Path, columns: tuple[str, ...], overwrite: bool) -> None:
    from acton.errors import blaming
    from acton.exports import NAME
    from acton.settings import require

    require(out.suffix.lower() == ".csv" and NAME not in str(out), f"{out}: --out names one .csv file.")
    with blaming(out):
        if out.is_file() and not overwrite:
            with out.open("rb") as file:
                header = file.readline(4096).strip()
            require(
                not header or header.startswith(",".join(columns).encode()),
                "it exists, and is not a table of usage; choose another name, or add --overwrite.",
            )
