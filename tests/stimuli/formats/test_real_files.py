"""The expected counts come with the files."""

import numpy as np
import pandas as pd
import pytest


def strokes(table):
    before = table.groupby("sample")["pen_down"].shift(fill_value=0)
    return int((table["pen_down"] > before).sum())


@pytest.mark.parametrize(
    ("name", "rows", "down", "stroke_count", "first", "seconds"),
    [
        ("inkml/office_ink1.xml", 623, 623, 13, (32, -635), None),
        ("inkml/office_ink2.xml", 685, 685, 7, None, None),
        ("svc/signal.svc", 1378, 819, 5, (52.81, 81.31), 11.731),
        ("svc/short-header.svc", 607, 501, 3, (4034, 7509), 9.04),
        ("txyp/VP4_Flop.txyp", 315, 196, 5, (980, -709), 4.27),
        ("unipen/UJIpenchars-w05", 4966, 4966, 176, (686, -851), None),
    ],
)
def test_every_point_is_kept(shared, imported, name, rows, down, stroke_count, first, seconds):
    table = imported(shared / "data" / "formats" / name)
    assert (table["x"].count(), table["pen_down"].sum(), strokes(table)) == (
        rows,
        down,
        stroke_count,
    )
    assert (table.groupby("sample")["t"].diff().dropna() > 0).all()
    assert set(table["timing"]) == {"measured" if seconds else "modelled"}
    assert first in (None, (table["x"][0], table["y"][0]))
    if seconds:
        assert np.ptp(table["t"]) == pytest.approx(seconds, abs=0.01)


def test_office_words_are_decoded_and_labelled(shared, imported):
    table = imported(shared / "data/formats/inkml/office_ink1.xml")
    assert table["x"][:4].tolist() == [32, 66, 100, 132]
    assert table["letter"].unique().tolist() == ["This", "is", "a", "test", "Blue"]


def test_uji_matches_an_independent_conversion(shared, imported):
    table = imported(shared / "data/formats/unipen")
    assert (table["sample"].nunique(), table["x"].count()) == (1364, 74_592)
    reference = pd.read_csv(shared / "data/uji-v1.csv.gz")
    keys = ["writer", "letter"]
    ours, theirs = (
        t[t["letter"].str.islower()].groupby(keys)["y"].mean() for t in (table, reference)
    )
    pd.testing.assert_series_equal(ours / 100, theirs)
