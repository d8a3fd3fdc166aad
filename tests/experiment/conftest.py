"""One small study, which each test copies."""

import pytest
from fake_lab import FakeDisplay, install, quick_protocol, study_like
from virtual_lab import virtual_lab

from penup.experiment.session import run_session
from penup.protocols.new_study import create_study
from penup.protocols.stimulus_set import ensure_stimuli
from penup.stimuli.corpus_file import read_corpus, write_corpus


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    study, _ = create_study(tmp_path_factory.mktemp("template") / "study", quick_protocol())
    for path in (study.stimulus_corpus_file, study.training_corpus_file):
        corpus = read_corpus(path)
        write_corpus(path, corpus.select([letter in "amq" for letter in corpus.letter]))
    ensure_stimuli(study)
    return study.folder


@pytest.fixture
def make_study(template, tmp_path):
    return lambda **sections: study_like(template, tmp_path / "mon étude", **sections)


@pytest.fixture
def study(make_study):
    return make_study()


@pytest.fixture
def sit(monkeypatch, tmp_path):
    """Run a session on a fake display. Gives its outcome and that display."""

    def run(study, script=None, *, participant="01", hz=60.0, ports=None, **options):
        display = install(monkeypatch, tmp_path, FakeDisplay(hz, script), **ports or {})
        return run_session(study, participant, **options), display

    return run


@pytest.fixture
def lab(tmp_path):
    with virtual_lab(tmp_path) as running:
        yield running
