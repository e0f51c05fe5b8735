from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from acton_platform.cli import options


def export(
    inputs: Annotated[
        list[str],
        Argument(help="Videos, motion files, folders or ranges such as clip.mp4@2.5-4, and hints such as person=0."),
    ],
    out: Annotated[Path, Option(help="An .npz or .csv file. With {name} in it, a file for each recording.")],
    overwrite: options.Overwrite = False,
) -> None:
    """Save the poses of videos or other recordings, or of parts of them."""
    from acton.corpora.ranges import frames_within
    from acton.corpora.resolver import resolve
    from acton.exports import NAME, paths_by_name
    from acton.files import check_suffix
    from acton.motion.recording import Recording
    from acton.settings import require
    from acton.writers.poses import WRITERS, write_poses
    from acton_platform.cli.arguments import sources_and_settings
    from acton_platform.cli.inputs import each_recording
    from acton_platform.cli.outputs import check_apart, check_files
    from acton_platform.cli.wording import counted, left_out

    check_suffix(out, WRITERS)
    sources, hints = sources_and_settings(inputs)
    batch = resolve(sources, hints)
    require(
        NAME in str(out) or len(batch.names) <= 1,
        f"{out}: each of the {len(batch.names)} recordings needs a file; write --out 'poses/{NAME}{out.suffix}'.",
    )
    paths = paths_by_name(out, batch.names)
    check_apart(paths.values(), batch.files)
    check_files(list(paths.values()), sources, overwrite, is_motion=True)
    ranges = {entry.name: entry.range for entry in batch.entries}

    def work(recording: Recording) -> int:
        if part := ranges[recording.name]:
            recording = recording.between(*frames_within(recording, *part.frames(recording.playback_fps)))
        write_poses(recording, paths[recording.name])
        return recording.frames

    wholes = replace(batch, entries=[replace(entry, range=None) for entry in batch.entries])
    frames, failed = each_recording(wholes, "Exporting", work)
    if frames:
        print(f"{out}: {counted(sum(frames), 'frame')} of {counted(len(frames), 'recording')}{left_out(failed)}")
    if failed:
        raise Exit(1)
