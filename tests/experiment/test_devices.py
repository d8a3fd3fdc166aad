"""The grip sensor and the triggers, on pseudo-terminals, and the metronome."""

import sys
import threading
from importlib import import_module

import pandas as pd
import pytest
from fake_lab import FakeDisplay, install

from penup.experiment.lab.check import check_computer
from penup.experiment.lab.devices import devices_for, opened
from penup.experiment.lab.devices.metronome import Metronome
from penup.experiment.lab.machine import Machine
from penup.experiment.sitting.compliance import Activity, judge
from penup.files.errors import UserError
from penup.protocols.protocol import Protocol

pytest.importorskip("serial", reason="pyserial (the lab extra) is not installed")
termios = pytest.importorskip("termios", reason="this system has no pseudo-terminals")
Terminal = import_module("serial_line").Terminal

RELAXED, SQUEEZING = 100, 900
SENDING_SCREENS = ("watch", "grip measuring", "grip reading")


@pytest.fixture
def terminal():
    device = Terminal(RELAXED)
    yield device
    device.unplug()


@pytest.fixture
def sensor(terminal, monkeypatch):
    """It sends in real time until the window opens, and then as the display's own clock runs."""
    window_open = threading.Event()

    def send_until_open():
        while not window_open.wait(0.01):
            terminal.send()

    def sending(method):
        def wrapped(display, *arguments):
            window_open.set()
            if display.screens and display.screens[-1].startswith(SENDING_SCREENS):
                terminal.send()
                terminal.wait_for_delivery()
            return method(display, *arguments)

        return wrapped

    for name in ("flip", "sleep"):
        monkeypatch.setattr(FakeDisplay, name, sending(getattr(FakeDisplay, name)))
    thread = threading.Thread(target=send_until_open)
    thread.start()
    yield terminal
    window_open.set()
    thread.join()


def test_squeezing_is_measured_until_the_sensor_is_unplugged(make_study, sit, sensor):
    def grip(force):
        return lambda _: setattr(sensor, "force", force)

    script = {
        "grip squeeze": grip(SQUEEZING),
        "practice": grip(RELAXED),
        "block 2": grip(SQUEEZING),
        "answer 7": grip(RELAXED + 50),
        "reminder": grip(SQUEEZING / 2),
        "watch 11": lambda _: sensor.unplug(),
    }
    study = make_study(session={"grip_sensor": True})
    outcome, display = sit(study, script, ports={"grip_port": sensor.port})
    trials = pd.read_csv(outcome.folder / "trials.csv", keep_default_na=False, dtype=str)
    assert list(trials["compliant"]) == [*"1111111011", "", ""]
    assert list(trials["compliance_measure"]) == ["grip"] * 10 + ["none"] * 2
    assert list(trials["device_fault"]) == [""] * 10 + ["grip"] * 2
    assert (display.screens.count("reminder"), display.screens.count("device")) == (1, 1)
    assert "no device" in display.screens
    forces = pd.read_csv(outcome.folder / "movements.csv").query("sample == '1-7'")["value"]
    assert forces.median() == SQUEEZING


def test_a_sensor_that_feels_nothing_can_be_left_out(make_study, sit, sensor):
    study = make_study(session={"grip_sensor": True})
    outcome, _ = sit(study, {"grip failed": [(0.1, "\r")]}, ports={"grip_port": sensor.port})
    assert set(pd.read_csv(outcome.folder / "trials.csv")["compliance_measure"]) == {"none"}


def test_triggers_mark_onset_offset_and_response(make_study, sit, terminal):
    sent = []

    def unplug(_):
        sent.extend(terminal.received())
        terminal.unplug()

    study = make_study(session={"triggers": True})
    outcome, _ = sit(study, {"block 2": unplug}, ports={"trigger_port": terminal.port})
    trials = pd.read_csv(outcome.folder / "trials.csv", keep_default_na=False)
    onsets = [250, 250, *trials["difficulty"][:6].map({"complete": 1, "truncated": 2})]
    assert sent == [0, *(code for onset in onsets for code in (onset, 0, 251, 0, 252, 0))]
    assert list(trials["device_fault"]) == [""] * 6 + ["trigger"] * 6


def test_a_box_that_is_back_is_used_whichever_key_is_pressed(make_study, sit, terminal, tmp_path):
    port, other = tmp_path / "port", Terminal()
    port.symlink_to(terminal.port)

    def plug_in(_):
        port.unlink()
        port.symlink_to(other.port)

    script = {"block 2": lambda _: terminal.unplug(), "no device": plug_in}
    outcome, _ = sit(
        make_study(session={"triggers": True}), script, ports={"trigger_port": str(port)}
    )
    other.unplug()
    trials = pd.read_csv(outcome.folder / "trials.csv", keep_default_na=False)
    assert list(trials["device_fault"]) == [""] * 6 + ["trigger"] + [""] * 5


def test_a_code_during_a_pulse_waits_for_the_zero(terminal):
    with opened(devices_for(None, Machine(trigger_port=terminal.port))) as devices:
        devices.trigger(251, 0.0)
        devices.trigger(252, 0.003)
        devices.poll(0.009)
        assert list(terminal.received()) == [0, 251]
        for now_s in (0.011, 0.015, 0.022):
            devices.poll(now_s)
        assert (list(terminal.received()), devices.pending) == ([0, 252], True)
    assert list(terminal.received()) == [0]


