import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr
from statsmodels.stats.inter_rater import cohens_kappa

from penup.analysis.comparison.section import compare
from penup.files.figures import save_figure

LETTERS = np.array(list("abcdefghkl"))


def table(participants=12, source="human", prefix="p", seed=0):
    """Items differ in how hard they are, and each letter is mostly taken for the next."""
    rng = np.random.default_rng(seed)
    levels = [range(participants), ["control", "motor"], ["complete", "truncated"], range(60)]
    rows = pd.MultiIndex.from_product(levels, names=["who", "condition", "difficulty", "place"])
    rows = rows.to_frame(index=False)
    place, gap = rows["place"].to_numpy(), (rows["difficulty"] == "truncated").to_numpy()
    chance = 0.98 - place / 150 - 0.2 * gap
    correct = rng.random(len(rows)) < chance
    shift = np.where(correct, 0, rng.choice([1, 1, 1, 2, 5], len(rows)))
    start = np.where(gap, np.where(place % 2, 0.1, 0.6), np.nan)
    return rows.assign(
        participant=prefix + rows["who"].astype(str),
        source=source,
        trial=rows.groupby("who").cumcount() + 1,
        item=rows["place"].astype(str) + rows["difficulty"],
        letter=LETTERS[place % 10],
        response=LETTERS[(place + shift) % 10],
        correct=correct.astype(int),
        gap_start=start,
        gap_end=start + 0.25,
        chance=chance,
    )


@pytest.fixture(scope="module")
def people():
    return table()


@pytest.fixture(scope="module")
def twins():
    return table(source="model", seed=1)


@pytest.fixture(scope="module")
def results(people, twins):
    return compare(pd.concat([people, twins]), None)[0]


def test_item_agreement_is_pearsons_r_with_fishers_interval(people, twins, results):
    expected = pearsonr(*(rows.groupby("item")["correct"].mean() for rows in (people, twins)))
    found = results["item_agreement"][0]
    assert found["r"] == pytest.approx(expected.statistic)
    assert (found["low"], found["high"]) == pytest.approx(expected.confidence_interval())


def test_the_ceiling_is_what_the_true_accuracies_reach(people, results):
    chance = people["chance"]
    reliability = chance.var() / (chance.var() + (chance * (1 - chance)).mean() / 24)
    assert results["item_agreement"][0]["ceiling"] == pytest.approx(reliability**0.5, abs=0.04)


def test_confusions_correlate_off_the_diagonal(people, twins, results):
    matrices = [pd.crosstab(t["letter"], t["response"], normalize="index") for t in (people, twins)]
    expected = pearsonr(*(matrix.to_numpy()[~np.eye(10, dtype=bool)] for matrix in matrices))
    assert results["confusion_agreement"][0]["r"] == pytest.approx(expected.statistic)


def test_error_consistency_is_cohens_kappa_with_each_twin(people, twins, results):
    pairs = people.assign(twin=twins["correct"]).groupby("participant")
    kappas = [cohens_kappa(pd.crosstab(own["correct"], own["twin"])).kappa for _, own in pairs]
    assert results["error_consistency"][0]["kappa"] == pytest.approx(np.mean(kappas))


def test_a_separate_group_is_paired_by_item_though_its_ids_are_the_same(people, twins):
    shuffled = twins.assign(trial=241 - twins["trial"])
    renamed = twins.assign(participant="m" + twins["participant"])
    first, second = (
        compare(pd.concat([people, model]), None)[0]["error_consistency"][0]["kappa"]
        for model in (shuffled, renamed)
    )
    assert first == pytest.approx(second)
    assert first > 0.05


def test_accuracy_against_the_gap(people, results):
    own = people[people["condition"] == "motor"]
    wanted = "source == 'human' and condition == 'motor'"
    sizes = pd.DataFrame(results["gap_size"]).query(wanted)
    assert list(sizes["gap_size"]) == [0, 0.25]
    assert list(sizes["accuracy"]) == pytest.approx(list(own.groupby("difficulty").correct.mean()))
    places = pd.DataFrame(results["gap_position"]).query(wanted)
    assert list(places["gap_middle"]) == [0.2, 0.7]
    assert list(places["accuracy"]) == pytest.approx(list(own.groupby("gap_start").correct.mean()))


def test_simulated_participants_never_pool_with_people(people, twins, results):
    simulated = table(source="simulated", prefix="s", seed=2)
    assert compare(pd.concat([people, simulated, twins]), None)[0] == results


def timeouts(rows):
    late = rows["trial"] % 7 == 0
    return rows.assign(response=rows["response"].mask(late, ""), correct=rows["correct"] * ~late)


BARE = ["participant", "source", "difficulty", "condition", "correct"]
AWKWARD = {
    "bare": (lambda t: t[BARE], "needs an item or a letter column"),
    "no item": (lambda t: t.drop(columns=["item", "trial"]), "names no items"),
    "no model": (lambda t: t[t["source"] == "human"], "has no model rows"),
    "model only": (lambda t: t[t["source"] == "model"], "no participants"),
    "one participant": (lambda t: t[t["who"] == 0], "needs several participants"),
    "one trial": (lambda t: t[:1], "cannot be computed"),
    "ceiling": (lambda t: t.assign(correct=1, response=t["letter"]), "no confusions"),
    "no answers": (lambda t: t.assign(correct=0, response=""), "Confusions cannot"),
    "timeouts": (timeouts, "correlates"),
    "complete only": (lambda t: t[t["difficulty"] == "complete"], "needs truncated items"),
    "categories": (lambda t: t.astype(dict.fromkeys(BARE[:4], "category")), "correlates"),
    "dollars": (lambda t: t.replace({"condition": {"motor": r"$\x$"}}), "correlates"),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_an_awkward_table_gives_what_it_can(case, people, twins, tmp_path):
    change, words = AWKWARD[case]
    found, sections = compare(change(pd.concat([people, twins])), None)
    json.dumps(found, allow_nan=False)
    text = " ".join(paragraph for section in sections for paragraph in section.paragraphs)
    assert words in text
    assert "nan" not in text
    if case in ("dollars", "one participant", "no model"):
        for plot in sections[0].figures:
            save_figure(plot.figure, tmp_path / "figure.svg")
