from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from penup.files.cells import as_text, from_text, to_flags
from penup.files.errors import UserError


def flags(words, **options):
    return to_flags(Path("f.csv"), pd.Series(words, dtype="category", name="correct"), **options)


def test_yes_and_no_in_three_languages():
    assert flags(["1", "1,0", "TRUE", "Vrai", "WAHR", "ja"]).tolist() == [1] * 6
    assert flags(["0", "0.0", "False", "FAUX", "falsch", "non"]).tolist() == [0] * 6


def test_a_missing_flag_passes_only_where_allowed():
    np.testing.assert_array_equal(flags(["1", "", "NA"], missing_ok=True), [1, np.nan, np.nan])
    for word in ("", "2"):
        with pytest.raises(UserError, match=f"line 1: correct = '{word}'"):
            flags(["1", word])


def test_formulas_become_text_and_numbers_do_not():
    assert [as_text(c) for c in ("=1+1", "@a", "-", "-1.5")] == ["'=1+1", "'@a", "'-", "-1.5"]


@given(st.text("'=+-@a1"))
def test_protection_is_undone_on_reading(cell):
    assert from_text(as_text(cell)) == cell
