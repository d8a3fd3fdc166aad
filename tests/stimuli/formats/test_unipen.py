from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penup.files.errors import UserError

POINT = st.tuples(st.integers(-999, 999), st.integers(-999, 999))
STANDARD = """.VERSION 1.0
.COORD X Y T
.X_POINTS_PER_INCH 200
.Y_POINTS_PER_INCH 100
.WRITER_ID Zoé
.SEGMENT WORD 0-2 OK "a\\""
.SEGMENT CHARACTER 0:0-0:1 OK "a"
.SEGMENT CHARACTER 0:2-2 OK "\\""
.PEN_DOWN
0 9 0
1 8 10
2 7 20
.PEN_UP
3 6 30
.PEN_DOWN
4 5 40
.START_SET next
.PEN_DOWN
5 4 0
6 3 10
"""


def test_the_standard_has_y_up_and_segments_may_split_a_stroke(imported):
    table = imported("standard.dat", STANDARD)
    assert table["letter"].tolist() == ["a", "a", '"', '"', '"', "", ""]
    assert table["y"].tolist() == [18, 16, 14, 12, 10, 8, 6]
    assert table["pen_down"].tolist() == [1, 1, 1, 0, 1, 1, 1]
    assert table["t"].tolist() == [0, 0.01, 0.02, 0.03, 0.04, 0, 0.01]
    assert set(table["writer"]) == {"Zoé"}


def test_a_declared_rate_gives_times(imported):
    table = imported("rate", ".COORD X Y\n.POINTS_PER_SECOND 200\n.PEN_DOWN\n0 1\n.5 0\n")
    assert table[["t", "x", "timing"]].to_numpy().tolist()[1] == [0.005, 0.5, "measured"]


@given(
    st.lists(st.lists(st.lists(POINT, min_size=1), min_size=1, max_size=3), min_size=1, max_size=3),
    st.booleans(),
)
def test_any_strokes_come_back(imported, samples, numbered):
    text, count = ".COORD X Y\n", 0
    for letter, strokes in zip("abc", samples, strict=False):
        span = f"{count}-{count + len(strokes) - 1}" if numbered else "?"
        text += f'.SEGMENT CHARACTER {span} ? "{letter}"\n'
        for stroke in strokes:
            text += ".PEN_DOWN\n" + "".join(f" {x} {y}\n" for x, y in stroke) + ".PEN_UP\n"
        count += len(strokes)
    table = imported("any.unipen", text, y_down=False)
    expected = [
        [letter, *point]
        for letter, strokes in zip("abc", samples, strict=False)
        for stroke in strokes
        for point in stroke
    ]
    assert table.dropna()[["letter", "x", "y"]].to_numpy().tolist() == expected
    assert len(table) - len(expected) == count - len(samples)


@given(st.integers(0, len(STANDARD)), st.integers(0, 30), st.text('09-:,." \n?', max_size=4))
def test_damage_gives_points_or_a_message(imported, start, length, patch):
    with suppress(UserError):
        table = imported("damaged.unipen", STANDARD[:start] + patch + STANDARD[start + length :])
        assert table["t"].notna().all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1 8 10", "1 8", "line 11: '1 8' is not a row of 3"),
        ("0:2-2", "0:2-7", "line 8: .SEGMENT names the strokes '0:2-7', and there are 3"),
        ("X Y T", "X T", "line 2: .COORD must name X and Y"),
    ],
)
def test_broken_files(imported, old, new, message):
    with pytest.raises(UserError, match=f"bad.dat, {message}"):
        imported("bad.dat", STANDARD.replace(old, new))
