"""The first screen and its shortcut."""

import shlex
import shutil
import sys
import time
from xml.etree import ElementTree

import pytest

from penup.experiment.lab.devices.markers import WAITING
from penup.experiment.launcher.overview import next_code
from penup.experiment.launcher.shortcut import shortcut_word
from penup.experiment.screen.inputs import ESCAPE
from penup.protocols.computers import set_computer
from penup.protocols.merging import merge_study

STOPPED = {"answer 4": [(0.1, ESCAPE)], "stop": [(0.1, ESCAPE)]}
AWKWARD = '/l\'étude & $HOME "100%" `id` <b>'

# In penup's place: it gives its arguments back as a warning.
ECHO = (
    "import sys; print('noise', file=sys.stderr); print('warning:', *sys.argv[3:], file=sys.stderr)"
)


@pytest.mark.parametrize(
    ("codes", "prefix", "expected"),
    [
        ([], None, "01"),
        (["01", "me", "03"], None, "04"),
        (["01", "P099"], None, "P100"),
        (["01", "A01", "b07"], "B", "B08"),
        (["A01"], "C", "C01"),
    ],
)
def test_the_next_code_follows_the_labs_own(codes, prefix, expected):
    assert next_code(codes, prefix) == expected


@pytest.fixture(scope="module")
def application():
    widgets = pytest.importorskip("PyQt6.QtWidgets", exc_type=ImportError)
    return widgets.QApplication(["penup", "-platform", "offscreen"])


@pytest.fixture
def launch(application):
    from penup.experiment.launcher.window import Launcher

    def open_screen(folder, program=ECHO, **options):
        return Launcher(folder, [sys.executable, "-c", program], **options)

    return open_screen


def wait(application, until):
    end_s = time.monotonic() + 60
    while not until():
        assert time.monotonic() < end_s
        application.processEvents()
        time.sleep(0.01)


def press(application, screen, button):
    """Returns the headline and the details, once what the button started has ended."""
    screen.buttons[button].click()
    wait(application, lambda: not screen.running)
    return screen.headline.text(), screen.details.toPlainText()


def test_it_offers_the_next_code_a_group_and_the_unfinished(application, launch, make_study, sit):
    study = make_study(design={"groups": ["adults", "children"]}, sample={"participants": 24})
    sit(study, participant="P01", group="adults")
    sit(study, STOPPED, participant="P02", group="children")
    screen = launch(study.folder)
    assert (screen.progress.text(), screen.code.text()) == ("Complete sessions: 1 of 24", "P03")
    assert press(application, screen, "start")[0] == "Choose the participant's group first."
    screen.group.setCurrentIndex(2)
    for typed, refusal in (("p1", "is taken"), ("Zoé", "plain letters")):
        screen.code.setText(typed)
        assert refusal in press(application, screen, "start")[0]
    screen.code.setText("P03")
    headline, details = press(application, screen, "start")
    assert ("P03 is still free" in headline, details) == (
        True,
        "--participant P03 --group children",
    )
    assert screen.group.currentData() is None
    headline, details = press(application, screen, "resume")
    assert ("after 3 of 12 trials" in headline, details) == (True, "--participant P02 --resume")
    refusing = launch(study.folder, "raise SystemExit(2)")
    assert "P02 could not go on" in press(application, refusing, "resume")[0]


def test_a_crash_is_shown_as_text_in_the_studys_language(application, launch, make_study):
    folder = make_study(session={"language": "fr"}).folder
    screen = launch(folder, "raise KeyError('<b>é')", windowed=True)
    headline, details = press(application, screen, "start")
    assert headline.startswith("La session n’a pas commencé")
    assert "KeyError: '<b>é'" in details
    assert screen.buttons["start"].isEnabled()


def test_a_study_that_has_moved_is_explained_on_the_screen(launch, tmp_path):
    screen = launch(tmp_path / "gone")
    assert "is no longer at" in screen.details.toPlainText()
    assert not screen.buttons["start"].isEnabled()


