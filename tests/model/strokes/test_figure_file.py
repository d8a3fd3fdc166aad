"""A user's figure, as people type, draw and save it."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

from penup.files.errors import UserError
from penup.model.strokes.figure_file import find_strokes, read_figure
from penup.model.strokes.grid import Figure, Line, Stroke
from penup.model.strokes.letters import PHASE_ONE, TEST_LETTERS, exemplars

V, H, RISING, FALLING = Line
T = Figure(Stroke(V, 1, 3, 5), Stroke(H, 1, 1, 5))


def typed(ink="#", blank=".", between="", end="\n", cells=T.ink):
    return "".join(between.join(ink if c else blank for c in row) + end for row in cells)


def drawn(path, lines, width=5):
    image = Image.new("L", (320, 240), 235)
    for line in lines:
        ImageDraw.Draw(image).line(line, fill=30, width=width)
    image.save(path)
    return path


def test_the_strokes_of_every_exemplar_are_found_from_its_ink():
    for letter in PHASE_ONE + TEST_LETTERS:
        assert all(find_strokes(one.ink) in (one, one.reversed()) for one in exemplars(letter))


@pytest.mark.parametrize(
    "content",
    [
        typed().encode(),
        typed("X", between=" ", end="\r\n").encode("utf-8-sig"),
        typed("1", "0", ",").encode("utf-16"),
        typed("1.000e+00", "0.000e+00", " ").encode(),
        typed("x", "", ";").encode(),
        typed("x", "", "\t").encode(),
        typed('"1"', '"0"', ",", ",,\n").encode(),
        typed().replace("...", "…").encode("cp1252"),
        f"My figure T\n\n{typed()}\n\n".encode(),
        f"V1,V2,V3,V4,V5,V6,V7\n{typed('1', '0', ',')},,,,,,\n".encode(),
    ],
)
def test_a_grid_reads_the_same_however_it_is_saved(tmp_path, content):
    (tmp_path / "é t.txt").write_bytes(content)
    assert read_figure(tmp_path / "é t.txt") == T


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "0 rows"),
        (typed(cells=T.ink[:6]), "6 rows"),
        (typed(cells=np.pad(T.ink, (0, 1))), "8 rows"),
        (typed(cells=T.ink[:, :6]), "line 1 has 6 cells"),
        (typed("1", "0", ",", ",0\n"), "line 1 has 8 cells"),
        (typed("."), "no ink"),
        (typed("2"), "line 2: '2' is neither ink nor blank"),
        (typed(cells=np.eye(7)), "not two straight strokes"),
        (typed(cells=T.ink | np.eye(7, dtype=bool)), "not two straight strokes"),
        (typed(blank="#"), "not two straight strokes"),
    ],
)
def test_a_bad_grid_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "bad.txt").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        read_figure(tmp_path / "bad.txt")


@pytest.mark.parametrize(("name", "side"), [("a.png", 7), ("a.PNG", 200), ("a.jpg", 140)])
@pytest.mark.parametrize("shades", [T.ink, ~T.ink])
def test_a_picture_of_the_grid_is_read_cell_by_cell(tmp_path, name, side, shades):
    Image.fromarray(shades).resize((side, side)).convert("L").save(tmp_path / name)
    assert read_figure(tmp_path / name) == T


def test_transparent_pixels_are_paper(tmp_path):
    pixels = np.zeros((7, 7, 4), dtype=np.uint8)
    pixels[..., 3] = 255 * T.ink
    Image.fromarray(pixels).save(tmp_path / "t.png")
    assert read_figure(tmp_path / "t.png") == T


@pytest.mark.parametrize("width", [1, 5, 25])
@pytest.mark.parametrize(
    ("lines", "kinds"),
    [
        ([(60, 40, 220, 46), (138, 42, 143, 210)], {V, H}),
        ([(80, 30, 140, 200), (140, 200, 205, 35)], {RISING, FALLING}),
        ([(60, 40, 220, 40), (220, 40, 70, 200)], {H, RISING}),
    ],
)
def test_a_drawing_is_fitted_to_the_grid(tmp_path, lines, kinds, width):
    assert set(read_figure(drawn(tmp_path / "a.png", lines, width)).order) == kinds


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], "no ink"),
        ([(50, 50, 250, 50)], "two straight strokes"),
        ([(50, 30, 230, 210)], "two straight strokes"),
        ([(50, 50, 250, 50), (50, 150, 250, 150)], "two straight strokes"),
        ([(60, 40, 220, 40, 60, 200, 220, 200)], "two straight strokes"),
    ],
)
def test_a_drawing_of_anything_else_is_refused(tmp_path, lines, message):
    with pytest.raises(UserError, match=message):
        read_figure(drawn(tmp_path / "a.png", lines))


def test_a_small_image_of_the_wrong_size_and_a_damaged_one_are_refused(tmp_path):
    Image.fromarray(np.pad(T.ink, 1)).save(tmp_path / "a.png")
    with pytest.raises(UserError, match="9 × 9 pixels"):
        read_figure(tmp_path / "a.png")
    (tmp_path / "a.png").write_bytes(b"\x89PNG cut short")
    with pytest.raises(UserError, match="not a readable image"):
        read_figure(tmp_path / "a.png")
