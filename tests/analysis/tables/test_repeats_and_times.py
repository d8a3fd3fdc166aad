import numpy as np
import pandas as pd
import pytest

from penup.files.errors import UserError


@pytest.mark.parametrize("spelling", ["1", "1.0", "sub-01", "0 1"])
def test_one_person_under_two_spellings(clean, read, spelling):
    table = clean.assign(participant=clean["participant"].mask(clean.index < 9, spelling))
    dataset = read(table)
    assert list(dataset.trials.groupby("participant").size()) == [24] * 6
    assert "misspelled" in dataset.irregularities[0]


@pytest.mark.parametrize(
    "names", [{"02": "1"}, {"01": "ab", "02": "AB"}, {"04": "1", "05": "2", "06": "3"}]
)
def test_two_people_whose_ids_are_alike_are_refused(clean, read, names):
    with pytest.raises(UserError, match="differ only in letter case or in zeros"):
        read(clean.replace({"participant": names}).drop(columns="trial"))


@pytest.mark.parametrize("rows", [slice(24, 48), slice(30, 40), slice(None), slice(0, 60)])
def test_rows_pasted_twice_count_once(clean, read, same, rows):
    table = clean.drop(columns="trial")
    assert "as if pasted twice" in same(read(pd.concat([table, table[rows]])))


def test_a_numbered_trial_that_stands_twice_is_refused(clean, read):
    with pytest.raises(UserError, match=r"line 146: trial = '1' .* repeats line 26"):
        read(pd.concat([clean, clean[24:48]]))


def test_pasted_rows_are_found_after_sorting_and_with_no_times(clean, read, same):
    table = clean.drop(columns="trial")
    doubled = pd.concat([table, table[:24]])
    same(read(doubled.sort_index()))
    assert len(read(doubled.drop(columns="rt")).trials) == 144


def test_trials_that_are_merely_alike_all_count(clean, read):
    many = pd.concat([clean.drop(columns="trial")] * 20).sort_index()
    rng = np.random.default_rng(1)
    many = many.assign(correct=rng.random(len(many)) < 0.9, rt=rng.integers(30, 45, len(many)) / 60)
    for table in (
        many[7:],
        many[7:].drop(columns="rt"),
        clean.drop(columns="trial").assign(correct=1, rt=0.5),
    ):
        assert len(read(table).trials) == len(table)


@pytest.mark.parametrize("block", ["block", "part"])
def test_numbers_may_start_again(clean, read, same, block):
    dataset = read(clean.assign(trial=clean.index % 6, **{block: clean.index % 24 // 6}))
    same(dataset)
    assert bool(dataset.irregularities) == (block == "part")
    assert list(dataset.trials["trial"]) == list(clean["trial"])


def test_two_people_under_one_id_are_refused(clean, read):
    with pytest.raises(UserError, match="line 26: trial = '1' of participant '01' repeats line 2"):
        read(clean.replace({"participant": {"02": "01"}}))


def test_each_participant_has_their_own_unit(clean, read, same):
    table = clean.assign(rt=clean["rt"].mask(clean["participant"] == "05", 1000 * clean["rt"]))
    assert "in milliseconds for 05, and in seconds for 01" in same(read(table))
    for unit in ("s", "ms"):
        with pytest.raises(UserError, match="to judge by this participant's other times"):
            read(table, rt_unit=unit)


@pytest.mark.parametrize(
    ("scale", "code"), [(1, 999), (1, -1), (1, 99), (1, 9.999), (1000, 999), (1000, 9999)]
)
def test_a_code_is_no_time(clean, read, same, scale, code):
    coded = clean.index % 11 == 0
    table = clean.assign(rt=(scale * clean["rt"]).round(3).mask(coded, code))
    assert f"of {code} was taken for a code" in same(
        read(table), clean.assign(rt=clean["rt"].mask(coded))
    )


def test_999_ms_may_be_a_time(clean, read, same):
    clean.loc[3, "rt"] = 0.999
    same(read(clean.assign(rt=(1000 * clean["rt"]).round())), clean)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (lambda rt: rt.mask(rt.index == 3, -0.4), "line 5: rt = '-0.4' is negative"),
        (lambda rt: rt.mask(rt.index == 3, 512), "line 5: .* milliseconds or a code"),
        (lambda rt: rt.mask(rt.index > 3, 1000 * rt), "line 2: .* seconds, among ms"),
        (lambda rt: 1e6 * rt, "too long even for milliseconds"),
        (lambda rt: 40 * rt, "could be in seconds or in milliseconds"),
    ],
)
def test_unclear_times_are_refused(clean, read, times, message):
    with pytest.raises(UserError, match=message):
        read(clean.assign(rt=times(clean["rt"])))


@pytest.mark.parametrize(
    "marks",
    [
        lambda out, t: {"timeout": out},
        lambda out, t: {"response": np.where(out, "None", "x")},
        lambda out, t: {"rt": t["rt"].mask(out, 999)},
        lambda out, t: {"rt": t["rt"].mask(out, 2.5)},
    ],
)
def test_runs_of_timeouts_are_no_errors(clean, read, marks):
    out = clean.index.isin([0, 1, 5, 6, 7, 8, 22, 23, 24])
    table = clean.assign(correct=clean["correct"].mask(out, 0), **marks(out, clean))
    dataset = read(
        pd.concat([table, clean.assign(source="model", rt=np.nan)]).fillna({"source": "human"})
    )
    assert [(e.rule, e.trials) for e in dataset.exclusions] == [("timeouts_in_a_row", 4)]
    assert dataset.trials["source"].value_counts().to_dict() == {"human": 140, "model": 140}
    assert len(read(dataset.included).trials) == 280


@pytest.mark.parametrize("scale", [1, 1000])
def test_the_time_allowed_is_no_reaction_time(clean, read, same, scale):
    out = (clean["correct"] == 0) & (clean.index % 4 == 0)
    table = clean.assign(rt=(scale * clean["rt"].mask(out, 3)).round(3))
    assert f"of {3 * scale} was taken" in same(read(table), clean.assign(rt=clean["rt"].mask(out)))


def test_a_longest_time_at_which_someone_answered_is_a_time(clean, read, same):
    errors, hits = (clean.index[clean["correct"] == score] for score in (0, 1))
    for rows, more in [
        (errors[:2], {}),
        ([*errors[:4], hits[0]], {}),
        (errors[:4], {"response": "x"}),
    ]:
        table = clean.assign(rt=clean["rt"].mask(clean.index.isin(rows), 3), **more)
        same(read(table), table)


@pytest.mark.parametrize("digits", [1, 2])
@pytest.mark.parametrize("copied", ["02", "0."])
def test_a_rounded_copy_counts_once(clean, read, same, copied, digits):
    copy = clean[clean["participant"].str.fullmatch(copied)].round(digits)
    table = pd.concat([clean, copy]).drop(columns="trial")
    assert f"{len(copy)} rows that repeat" in same(read(table))


def test_the_same_answers_at_other_times_are_no_copy(clean, read):
    again = clean[clean["participant"] == "02"].assign(rt=lambda t: t["rt"].to_numpy()[::-1])
    dataset = read(pd.concat([clean, again]).drop(columns="trial"))
    assert len(dataset.trials) == 168
    assert "02 had far more trials than the usual 24" in " ".join(dataset.irregularities)
