"""Killing a real session at random moments, and checking after each kill that nothing is lost."""

import csv
import io
import json
import threading
import time
from collections import Counter

from penup.protocols.sessions import list_sessions, shown_frames

KILLED = {
    "stimuli": {"duration_s": 0.1},
    "session": {"fixation_s": 0.0, "practice_cap": 0},
}
"""Trials this short spend much of their time saving, which is where a kill can do harm."""

ANSWERS = "amq"


def answer_to(trial):
    return ANSWERS[int(trial) % len(ANSWERS)]


def finished_rows(path):
    content = path.read_bytes() if path.exists() else b""
    return content[: content.rfind(b"\n") + 1]


def kill_once(lab, study, rng):
    """Start or resume, and kill. Returns the kind of screen that was up."""
    folder = study.folder / "data" / "sub-01"
    before, started = finished_rows(folder / "trials.csv"), [0]
    resume = ["--resume"] * folder.exists()
    lab.start("run", study.folder, "--participant", "01", "--windowed", *resume)
    # Most kills fall among the trials, and the others while the session is made or reopened.
    if rng.random() < 0.8:
        lab.sit(until="(watch|answer) .*")
        delay_s = rng.uniform(0, 0.8)
    else:
        lab.wait_for(".+") if resume else lab.sit(until="cursive")
        delay_s = rng.uniform(0, 0.3)
    timer = threading.Timer(delay_s, lab.process.kill)
    timer.start()
    screen = "opening"
    while lab.running:
        kind, _, trial = lab.screen().partition(" ")
        screen = kind or screen
        if kind in ("watch", "answer"):
            started.append(int(trial))
        if kind != "watch":
            lab.press(answer_to(trial) if kind == "answer" else "space")
        time.sleep(0.005)
    timer.cancel()
    assert lab.finish().status < 0, lab.finish()
    after = finished_rows(folder / "trials.csv")
    assert after.startswith(before), "a stored trial has changed"
    assert after.count(b"\n") >= max(started), "a trial began before the last was stored"
    return screen


def kill_and_finish(lab, study, kills, rng):
    """Returns how many kills fell on each kind of screen, and the number of trials checked."""
    screens = Counter(kill_once(lab, study, rng) for _ in range(kills))
    folder = study.folder / "data" / "sub-01"
    resume = ["--resume"] * folder.exists()
    lab.start("run", study.folder, "--participant", "01", "--windowed", *resume)
    assert lab.sit(answer_to).status == 0
    trials, schedule = (
        list(csv.DictReader(io.StringIO((folder / name).read_text("utf-8"))))
        for name in ("trials.csv", "schedule.csv")
    )
    assert [(r["trial"], r["item"]) for r in trials] == [(r["trial"], r["item"]) for r in schedule]
    (session,) = list_sessions(study, "data")
    assert len(shown_frames(session, session.trials())) == len(trials)
    record = json.loads((folder / "session.json").read_text("utf-8"))
    assert len(record["interruptions"]) == len(record["sittings"]) - 1
    return screens, len(trials)
