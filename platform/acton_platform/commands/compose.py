from pathlib import Path
from typing import Annotated

from typer import Option

from acton_platform import options


def compose(
    model: options.Model,
    data: options.Data,
    out: Annotated[Path, Option(help="The dance, as .npy, .bvh, .gif or .mp4.")],
    seconds: Annotated[float | None, Option(help="Its length. With --actons, the default is once through.")] = None,
    actons: Annotated[str | None, Option(help="The actons to dance, in order, such as 3,17,3,40.")] = None,
    chain: Annotated[
        str, Option(help="How the next acton is drawn: random, or transitions to follow the corpus's own.")
    ] = "random",
    gap: Annotated[
        float | None, Option(help="The greatest pose gap at a join: RMS over joints, in metres. Default: 0.12.")
    ] = None,
    k: options.Size = None,
    fps: Annotated[float | None, Option(help="The dance's frame rate. Default: the commonest in DATA.")] = None,
    core: Annotated[bool, Option("--core", help="Dance with 15 main joints, not the corpus's skeleton.")] = False,
    seed: Annotated[int, Option(help="Another seed gives another dance.")] = 0,
    parts: Annotated[Path | None, Option(help="A .csv file that says where each part came from.")] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a BVH file or a table that this command did not write.")
    ] = False,
) -> None:
    """Chain a corpus's actons into a new dance."""
    from acton.corpora.batch import Batch
    from acton.exports import NAME, check_suffix, write_segments
    from acton.settings import require
    from acton.tasks import composition
    from acton.tasks.composition.dance import USUAL_GAP_METRES
    from acton_platform.inputs import read_corpus
    from acton_platform.outputs import plan_outputs
    from acton_platform.tracking.run_models import load_model
    from acton_platform.words import paths_and_settings

    sources, hints = paths_and_settings(data)
    require(len(sources) == 1, "DATA is one motion file, folder or dataset.")
    require(seconds is not None or actons is not None, "say how long with --seconds, or what to dance with --actons.")
    require(NAME not in f"{out} {parts}", f"a dance is one file, so its name has no {NAME}.")
    wanted = None if actons is None else _acton_ids(actons)
    _check_dance(out, Path(sources[0]).expanduser(), overwrite)
    if parts:
        check_suffix(parts, [".csv"])
    tokenizer = load_model(model, tracking_uri, device)
    corpus = read_corpus(sources[0], hints)
    inputs = Batch([], [take.recording for take in corpus], [], [])
    # As one recording's own file, an array would be refused for a corpus of several.
    plan_outputs(out, Batch([], [], [], []), Path(model), overwrite)
    require(out.resolve() not in map(Path.resolve, inputs.files), f"{out}: this is an input; choose another name.")
    if parts:
        plan_outputs(parts, inputs, Path(model), overwrite)
    gap = USUAL_GAP_METRES if gap is None else gap
    dance = composition.compose(
        tokenizer, corpus, seconds, k, actons=wanted, chain=chain, gap=gap, fps=fps, core=core, seed=seed
    )
    dance.save(out)
    if parts:
        write_segments(dance.parts, parts)
    motion, gaps = dance.recording, dance.parts["gap"]
    print(
        f"{out}: {motion.frames / motion.fps:.1f} s at {motion.fps:g} fps, {len(motion.skeleton.joints)} joints;"
        f" {len(gaps)} instances of {dance.parts['acton'].nunique()} actons"
        + (f"; {wide} joins had no instance within {gap:g} m" if (wide := (gaps > gap).sum()) else "")
    )


def _acton_ids(text: str) -> list[int]:
    import re

    from acton.settings import require

    words = re.findall(r"[^\s,;\[\]]+", text)
    numbers = words and all(re.fullmatch(r"\d{1,9}", word) for word in words)
    require(numbers, f"--actons {text[:40]!r}: expected acton numbers, such as 3,17,3,40.")
    return list(map(int, words))


def _check_dance(out: Path, source: Path, overwrite: bool) -> None:
    from acton.errors import blaming
    from acton.settings import require
    from acton.writers.bvh import is_ours
    from acton.writers.formats import check_format

    check_format(out)
    with blaming(out):
        suffix = out.suffix.lower()
        require(
            suffix not in (".npy", ".bvh") or source.resolve() not in out.resolve().parents,
            "it would later be read as part of the corpus; choose another folder.",
        )
        if suffix == ".bvh" and out.is_file() and out.stat().st_size and not overwrite:
            require(is_ours(out), "it exists, and is not a composed dance; choose another name, or add --overwrite.")
