from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def retarget(
    files: Annotated[
        list[str],
        Argument(
            help="MOTION RIG, and hints such as fps=30. With LAC's generator: GENERATOR MOTION, and perhaps a file"
            " whose body and view it takes."
        ),
    ],
    out: options.MotionOut,
    view: Annotated[
        float | None, Option(help="With a generator, degrees to see it from: 0 is the front, and at 90 it faces right.")
    ] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Put a motion on a rig; or with a generator, on another body or in another view."""
    from acton.corpora.listing import is_recording
    from acton.corpora.ranges import split_range
    from acton.readers.formats import SUFFIXES
    from acton.settings import require
    from acton_platform.cli.arguments import sources_and_settings

    first = sources_and_settings(files)[0][0]
    path = split_range(first)[0]
    if is_recording(path) or (not path.exists() and path.suffix.lower() in SUFFIXES):
        require(view is None, "--view needs a generator: acton retarget GENERATOR MOTION --view 90.")
        return _onto_a_rig(files, out, overwrite)

    from acton.tasks import retargeting
    from acton_platform.cli.generating import read_inputs, write_generated
    from acton_platform.cli.models import load_generator

    files.remove(first)
    inputs = read_inputs(files, [1, 2], "one or two motion files", out, overwrite)
    onto = inputs[1] if len(inputs) > 1 else None
    generator = load_generator(first, tracking_uri, device)
    write_generated(retargeting.retarget(generator, inputs[0], onto, view), out)


def _onto_a_rig(arguments: list[str], out: Path, overwrite: bool) -> None:
    from acton.readers.precedence import overlaid
    from acton.settings import require
    from acton.tasks.rigging import cut_out, read_rig, retarget_to_rig
    from acton.writers.animation import on_the_floor
    from acton.writers.formats import write_motion
    from acton_platform.cli.arguments import own_hints, paths_and_settings
    from acton_platform.cli.outputs import check_apart, check_new_motion, files_of

    sources, hints = paths_and_settings(arguments)
    require(len(sources) == 2, f"give a motion and a rig, not {len(sources)} file{'s' * (len(sources) != 1)}.")
    check_new_motion(out, sources, overwrite)
    rig, own = read_rig(sources[1], own_hints(hints, "rig") | own_hints(hints, "second")), own_hints(hints, "first")
    motion = cut_out(sources[0], overlaid(hints, own))
    check_apart([out], files_of([motion, rig]))
    made = retarget_to_rig(motion, rig)
    write_motion(made, out, beside=[on_the_floor(motion)])
    joints = f"the {len(made.skeleton.joints)} joints of {sources[1]}"
    print(f"{out}: {made.frames / made.fps:.1f} s at {made.fps:g} fps, on {joints}")
