"""CSV that a spreadsheet opens without running anything."""

import pandas as pd


def to_csv(table: pd.DataFrame) -> str:
    """Text that would start a formula gets a leading apostrophe."""
    inert = table.copy()
    for column in table.select_dtypes(exclude="number"):
        formulas = {text: f"'{text}" for text in table[column].unique() if str(text).startswith(tuple("=+-@\t\r"))}
        inert[column] = table[column].replace(formulas) if formulas else table[column]
    return str(inert.to_csv(index=False, lineterminator="\n"))
