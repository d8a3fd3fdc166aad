from collections import Counter
from itertools import pairwise

import pandas as pd
import pytest

from penup.protocols.presets import preset
from penup.protocols.schedule import condition_orders, make_schedule, practice_schedule
from penup.protocols.stimulus_set import ensure_stimuli


@pytest.mark.parametrize("count", range(2, 8))
def test_each_condition_is_equally_often_in_each_place_and_after_each_other(count):
    orders = condition_orders(list("abcdefg"[:count]))
    places = Counter(pair for order in orders for pair in enumerate(order))
    successions = Counter(pair for order in orders for pair in pairwise(order))
    assert (len(places), len(set(places.values()))) == (count**2, 1)
    assert (len(successions), len(set(successions.values()))) == (count * (count - 1), 1)


@pytest.mark.parametrize("name", ["bap2011", "short", "attention", "gaps", "reversed"])
def test_schedules_are_balanced_and_repeat_no_letter(name, short_study):
    study = short_study.with_settings(**dict(preset(name)))
    stimuli = ensure_stimuli(study)
    schedules = [make_schedule(study, stimuli, slot) for slot in range(6)]
    for schedule in schedules:
        assert all(one != following for one, following in pairwise(schedule["letter"]))
        assert schedule.groupby(["difficulty", "condition"]).size().nunique() == 1
        assert schedule.groupby("block")["condition"].nunique().max() == 1
    everyone = pd.concat(schedules)
    assert pd.crosstab(everyone["item"], everyone["condition"]).nunique(axis=1).max() == 1
    assert len(set(Counter(one["condition"][0] for one in schedules).values())) == 1


def test_the_default_blocks_run_abba_and_count_exposures(short_study):
    study = short_study.with_settings(design=preset("bap2011").design)
    schedule = make_schedule(study, ensure_stimuli(study), 1)
    conditions = list(schedule.groupby("block")["condition"].first())
    assert conditions == ["motor", "control", "control", "motor"]
    assert set(schedule.groupby("trace")["exposure"].agg(tuple)) == {(1, 2, 3, 4)}


def test_short_sessions_take_turns_until_every_item_has_been_shown(short_study):
    stimuli = ensure_stimuli(short_study)
    everyone = pd.concat(make_schedule(short_study, stimuli, slot) for slot in range(22))
    assert everyone["item"].value_counts().to_dict() == dict.fromkeys(stimuli.test_items["item"], 4)


def test_two_letters_alternate(short_study, edit_protocol):
    study = edit_protocol(short_study, stimuli={"letters": ["a", "b"]})
    for slot in range(10):
        letters = make_schedule(study, ensure_stimuli(study), slot)["letter"]
        assert all(one != following for one, following in pairwise(letters))


def test_practice_shows_other_traces_whole_and_truncated(short_study):
    stimuli = ensure_stimuli(short_study)
    practice = practice_schedule(short_study, stimuli, 0)
    assert list(practice["difficulty"]) == ["complete", "truncated"]
    assert set(practice["trace"]).isdisjoint(stimuli.test_items["trace"])


def test_a_short_session_samples_the_alphabet_with_balanced_gaps(short_study):
    schedule = make_schedule(short_study, ensure_stimuli(short_study), 0)
    assert set(schedule["letter"]) != set("abcdef")
    assert (schedule["gap_start"].dropna() < 0.5).mean() == 0.5
