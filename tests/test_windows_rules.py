import shutil
import sys

import pytest
from windows_rules import breaches

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the rules are imitated on Linux")


@pytest.fixture
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("rules")


@pytest.mark.parametrize(
    "act",
    [
        lambda file: file.unlink(),
        lambda file: shutil.rmtree(file.parent),
        lambda file: file.parent.rename(file.parent.with_name("other")),
        lambda file: file.with_name("new").replace(file),
    ],
)
def test_changing_an_open_file_is_noticed(folder, act):
    file = folder / "session" / "trials.csv"
    file.parent.mkdir()
    file.with_name("new").touch()
    with breaches(folder) as found, file.open("wb"):
        file.with_name("closed").touch()
        file.with_name("closed").unlink()
        act(file)
    assert [text.partition(" was open")[0] for text in found] == [str(file)]


@pytest.mark.parametrize("name", ["A.png", "aux.csv", "what?.png", "12:30", "end."])
def test_a_name_that_windows_cannot_keep_is_noticed(folder, name):
    with breaches(folder) as found:
        for own in ("a.png", "auxiliary.csv", name):
            (folder / own).touch()
    assert len(found) == 1
