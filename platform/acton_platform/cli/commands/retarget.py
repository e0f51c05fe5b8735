from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def retarget(
    model: options.Generator,
    files: Annotated[
        list[str],
        Argument(help="The file whose motion is kept, a file whose body and view it takes, and hints such as fps=30."),
    ],
    out: options.MotionOut,
    view: Annotated[
        float | None, Option(help="Degrees to see it from: 0 is the front, and at 90 it faces right.")
    ] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Put a motion on another body, or show it from another view."""
    from acton.tasks import retargeting
    from acton_platform.cli.generating import read_inputs, write_generated
    from acton_platform.cli.models import load_generator

    inputs = read_inputs(files, [1, 2], "one or two motion files", out, overwrite)
    onto = inputs[1] if len(inputs) > 1 else None
    generator = load_generator(model, tracking_uri, device)
    write_generated(retargeting.retarget(generator, inputs[0], onto, view), out)
