import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.anova import AnovaRM

from penup.analysis.statistics.anova import anova
from penup.analysis.statistics.contrasts import log_bayes_factor, one_sample, two_samples


def random_cells(participants, **sizes):
    columns = pd.MultiIndex.from_product([range(n) for n in sizes.values()], names=list(sizes))
    values = np.random.default_rng(1).normal(size=(participants, len(columns)))
    return pd.DataFrame(values, pd.RangeIndex(participants, name="participant"), columns)


def test_three_within_factors_equal_statsmodels():
    cells = random_cells(9, source=2, difficulty=4, condition=3)
    long = cells.melt(ignore_index=False).reset_index()
    table = AnovaRM(long, "value", "participant", list(cells.columns.names)).fit().anova_table
    effects = anova(cells)["effects"]
    assert set(effects) == set(table.index)
    for name, expected in table.iterrows():
        assert [effects[name][key] for key in ("F", "df1", "df2", "p")] == pytest.approx(
            expected.tolist()
        )


def test_unequal_groups_interaction_is_the_two_sample_t_test():
    cells = random_cells(11, condition=2)
    group = pd.Series(cells.index < 4, cells.index, name="source")
    change = cells.iloc[:, 1] - cells.iloc[:, 0]
    effect = anova(cells, group)["effects"]["source:condition"]
    assert effect["p"] == pytest.approx(stats.ttest_ind(change[group], change[~group]).pvalue)


def test_participant_with_an_empty_cell_is_dropped_and_named():
    cells = random_cells(5, difficulty=2, condition=2)
    cells.iloc[3, 1] = np.nan
    result = anova(cells)
    assert result["dropped"] == [3]
    assert result["effects"] == anova(cells.dropna())["effects"]


def test_no_variance_gives_no_test():
    cells = random_cells(5, difficulty=2, condition=2) * 0 + 1
    assert {effect["p"] for effect in anova(cells)["effects"].values()} == {None}
    assert one_sample(cells.iloc[:, 0])["p"] is None


def test_too_few_participants_for_sphericity_still_get_the_correction():
    effect = anova(random_cells(3, difficulty=5))["effects"]["difficulty"]
    assert effect["mauchly_w"] is None
    assert 1 / 4 <= effect["gg_epsilon"] <= 1


def test_groups_are_compared_by_welch():
    first, second = pd.Series([1.0, 2, 4, 9]), pd.Series([3.0, 3.5, 3.2])
    expected = stats.ttest_ind(second, first, equal_var=False)
    test = two_samples(first, second)
    assert (test["ci95_low"], test["ci95_high"]) == pytest.approx(expected.confidence_interval())


@pytest.mark.parametrize(
    ("t", "n", "log_bf"), [(0, 2, -0.64787446), (2, 10, 0.24866316), (-14, 400, 76.36437877)]
)
def test_bayes_factor_equals_ttest_tstat_of_r(t, n, log_bf):
    assert log_bayes_factor(t, n)[0] == pytest.approx(log_bf, abs=1e-7)
