"""Public handwriting, fetched once from its publisher and kept in a cache."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from penup.files.errors import UserError

PUBLIC_SETS = ("uci", "uji")


def resolve_corpus(name: str) -> Path:
    """The cached corpus for "uci" or "uji", unless a file has that name. Otherwise that path."""
    if name.lower() not in PUBLIC_SETS or Path(name).is_file():
        return Path(name)
    cache = Path(os.environ.get("PENUP_CACHE") or user_cache_path("penup", appauthor=False))
    path = cache / f"{name.lower()}-1.csv"
    if not path.is_file():
        raise UserError(f"{name} is not in {cache}. Run: penup corpus get {name}")
    return path
