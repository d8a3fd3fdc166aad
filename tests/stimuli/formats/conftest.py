import pandas as pd
import pytest

from penup.stimuli.importing import ImportOptions, import_files


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    """Import a path, or text saved under a name, and give the written file as pandas reads it."""
    folder = tmp_path_factory.mktemp("formats")

    def run(name, text=None, **options):
        if text is not None:
            (folder / name).write_text(text, "utf-8")
        import_files([folder / name], folder / "out.csv", ImportOptions(**options), overwrite=True)
        labels = dict.fromkeys(("writer", "letter", "sample"), str)
        return pd.read_csv(folder / "out.csv", dtype=labels).fillna(dict.fromkeys(labels, ""))

    return run
