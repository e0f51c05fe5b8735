from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from acton_platform.cli import options


def segment(
    model: Annotated[str, Argument(help="What `acton finetune` saved, or an MLflow run's name, id or address.")],
    inputs: options.Inputs,
    out: Annotated[Path, Option(help="A .csv file: name, start, end, label, score, start_seconds, end_seconds.")],
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Label the actions in new recordings, with a fine-tuned model."""
    import pandas as pd

    from acton.corpora.resolver import resolve
    from acton.files import write_text
    from acton.spreadsheets import to_csv
    from acton_platform.cli.arguments import sources_and_settings
    from acton_platform.cli.inputs import each_recording
    from acton_platform.cli.models import load_segmenter
    from acton_platform.cli.outputs import check_apart, check_table
    from acton_platform.cli.wording import counted, left_out

    sources, hints = sources_and_settings(inputs)
    check_table(out, sources, overwrite)
    segmenter = load_segmenter(model, tracking_uri, device)
    batch = resolve(sources, hints)
    check_apart([out], batch.files)
    each = partial(segmenter.classifier.encoder.each, device=segmenter.device)
    tables, failed = each_recording(batch, "Segmenting", segmenter.segment, each)
    if tables:
        write_text(out, to_csv(table := pd.concat(tables, ignore_index=True)))
        print(f"{out}: {len(table)} actions in {counted(len(tables), 'recording')}{left_out(failed)}")
    if failed:
        raise Exit(1)
