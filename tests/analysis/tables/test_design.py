import pandas as pd
import pytest

from penup.analysis.results.quality import cautions
from penup.files.errors import UserError


def with_third(clean, name):
    third = clean[clean["condition"] == "motor"]
    return pd.concat([clean, third.assign(condition=name, trial=third["trial"] + 12)])


@pytest.mark.parametrize("name", ["foot", "attention_control"])
def test_a_conditions_role_is_asked_for(clean, read, name):
    three = with_third(clean, name)
    with pytest.raises(UserError, match="--level attention=LEVEL"):
        read(three)
    with pytest.raises(UserError, match="--level motor=LEVEL"):
        read(clean.replace("motor", name))
    plan = read(three, levels={"attention": name.upper()}).plan
    assert (plan.baseline, plan.motor, plan.rest) == ("attention", "motor", "control")
    dataset = read(three, levels={"motor": "motor"})
    assert (len(dataset.trials), dataset.plan.baseline) == (144, "control")
    assert f"72 rows at other levels of condition ({name})" in dataset.reading[-1]


def test_a_difficultys_role_is_asked_for(clean, read, same):
    for names in ({"complete": "easy"}, {"truncated": "blurred"}):
        with pytest.raises(UserError, match="does not guess"):
            read(clean.replace(names))
    assert read(clean.replace("truncated", "gap25")).plan.gaps == ("gap25",)
    table = clean.replace({"complete": "0.0", "truncated": "0.25"})
    assert "(letters with a gap) is '.25'" in same(
        read(table, levels={"complete": "0", "truncated": ".25"})
    )


def test_a_level_may_bear_another_roles_name(clean, read, same):
    table = clean.replace({"control": "none", "motor": "control"})
    same(read(table, levels={"control": "none", "motor": "control"}))
    table = clean.replace({"control": "None", "complete": "NA"})
    same(read(table, levels={"control": "None", "complete": "NA"}))


@pytest.mark.parametrize(
    ("levels", "message"),
    [
        ({"motor": "duel"}, "no trial with condition = 'duel'.* control, motor"),
        ({"dual": "motor"}, "names no role"),
        ({"motor": "motor", "attention": "motor"}, "two roles"),
    ],
)
def test_a_slip_in_naming_levels_is_refused(clean, read, levels, message):
    with pytest.raises(UserError, match=message):
        read(clean, levels=levels)


def test_catch_rows_are_kept_apart(clean, read):
    dataset = read(clean.assign(role=["catch", "practice", *["test"] * 142]))
    assert (len(dataset.trials), len(dataset.catch), len(dataset.included)) == (142, 1, 143)
    assert dataset.plan.difficulties == ("complete", "truncated")


def test_a_group_column_is_used_or_named(clean, read):
    table = clean.assign(Group=(clean["participant"] < "03").map({True: "A", False: "b"}))
    assert read(table).plan.between == ("group",)
    assert read(table, {"between": ()}).plan.between == ()
    mixed = read(clean.assign(group=clean.index % 2))
    assert mixed.plan.between == ()
    assert "group was not used" in cautions(mixed)[0]


@pytest.mark.parametrize("title", ["Gruppe", "GROUPE", "grupo", "groep", "group_id"])
def test_groups_are_found_under_their_usual_titles(clean, read, title):
    table = clean.assign(**{title: clean["participant"] < "03"})
    assert read(table).plan.between == (title.lower(),)
    assert read(table, {"between": (title,)}).plan.between == (title.lower(),)


def test_groups_and_covariates_hold_for_all_of_a_participants_rows(clean, read):
    number = clean["participant"].astype(int)
    table = clean.assign(
        School=number % 2, age=(20.5 + number).where((clean["trial"] == 1) & (number < 6))
    )
    dataset = read(table, {"between": ("School",), "covariates": ("age",)})
    assert dataset.trials.groupby("school")["age"].mean().to_dict() == {"0": 23.5, "1": 23.5}
    assert cautions(dataset) == ["Left out, as participants whose age is not known: 06."]


def test_further_factor_and_named_contrast(clean, read):
    table = clean.assign(look=["Static", "dot"] * 72)
    plan = read(table, {"contrast": {"look": ("static", "dot"), "difficulty": ()}}).plan
    assert plan.term == "look:difficulty:condition"
    assert plan.contrast["look"] == (("static",), ("dot",))
    assert read(table, within=["look"]).plan.factors == {"look": ("dot", "static")}
    assert list(read(table.assign(presentation=["ink", "dot"] * 72)).plan.factors) == [
        "presentation"
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"between": ("school",)}, "no column 'school'"),
        ({"between": ("look",)}, "line 3: look = 'dot' differs .* --within look"),
        ({"between": ("condition",)}, "cannot name"),
        ({"between": ("age",)}, "--covariate age"),
        ({"covariates": ("look",)}, "is not a number"),
        ({"contrast": {"look": ("ink", "dot")}}, "The levels are dot, static"),
        ({"contrast": {"age": ()}}, "Use --between age"),
        ({"contrast": {"condition": ("motor", "control")}}, "baseline and then the motor task"),
        ({"contrast": {"difficulty": ("truncated",)}}, "needs a factor with two levels"),
        ({"measure": "rt"}, "no reaction times"),
    ],
)
def test_a_design_that_the_table_lacks_is_refused(clean, read, changes, message):
    table = clean.drop(columns="rt").assign(look=["static", "dot"] * 72, age=clean["participant"])
    with pytest.raises(UserError, match=message):
        read(table, changes)
