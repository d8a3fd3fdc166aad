from string import ascii_lowercase

import numpy as np
import pytest

from penup.stimuli.alphabet import alphabet
from penup.stimuli.corpus_file import read_corpus, write_corpus
from penup.stimuli.synthetic import teacher_corpus, writers_corpus

LETTERS = sorted(set(ascii_lowercase) - set("ijtx"))


def shapes(corpus):
    """Complex points at even steps along each path, centred and of size 1."""
    rows = []
    for one in corpus:
        along = np.concatenate([[0], np.cumsum(np.hypot(np.diff(one.x), np.diff(one.y)))])
        points = np.interp(np.linspace(0, along[-1], 40), along, one.x + 1j * one.y)
        rows.append((points - points.mean()) / one.size)
    return np.array(rows)


def distance(first, second):
    return np.sqrt(np.mean(np.abs(first - second) ** 2, axis=-1))


def test_letters_sit_on_the_writing_lines():
    assert alphabet().letters == LETTERS
    for one in alphabet():
        top = (2, 2.4) if one.letter in "bdfhkl" else (0.95, 1.15)
        bottom = (-1.35, -1.1) if one.letter in "fgpqyz" else (-0.03, 0.03)
        assert top[0] < one.y.max() < top[1], one.letter
        assert bottom[0] < one.y.min() < bottom[1], one.letter


def test_teacher_starts_and_stops_at_rest_and_slows_in_curves():
    for one in teacher_corpus(2, np.random.default_rng(0)):
        steps = np.diff(one.x + 1j * one.y)
        assert np.abs(steps[[0, -1]]).max() < 0.25 * np.abs(steps).max(), one.sample
        speed = (np.abs(steps[1:]) + np.abs(steps[:-1]))[8:-8]
        curvature = np.abs(np.angle(steps[1:] / steps[:-1]))[8:-8] / speed
        sharp, gentle = (speed[np.argsort(curvature)[part]] for part in np.s_[-15:, :15])
        assert sharp.mean() < gentle.mean(), one.sample
        assert 0.35 < one.duration_s < 1


def test_teacher_traces_differ_but_each_is_nearest_to_its_own_letter():
    teacher = teacher_corpus(6, np.random.default_rng(0))
    assert teacher.writers == ["synthetic-teacher"]
    apart = distance(shapes(teacher)[:, None], shapes(teacher))
    same = teacher.letter[:, None] == teacher.letter
    assert apart[~np.eye(len(teacher), dtype=bool)].min() > 0.005
    to_letters = apart.reshape(len(teacher), len(LETTERS), 6).mean(axis=2)
    assert [LETTERS[place] for place in to_letters.argmin(axis=1)] == list(teacher.letter)
    assert apart[~same].min() > np.median(apart[same])


def test_writers_differ_more_from_each_other_than_from_themselves():
    corpus = writers_corpus(8, 2, np.random.default_rng(0))
    assert corpus.writers == [f"synthetic-0{number}" for number in range(1, 9)]
    assert len(set(corpus.sample)) == 8 * 22 * 2
    traces = shapes(corpus).reshape(8, 22, 2, -1)
    within = np.median(distance(traces[:, :, 0], traces[:, :, 1]))
    assert np.median(distance(traces[1:], traces[:-1])) > 1.3 * within


def test_trials_vary_as_much_as_a_real_writers(shared):
    def variation(corpus):
        letters = (shapes(corpus.select(corpus.letter == letter)) for letter in "abcdeghlmn")
        return np.median(np.concatenate([distance(one[1:], one[:-1]) for one in letters]))

    real = read_corpus(shared / "data" / "uci-character-trajectories.csv.gz")
    synthetic = writers_corpus(3, 30, np.random.default_rng(0))
    assert variation(synthetic) == pytest.approx(variation(real), rel=0.25)


def test_a_seed_gives_one_file_which_reads_back_exactly(tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in "abc"]
    for path, seed in zip(paths, (2, 1, 1), strict=True):
        corpus = writers_corpus(2, 2, np.random.default_rng(seed))
        write_corpus(path, corpus)
    assert paths[0].read_bytes() != paths[1].read_bytes() == paths[2].read_bytes()
    again = read_corpus(paths[2])
    assert again.synthetic.all()
    assert np.array_equal([again.t, again.x, again.y], [corpus.t, corpus.x, corpus.y])
