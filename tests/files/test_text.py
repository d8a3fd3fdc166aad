import gzip
import io
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from penup.files.errors import UserError
from penup.files.tables import read_table
from penup.files.text import read_text, read_up_to


@pytest.mark.parametrize("word", ["é", "à", "œ", "Élève créée", "ä", "Größe", "абв", "Wałęsa"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_each_way_of_saving_unicode_is_read(tmp_path, word, encoding):
    path = tmp_path / "lettres é.csv"
    path.write_bytes(f"letter;x\r\n{word};1,5\r\n".encode(encoding))
    assert read_text(path) == f"letter;x\n{word};1,5\n"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Müller;ä;ö;Größe;Übung", ""),
        ("Zoé;durée;réponse;é", ""),
        ("It’s 2° – or 5 µs…", "en"),
        ("Élève, ça a été contrôlé à Genève.", "fr"),
    ],
)
def test_western_text_is_read_where_no_other_reading_fits(tmp_path, text, language):
    (tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
    assert read_text(tmp_path / "a.txt", language=language) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Zgoda na udział w badaniu. Proszę przeczytać uważnie.", "cp1250"),
        ("Přečtěte si prosím následující informace.", "cp1250"),
        ("Συγκατάθεση για συμμετοχή στην έρευνα.", "cp1253"),
        ("Согласие на участие в исследовании penup.", "cp1251"),
        ("Araştırmaya katılım gönüllüdür.", "cp1254"),
        ("writer;letter\nEglė;a", "cp1257"),
        ("letter;x\nа;1\nб;2\nв;3\n", "cp1251"),
        ("letter;x\nд;1\n", "cp1251"),
        ("letter;x\nZoé;1\n", "mac_roman"),
    ],
)
@pytest.mark.parametrize("repeats", [1, 300])
def test_other_code_pages_are_refused_and_never_garbled(tmp_path, text, encoding, repeats):
    (tmp_path / "a.txt").write_bytes(text.encode(encoding) * repeats)
    with pytest.raises(UserError, match=r"encoding.*Save it again as UTF-8"):
        read_text(tmp_path / "a.txt", language="en")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\0")), st.booleans())
def test_unicode_text_comes_back(tmp_path_factory, text, wide):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_bytes(f"ab{text}".encode("utf-16" if wide else "utf-8"))
    assert read_text(path) == f"ab{text}"


def test_first_accent_may_come_late(tmp_path):
    path = tmp_path / "long.csv.gz"
    path.write_bytes(gzip.compress(b"a;1\n" * 1_200_000 + b"Zo\xe9;2\n", 1))
    assert read_text(path).endswith("a;1\nZoé;2\n")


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


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz"])
@pytest.mark.parametrize("read", [read_text, lambda path: read_table(path, ["a"])])
def test_a_small_file_takes_little_memory(tmp_path, name, read):
    (path := tmp_path / name).write_bytes((gzip.compress if "gz" in name else bytes)(b"a,b\n1,2\n"))
    read(path)
    tracemalloc.start()
    try:
        read(path)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("most", [5, 2**17, 2**17 + 1, 2**18, 2**18 + 3, 2**20])
@pytest.mark.parametrize("size", [0, 2**17, 2**18, 2**18 + 7])
def test_reading_in_pieces_gives_what_one_read_does(size, most):
    stream = io.StringIO(text := ("abc" * size)[:size])
    assert (read_up_to(stream.read, most), stream.read()) == (text[:most], text[most:])
