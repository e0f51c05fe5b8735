"""Tables as people and spreadsheets save them. Errors name the line; the caller names the file."""

import csv
import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TextIO

from acton.errors import ActonError

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 100
MAX_LINE_CHARACTERS = 1_000_000
ROWS_TO_TELL_THE_DECIMAL_MARK = 1000
BLANKS = frozenset({"", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "inf", "-inf"})

_WITH_A_POINT = re.compile(r"-?\d+(\.\d+)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_WRITTEN_WITH = {
    mark: re.compile(
        rf"[+-]?(?=\{mark}?\d)(\d*|[1-9]\d{{0,2}}([{group} '])\d{{3}}(\2\d{{3}})*)(\{mark}\d*)?(e[+-]?\d+)?"
    )
    for mark, group in (".,", ",.")
}


class NoHeaderError(ActonError):
    """The file is text, but not the kind of table that was asked for."""


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield file
    except UnicodeDecodeError as error:
        raise ActonError(f"{_first_undecodable(path)} is not UTF-8 text; save it as UTF-8.") from error


@contextmanager
def text_lines(path: Path) -> Iterator[Iterator[str]]:
    """With their line ends. A line of absurd length is refused before it fills the memory."""

    def lines(file: TextIO) -> Iterator[str]:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""), 1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise ActonError(f"line {number} is longer than the limit of {MAX_LINE_CHARACTERS:,} characters.")
            yield line

    with open_text(path) as file:
        yield lines(file)


def _first_undecodable(path: Path) -> str:
    number = 1
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        while text := file.read(MAX_LINE_CHARACTERS):
            if stray := re.search("[\udc80-\udcff]", text):
                return f"line {number + text.count('\n', 0, stray.start())}"
            number += text.count("\n")
    return "it"


def column_key(cell: str) -> str:
    """A header cell in lower case, with underscores for spaces."""
    return "_".join(unicodedata.normalize("NFKC", cell).lower().split())


@dataclass(frozen=True)
class TextTable:
    """Rows are read from the file as they are asked for."""

    path: Path
    separator: str
    header: tuple[str, ...]
    """As typed."""
    header_line: int
    above: tuple[tuple[str, ...], ...]
    """The rows before the header that are not empty."""
    last_line: int | None = None
    """Where the file goes on with something else."""

    @cached_property
    def columns(self) -> list[str]:
        """The header, through `column_key`."""
        return [column_key(cell) for cell in self.header]

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row's line number and its cells by `columns`. A row that stops early has empty cells."""
        if twice := [name for at, name in enumerate(self.columns) if name and name in self.columns[:at]]:
            raise ActonError(f"line {self.header_line}: the header names {twice[0]} twice.")
        for line, cells in self.rows():
            yield line, {name: cells[at] if at < len(cells) else "" for at, name in enumerate(self.columns) if name}

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line number and its stripped cells, without empty rows and repeats of the header."""
        with text_lines(self.path) as lines:
            yield from self.split(islice(lines, self.header_line, self.last_line), self.header_line + 1)

    def split(self, lines: Iterable[str], first_line: int, keep_empty: bool = False) -> Iterator[tuple[int, list[str]]]:
        """`rows` for some of the file's lines. `keep_empty` keeps rows of nothing but separators."""
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        width, read = len(self.header), 0
        keep_empty &= self.separator != " "
        try:
            for row in reader:
                line, read = first_line + read, reader.line_num
                cells = [cell.strip() for cell in row]
                if any(cells[width:]):
                    raise ActonError(f"line {line} has {len(_trimmed(cells))} values, but the header names {width}.")
                if (any(cells) or (keep_empty and len(cells) > 1)) and tuple(cells[:width]) != self.header:
                    yield line, cells[:width]
        except csv.Error as error:
            raise ActonError(f"line {first_line + read} is not a row of a table ({error}).") from error

    def number(self, cell: str, line: int, column: str) -> float:
        """With a decimal point or comma, and perhaps grouped thousands. NaN for an empty cell, n/a and the like."""
        if _WITH_A_POINT.fullmatch(cell) and ("." not in cell or self.decimal_mark != ","):
            return float(cell)
        text = _plain(cell)
        if text in BLANKS:
            return math.nan
        marks = [mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(text)]
        if not marks:
            raise ActonError(f"line {line}: {column} is {cell[:40]!r}, which is not a number.")
        mark = marks[0]
        if _EITHER_WAY.fullmatch(text):
            if "," in text and not self.decimal_mark and self.separator != ";":
                raise ActonError(f"line {line}: {column} is {cell}, a fraction or thousands; write it without a comma.")
            mark = self.decimal_mark or text[-4]
        return float(re.sub(rf"[^\de+\-{mark}]", "", text).replace(",", "."))

    @cached_property
    def decimal_mark(self) -> str | None:
        """That of the first number that can be read in one way only: it settles whether 1,234 is more than 1000."""
        for _, cells in islice(self.rows(), ROWS_TO_TELL_THE_DECIMAL_MARK):
            for text in (_plain(cell) for cell in cells if "." in cell or "," in cell):
                marks = [mark for mark, form in _WRITTEN_WITH.items() if form.fullmatch(text)]
                if len(marks) == 1:
                    return marks[0]
        return None


def read_table(
    path: Path,
    is_header: Callable[[list[str]], bool],
    wanted: str = "the expected columns",
    *,
    separators: str = SEPARATORS,
    after_line: int = 0,
) -> TextTable:
    """The header is the first row whose cells, through `column_key`, pass `is_header`. `wanted` is for the error."""
    with text_lines(path) as file:
        lines: list[str] = []
        for line in islice(file, after_line, after_line + MAX_TITLE_LINES + 1):
            lines.append(line)
            ways = {separator: _cells(line, separator) for separator in separators if separator in line + ","}
            for separator, cells in sorted(ways.items(), key=lambda way: -len(way[1])):
                if cells and is_header([column_key(cell) for cell in cells]):
                    above = tuple(row for earlier in lines[:-1] if (row := _cells(earlier, separator)))
                    return TextTable(path, separator, cells, after_line + len(lines), above)
    if not any(line.strip() for line in lines):
        raise ActonError("it is empty.")
    if any("\0" in line for line in lines):
        raise ActonError("it is not UTF-8 text; save it as UTF-8.")
    raise NoHeaderError(f"no row is a header with {wanted}.")


def _cells(line: str, separator: str) -> tuple[str, ...]:
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return ()
    return tuple(_trimmed([cell.strip() for cell in cells]))


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((at + 1 for at, cell in enumerate(cells) if cell), default=0)]


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).strip().lower().replace("\N{MINUS SIGN}", "-")
