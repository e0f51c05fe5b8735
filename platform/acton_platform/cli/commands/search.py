from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from acton_platform.cli import options


def search(
    model: options.Model,
    query: Annotated[
        str, Argument(help="A motion file, or a range of one: take.bvh@2.5-4 in seconds, take.bvh@75f-120f in frames.")
    ],
    data: Annotated[
        list[str],
        Argument(help="Motion files, folders or a dataset, and hints such as fps=30, or query.fps=60 for the query."),
    ],
    out: Annotated[Path, Option(help="A .csv file: name, start, end, score, best first.")],
    top: Annotated[int, Option(help="The most hits to give.")] = 10,
    per_take: Annotated[bool, Option("--per-take", help="Give only the best hit of each recording.")] = False,
    mirror: Annotated[bool, Option("--mirror", help="Find the query's mirror image too.")] = False,
    index: Annotated[Path | None, Option(help="The file to keep the index in. Default: one in the cache.")] = None,
    rebuild: Annotated[
        bool, Option("--rebuild", help="Encode everything again, even over the index of another model.")
    ] = False,
    device: options.Device = "auto",
    tracking_uri: options.TrackingUri = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Find where a movement occurs in a corpus, at any tempo and on any skeleton."""
    from acton.corpora.resolver import resolve
    from acton.files import write_text
    from acton.settings import require
    from acton.spreadsheets import to_csv
    from acton.tasks.search import Excerpt
    from acton.tasks.search.index import COLUMNS, LONGEST_QUERY_SECONDS, MOST_HITS
    from acton_platform.cli.arguments import own_hints, sources_and_settings
    from acton_platform.cli.indexing import check_index_place, current_index
    from acton_platform.cli.models import load_model
    from acton_platform.cli.outputs import check_apart, check_table, files_of
    from acton_platform.cli.wording import counted, left_out

    sources, hints = sources_and_settings(data)
    require(1 <= top <= MOST_HITS, f"--top {top}: expected 1 to {MOST_HITS}.")
    check_table(out, [query, *sources], overwrite)
    if index:
        check_index_place(index, out, sources)
    excerpt = Excerpt.of(query, own_hints(hints, "query"), fallback=hints)
    tokenizer = load_model(model, tracking_uri, device)
    excerpt.stretch(tokenizer.encoder.body, LONGEST_QUERY_SECONDS)  # refused before hours of motion are indexed
    batch = resolve(sources, hints)
    check_apart([out], [*batch.files, *files_of([excerpt.recording])])
    searched, encoded, failed = current_index(tokenizer, batch, index, rebuild, sources, hints)
    hits = searched.search(excerpt, top, per_take=per_take, mirror=mirror)
    several = any(each.first_person + track.person for each in searched.listings for track in each.tracks)
    write_text(out, to_csv(hits[[*COLUMNS, *["person"] * several, *["mirrored"] * mirror]]))

    print(
        f"{out}: {counted(len(hits), 'hit')} in {counted(len(searched.listings), 'recording')}; "
        + (f"{encoded} newly indexed" if encoded else "the index was reused")
        + left_out(failed)
    )
    if failed:
        raise Exit(1)
