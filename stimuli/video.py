"""The moving dot as pictures, and pictures as MP4 or GIF."""

import math
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from penup.files.atomic import atomic_file
from penup.stimuli.trajectory import Corpus, Trajectory

Picture = NDArray[np.uint8]
"""Grey levels, with the top row first."""

GIF_MAX_RATE_HZ = 50.0
"""GIF counts time in 10 ms, and browsers show a frame of 10 ms for 100."""

_MARGIN = 1.1  # ours: black around the largest item


@dataclass(frozen=True)
class Field:
    """The black square, centred on the fixation point, in which the dot moves."""

    side_deg: float
    dot_deg: float

    @classmethod
    def around(cls, items: Corpus, dot_deg: float) -> Self:
        """One field that holds every item, so that they keep their relative sizes."""
        reach_deg = max(np.nanmax(np.abs(items.x)), np.nanmax(np.abs(items.y)))
        return cls(math.ceil(10 * _MARGIN * (2 * reach_deg + dot_deg)) / 10, dot_deg)


def pictures_of(frames: Trajectory, field: Field, size_px: int) -> Iterator[Picture]:
    """One picture for each frame. The dot's edge is shaded, so it moves by parts of a pixel."""
    px_per_deg = size_px / field.side_deg
    reach_px = max(field.dot_deg * px_per_deg / 2, 1) + 0.5  # a dot under 2 px wide would flicker
    offsets = (np.arange(size_px) + 0.5) - size_px / 2
    for x, y in zip(frames.x * px_per_deg, frames.y * px_per_deg, strict=True):
        picture = np.zeros((size_px, size_px), np.uint8)
        rows, columns = (np.flatnonzero(np.abs(offsets - at) < reach_px) for at in (-y, x))
        distance = np.hypot(offsets[rows, None] + y, offsets[columns] - x)
        picture[np.ix_(rows, columns)] = np.rint(255 * np.clip(reach_px - distance, 0, 1))
        yield picture


def write_mp4(
    path: Path, pictures: Iterable[Picture], size_px: int, rate_hz: float, comment: str
) -> None:
    """Write H.264 that browsers, slides and PsychoPy play. It needs an even size."""
    options = ["-crf", "8", "-preset", "ultrafast", "-threads", "1", "-movflags", "+faststart"]
    with atomic_file(path) as scratch:
        encoder = imageio_ffmpeg.write_frames(
            str(scratch.resolve()),
            (size_px, size_px),
            pix_fmt_in="gray",
            fps=rate_hz,
            codec="libx264",
            quality=None,
            macro_block_size=1,
            ffmpeg_log_level="error",
            output_params=[*options, "-metadata", f"comment={comment}"],
        )
        with closing(encoder):
            encoder.send(None)
            for picture in pictures:
                encoder.send(picture)


def write_gif(path: Path, pictures: Iterable[Picture], rate_hz: float, comment: str) -> None:
    """Write a looping GIF, at a rate of up to `GIF_MAX_RATE_HZ`."""
    first, *others = (Image.fromarray(picture) for picture in pictures)
    # Onsets are rounded to 10 ms and delays are not, so the error never adds up.
    onsets_ms = 10 * np.rint(np.arange(len(others) + 2) * 100 / rate_hz).astype(int)
    with atomic_file(path) as scratch:
        first.save(
            scratch,
            save_all=True,
            append_images=others,
            duration=np.diff(onsets_ms).tolist(),
            loop=0,
            optimize=False,
            comment=comment,
        )
