from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from acton_platform.cli import options


def fit(
    data: Annotated[
        list[str],
        Argument(
            help="A folder of motion files, one file, 'aistpp' or 'synthetic'; settings such as method=tan size=paper"
            " lexicon.sizes=[50,100] parts=[arms,legs]; and hints such as fps=30 layout=coco17."
        ),
    ],
    out: Annotated[Path, Option(help="The folder to save the tokenizer in.")],
    generator: Annotated[
        str | None, Option(help="For method=lac: a saved lac_generator, or its run. Default: one is fitted first.")
    ] = None,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a tokenizer that is already there.")] = False,
    skip_bad: Annotated[
        bool, Option("--skip-bad", help="Leave out the files that can't be read, or show too little of a body.")
    ] = False,
) -> None:
    """Learn a tokenizer from a corpus, without labels."""
    from acton import ActonError, Tokenizer, load_corpus
    from acton.model_folder import check_writable
    from acton.recipe import Recipe
    from acton.settings import parse_overrides
    from acton_platform.cli.arguments import source_hints_and_overrides
    from acton_platform.cli.models import load_generator
    from acton_platform.cli.outputs import check_model_place
    from acton_platform.cli.wording import counted
    from acton_platform.progress import ProgressDisplay

    source, hints, overrides = source_hints_and_overrides(data)
    check_model_place(out, [source, generator] if generator else [source])
    check_writable(out, overwrite)
    recipe = Recipe.resolve(parse_overrides(overrides))  # a slip is reported before the files are read
    needs = {"generator": load_generator(generator, tracking_uri, device)} if generator else {}
    errors: list[ActonError] = []
    with ProgressDisplay("Reading") as progress:
        try:
            corpus = load_corpus(source, on_progress=progress.update, on_error=errors.append, **hints)
        finally:
            for error in errors:
                progress.say(str(error))
        usable = []
        for take in corpus.training_takes():
            try:
                recipe.body_for([take.recording])
                usable.append(take)
            except ActonError as error:
                errors.append(error)
                progress.say(str(error))
    if errors and not (skip_bad and usable):
        advice = "; --skip-bad fits on the others" if usable else ""
        raise ActonError(f"{source}: {len(errors)} of its files can't be used{advice}.")
    corpus = replace(corpus, takes=tuple(usable))
    with ProgressDisplay("Training") as progress:
        tokenizer = Tokenizer.fit(corpus, *overrides, device=device, on_progress=progress.update, needs=needs)
    tokenizer.save(out, overwrite)
    sizes = ", ".join(map(str, tokenizer.sizes))
    channels = f" for each of {', '.join(tokenizer.channels)}" if tokenizer.parts else ""
    print(f"{out}: {tokenizer.recipe.method} on {counted(len(corpus), 'recording')}, with K = {sizes}{channels}")
    if tokenizer.recipe.lexicon.seconds:
        size, asked = tokenizer.choose_size(None), tokenizer.recipe.lexicon.seconds
        reason = (
            "going by the corpus's own pace; lexicon.seconds overrules it"
            if asked == "auto"
            else f"for {asked:g} s asked"
        )
        print(f"A typical acton lasts {tokenizer.lexicons[size].seconds:.2f} s at K = {size}, {reason}.")
