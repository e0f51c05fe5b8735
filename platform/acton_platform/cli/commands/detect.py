from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def detect(
    model: options.Model,
    data: Annotated[
        list[str], Argument(help="A corpus folder with a segments.csv, or a dataset, and hints such as fps=30.")
    ],
    out: Annotated[Path, Option(help="A .csv file: name, start, end, label, score.")],
    detector: Annotated[str, Option(help="soft, or the TAN paper's: votes.")] = "soft",
    k: Annotated[int | None, Option(help="Use this lexicon alone. Default: chosen with the other settings.")] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Learn actions from the labelled training recordings, and find them in the rest."""
    from dataclasses import asdict

    from acton.files import write_text
    from acton.settings import require
    from acton.spreadsheets import to_csv
    from acton.tasks.detection.finding import KINDS, detect_actions, divide
    from acton.tasks.labels import IOUS
    from acton_platform.cli.arguments import source_and_settings
    from acton_platform.cli.inputs import read_corpus
    from acton_platform.cli.models import load_tokenizer
    from acton_platform.cli.outputs import check_table
    from acton_platform.cli.wording import counted
    from acton_platform.progress import ProgressDisplay
    from acton_platform.reporting.tables import Table

    source, hints = source_and_settings(data)
    require(detector.lower() in KINDS, f"--detector {detector}: expected {' or '.join(KINDS)}.")
    check_table(out, [source], overwrite)
    tokenizer = load_tokenizer(model, tracking_uri, device, k)
    corpus = read_corpus(source, hints, [out])
    labelled, searched = divide(corpus)
    with ProgressDisplay("Tokenizing") as progress:
        found = detect_actions(tokenizer, corpus, detector.lower(), k, progress.update)
    write_text(out, to_csv(found.table))

    how = "too few to tune on, so with the starting settings" if found.validation is None else "and tuned on them"
    print(f"Learned from {counted(len(labelled), 'labelled recording')}, {how}:")
    print("  " + ", ".join(f"{name}={value}" for name, value in asdict(found.settings).items()))
    if found.scores:
        rows = [
            [name, *(f"{found.scores[f'{name}_{round(100 * iou)}']:.3f}" for iou in IOUS)]
            for name in ("map_a", "map_v", "official_map_a", "official_map_v")
        ]
        title = f"On the {sum(bool(take.intervals) for take in searched)} searched recordings that have labels"
        print(Table(title + " (synthetic)" * corpus.synthetic, ["IoU", *map(str, IOUS)], rows).text(100), end="")
    print(f"{out}: {len(found.table)} detections in {counted(len(searched), 'recording')}")
