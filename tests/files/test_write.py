import gzip

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from penup.files.tables import read_table
from penup.files.write import csv_line, write_table


def test_spelling_of_cells(tmp_path):
    table = pd.DataFrame({"id": ["=é", None], "ok": [True, False], "rt": [0.25, np.nan]})
    write_table(tmp_path / "t.csv", table)
    expected = "id,ok,rt\n'=é,1,0.25\n,0,\n".encode()
    assert (tmp_path / "t.csv").read_bytes() == expected
    assert b"".join(map(csv_line, [table.columns, *table.itertuples(index=False)])) == expected


def test_compressed_files_repeat_byte_for_byte(tmp_path):
    paths = [tmp_path / "a.csv.gz", tmp_path / "b.csv.gz"]
    for path in paths:
        write_table(path, pd.DataFrame({"x": [1, 2]}))
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert gzip.decompress(paths[0].read_bytes()) == b"x\n1\n2\n"


@given(
    rows=st.lists(
        st.tuples(st.text("aあ0,;\"'=-@"), st.floats(allow_nan=False, allow_infinity=False))
    ),
    separator=st.sampled_from(",\t"),
)
def test_what_is_written_is_read_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_table(path, pd.DataFrame(rows, columns=["id", "x"]), separator=separator)
    table = read_table(path, ("id", "x"), ("x",))
    assert list(table.itertuples(index=False, name=None)) == rows
