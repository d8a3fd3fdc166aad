"""Fixtures for every folder's tests."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
import tomlkit
from hypothesis import settings
from windows_rules import breaches

from penup.cli.main import main
from penup.protocols.new_study import create_study
from penup.protocols.presets import preset
from penup.protocols.stimulus_set import ensure_stimuli
from penup.protocols.study import open_study

# Lab Streaming Layer reads this when it loads, and then keeps to this computer's loopback.
os.environ["LSLAPICFG"] = str(Path(__file__).with_name("lsl_api.cfg"))

settings.register_profile("seeded", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public sample files beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared, with the public sample files, is absent")
    return folder


@pytest.fixture(autouse=True)
def _own_config(tmp_path_factory, monkeypatch):
    """No test reads or changes the settings of the user who runs it."""
    monkeypatch.setenv("PENUP_CONFIG_DIR", str(tmp_path_factory.mktemp("config", numbered=True)))


@pytest.fixture(autouse=True)
def _would_work_on_windows(tmp_path):
    with breaches(tmp_path) as found:
        yield
    assert not found


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture
def penup(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def _short_study(tmp_path_factory):
    study, _ = create_study(tmp_path_factory.mktemp("template") / "study", preset("short"))
    ensure_stimuli(study)
    return study


@pytest.fixture
def short_study(_short_study, tmp_path):
    """A study of the `short` preset with its stimuli made, in a folder with an awkward name."""
    return open_study(shutil.copytree(_short_study.folder, tmp_path / "mon étude"))


@pytest.fixture
def edit_protocol():
    """Change settings in a study's protocol.toml, as in `edit_protocol(study, gap={...})`."""

    def edit(study, **sections):
        document = tomlkit.parse(study.protocol_file.read_text(encoding="utf-8"))
        for name, values in sections.items():
            if isinstance(values, dict):
                document[name].update(values)
            else:
                document[name] = values
        study.protocol_file.write_text(tomlkit.dumps(document), encoding="utf-8")
        return open_study(study.folder)

    return edit
