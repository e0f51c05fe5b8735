from pathlib import Path
from typing import Annotated

from typer import Option

from acton_platform.cli import options


def latents(
    model: options.Generator,
    data: options.Data,
    out: Annotated[Path, Option(help="The figure, as .png, .svg or .pdf.")],
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Plot a generator's motion and static parts with t-SNE, for 3D motion put on other bodies and views."""
    from acton.tasks.retargeting.figures import check_figure, plot_latents
    from acton_platform.cli.arguments import source_and_settings
    from acton_platform.cli.inputs import read_corpus
    from acton_platform.cli.models import load_generator
    from acton_platform.cli.outputs import check_file

    source, hints = source_and_settings(data)
    check_figure(out)
    check_file(out, [source], overwrite)
    generator = load_generator(model, tracking_uri, device)
    corpus = read_corpus(source, hints, [out])
    plot_latents(generator, corpus, out)
    print(f"{out}: t-SNE of the motion and static parts")
