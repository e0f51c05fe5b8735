"""Pieces of the lines that commands print."""


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def left_out(failed: int) -> str:
    return f"; {failed} left out" if failed else ""
