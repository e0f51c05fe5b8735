from pathlib import Path
from typing import Annotated

from typer import Option

from acton_platform.cli import options


def compose(
    model: options.Model,
    data: options.Data,
    out: Annotated[Path, Option(help="The dance, as .bvh, .glb, .npy, .npz, .csv, .gif or .mp4.")],
    seconds: Annotated[float | None, Option(help="Its length. With --actons, the default is once through.")] = None,
    actons: Annotated[str | None, Option(help="The actons to dance, in order, such as 3,17,3,40.")] = None,
    tokens: Annotated[Path | None, Option(help="A .csv or .jsonl of tokens to dance, each for its own time.")] = None,
    rig: Annotated[str | None, Option(help="A file with the rig to dance on. Default: the corpus's own.")] = None,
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
    overwrite: options.Overwrite = False,
) -> None:
    """Chain a corpus's actons into a new dance."""
    from acton.exports import write_segments
    from acton.files import check_suffix
    from acton.settings import require
    from acton.tasks import composition
    from acton.tasks.composition.dance import USUAL_GAP_METRES
    from acton.tasks.rigging import read_rig
    from acton_platform.cli.arguments import own_hints, source_and_settings
    from acton_platform.cli.inputs import read_corpus
    from acton_platform.cli.models import load_tokenizer
    from acton_platform.cli.outputs import check_file, check_motion

    source, hints = source_and_settings(data)
    is_told = seconds is not None or actons is not None or tokens
    require(is_told, "say how long with --seconds, or what to dance with --actons or --tokens.")
    sources, of_rig = [source, *map(str, filter(None, [tokens, rig]))], own_hints(hints, "rig")
    wanted = None if actons is None else _acton_ids(actons)
    check_motion(out, sources, overwrite)
    if parts:
        check_suffix(parts, [".csv"])
        require(parts.resolve() != out.resolve(), f"{parts}: --out and --parts need a file each.")
        check_file(parts, sources, overwrite)
    character = read_rig(rig, of_rig) if rig else None
    tokenizer = load_tokenizer(model, tracking_uri, device, k)
    corpus = read_corpus(source, hints, [out, parts])
    gap = USUAL_GAP_METRES if gap is None else gap
    dance = composition.compose(
        tokenizer,
        corpus,
        seconds,
        k,
        actons=wanted,
        tokens=tokens,
        rig=character,
        chain=chain,
        gap=gap,
        fps=fps,
        core=core,
        seed=seed,
    )
    dance.save(out)
    if parts:
        write_segments(dance.parts, parts)
    motion, gaps = dance.recording, dance.parts["gap"]
    print(
        f"{out}: {motion.frames / motion.fps:.1f} s at {motion.fps:g} fps, {len(motion.skeleton.joints)} joints;"
        f" {len(gaps)} instances of {dance.parts['acton'].nunique()} actons"
        + (f"; {wide} joins had no instance within {gap:g} m" if (wide := (gaps > gap).sum()) and not tokens else "")
        + ("" if dance.agreement is None else f"; {dance.agreement:.0%} of its frames tokenize as they were given")
    )


def _acton_ids(text: str) -> list[int]:
    import re

    from acton.settings import require

    words = re.findall(r"[^\s,;\[\]]+", text)
    numbers = words and all(re.fullmatch(r"\d{1,9}", word) for word in words)
    require(numbers, f"--actons {text[:40]!r}: expected acton numbers, such as 3,17,3,40.")
    return list(map(int, words))