@pytest.mark.parametrize(
    ("box", "baud", "expected"),
    [
        ("mmbt-s", 9600, b"\0\xfb\0"),
        ("cedrus", 115200, b"mp\0\0\0\0mh\0\0mh\xfb\0mh\0\0"),
    ],
)
def test_each_box_gets_its_own_rate_and_framing(terminal, box, baud, expected):
    machine = Machine(trigger_port=terminal.port, trigger_box=box, grip_baud=300)
    with opened(devices_for(None, machine)) as devices:
        devices.trigger(251, 0.0)
        assert termios.tcgetattr(terminal._other)[5] == getattr(termios, f"B{baud}")
    assert terminal.received() == expected


def checked(monkeypatch, folder, subject, script, **ports):
    display = install(monkeypatch, folder, FakeDisplay(60, script), **ports)
    (finding,) = (finding for finding in check_computer() if finding.subject == subject)
    return finding, display


@pytest.mark.parametrize("key", ["y", "n", " "])
def test_the_check_passes_only_codes_that_were_seen(terminal, monkeypatch, tmp_path, key):
    script = {"trigger codes": [(0.2, key)]}
    finding, _ = checked(monkeypatch, tmp_path, "trigger", script, trigger_port=terminal.port)
    assert list(terminal.received()) == [0, *(c for bit in range(9) for c in (2 ** (bit % 8), 0))]
    assert (finding.remedy == "") == (key == "y")


@pytest.mark.parametrize("alive", [True, False])
def test_the_check_shows_the_grips_reading(sensor, monkeypatch, tmp_path, alive):
    draw = FakeDisplay.draw_page

    def squeezing_once_read(display, page):
        if alive and page.sign == str(RELAXED):
            sensor.force = SQUEEZING
        draw(display, page)

    monkeypatch.setattr(FakeDisplay, "draw_page", squeezing_once_read)
    script = {"grip reading": [(2, "y")]}
    finding, display = checked(monkeypatch, tmp_path, "grip", script, grip_port=sensor.port)
    assert display.drawn[-1].sign == str(SQUEEZING if alive else RELAXED)
    assert finding.result.startswith("reads 100 to 900" if alive else "the reading never changed")


@pytest.mark.parametrize("setting", ["grip_sensor", "triggers"])
def test_a_missing_device_is_found_before_the_session(make_study, sit, setting, tmp_path):
    study = make_study(session={setting: True})
    with pytest.raises(UserError, match=r"penup calibrate --(grip|trigger)-port"):
        sit(study)
    with pytest.raises(UserError, match="does not open"):
        sit(study, ports=dict.fromkeys(("grip_port", "trigger_port"), str(tmp_path / "absent")))
    assert not (study.folder / "data").exists()


def test_a_silent_sensor_is_found_before_the_session(make_study, sit, terminal, monkeypatch):
    monkeypatch.setattr("penup.experiment.lab.devices.ports._GRIP_START_S", 0.1)
    with pytest.raises(UserError, match="sends no numbers"):
        sit(make_study(session={"grip_sensor": True}), ports={"grip_port": terminal.port})


class SoundCard:
    """Stands in for the sounddevice module."""

    PortAudioError = RuntimeError
    plugged, listed, active, beat_s = True, True, False, None

    def _terminate(self):
        self.listed = False

    def _initialize(self):
        self.listed = self.plugged

    def play(self, beat, rate, **_):
        if not self.listed:
            raise RuntimeError("no device")
        self.active, self.beat_s = True, len(beat) / rate

    def stop(self):
        self.active = False

    def get_stream(self):
        return self

    def unplug(self, _=None):
        self.plugged = self.listed = self.active = False


@pytest.fixture
def sound(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", card := SoundCard())
    return card


@pytest.fixture
def paced(make_study):
    conditions = {"control": "rest", "motor": "paced_squeeze"}
    return make_study(conditions=conditions, session={"pace_hz": 2.0})


def test_a_missing_sound_output_is_found_before_the_session(paced, sit, sound):
    sound.unplug()
    with pytest.raises(UserError, match="needs a sound output"):
        sit(paced)


def test_a_sound_output_is_found_again_once_it_is_plugged_back_in(sound):
    (metronome := Metronome(1.0)).open()
    sound.unplug()
    assert not metronome.reopen()
    sound.plugged = True
    assert metronome.reopen()


def test_the_metronome_beats_in_its_own_block_until_it_is_unplugged(paced, sit, sound):
    heard = []
    script = dict.fromkeys(("watch 6", "break", "watch 7"), lambda _: heard.append(sound.active))
    outcome, _ = sit(paced, script | {"watch 11": sound.unplug})
    assert (heard, sound.beat_s) == ([False, False, True], 0.5)
    faults = pd.read_csv(outcome.folder / "trials.csv", keep_default_na=False)["device_fault"]
    assert list(faults) == [""] * 10 + ["metronome"] * 2


@pytest.mark.parametrize(
    ("task", "keys", "squeezing", "compliant"),
    [
        ("paced_squeeze", [], [False, True] * 3, True),
        ("paced_squeeze", [], [True] * 6, False),
        ("rest", [], [True] * 6, False),
        ("tap", ["tab"] * 3, [], True),
        ("tap", ["down"] * 3, [], False),
        ("other_hand", ["down"] * 3, [], True),
        ("other_hand", ["down"], [], False),
        ("foot", [], [False] * 6, None),
    ],
)
def test_a_left_handers_compliance(task, keys, squeezing, compliant):
    judged = judge(Protocol(), task, Activity(2.5, keys, squeezing), left_handed=True)
    assert judged.compliant == compliant
