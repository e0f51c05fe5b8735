"""Writing files and folders so that a crash leaves either the old or the new, whole."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from pathlib import Path

from acton.drafts import draft_folder, swap_in
from acton.errors import ActonError, error_context

Guard = Callable[[Path], None]
"""Is shown the finished draft just before it takes its place, and may raise to prevent that."""
_guards: ContextVar[dict[Path, Guard]] = ContextVar("guards")


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """A path at which to write a file or make a folder; it takes the place of `target` if the block succeeds."""
    target = target.resolve()
    with ExitStack() as stack:
        with error_context(target):
            check_not_special(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            draft = stack.enter_context(draft_folder(target.parent)) / target.name
        yield draft
        with error_context(target):
            if guard := _guards.get({}).get(target):
                guard(draft)
            swap_in(draft, target)


@contextmanager
def guarded_writes() -> Iterator[None]:
    """The block, such as one command, for which `add_guard` counts."""
    token = _guards.set({})
    try:
        yield
    finally:
        _guards.reset(token)


def add_guard(target: Path, guard: Guard) -> None:
    """Whichever writer replaces `target` then goes past `guard`."""
    _guards.get({})[target.resolve()] = guard


def check_not_special(path: Path) -> None:
    if path.exists() and not (path.is_file() or path.is_dir()):
        raise ActonError("this is a device or a pipe; name an ordinary file.")


def check_suffix(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise ActonError(f"{path}: the name's ending chooses the format, and must be one of {', '.join(suffixes)}.")


def write_text(target: Path, text: str) -> None:
    with atomic_write(target) as draft, error_context(target):
        draft.write_text(text, encoding="utf-8", newline="")


def cache_root() -> Path:
    """ACTON_CACHE, or else the user's cache folder. It need not exist."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("ACTON_CACHE") or user_cache_path("acton")).expanduser().resolve()


def cache_folder(*parts: str) -> Path:
    folder = cache_root().joinpath(*parts)
    with error_context(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder
