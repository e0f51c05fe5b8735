"""Tables and pages of them, as terminal text, Markdown, LaTeX or HTML. In each, a user's words stay text."""

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Template
from rich.cells import cell_len, set_cell_size

GAP = "  "
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", "\ufffd": "?"}
    | {"±": r"$\pm$", "↑": r"$\uparrow$", "↓": r"$\downarrow$"}
)


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self, after_cell: str = "") -> str:
        header, *rows = self._padded(lambda cell: markdown_escaped(cell) + after_cell)
        lines = [header, ["-" * cell_len(cell) for cell in header], *rows]
        return f"## {markdown_escaped(self.title)}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def text(self, width: int) -> str:
        blocks = ("".join(GAP.join(line).rstrip() + "\n" for line in block) for block in self.blocks(width))
        return f"{plain(self.title)}\n" + "\n".join(blocks)

    def latex(self) -> str:
        header, *rows = (" & ".join(line) + " \\\\" for line in self._padded(latex_escaped))
        begin = f"\\begin{{tabular}}{{{'l' * len(self.header)}}}"
        lines = [begin, "\\toprule", header, "\\midrule", *rows, "\\bottomrule", "\\end{tabular}"]
        return f"\\subsection*{{{latex_escaped(self.title)}}}\n" + "".join(f"{line}\n" for line in lines)

    def blocks(self, width: int) -> list[list[tuple[str, ...]]]:
        """Lines of cells. Columns that would pass `width` go on in another block, beside the rows' headings again."""
        headings, *columns = zip(*self._padded(plain), strict=True)
        blocks = [[headings]]
        for column in columns:
            if len(blocks[-1]) > 1 and cell_len(GAP.join(one[0] for one in (*blocks[-1], column))) > width:
                blocks.append([headings])
            blocks[-1].append(column)
        return [list(zip(*block, strict=True)) for block in blocks]

    def _padded(self, escape: Callable[[str], str]) -> list[list[str]]:
        lines = [[escape(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(3, *map(cell_len, column)) for column in zip(*lines, strict=True)]
        return [list(map(set_cell_size, line, widths, strict=True)) for line in lines]


@dataclass(frozen=True)
class Page:
    title: str
    preface: Sequence[str]
    tables: Sequence[Table]
    notes: Sequence[str]
    plots: Sequence[str] = ()
    """SVG elements, which only HTML shows."""


def as_text(pages: Sequence[Page]) -> str:
    parts, width = [], shutil.get_terminal_size((160, 24)).columns
    for page in pages:
        parts.append(f"{plain(page.title)}\n{'=' * min(len(page.title), width)}\n")
        parts += [*(f"{plain(line)}\n" for line in page.preface), *(table.text(width) for table in page.tables)]
        parts.append("".join(f"{plain(note)}\n" for note in page.notes))
    return "\n".join(parts)


def as_markdown(pages: Sequence[Page], after_cell: str = "") -> str:
    parts = []
    for page in pages:
        parts += [f"# {markdown_escaped(page.title)}\n", *(f"{markdown_escaped(line)}\n" for line in page.preface)]
        parts += [table.markdown(after_cell) for table in page.tables]
        parts.append("".join(f"- {markdown_escaped(note)}\n" for note in page.notes))
    return "\n".join(filter(None, parts))


def as_latex(pages: Sequence[Page]) -> str:
    parts = ["% Needs \\usepackage{booktabs}.\n"]
    for page in pages:
        parts += [f"\\section*{{{latex_escaped(page.title)}}}\n", *(f"{latex_escaped(one)}\n" for one in page.preface)]
        parts += [*(table.latex() for table in page.tables), *(f"{latex_escaped(note)}\n" for note in page.notes)]
    return "\n".join(parts)


def as_html(pages: Sequence[Page]) -> str:
    source = Path(__file__).with_name("page.html").read_text("utf-8")
    return Template(source, autoescape=True, trim_blocks=True).render(pages=pages, plain=plain) + "\n"


def plain(text: str) -> str:
    """On one line, and without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", "\ufffd", " ".join(text.split()))


def markdown_escaped(text: str) -> str:
    return re.sub(r"[\\`*<>|~$]|(?<=\])[(\[]|(?<![^\W_])_|&(?=#?\w+;)|(?<= )#", r"\\\g<0>", plain(text))


def latex_escaped(text: str) -> str:
    inert = re.sub(r"-(?=-)", "-{}", plain(text).translate(LATEX))
    # The end of the row above would take a leading [ or * as its own argument.
    return f"{{}}{inert}" if inert.startswith(("[", "*")) else inert
