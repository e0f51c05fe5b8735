from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def fit(
    data: Annotated[str, Argument(help="A corpus folder, or 'synthetic'.")],
    out: Annotated[Path, Option(help="The folder to save the tokenizer in.")],
    settings: Annotated[
        list[str] | None, Argument(help="Such as method=tan size=paper lexicon.sizes=[50,100].")
    ] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a tokenizer that is already there.")] = False,
) -> None:
    """Learn a tokenizer from a corpus, without labels."""
    from acton import Tokenizer, load_corpus
    from acton.model_folder import check_writable
    from acton_platform.progress import ProgressDisplay

    check_writable(out, overwrite)
    corpus = load_corpus(data)
    with ProgressDisplay("Training") as progress:
        tokenizer = Tokenizer.fit(corpus, *settings or [], device=device, on_progress=progress.update)
    tokenizer.save(out, overwrite)
    sizes = ", ".join(map(str, tokenizer.sizes))
    print(f"{out}: {tokenizer.recipe.method} on {len(corpus.training_takes())} recordings, with K = {sizes}")
