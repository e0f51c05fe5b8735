from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from acton_platform.cli import options

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from acton.tasks.tagging import Tags

SHOWN = 10


def tag(
    model: options.Model,
    data: Annotated[
        list[str],
        Argument(help="Folders or files of takes, a few with a label in index.csv, and hints such as fps=30."),
    ],
    out: Annotated[Path, Option(help="A .csv file: name, label, score and more, for each take without a label.")],
    with_examples: Annotated[bool, Option("--all", help="Give the labelled takes their rows too.")] = False,
    groups: Annotated[
        int | None, Option(help="How many groups to make where no take has a label. Default: what fits best.")
    ] = None,
    k: options.Size = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Label whole takes from a few examples, or group them, and find duplicates."""
    from acton.corpora.resolver import resolve
    from acton.files import write_text
    from acton.spreadsheets import to_csv
    from acton.tasks.tagging.catalogue import checked_labels, tags_of
    from acton.tasks.tagging.summary import summarise
    from acton_platform.cli.arguments import sources_and_settings
    from acton_platform.cli.inputs import each_recording
    from acton_platform.cli.models import load_tokenizer
    from acton_platform.cli.outputs import check_apart, check_table
    from acton_platform.cli.wording import counted, left_out
    from acton_platform.reporting.tables import plain

    sources, hints = sources_and_settings(data)
    check_table(out, sources, overwrite)
    tokenizer = load_tokenizer(model, tracking_uri, device, k)
    batch, size = resolve(sources, hints), tokenizer.choose_size(k)
    check_apart([out], batch.files)
    if not batch.entries and batch.errors:
        raise batch.errors[0]
    labels = checked_labels(batch, None, groups)
    summaries, failed = each_recording(batch, "Tagging", partial(summarise, tokenizer, size=size), tokenizer.each)
    if not summaries:
        raise Exit(1)  # each has been reported
    tags = tags_of(summaries, labels, groups)
    table = tags.catalogue if with_examples or tags.table.empty else tags.table
    write_text(out, to_csv(table))

    for line in _of_classes(tags) if tags.classes else _of_groups(tags):
        print(" " * 2 * line.startswith(" ") + plain(line))
    copies = counted(int((table["duplicate_of"] != "").sum()), "duplicate")
    print(f"{out}: {counted(len(table), 'take')}, with {copies}{left_out(failed)}")
    if failed:
        raise Exit(1)


def _of_classes(tags: Tags) -> Iterator[str]:
    from acton.tasks.tagging.classes import UNLIKE
    from acton_platform.cli.wording import counted

    classes, checked, table = len(tags.classes), tags.checked, tags.table
    yield f"Learned {classes} class{'es' * (classes != 1)} from {counted(len(tags.catalogue) - len(table), 'example')}."
    if tags.accuracy is None:
        yield "Leave-one-out accuracy needs two classes, and two examples of one."
    else:
        wrong = checked[checked["nearest"] != checked["label"]].sort_values("score", kind="stable")
        yield f"Leave-one-out accuracy: {tags.accuracy:.0%} ({len(checked) - len(wrong)} of {len(checked)})."
        yield from _first(
            [f" {row.name} is labelled {row.label}, but looks like {row.nearest}" for row in wrong.itertuples()]
        )
    if table.empty:
        yield "Every take has a label, so the table lists them all."
        return
    unlike = int((table["label"] == UNLIKE).sum())
    yield f"Tagged {counted(len(table) - unlike, 'take')}; {unlike} unlike every class."
    if tags.next_to_label:
        yield f"Label these next: {', '.join(tags.next_to_label)}"


def _of_groups(tags: Tags) -> Iterator[str]:
    from acton_platform.cli.wording import counted

    sizes = tags.table["label"].value_counts()
    yield f"No take has a label. They fall into {counted(len(sizes), 'group')}, each named by its most typical take:"
    yield from _first([f" {name}: {counted(int(sizes[name]), 'take')}" for name in tags.next_to_label])
    yield "Label those next, in the label column of index.csv."


def _first(lines: Sequence[str]) -> list[str]:
    return [*lines[:SHOWN], *[f" and {len(lines) - SHOWN} more"] * (len(lines) > SHOWN)]
