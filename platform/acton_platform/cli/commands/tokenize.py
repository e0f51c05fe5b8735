from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from acton_platform.cli import options


def tokenize(
    model: options.Model,
    inputs: options.Inputs,
    out: Annotated[
        Path,
        Option(
            help="Segments as .csv, .json, .parquet or .eaf, token sequences as .jsonl, or frame features as .npy."
            " Subtitles as .vtt, or a labelled copy of a video as .mp4."
            " With {name} in it, a file for each recording."
        ),
    ],
    k: options.NamedSize = None,
    channel: Annotated[str, Option(help="body, or one of the parts that the model was fitted with.")] = "body",
    level: Annotated[str, Option(help="actons, or phrases: recurring runs of the whole body's actons.")] = "actons",
    names: Annotated[Path | None, Option(help="Names, exported from `acton report`, to write beside the ids.")] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Turn recordings into segments, each with its acton or phrase."""
    import pandas as pd

    from acton.annotations import SUBTITLES
    from acton.corpora.resolver import resolve
    from acton.exports import FEATURES, NAME, WRITERS, paths_by_name, write_features, write_segments
    from acton.files import check_suffix
    from acton.lexicon.transcript import BATCH_FRAMES, NO_ACTON, Transcript
    from acton.motion.recording import Recording
    from acton.report.labelled_video import LABELLED_VIDEO, write_labelled_video
    from acton.report.names import read_names, with_names
    from acton.settings import require
    from acton_platform.cli.arguments import sources_and_settings
    from acton_platform.cli.inputs import each_recording
    from acton_platform.cli.models import load_tokenizer
    from acton_platform.cli.outputs import check_apart, check_files
    from acton_platform.cli.wording import counted, left_out

    check_suffix(out, [*WRITERS, FEATURES, LABELLED_VIDEO])
    sources, hints = sources_and_settings(inputs)
    tokenizer = load_tokenizer(model, tracking_uri, device, k)
    wants_features = out.suffix.lower() == FEATURES
    require(not (names and wants_features), f"{out}: features have no actons to name; leave out --names.")
    tokenizer.check_tokens(k, channel, level)
    of_actons = level.lower() == "actons"
    require(of_actons or not wants_features, f"{out}: features have no phrases; leave out --level.")
    given = read_names(names, tokenizer, k) if names else None
    named = given.of(tokenizer, channel, level) if given else {}
    size = given.size if given else tokenizer.choose_size(k)
    batch = resolve(sources, hints)
    folder = {FEATURES: "features", SUBTITLES: "subtitles", LABELLED_VIDEO: "labelled"}.get(out.suffix.lower())
    require(
        NAME in str(out) or len(batch.names) <= 1 or not folder,
        f"{out}: each of the {len(batch.names)} recordings needs a file; write --out '{folder}/{NAME}{out.suffix}'.",
    )
    own_files = paths_by_name(out, batch.names) if NAME in str(out) or len(batch.names) == 1 else {}
    targets = list(own_files.values()) or [out]
    check_apart(targets, [*batch.files, *filter(None, [names])])
    check_files(targets, sources, overwrite)
    tables: list[pd.DataFrame] = []
    waiting: list[Transcript] = []
    rows = waiting_frames = 0

    def tabulate(transcripts: list[Transcript]) -> pd.DataFrame:
        nonlocal rows
        segments = tokenizer.table(transcripts, size, level)
        rows += len(segments)
        return with_names(segments, named) if given else segments

    def encode(recording: Recording) -> tuple[Recording, Any]:
        if wants_features:
            return recording, tokenizer.features(recording, channel)
        return recording, tokenizer.transcript(recording, size, channel)

    def write(encoded: tuple[Recording, Any]) -> None:
        nonlocal waiting_frames
        recording, transcript = encoded
        if wants_features:
            return write_features(encoded[1], own_files[recording.name])
        require(transcript.actons.max() != NO_ACTON, f"{recording.origin}: no frame has a whole body.")
        if out.suffix.lower() == LABELLED_VIDEO:
            return write_labelled_video(recording, tabulate([transcript]), own_files[recording.name])
        if own_files:
            return write_segments(tabulate([transcript]), own_files[recording.name], video=recording.source.video)
        waiting.append(transcript)
        # Short recordings share a table, since making one takes as long as tokenizing them.
        if (waiting_frames := waiting_frames + transcript.actons.size) > BATCH_FRAMES:
            tables.append(tabulate(waiting))
            waiting.clear()
            waiting_frames = 0

    good, failed = each_recording(batch, "Tokenizing", encode, tokenizer.each, write)
    tables += [tabulate(waiting)] if waiting else []
    if tables:
        write_segments(pd.concat(tables, ignore_index=True), out)
    if good:
        written = "features" if wants_features else f"{rows} segments (K = {size})"
        print(f"{out}: {written} of {counted(len(good), 'recording')}{left_out(failed)}")
    if failed:
        raise Exit(1)
