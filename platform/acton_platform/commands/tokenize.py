from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def tokenize(
    model: Annotated[Path, Argument(help="A saved tokenizer.")],
    inputs: Annotated[list[str], Argument(help="Corpus folders or motion files.")],
    out: Annotated[Path, Option(help="The CSV file to write.")],
    k: Annotated[int | None, Option(help="The lexicon's size. Default: the one nearest 100.")] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")] = "auto",
) -> None:
    """Turn recordings into segments, each with its acton."""
    import pandas as pd

    from acton import Tokenizer, load, load_corpus
    from acton.files import write_text
    from acton.spreadsheets import to_csv

    tokenizer = Tokenizer.load(model, device)
    size = tokenizer.choose_size(k)
    segments = pd.concat(tokenizer.tokenize(load(i) if Path(i).is_file() else load_corpus(i), size) for i in inputs)
    write_text(out, to_csv(segments))
    print(f"{out}: {len(segments)} segments of {segments['name'].nunique()} recordings, K = {size}")
