"""A large corpus in pieces, so that working memory does not grow with it."""

from collections.abc import Iterator

from penup.stimuli.trajectory import Corpus


def batches(corpus: Corpus, size: int = 2048) -> Iterator[Corpus]:
    """Runs of trajectories that share the corpus's arrays. An empty corpus gives one empty run."""
    for start in range(0, max(len(corpus), 1), size):
        run = slice(start, start + size)
        offsets = corpus.offsets[start : start + size + 1]
        rows = slice(offsets[0], offsets[-1])
        labels = corpus.sample[run], corpus.letter[run], corpus.writer[run]
        yield Corpus(*labels, offsets - offsets[0], corpus.t[rows], corpus.x[rows], corpus.y[rows])
