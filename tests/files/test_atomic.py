"""Writes that meet another program's open file, and Apple's flush."""

import os
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest
from tenacity import stop_after_attempt
from windows_rules import breaches

from penup.files import atomic


def refuse(monkeypatch, times):
    replace, refusals = Path.replace, [PermissionError(13, "Access is denied")] * times

    def held_open(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", held_open)


def test_a_rename_waits_for_a_virus_scanner(tmp_path, monkeypatch):
    refuse(monkeypatch, 3)
    with atomic.atomic_folder(tmp_path / "folder") as scratch:
        (scratch / "file").touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["folder", "file"]


def test_a_file_that_stays_open_keeps_its_content(tmp_path, monkeypatch):
    atomic.write_text(path := tmp_path / "file", "old")
    monkeypatch.setattr(atomic, "move", atomic.move.retry_with(stop=stop_after_attempt(2)))
    refuse(monkeypatch, 2)
    with pytest.raises(PermissionError):
        atomic.write_text(path, "new")
    assert (list(tmp_path.iterdir()), path.read_text("utf-8")) == ([path], "old")


def test_a_real_reader_only_delays_a_write(tmp_path):
    atomic.write_text(path := tmp_path / "file", "old")
    with breaches(tmp_path), path.open("rb") as reader:  # here the rule is broken on purpose
        (closing := threading.Timer(0.1, reader.close)).start()
        atomic.write_text(path, "new")
        closing.join()
    assert path.read_text("utf-8") == "new"


@pytest.mark.parametrize("network_drive", [False, True])
def test_a_mac_flushes_the_drives_own_cache(monkeypatch, network_drive):
    control = Mock(F_FULLFSYNC=51, **{"fcntl.side_effect": OSError if network_drive else None})
    with monkeypatch.context() as mac:
        mac.setitem(sys.modules, "fcntl", control)
        mac.setattr(sys, "platform", "darwin")
        mac.setattr(os, "fsync", fsync := Mock())
        atomic.flush_to_disk(7)
    control.fcntl.assert_called_once_with(7, 51)
    assert fsync.called == network_drive
