"""Assigning to tables, joining text, and names that could mean two things."""

import random

import pytest

SETUP = """let t = table(["g", "h", "y", "d"],
    [["a", "b", ()], ["x", "y", "z"], [1, 2, 3], to_datetime(["2024-01-01", "2024-01-02", "2024-01-03"])]);"""


def test_assignment_matches_names_exactly(lectern):
    assert lectern.value('[t.columns[4], t["y"], t["Y"]]', SETUP + 't["Y"] = t["Y"] * 2;') == [
        "Y",
        [1, 2, 3],
        [2, 4, 6],
    ]


@pytest.mark.parametrize("code", ['t["Y"][0] = 9', 't[0, "Y"] = 9', 't["Y"][0] += 9', 't[0:2, "G"] = "q"'])
def test_cells_are_set_only_under_the_exact_name(lectern, code):
    assert "did you mean" in lectern.error(f"{SETUP} {code};")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('t["g"] + "!"', ["a!", "b!", None]),
        ("'<' + t.g + \"\"", ["<a", "<b", None]),
        ('t["h"] + "-" + t["g"]', ["x-a", "y-b", None]),
        ('["1", "2", "3"] + t.h', ["1x", "2y", "3z"]),
        ('{ t["h"] += t["h"]; t.h }', ["xx", "yy", "zz"]),
        ('{ t[t.y > 1, "h"] += "!"; t["h"][0] += "?"; t.h }', ["x?", "y!", "z!"]),
        ('{ t[1:, "d"] = ["2000-01-01", ()]; t["d"][0] = t["d"][1]; t.d }', ["2000-01-01", "2000-01-01", None]),
        ('{ try { t[:2, "d"] = ["2000-01-01", "never"]; } catch {} t.d[:1] }', ["2024-01-01"]),
        ("t.g.isin(t.g[1:])", [False, True, False]),
        ('t.d.isin(["2024-01-02", ()])', [False, True, False]),
        ('isin(["a", "q"], t.g)', [True, False]),
        ("t.g.isin([])", [False] * 3),
    ],
)
def test_text_and_dates_go_cell_by_cell(lectern, code, expected):
    assert lectern.value(f"({code})", SETUP) == expected


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('t + "!"', "whole table"),
        ('"!" + t', "whole table"),
        ('t["d"] + "!"', "date column"),
        ("t.g + t.d", "date column"),
        ("t.g + t.h[1:]", "3 and 2 rows"),
        ("t.g + true", "text column"),
        ('t[0, "g"] = 1;', "text"),
        ('t[:, "g"] = ["a", "b"];', "2 cells in 3 rows"),
        ("t.g.isin([1])", "text column"),
    ],
)
def test_what_cannot_be_joined_or_set(lectern, code, words):
    assert words in lectern.error(SETUP + code)


@pytest.mark.parametrize("name", ["lines", "shape", "index", "values", "dtypes"])
def test_a_column_named_like_a_property_has_two_readings(lectern, name):
    setup = f'let t = table(["{name}", "y"], [[70, 80], [1, 2]]);'
    column, own = lectern.error(f"{setup} t.{name}").split("write `")[1].split("`")[:3:2]
    assert lectern.value(f"[{column}, {own}]", setup)[0] == [70, 80]


def test_cells_set_one_by_one_match_a_list_and_spare_copies(lectern):
    generator, texts, dates = random.Random(0), ["a"] * 200, ["2024-01-01"] * 200
    code = 'let t = table(["n"], [arange(200)]); t["g"] = "a"; t["d"] = "2024-01-01"; t["d"] = to_datetime(t.d);'
    code, copies = code + "let copies = [];", []
    for step in range(300):
        at = generator.randrange(200)
        texts[at], dates[at] = "é" * generator.randrange(4) or None, f"{1900 + step}-03-04"
        code += f't["g"][{at}] = "{texts[at] or ""}"; t[{at}, "d"] = "{dates[at]}";'
        if step % 23 == 0:
            code += "copies.push([t.g, t.d]);"
            copies.append([list(texts), list(dates)])
    assert lectern.value("copies", code) == copies
