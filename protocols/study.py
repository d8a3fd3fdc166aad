"""A study is a folder. This is its map."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np
from numpy.random import Generator

from penup.files.errors import UserError
from penup.protocols.protocol import Protocol
from penup.protocols.protocol_file import read_protocol

Pool = Literal["data", "pilot", "simulated"]
"""The three folders of sessions, which are never analysed together."""


@dataclass(frozen=True)
class Study:
    folder: Path
    protocol: Protocol

    @property
    def protocol_file(self) -> Path:
        return self.folder / "protocol.toml"

    @property
    def stimulus_corpus_file(self) -> Path:
        return self.folder / "corpus" / "stimuli.csv.gz"

    @property
    def training_corpus_file(self) -> Path:
        return self.folder / "corpus" / "train.csv.gz"

    @property
    def gaps_file(self) -> Path:
        """Gaps given in place of random ones, if it exists."""
        return self.folder / "gaps.csv"

    @property
    def texts_folder(self) -> Path:
        return self.folder / "texts"

    @property
    def stimuli_folder(self) -> Path:
        return self.folder / "stimuli"

    @property
    def exclusions_file(self) -> Path:
        return self.folder / "exclusions.csv"

    @property
    def freeze_file(self) -> Path:
        return self.folder / "freeze.json"

    @property
    def model_folder(self) -> Path:
        return self.folder / "model"

    @property
    def report_folder(self) -> Path:
        return self.folder / "report"

    def rng(self, *purpose: str | int, seed: int | None = None) -> Generator:
        """A stream of its own for each purpose, from the protocol's seed unless one is given."""
        digest = hashlib.sha256("/".join(map(str, purpose)).encode()).digest()
        root = self.protocol.seed if seed is None else seed
        return np.random.default_rng([root, int.from_bytes(digest[:8])])

    def with_settings(self, **sections: object) -> Self:
        """The same folder under other settings, in memory only."""
        return replace(self, protocol=self.protocol.model_copy(update=sections))


def refuse_session_folder(path: Path) -> None:
    """Keep other output from where sessions are stored."""
    for folder in (path.resolve(), *path.resolve().parents):
        if folder.name in get_args(Pool) and (folder.parent / "protocol.toml").is_file():
            raise UserError(f"{folder} is only for sessions. Choose another folder.")


def open_study(folder: Path | str) -> Study:
    folder = Path(folder)
    path = Study(folder, Protocol()).protocol_file
    if not path.is_file():
        raise UserError(
            f"{folder} is not a study: there is no {path}. "
            "Check the name, or make a study with: penup init NAME"
        )
    return Study(folder, read_protocol(path))
