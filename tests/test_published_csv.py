"""`read_csv` on files as agencies, pandas, R and C programs write them."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from test_tables import read

UNNAMED = {"x0": [2001, 2002], "x1": [0.5, 1.5], "x2": [7, 9]}
BODY = "2001 0.5 7\n2002 1.5 9\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# log\n#    decimal  monthly\n#    date     average\n" + BODY, UNNAMED),
        ("# date average\n" + BODY, UNNAMED),
        ("% year month\n%\n%year mean\n" + BODY, UNNAMED),
        ("# a note of some length, which goes on and on for many lines\n" * 900 + BODY, UNNAMED),
        ("% made by hand\n% a b c\n" + BODY, dict(zip("abc", UNNAMED.values(), strict=True))),
        ("% Source: here, there\n%\na,b\n1,2\n% more\n3,4\n", {"a": [1, 3], "b": [2, 4]}),
        ("% note\nx\n1\n2\n", {"x": [1, 2]}),
        ("% a,b\nx,y\n1,2\n", {"x": [1], "y": [2]}),
        ("# x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("# name y\n1 a 5\n2 b 6\n", {"#": [1, 2], "name": ["a", "b"], "y": [5, 6]}),
        ("# of rooms,rent\n2,700\n", {"# of rooms": [2], "rent": [700]}),
        ("# A note\n# of rooms;rent\n2;700\n", {"# of rooms": [2], "rent": [700]}),
        ("# of rooms\n2\n3\n", {"# of rooms": [2, 3]}),
        ("# beds,# baths\n2,1\n", {"# beds": [2], "# baths": [1]}),
        ("% fat,kind\nlow,a\n", {"% fat": ["low"], "kind": ["a"]}),
        ("%change,y\n1,2\n", {"%change": [1], "y": [2]}),
        ("#id,name\na,b\n", {"id": ["a"], "name": ["b"]}),
        ("# notes, by site\nid,name\na,b\n", {"id": ["a"], "name": ["b"]}),
        ("0,1\n0.5,1.0\n2.5,3.0\n", {"0": [0.5, 2.5], "1": [1, 3]}),
        ("0,1,2\n7,a,1\n8,b,2\n", {"0": [7, 8], "1": ["a", "b"], "2": [1, 2]}),
        ("0\n1\n2\n", {"x0": [0, 1, 2]}),
        ("a,b\n0,1\n0.5,0.25\n", {"a": [0, 0.5], "b": [1, 0.25]}),
        ("land,2019,2020\na,1,2\nb,3,4\n", {"land": ["a", "b"], "2019": [1, 3], "2020": [2, 4]}),
        ("2010,2000,1990\n1.5,2,3\n", {"2010": [1.5], "2000": [2], "1990": [3]}),
        ("id,2001,2002,all\n1,2,3,5\n2,3,4,7\n", {"id": [1, 2], "2001": [2, 3], "2002": [3, 4], "all": [5, 7]}),
        ('"Source","Us",\n\n"Land","2001","2002",\n"A","1.5","2",\n', {"Land": ["A"], "2001": [1.5], "2002": [2]}),
        (
            "u,g\t2020 \t2019 \nY,A\t8.5 \t: \nY,B\t7 \t8 \n",
            {"u,g": ["Y,A", "Y,B"], "2020": [8.5, 7], "2019": [":", "8"]},
        ),
        ("city,2024-01,2024-02\na,1,2\n", {"city": ["a"], "2024-01": [1], "2024-02": [2]}),
        ("Ada,1815,1852\nAl,1912,1954\n", {"x0": ["Ada", "Al"], "x1": [1815, 1912], "x2": [1852, 1954]}),
        ("Wet days, by gauge, at a site\n .41\n .52\n", {"Wet days, by gauge, at a site": [0.41, 0.52]}),
        ("yr sec\n1950 14.5\n1955 09.5\n1960 -07.25\n", {"yr": [1950, 1955, 1960], "sec": [14.5, 9.5, -7.25]}),
        ("a;b\n1;09,5\n", {"a": [1], "b": [9.5]}),
        ("x\n1\n-nan\n-nan(ind)\n-1.#IND\n", {"x": [1, None, None, None]}),
        ("won,n\nTRUE,1\nNA,2\nFALSE,3\n", {"won": [1, None, 0], "n": [1, 2, 3]}),
        ("m,n\n1961-03,1\n,2\n", {"m": ["1961-03-01", None], "n": [1, 2]}),
        ("m,n\nMar 1961,1\nApril 1961,2\n", {"m": ["1961-03-01", "1961-04-01"], "n": [1, 2]}),
        ("season,n\n2009-10,1\n2010-11,2\n", {"season": ["2009-10", "2010-11"], "n": [1, 2]}),
        ('r,n\n"NA",5\n"EU","NA"\nNA,7\n', {"r": ["NA", "EU", None], "n": [5, None, 7]}),
        ('r,n\n"NA","NA"\n"NA",7\n', {"r": ["NA", "NA"], "n": [None, 7]}),
        ('"r","sex"\n"EU","male"\n"NA","NA"\n', {"r": ["EU", "NA"], "sex": ["male", None]}),
        ('x\n""\n1\n\n""\n', {"x": [None, 1, None]}),
        ('x,note\n1.234,"1,5"\n2,a\n', {"x": [1.234, 2], "note": ["1,5", "a"]}),
    ],
)
def test_a_published_file_is_read_as_it_is_meant(lectern, text, expected):
    assert read(lectern, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "0,1,2\n3,4,5\n",
        "0,1\n0.1,0.99\n0.2,0.96\n",
        "0\n0.5\n0.7\n",
        "land,2020\na,1.5\n",
        "a,2001,2002\nb,2003,2004\n",
    ],
)
def test_numbers_that_could_be_names_or_data_are_refused(lectern, text):
    rows = text.count("\n")
    assert [read(lectern, text, f"header = {given}", "len(t)") for given in ["true", "false"]] == [rows - 1, rows]
    assert "header = true" in lectern.error('read_csv("t.csv")')


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])
@pytest.mark.parametrize("width", [2, 5])
def test_pandas_numbered_columns(lectern, quoting, width):
    frame = pd.DataFrame(np.random.RandomState(0).randn(20, width))
    expected = {str(name): frame[name].tolist() for name in frame}
    assert read(lectern, frame.to_csv(index=False, quoting=quoting)) == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("x\n3\n-999.0\n-9.99e2\n-999\n", "na_values = [-999]", {"x": [3, None, None, None]}),
        ("x\n3\n-999\n", 'na_values = "-999.00"', {"x": [3, None]}),
        ("x;y\n1.000,5;-99,90\n2;1\n", "na_values = [-99.9, 2]", {"x": [1000.5, None], "y": [None, 1]}),
        ('g,y\n"NA",1\na,2\n', 'na_values = "NA"', {"g": [None, "a"], "y": [1, 2]}),
        (
            '// a "b\nx,g // c\n1,"a // b\n// c" // d\n// e,f\n2,5"\n',
            'comment = "//"',
            {"x": [1, 2], "g": ["a // b\n// c", '5"']},
        ),
        ("# x,y\n1,2\n", 'comment = "#"', {"x0": [1], "x1": [2]}),
        ("# x,y\n1,2\n", 'comment = ""', {"# x": [1], "y": [2]}),
        ("x\n1\n2\n; end\n", 'comment = ";", skipfooter = 1', {"x": [1]}),
        ("p,kg\n21004E117,4\n1.50,5\n", 'dtype = #{p: "text"}', {"p": ["21004E117", "1.50"], "kg": [4, 5]}),
        ("p,d\n1,2024-01-31\nNA,true\n", 'dtype = "str"', {"p": ["1", None], "d": ["2024-01-31", "true"]}),
        ("m,ok\n01,1\n12,0\n", 'dtype = #{m: float, ok: "bool"}', {"m": [1, 12], "ok": [True, False]}),
        ("m,y\n2009-10,1\n", 'dtype = #{m: "date"}', {"m": ["2009-10-01"], "y": [1]}),
        ("1,2\n3,4\n", 'names = ["a", "b"], dtype = #{b: "text"}', {"a": [1, 3], "b": ["2", "4"]}),
    ],
)
def test_options(lectern, text, options, expected):
    assert read(lectern, text, options) == expected


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ('dtype = #{prat: "text"}', 'did you mean "part"'),
        ('dtype = #{part: "number"}', "line 3"),
        ('dtype = #{kg: "date"}', "to_datetime"),
        ('dtype = #{kg: "bool"}', "true and false"),
        ('dtype = "complex"', "not a kind"),
        ("na_values = #{kg: [4]}", "for one column"),
    ],
)
def test_options_that_cannot_be_met(lectern, options, words):
    (lectern.folder / "t.csv").write_text("part,kg\n1,4\nx,5\n2,6\n")
    assert words in lectern.error(f'read_csv("t.csv", {options})')


def test_quoted_markers_and_codes_throughout_a_large_file(lectern):
    text = "r,x\n" + '"EU",1.5\n"NA",-999.0\nNA,2\n' * 50_000
    expression = '[sum(t.r[1::3] == "NA"), sum(isna(t.r[2::3])), sum(isna(t.x[1::3]))]'
    assert read(lectern, text, "na_values = -999", expression) == [50_000] * 3


@pytest.mark.parametrize("notes", [["1,5", "a"], ["a", "1,5"], ["1,5", "007"], ["1,5"] * 400 + ["a"]])
def test_a_comma_in_text_does_not_change_the_numbers(lectern, notes):
    setup = f'let t = table(["note"], [{json.dumps(notes)}]); t["x"] = 1.234; t.to_csv("t.csv");'
    assert lectern.value('read_csv("t.csv")', setup) == {"note": notes, "x": [1.234] * len(notes)}


def test_to_csv_without_its_guard(lectern):
    texts = ["=1+1", "-x", "NA", "'a"]
    lectern.value("1", f'table(["2020", "y"], [{json.dumps(texts)}, arange(4)]).to_csv("t.csv", guard = false);')
    assert pd.read_csv(lectern.folder / "t.csv", keep_default_na=False)["2020"].tolist() == texts
