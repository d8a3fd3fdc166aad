import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penup.files.errors import UserError
from penup.files.text import read_text


@pytest.mark.parametrize("word", ["é", "à", "œ", "Élève créée", "ä", "ü", "ß", "Größe"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_french_and_german_survive_each_way_of_saving(tmp_path, word, encoding):
    path = tmp_path / "lettres é.csv"
    path.write_bytes(f"letter;x\r\n{word};1,5\r\n".encode(encoding))
    assert read_text(path) == f"letter;x\n{word};1,5\n"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0")), st.booleans())
def test_unicode_text_comes_back(tmp_path_factory, text, wide):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(f"ab{text}".encode("utf-16" if wide else "utf-8"))
    assert read_text(path) == f"ab{text}"


def test_first_accent_may_come_late(tmp_path):
    path = tmp_path / "long.csv.gz"
    path.write_bytes(gzip.compress(b"a;1\n" * 1_200_000 + b"\xe9;2\n", 1))
    assert read_text(path).endswith("a;1\né;2\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize("letter", "éàäüßÄ")
def test_a_table_of_lone_accented_letters_is_not_misread(tmp_path, letter, encoding):
    text = "letter;x\n" + f"{letter};1,5\n" * 2000
    (tmp_path / "letters.csv").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "letters.csv") == text


def test_bytes_that_are_no_text_are_refused(tmp_path):
    (tmp_path / "other.csv").write_bytes(b"letter\n\x81\x8d\n")
    with pytest.raises(UserError, match="CSV UTF-8"):
        read_text(tmp_path / "other.csv")


def test_unreadable_paths_name_their_cause(tmp_path):
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"abc" * 1000)[:-12])
    (tmp_path / "packed.gz").write_bytes(gzip.compress(b"a" * 5000))
    causes = {"": "is a folder", "absent": "no such file", "cut.gz": "whole gzip"}
    for name, cause in causes.items():
        with pytest.raises(UserError, match=cause):
            read_text(tmp_path / name)
    with pytest.raises(UserError, match="larger than the limit"):
        read_text(tmp_path / "packed.gz", max_bytes=1000)
