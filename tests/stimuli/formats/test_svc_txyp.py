import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penup.files.errors import UserError

POINTS = st.lists(st.tuples(st.integers(0, 30_000), st.integers(0, 30_000), st.integers(0, 1)))


@given(POINTS, st.sampled_from([1, 1000]), st.sampled_from(["svc", "txyp"]))
def test_any_points_come_back_upright_and_in_seconds(imported, points, ticks, kind):
    points = [(5, 5, 1), (5, 5, 1), *points]
    rows = [(x, y, n * 8 * ticks / 1000, pen) for n, (x, y, pen) in enumerate(points)]
    if kind == "svc":
        text = f"{len(rows)}\n" + "".join(f"{x} {y} {t} {pen} 0 0 9\n" for x, y, t, pen in rows)
    else:
        text = "T\tX\tY\tP\n" + "".join(f"{t}\t{x}\t{-y}\t{pen * 800}\n" for x, y, t, pen in rows)
    table = imported("recording.txt", text)
    np.testing.assert_array_equal(table[["x", "y", "pen_down"]], points)
    np.testing.assert_allclose(table["t"], np.arange(len(points)) * 0.008)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.svc", "3\n1 2 0 1 0\n1 2 8 1 0\n1 2 16 1\n", "line 4: '1 2 16 1' is not a row of 5"),
        ("a.svc", "2\n1 2 0 1\n1 nan 8 1\n", "line 3"),
        ("a.svc", "2\n1 2 0 1\n1 2 8 700\n", "line 3: pen .* neither 0 nor 1"),
        ("a.svc", "90\n1 2 0 1\n", "line 2: the file ends after 1 of the 90 rows"),
        ("a.svc", "0\n", "holds no points"),
        ("a.txyp", "T\tX\tY\tP\n0\t1\t2\t9\n8\t1\t2\n", "line 3: p .* is missing"),
    ],
)
def test_broken_files(imported, name, text, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        imported(name, text)
