"""Methods: who took part, on what equipment, what was left out, and what departed from the plan."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from penup.analysis.dataset import Dataset, participants_rows
from penup.analysis.manuscript.account import Account, Screen
from penup.analysis.manuscript.procedure import measure_words
from penup.analysis.manuscript.words import level_name, series, share
from penup.analysis.plan import is_catch
from penup.analysis.report import apa
from penup.files.errors import counted
from penup.protocols.protocol import Protocol

_REPLIES = {
    "handedness": ("their writing hand", "wrote with the {} hand"),
    "vision": ("their vision", "had {} vision"),
    "cursive": ("whether they had learned cursive writing", "had {}learned cursive writing"),
}
_SETTINGS = {
    "analysis.alpha": "the significance level",
    "analysis.sides": "the number of sides of the test",
    "analysis.measure": "the primary measure",
    "analysis.between": "the grouping of participants",
    "analysis.covariates": "the list of covariates",
    "analysis.contrast": "the primary contrast",
    "analysis.smallest_effect_log_odds": "the smallest effect of interest in log-odds",
    "analysis.smallest_effect_rt_percent": "the smallest slowing of interest in percent",
    "exclusion.least_accuracy": "the least accuracy asked of a participant",
    "exclusion.least_completion": "the least share of the session asked of a participant",
    "exclusion.least_compliance": "the least share of trials with the task done",
    "exclusion.timeouts_in_a_row": "the number of timeouts in a row that are excluded",
    "exclusion.shortest_rt_s": "the shortest reaction time allowed in seconds",
    "exclusion.longest_rt_s": "the longest reaction time allowed in seconds",
    "exclusion.most_dropped_frames": "the number of dropped frames allowed",
    "exclusion.compliant_trials_only": "the exclusion of trials with the task not done",
    "sample.participants": "the planned sample",
    "sample.looks": "the list of interim looks",
}
_FILES = {
    r"texts/": "a text that participants read",
    r"model/": "the model's registered predictions",
    r"corpus/": "the handwriting",
    r"gaps\.csv": "the list of gaps",
    r".*\.py": "the code of the authors' own model",
}
_VALUES = {'"rt"': "reaction time", "true": "on", "false": "off", "[]": "empty", "{}": "the usual"}


def participants_sentences(dataset: Dataset, account: Account) -> Iterator[str]:
    people = participants_rows(dataset.trials).drop_duplicates("participant")
    yield (
        f"In all, {counted(account.began, 'participant')} began a session, and {len(people)} "
        f"{'was' if len(people) == 1 else 'were'} analysed."
    )
    if ages := account.ages:
        spread = f", SD = {apa.number(float(np.std(ages, ddof=1)), 1)}" if len(ages) > 1 else ""
        who = "Their age" if len(ages) == len(people) else f"The age of the {len(ages)} who gave it"
        mean = apa.number(float(np.mean(ages)), 1)
        yield (
            f"{who} ranged from {ages[0]} to {ages[-1]} years (M = {mean}{spread})."
            if ages[0] < ages[-1]
            else f"{who} was {ages[0]} years."
        )
    if replies := [words for name in _REPLIES if (words := _replies(account, name, len(people)))]:
        yield f"Of those analysed, {'; '.join(replies)}."


def _replies(account: Account, question: str, people: int) -> str:
    (topic, words), counts = _REPLIES[question], account.replies.get(question, {})
    given = {{"yes": "", "no": "not "}.get(reply, reply): n for reply, n in counts.items() if n}
    parts = [f"{n} {words.format(reply)}" for reply, n in given.items()]
    if silent := people - sum(given.values()):
        parts.append(f"{silent} did not state {topic}")
    return series(parts) if given else ""


def group_sentences(dataset: Dataset) -> Iterator[str]:
    people = participants_rows(dataset.trials).drop_duplicates("participant")
    for name in dataset.plan.between if len(people) else ():
        sizes = people[name].value_counts().sort_index()
        each = (f"“{level_name(str(group))}” (n = {size})" for group, size in sizes.items())
        yield f"By {level_name(name)}, they fell into {series(each)}."


def apparatus_sentences(account: Account) -> Iterator[str]:
    versions = f" {series(account.psychopy)}" if account.psychopy else ""
    yield f"Sessions were run by penup, through PsychoPy{versions} (Peirce et al., 2019)."
    for screen, count in account.screens:
        who = f"For {counted(count, 'participant')}, the" if len(account.screens) > 1 else "The"
        yield f"{who} {_screen(screen)}."


def _screen(screen: Screen) -> str:
    parts = [f"screen had {screen.resolution[0]} × {screen.resolution[1]} pixels"]
    parts.append(
        f"refreshed at {screen.refresh_hz} Hz"
        if screen.refresh_hz
        else "was not synchronised with the frames"
    )
    parts.append(
        f"was seen from {screen.distance_cm:g} cm"
        if screen.distance_cm
        else "was not calibrated, so that sizes in degrees are nominal"
    )
    return series(parts) + "; the stimuli ran in a window, with no exact timing" * screen.windowed


def practice_outcome(account: Account) -> Iterator[str]:
    if any(counts := [practice.trials for practice in account.practice]):
        reached = sum(practice.reached_criterion for practice in account.practice)
        yield (
            f"Practice took a median of {np.median(counts):g} trials, and {reached} of "
            f"{counted(len(counts), 'participant')} reached the criterion."
        )


def distortion_outcome(dataset: Dataset) -> Iterator[str]:
    people = participants_rows(dataset.trials)
    if dataset.protocol and dataset.protocol.titration.trials and len(people):
        own = people.groupby("participant")["distortion"].max()
        yield (
            f"The distortion's standard deviation was a median of {share(own.median())} of the "
            f"letter's size (range {share(own.min())} to {share(own.max())})."
        )


def task_sentences(dataset: Dataset, protocol: Protocol) -> Iterator[str]:
    """What told whether each task was done, and how often it was."""
    for name, task in protocol.conditions.items():
        rows = dataset.recorded[dataset.recorded["condition"] == name]
        if task == "rest" or rows.empty:
            continue
        judged = rows[rows["compliant"].notna()]
        done = judged["compliance_measure"][judged["compliant"] == 1]
        measures = done if len(done) else judged["compliance_measure"]
        if judged.empty or (len(judged) < len(rows) and done.empty):
            yield f"Nothing measured whether the task of the {level_name(name)} condition was done."
            continue
        part = f" on {share(len(judged) / len(rows))} of trials" * (len(judged) < len(rows))
        yield (
            f"The task of the {level_name(name)} condition was judged{part} from "
            f"{measure_words(protocol, measures.mode()[0])}, and was done on "
            f"{apa.percent(judged['compliant'].mean())}% of {'them' if part else 'trials'}."
        )


def session_sentences(account: Account) -> Iterator[str]:
    if account.resumed:
        yield f"{counted(account.resumed, 'session')} of those analysed had to be resumed."
    if account.unfinished:
        yield (
            f"The analysis includes {counted(account.unfinished, 'unfinished session')}, as far as "
            "the trials go."
        )
    for difference in account.differences:
        yield f"Some participants {plain_settings(difference[0].lower() + difference[1:])}."


def exclusion_sentences(dataset: Dataset, account: Account | None) -> Iterator[str]:
    """A rule is counted only if something measured what it judges."""
    if account and account.set_aside:
        yield f"The experimenter set aside {counted(account.set_aside, 'participant')}."
    present = dataset.recorded["participant"].nunique()
    absent = account.began - account.set_aside - present if account else 0
    if absent:
        yield f"There are no trials here of {counted(absent, 'participant')} who stopped early."
    counts = [
        f"{level_name(rule.description)} ("
        + (
            (
                counted(len(rule.participants), "participant")
                if rule.whole
                else counted(rule.trials, "trial")
            )
            if rule.trials
            else "none"
        )
        + ")"
        for rule in dataset.exclusions
        if rule.measured
    ]
    we = "Among the others, we" if absent else "We"
    yield f"{we} excluded {series(counts)}." if counts else "No trial was excluded."
    unmeasured = [rule.description for rule in dataset.exclusions if not rule.measured]
    if unmeasured and not dataset.simulated:
        yield f"For lack of a measure, we could not exclude these: {'; '.join(unmeasured)}."
    kept = participants_rows(dataset.included)
    yield from _windowed(kept, dataset.protocol)
    catch, who = int(is_catch(kept).sum()), "simulated " * dataset.simulated + "participant"
    yield (
        f"The analysis rests on {counted(len(kept) - catch, 'test trial')}"
        + f" and {counted(catch, 'catch trial')}" * bool(catch)
        + f" from {counted(kept['participant'].nunique(), who)}."
    )


def _windowed(kept: pd.DataFrame, protocol: Protocol | None) -> Iterator[str]:
    if protocol and (kept["windowed"] == 1).any():
        limit = protocol.exclusion.most_dropped_frames
        dropped = kept["dropped_frames"][kept["windowed"] == 1]
        yield (
            "Trials that ran in a window were kept whatever frames they dropped, and "
            f"{int((dropped > limit).sum())} of those {len(dropped):,} dropped more than {limit}."
        )


def registration_sentences(dataset: Dataset) -> Iterator[str]:
    checksum, early = dataset.freeze_checksum, dataset.sessions_before_freeze
    fixed = "The design, the stimuli, the model's predictions and the analysis plan were frozen"
    if not checksum:
        yield "The design and the analysis plan were not frozen under a checksum."
    elif early:
        yield (
            f"{fixed} only after {counted(early, 'session')} had been run, so that is no "
            f"registration in advance (SHA-256 checksum {checksum})."
        )
    else:
        when = "" if dataset.simulated else " before the first session"
        yield f"{fixed}{when}, under the SHA-256 checksum {checksum}."
    since = "the freeze" if checksum else "the first session"
    if dataset.changes:
        changes = dict.fromkeys(map(_change, dataset.changes))
        yield f"These things have changed since {since}: {'; '.join(changes)}."
    elif checksum:
        yield "Nothing has departed from what was frozen."


def _change(change: str) -> str:
    name = change.removesuffix(" has changed")
    files = (words for start, words in _FILES.items() if name != change and re.match(start, name))
    return next(files, None) or plain_settings(change)


def plain_settings(text: str) -> str:
    """With words in place of the names and values that the protocol's file has."""
    text = re.sub(r"\b[a-z]{3,}\.[a-z_]{3,}\b", lambda name: _setting(name[0]), text)
    text = re.sub(r'"rt"|\btrue\b|\bfalse\b|\[\]|\{\}', lambda value: _VALUES[value[0]], text)
    return re.sub(r'["\[\]{}]', "", text).replace(" = ", " at ").replace("_", " ")


def _setting(name: str) -> str:
    section, _, own = name.partition(".")
    owner = {"simulation": "simulated participants'"}.get(section, f"{section}'s")
    return _SETTINGS.get(name) or f"the {owner} {re.sub(r'_s$', ' in seconds', own)}"
