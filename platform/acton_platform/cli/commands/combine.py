from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def combine(
    model: options.Generator,
    files: Annotated[
        list[str], Argument(help="Two motion files, and hints such as fps=30. The first gives the body and view.")
    ],
    out: options.MotionOut,
    share: Annotated[float, Option(help="How much of the result is the second motion, from 0 to 1.")] = 0.5,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Compose two motions into one that does both at once."""
    from acton.tasks import retargeting
    from acton_platform.cli.generating import read_inputs, write_generated
    from acton_platform.cli.models import load_generator

    inputs = read_inputs(files, [2], "two motion files", out, overwrite)
    generator = load_generator(model, tracking_uri, device)
    write_generated(retargeting.combine(generator, inputs[0], inputs[1], share), out)
