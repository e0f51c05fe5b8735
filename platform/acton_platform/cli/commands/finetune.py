from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def finetune(
    model: options.Model,
    data: Annotated[
        list[str],
        Argument(
            help="A corpus folder with a segments.csv, or a dataset; settings such as mode=probe labelled=0.1"
            " train.steps=800; and hints such as fps=30."
        ),
    ],
    out: Annotated[Path, Option(help="The folder to save the segmenter in.")],
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a segmenter that is already there.")] = False,
) -> None:
    """Train a tokenizer's encoder to label every frame, for `acton segment`."""
    from acton.evaluation.segmentation import score_segmenter
    from acton.model_folder import check_writable
    from acton.settings import parse_overrides
    from acton.tasks.segmentation.segmenter import FILES, Segmenter, resolve_config
    from acton_platform.cli.arguments import source_hints_and_overrides
    from acton_platform.cli.inputs import read_corpus
    from acton_platform.cli.models import load_model
    from acton_platform.cli.outputs import check_model_place
    from acton_platform.progress import ProgressDisplay

    source, hints, words = source_hints_and_overrides(data)
    check_model_place(out, [model, source])
    check_writable(out, overwrite, FILES)
    tokenizer = load_model(model, tracking_uri, device)
    resolve_config(tokenizer.recipe, parse_overrides(words))  # a slip is reported before the files are read
    corpus = read_corpus(source, hints, [])
    with ProgressDisplay("Training") as progress:
        segmenter = Segmenter.fit(tokenizer, corpus, *words, on_progress=progress.update)
    segmenter.save(out, overwrite)
    print(f"{out}: {len(segmenter.classes)} classes, {'several' if segmenter.overlapping else 'one'} at a time")
    if tested := [take for take in corpus if take.split == "test" and take.intervals]:
        scores, _ = score_segmenter(segmenter, tested)
        shown = ", ".join(f"{name} {scores[name]:.3f}" for name in ("frame_accuracy", "frame_map", "event_map_50"))
        print(f"On the {len(tested)} labelled test recordings{' (synthetic)' * corpus.synthetic}: {shown}")
