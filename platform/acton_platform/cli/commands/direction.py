from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def direction(
    model: options.Generator,
    files: Annotated[list[str], Argument(help="One motion file, and hints such as fps=30.")],
    out: options.MotionOut,
    number: Annotated[int, Option(help="Which motion direction, counted from 0.")] = 0,
    reach: Annotated[float, Option(help="How far it moves the joints each way: RMS, in metres.")] = 0.1,
    still: Annotated[bool, Option("--still", help="Start from the mean pose, to see the direction alone.")] = False,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Move along one direction of a generator's action dictionary."""
    from acton.tasks import retargeting
    from acton_platform.cli.generating import read_inputs, write_generated
    from acton_platform.cli.models import load_generator

    inputs = read_inputs(files, [1], "one motion file", out, overwrite)
    generator = load_generator(model, tracking_uri, device)
    write_generated(retargeting.move_along(generator, inputs[0], number, reach, still), out)
