"""Tables that users pass in, and CSV that a spreadsheet opens without running anything."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from acton.errors import ActonError

FORMULA_STARTS = tuple("=+-@\t\r")


def to_csv(table: pd.DataFrame) -> str:
    """Text that would start a formula gets a leading apostrophe."""
    inert = table.copy()
    for column in table.select_dtypes(exclude="number"):
        formulas = {text: f"'{text}" for text in table[column].unique() if str(text).startswith(FORMULA_STARTS)}
        inert[column] = table[column].replace(formulas) if formulas else table[column]
    return str(inert.to_csv(index=False, lineterminator="\n"))


def from_cell(cell: str) -> str:
    """The text that `to_csv` was given."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def require_columns(table: pd.DataFrame, texts: Sequence[str], numbers: Sequence[str]) -> None:
    """The table has each of these columns once, and `numbers` hold a finite number in every row."""
    wanted = [*texts, *numbers]
    for column in wanted:
        if list(table.columns).count(column) != 1:
            raise ActonError(f"the table needs one column named {column}; expected the columns {', '.join(wanted)}.")
    for column in numbers if len(table) else ():
        if table[column].dtype.kind not in "iuf" or not np.isfinite(table[column].astype(float)).all():
            raise ActonError(f"the table's column {column} must hold a number in every row.")
