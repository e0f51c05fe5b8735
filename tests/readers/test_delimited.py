import csv
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acton.errors import ActonError
from acton.readers.delimited import read_table

CELLS = st.text('ab ,;\t"\né|', max_size=6).map(str.strip)


def table_of(folder, text):
    (folder / "table.csv").write_text(text, encoding="utf-8", newline="")
    return read_table(folder / "table.csv", lambda cells: "name" in cells, "name")


@given(
    st.lists(st.tuples(CELLS, CELLS).filter(any), max_size=5), st.sampled_from(",;\t|"), st.sampled_from(["\n", "\r\n"])
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, rows, separator, end):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        everything = [["Takes, by name of file"], [], ["Name ", "Main Label"], ["", ""], *rows, []]
        csv.writer(file, delimiter=separator, lineterminator=end).writerows(everything)
    records = read_table(path, lambda cells: "name" in cells).records()
    assert [(row["name"], row["main_label"]) for _, row in records] == rows


@given(st.text('name,;"\n\r\t\0 1.', max_size=40))
def test_any_text_gives_rows_or_a_message(tmp_path_factory, text):
    with suppress(ActonError):
        table = table_of(tmp_path_factory.getbasetemp(), f"name,n\n{text}")
        for line, row in table.records():
            table.number(row["n"], line, "n")


@given(
    st.integers(-(10**9), 10**9),
    st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", " "), (".", "'")]),
)
def test_numbers_in_every_locale(tmp_path_factory, thousandths, marks):
    written = f"{thousandths / 1000:,.3f}".translate({ord("."): marks[0], ord(","): marks[1]})
    table = table_of(tmp_path_factory.getbasetemp(), f"name;n\na;0{marks[0]}5\nb;{written}\n")
    assert table.number(written, 3, "n") == thousandths / 1000


def test_a_number_that_reads_two_ways_follows_the_others_or_is_refused(tmp_path):
    assert table_of(tmp_path, "name\tn\na\t1,234\nb\t0,5\n").number("1,234", 2, "n") == 1.234
    assert table_of(tmp_path, "name\tn\na\t1,234\nb\t0.5\n").number("1,234", 2, "n") == 1234
    with pytest.raises(ActonError, match="line 2: n is 1,234"):
        table_of(tmp_path, "name\tn\na\t1,234\n").number("1,234", 2, "n")


def test_lines_are_counted_as_in_an_editor(tmp_path):
    with pytest.raises(ActonError, match="line 7 has 3 values, but the header names 2"):
        list(table_of(tmp_path, 'Title\n\nname,label\n"two\nlines",a\n\nb,c,d\n').rows())
