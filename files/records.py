"""JSON records with a format version, and checksums."""

import hashlib
import json
import math
from pathlib import Path
from typing import Any

from penup.files.atomic import write_text
from penup.files.errors import UserError
from penup.files.text import read_text


def _plain(value: Any) -> Any:
    """NumPy values as Python's own, and NaN or infinity as null, which JSON has."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_json(path: Path, content: dict[str, Any]) -> None:
    write_text(path, json.dumps(_plain(content), indent=2, ensure_ascii=False) + "\n")


def write_record(path: Path, record: dict[str, Any], version: int) -> None:
    """Write a JSON object, with its format's version under the key `format`."""
    write_json(path, {"format": version, **record})


def read_record(path: Path, version: int) -> dict[str, Any]:
    """Read a JSON object written in format `version` or an earlier one."""
    try:
        record = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise UserError(
            f"{path}, line {error.lineno}: the file is damaged. Restore it from a backup."
        ) from None
    if not isinstance(record, dict) or not isinstance(record.get("format"), int):
        raise UserError(f"{path} has no format version, so penup did not write it. Restore it.")
    check_version(path, record["format"], version)
    return record


def check_version(path: Path, found: int, supported: int) -> None:
    """Refuse a file from a later release."""
    if found > supported:
        raise UserError(
            f"{path} has format {found}, and this penup reads up to {supported}. Upgrade penup."
        )


def file_checksum(path: Path) -> str:
    """SHA-256 of a file's bytes."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def value_checksum(value: Any) -> str:
    """SHA-256 of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(_plain(value), sort_keys=True).encode()).hexdigest()