def test_what_did_not_happen_is_not_called_done(application, launch, study):
    screen = launch(study.folder, "pass")
    assert "Measure the screen" in press(application, screen, "start")[0]
    assert press(application, screen, "calibrate")[0] == "Nothing has changed."
    assert press(application, screen, "pilot")[0] == "The try-out did not begin."


def test_the_wait_for_a_recorder_can_be_stopped(application, launch, study):
    waiting = f"import sys, time; print({WAITING + '...'!r}, file=sys.stderr); time.sleep(600)"
    screen = launch(study.folder, waiting, windowed=True)
    screen.buttons["start"].click()
    wait(application, lambda: not screen.buttons["cancel"].isHidden())
    assert "LabRecorder" in screen.headline.text()
    headline, details = press(application, screen, "cancel")
    assert ("01 is still free" in headline, details) == (True, "")
    assert screen.buttons["cancel"].isHidden()


def test_a_missed_backup_is_made_once_its_disk_is_back(application, launch, study, sit, tmp_path):
    drive = tmp_path / "drive"
    sit(study, STOPPED, ports={"backup_folder": str(drive)})
    screen = launch(study.folder, "from penup.cli.main import main; main()")
    assert "is not there" in screen.headline.text()
    drive.mkdir()
    assert press(application, screen, "refresh") == ("The backup is up to date.", "")
    (kept,) = drive.glob("*/data/sub-01/trials.csv")
    assert kept.read_bytes() == (study.folder / "data" / "sub-01" / "trials.csv").read_bytes()
    assert press(application, screen, "refresh") == ("", "")


def test_a_session_that_must_not_go_on_here_is_not_offered(launch, study, sit, tmp_path):
    sit(study, STOPPED, participant="A01")
    trials = sit(study, STOPPED, participant="A02")[0].folder / "trials.csv"
    set_computer(study, 1)
    set_computer(other := shutil.copytree(study.folder, tmp_path / "other"), 2)
    sit(other, STOPPED, participant="B01")
    merge_study(study, other)
    trials.write_bytes(trials.read_bytes().splitlines(keepends=True)[0])
    for folder, offered in ((other, "B01"), (study.folder, "A01")):
        screen = launch(folder)
        assert (screen.unfinished.count(), screen.unfinished.currentData().code) == (1, offered)
    assert "Trials of A02 are missing" in screen.headline.text()


def test_a_path_stays_one_word_in_a_shortcut():
    in_xml = ElementTree.fromstring(f"<string>{shortcut_word(AWKWARD, 'darwin')}</string>")
    assert shlex.split(in_xml.text) == [AWKWARD]
    assert shortcut_word(AWKWARD, "linux") == r'''"/l'étude & \\$HOME \\"100%%\\" \\`id\\` <b>"'''
    assert shortcut_word(r"C:\mon étude", "win32") == r'"C:\mon étude"'


def test_the_desktop_icon_leads_to_a_session_and_back(lab, make_study):
    study = make_study(session={"practice_cap": 0})
    lab.environment["HOME"] = str(lab.folder)
    lab.environment.pop("SUDO_USER", None)
    made = lab.run("shortcut", study.folder)
    if "further system libraries" in made.err:
        pytest.skip("Qt's system libraries are not installed")
    (icon,) = (lab.folder / "Desktop").iterdir()
    entry = dict(line.split("=", 1) for line in icon.read_text("utf-8").splitlines()[1:])
    python, *arguments = shlex.split(entry["Exec"])
    assert (python, entry["Terminal"]) == (sys.executable, "false")
    lab.start(*arguments, "--windowed", program=(), cwd=entry["Path"])
    window = lab.xdotool("search", "--sync", "--onlyvisible", "--name", " penup$")
    lab.xdotool("windowfocus", "--sync", window, "key", "Return")
    lab.sit(until="answer 2")
    lab.press("Escape")
    lab.wait_for("stop")
    lab.press("Escape")
    trials = study.folder / "data" / "sub-01" / "trials.csv"
    assert len(trials.read_text("utf-8").splitlines()) == 2
    while lab.screen():
        time.sleep(0.05)
    assert lab.running
