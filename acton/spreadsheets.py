"""CSV that a spreadsheet opens without running anything."""

import pandas as pd

FORMULA_STARTS = tuple("=+-@\t\r")


def to_csv(table: pd.DataFrame) -> str:
    """Text that would start a formula gets a leading apostrophe."""
    inert = table.copy()
    for column in table.select_dtypes(exclude="number"):
        formulas = {text: f"'{text}" for text in table[column].unique() if str(text).startswith(FORMULA_STARTS)}
        inert[column] = table[column].replace(formulas) if formulas else table[column]
    inert.columns = [f"'{name}" if str(name).startswith(FORMULA_STARTS) else name for name in inert.columns]
    return str(inert.to_csv(index=False, lineterminator="\n"))


def from_cell(cell: str) -> str:
    """The text that `to_csv` was given."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell
