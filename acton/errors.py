"""The one exception that users are meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager


class ActonError(Exception):
    """A problem that the user can fix. The message is one line naming the file or setting, and the cause.

    Example:
        >>> try:
        ...     acton.load("missing.bvh")
        ... except acton.ActonError as error:
        ...     print(error)
        missing.bvh: no such file or folder.
    """


def first_line(error: BaseException) -> str:
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


@contextmanager
def error_context(source: object, *causes: type[Exception]) -> Iterator[None]:
    """Puts `source` in front of any ActonError, OSError or one of `causes` raised inside."""
    expected: tuple[type[Exception], ...] = (ActonError, *causes)
    try:
        yield
    except OSError as error:
        raise ActonError(f"{source}: {error.strerror or first_line(error)}.") from error
    except expected as error:
        raise ActonError(f"{source}: {first_line(error)}") from error
