"""Excel workbooks as text, for the table reader."""

import io
import warnings
import zipfile
import zlib
from pathlib import Path

import pandas as pd

from penup.files.errors import UserError
from penup.files.text import check_file, check_size

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
"""The last two are not read, but get a message that says how to save them."""

MAX_WORKBOOK_BYTES = 100 * 2**20
_MAX_UNPACKED_BYTES = 2**30  # Excel's million rows, at a thousand bytes each
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # from the archive
    *(SyntaxError, ValueError, LookupError, TypeError),  # from the XML in it
)


def sheets_as_text(path: Path) -> dict[str, str]:
    """Each sheet's cells with tabs between them, and each row on the line of its number."""
    check_file(path, MAX_WORKBOOK_BYTES)
    content = io.BytesIO(path.read_bytes())  # so that a locked file is not taken for a damaged one
    try:
        with zipfile.ZipFile(content) as archive:
            check_size(path, sum(m.file_size for m in archive.infolist()), _MAX_UNPACKED_BYTES)
        # openpyxl warns of styles and extensions that it skips, none of which is a value.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            sheets = pd.read_excel(
                content, sheet_name=None, header=None, dtype=str, na_filter=False, engine="openpyxl"
            )
    except _DAMAGE:
        raise UserError(f"{path} is not a readable workbook. Save it as xlsx or CSV.") from None
    return {
        name: sheet.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
        for name, sheet in sheets.items()
    }
