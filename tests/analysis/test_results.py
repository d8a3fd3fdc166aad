import numpy as np
import pandas as pd
import pytest
from logistic_studies import Truth, simulate

from penup.analysis.dataset import table_dataset
from penup.analysis.plan import table_plan
from penup.analysis.report.measure_sections import measure_sections
from penup.analysis.results.assemble import all_results
from penup.analysis.results.breakdowns import by_exposure, by_order


def table(seed=0, **changes):
    return simulate(
        Truth(**{"participants": 4, "traces": 1} | changes), np.random.default_rng(seed)
    )


@pytest.fixture
def results_of(tmp_path):
    def compute(*tables):
        pd.concat(tables).to_csv(tmp_path / "trials.csv", index=False)
        return all_results(table_dataset(tmp_path / "trials.csv")).as_dict()

    return compute


def test_twins_are_paired(results_of):
    results = results_of(table(), table(1, source="model").drop(columns="rt"))
    contrast = results["contrast"]["accuracy"]["truncated"]
    effect = results["anova"]["accuracy"]["effects"]["source:difficulty:condition"]
    assert results["source_factor"] == "within"
    assert (effect["F"], effect["df2"]) == pytest.approx((contrast["difference"]["t"] ** 2, 3))
    assert contrast["difference"]["mean"] == pytest.approx(
        contrast["model"]["mean"] - contrast["human"]["mean"]
    )
    assert results["anova"]["rt"] is None
    assert results["by_source"]["human"]["anova"]["rt"]["n"] == 4


def test_simulated_rows_never_pool_with_people_even_under_the_same_ids(results_of):
    alone, mixed = results_of(table()), results_of(table(), table(1, source="simulated"))
    assert mixed["source_factor"] == "between"
    assert mixed["primary"] == alone["primary"]
    assert mixed["by_source"]["human"]["anova"] == alone["anova"]


def test_attention_control_adds_the_primary_contrast(results_of):
    results = results_of(table(conditions=("control", "motor", "attention")))
    means = {
        pair: tests["contrast"]["accuracy"]["truncated"]["all"]["mean"]
        for pair, tests in results["by_conditions"].items()
    }
    assert results["contrast"] == results["by_conditions"]["motor - control"]["contrast"]
    assert means["motor - attention"] == pytest.approx(
        means["motor - control"] - means["attention - control"]
    )


def test_simple_effect_is_the_difference_of_cell_means(results_of):
    trials = table()
    means = trials.groupby(["difficulty", "condition"])["correct"].mean()
    effect = results_of(trials)["simple_effects"]["accuracy"]["truncated"]["all"]
    assert effect["mean"] == pytest.approx(means["truncated"].diff()["motor"])


def test_a_shown_interval_stays_within_what_is_possible(tmp_path):
    trials = table()
    trials["correct"] = (trials["participant"] != trials["participant"][0]) | (
        trials.index % 2 == 0
    )
    trials.to_csv(tmp_path / "trials.csv", index=False)
    dataset = table_dataset(tmp_path / "trials.csv")
    sections = measure_sections(dataset, all_results(dataset), "accuracy")
    (cells,) = (t for section in sections for t in section.tables if t.name == "cells_accuracy")
    assert (cells.data["ci95_high"] > 1).any()
    ends = cells.shown["95% CI"].str.extract(r"\[(.*), (.*)\]").astype(float)
    assert list(ends[1]) == pytest.approx(100 * cells.data["ci95_high"].clip(upper=1), abs=0.05)


def test_one_order_gives_the_usual_interval(results_of):
    results = results_of(table().assign(order="control-motor"))
    usual, (own,) = results["contrast"]["accuracy"]["truncated"]["all"], results["by_order"]
    assert (own["mean"], own["ci95_low"]) == pytest.approx((usual["mean"], usual["ci95_low"]))


def test_order_and_exposure_follow_from_trial_numbers():
    trials = table()
    direction = np.where(trials["participant"] < "p03", 1, -1)
    trials["trial"] = direction * trials.index
    plan = table_plan(trials)
    assert [(row["order"], row["n"]) for row in by_order(trials, plan)] == [
        ("control-motor", 2),
        ("motor-control", 2),
    ]
    assert [(row["exposure"], row["trials"]) for row in by_exposure(trials, plan)] == [
        ("1", len(trials) / 2),
        ("2", len(trials) / 2),
    ]
