from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options

SHOWN = 10


def usage(
    model: options.Model,
    data: Annotated[
        list[str], Argument(help="A corpus folder with an index.csv, or a dataset, and hints such as fps=30.")
    ],
    out: Annotated[
        Path | None,
        Option(help="A .csv file with a row for each acton. Each performer's use goes beside it, in *_performers.csv."),
    ] = None,
    by: Annotated[str, Option(help="The column of index.csv to compare by: group, label or split.")] = "group",
    groups: Annotated[
        tuple[str, str] | None, Option(metavar="FIRST SECOND", help="Compare these two values of --by alone.")
    ] = None,
    plot: Annotated[Path | None, Option(help="A .png, .svg or .pdf of the clearest differences.")] = None,
    k: options.Size = None,
    fdr: Annotated[float, Option(help="The false-discovery rate.")] = 0.05,
    permutations: Annotated[int | None, Option(help="Default: 9,999, or more where K and --fdr need it.")] = None,
    seed: Annotated[int, Option(help="Of the permutations.")] = 0,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find the actons whose use differs between groups of performers."""
    from acton.files import write_text
    from acton.spreadsheets import to_csv
    from acton.tasks.plotting import check_plot
    from acton.tasks.usage import compare_usage
    from acton_platform.cli.arguments import source_and_settings
    from acton_platform.cli.inputs import read_corpus
    from acton_platform.cli.models import load_tokenizer
    from acton_platform.cli.outputs import check_file, check_table
    from acton_platform.reporting.tables import plain

    source, hints = source_and_settings(data)
    targets = []
    if out:
        check_table(out, [source], overwrite)
        targets = [out, out.with_stem(f"{out.stem}_performers")]
        check_table(targets[1], [source], overwrite)
    if plot:
        check_plot(plot)
        check_file(plot, [source], overwrite)
    tokenizer = load_tokenizer(model, tracking_uri, device, k)
    corpus = read_corpus(source, hints, [*targets, *filter(None, [plot])])
    found = compare_usage(tokenizer, corpus, k, by, groups=groups, fdr=fdr, permutations=permutations, seed=seed)
    name = "the synthetic corpus" if corpus.synthetic else corpus.name
    chosen = f": {' against '.join(groups)}" if groups else ""
    print(plain(f"{model} at K = {len(found.differences)}, on {name}, by {found.by}{chosen}"))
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
    if plot:
        found.plot(plot)
        print(f"{plot}: the clearest differences")
