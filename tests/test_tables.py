"""Tables: reading files as people save them, and working with them, checked against pandas and NumPy."""

import csv
import io
import json
import os

import numpy as np
import pandas as pd
import pytest

NAMES = ["day", "site", "load", "count"]
ROWS = [
    ["2024-01-03", "North", "1230.25", "4"],
    ["2024-01-14", "Mill", "-0.5", "NA"],
    ["2024-02-25", "Café", "15000.75", "12"],
]
EXPECTED = {
    "day": ["2024-01-03", "2024-01-14", "2024-02-25"],
    "site": ["North", "Mill", "Café"],
    "load": [1230.25, -0.5, 15000.75],
    "count": [4, None, 12],
}


def saved(sep=",", end="\n", names=NAMES, cell="{}", **columns):
    """The small file, with some columns spelt otherwise."""
    rows = [
        [columns[name][i] if name in columns else row[j] for j, name in enumerate(NAMES)] for i, row in enumerate(ROWS)
    ]
    return "".join(sep.join(cell.format(text) for text in row) + end for row in [names, *rows] if row)


PLAIN = saved()
HEADER, FIRST, SECOND, THIRD = PLAIN.splitlines(keepends=True)
SAME_TABLE = {
    "plain": PLAIN,
    "semicolons": saved(";"),
    "tabs": saved("\t"),
    "bars": saved("|"),
    "runs of spaces": saved(" ", cell="{:>12}"),
    "decimal commas": saved(";", load=["1230,25", "-0,5", "15000,75"]),
    "decimal commas and tabs": saved("\t", load=["1230,25", "-0,5", "15000,75"]),
    "decimal commas and spaces": saved("  ", load=["1230,25", "-0,5", "15000,75"]),
    "decimal commas in quotes": saved(load=['"1230,25"', '"-0,5"', '"15000,75"']),
    "thousands commas": saved(load=['"1,230.25"', "-0.50", '"15,000.75"']),
    "thousands points": saved(";", load=["1.230,25", "-0,5", "15.000,75"]),
    "thousands spaces": saved(";", load=["1\xa0230,25", "\u22120,5", "15\u202f000,75"]),
    "exponents": saved(load=["1.23025E+03", "-.5", "+15000.75"]),
    "sep line": "sep=;\n" + saved(";"),
    "all in quotes": saved(cell='"{}"'),
    "padding": saved(" , "),
    "padding before quotes": saved(", ", cell='"{}"'),
    "crlf": saved(end="\r\n"),
    "cr": saved(end="\r"),
    "no last line end": PLAIN.rstrip(),
    "byte-order mark": "\ufeff" + saved(cell='"{}"'),
    "blank rows": "\n" + HEADER + "\n" + FIRST + "   \n" + SECOND + ",,,\n" + THIRD + "\n,,,\n",
    "trailing separators": saved(end=",,\n"),
    "trailing separators in the data": HEADER + saved(end=",\n", names=[]),
    "trailing separators in the header": HEADER.strip() + ",\n" + saved(names=[]),
    "title": "Loads, by site\n" + PLAIN,
    "title with a lone quote": '"Loads\n\n' + PLAIN,
    "title padded by a spreadsheet": "Loads;;;\n;;;\n" + saved(";"),
    "comments": "# loads, in kg, by site, daily\n#second note\n" + PLAIN,
    "export details": "Instrument,XR 200\nRows,3\nExported:,2024-03-01\n\n" + PLAIN,
    "export details padded": "Instrument,XR 200,,\nRows,3,,\n" + PLAIN,
    "unnamed index": "".join(f"{i},{row}" for i, row in zip(["", 0, 1, 2], PLAIN.splitlines(True), strict=True)),
    "row labels of R": "".join(
        label + row
        for label, row in zip(["", '"1" ', '"2" ', '"3" '], saved(" ", cell='"{}"').splitlines(True), strict=True)
    ),
    "header in a comment": "# " + saved(" "),
    "day first": saved(day=["03/01/2024", "14/01/2024", "25/02/2024"]),
    "month first": saved(day=["1/3/2024", "1/14/2024", "2/25/2024"]),
    "month names": saved(day=["3 Jan 2024", "14 January 2024", "25 Feb 2024"]),
    "midnights": saved(day=["2024-01-03 00:00:00", "2024-01-14T00:00", "2024-02-25"]),
    **{f"missing as {text!r}": saved(count=["4", text, "12"]) for text in ["", "NaN", "n/a", "?", "#N/A"]},
}


def read(lectern, text, options="", expression="t"):
    (lectern.folder / "t.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return lectern.value(expression, f'let t = read_csv("t.csv"{", " * bool(options)}{options});')


@pytest.mark.parametrize("way", SAME_TABLE)
def test_every_way_of_saving_gives_the_same_table(lectern, way):
    kinds = ["date", "text", "number", "number"]
    assert read(lectern, SAME_TABLE[way], expression="[t.columns, t.dtypes, t]") == [NAMES, kinds, EXPECTED]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (saved(names=[]), {f"x{i}": column for i, column in enumerate(EXPECTED.values())}),
        ("Results\n\n1 2\n3 4\n", {"x0": [1, 3], "x1": [2, 4]}),
        ("1,5;2\n3;4,5\n", {"x0": [1.5, 3], "x1": [2, 4.5]}),
        ("x\n1,5\n2\n3,25\n", {"x": [1.5, 2, 3.25]}),
        ("body mass\n1\n2\n", {"body mass": [1, 2]}),
        ("city\nNew York\nLos Angeles\n", {"city": ["New York", "Los Angeles"]}),
        ("site\nSite 1\nSite 2\n", {"site": ["Site 1", "Site 2"]}),
        ("at\n2024-01-31 08:30\n2024-01-31 09:00\n", {"at": ["2024-01-31 08:30:00", "2024-01-31 09:00:00"]}),
        (
            "at,y\n2024-03-31T01:30+01:00,1\n2024-03-31T03:30+02:00,2\n",
            {"at": ["2024-03-31 00:30:00Z", "2024-03-31 01:30:00Z"], "y": [1, 2]},
        ),
        ("a,b\n", {"a": [], "b": []}),
        ("a,a,,a.1\n1,2,3,4\n", {"a": [1], "a.2": [2], "x2": [3], "a.1": [4]}),
        ("#,name\n1,a\n2,b\n", {"#": [1, 2], "name": ["a", "b"]}),
        (",0,1\n0,5,6\n1,7,8\n", {"0": [5, 7], "1": [6, 8]}),
        ("id,tags,y\n1,a;b,3\n2,c;d,4\n", {"id": [1, 2], "tags": ["a;b", "c;d"], "y": [3, 4]}),
        ('a,b\n"x\r\n""y"", z",1\n5" nail,2\n', {"a": ['x\r\n"y", z', '5" nail'], "b": [1, 2]}),
        ('a,b\n"1,234",0.5\n"2,345",1\n', {"a": [1234, 2345], "b": [0.5, 1]}),
        ("a;b\n1.234;0,5\n2.345;1\n", {"a": [1234, 2345], "b": [0.5, 1]}),
        ('picks,y\n"1,2",0.5\n"2,3",1.5\n', {"picks": ["1,2", "2,3"], "y": [0.5, 1.5]}),
        ("zip,y\n10001,1\n00501,2\n", {"zip": ["10001", "00501"], "y": [1, 2]}),
        ("id,tel\n9007199254740993,+4420794601\n", {"id": ["9007199254740993"], "tel": ["+4420794601"]}),
        ("name,ok\nNan,True\nInf,false\n", {"name": ["Nan", "Inf"], "ok": [True, False]}),
        ("name,y\na,4\nb,about 5\nc,6\n", {"name": ["a", "b", "c"], "y": ["4", "about 5", "6"]}),
    ],
)
def test_nothing_is_shifted_dropped_or_retyped(lectern, text, expected):
    assert read(lectern, text) == expected


@pytest.mark.parametrize(
    ("text", "words", "option", "expected"),
    [
        ('a,b\n"1,234",1\n', ["line 2", "1,234"], 'decimal = "."', {"a": [1234], "b": [1]}),
        ("a;b\n7;1\n1,234;1\n", ["line 3", "1,234"], 'decimal = ","', {"a": [7, 1.234], "b": [1, 1]}),
        ("a;b\n1.234;1\n", ["line 2", "1.234"], 'decimal = ","', {"a": [1234], "b": [1]}),
        ("a\n1,234\n5,678\n", ["line 2", "1,234"], 'decimal = "."', {"a": [1234, 5678]}),
        (
            "d,y\n01/01/2024,1\n01/02/2024,2\n",
            ["line 3", "01/02/2024"],
            "dayfirst = true",
            {"d": ["2024-01-01", "2024-02-01"], "y": [1, 2]},
        ),
        (HEADER + "-,-,kg,items\n" + FIRST + SECOND + THIRD, ["line 2", "units"], "skiprows = [1]", EXPECTED),
        (HEADER + ",,kg,\n" + FIRST + SECOND + THIRD, ["line 2", "units"], "skiprows = [1]", EXPECTED),
        ("k,2019,2020\n,kg,kg\na,1,2\n", ["line 2", "units"], "skiprows = [1]", {"k": ["a"], "2019": [1], "2020": [2]}),
        ("when,where,what,what\n" + PLAIN, ["line 2", "header"], "skiprows = 1", EXPECTED),
        (PLAIN + "Total,,16230.5,16\n", ["line 5", "totals"], "skipfooter = 1", EXPECTED),
        (
            "k,y\na,1\nb,2\nc,4\n,7\n",
            ["line 5", "totals"],
            "skipfooter = 0",
            {"k": ["a", "b", "c", None], "y": [1, 2, 4, 7]},
        ),
        (PLAIN + "Source: nobody\n", ["line 5", "1 field"], "skipfooter = 1", EXPECTED),
        (HEADER + FIRST + "2024-01-04,A,B,1,2\n" + SECOND + THIRD, ["line 3", "5 fields"], "skiprows = [2]", EXPECTED),
        (HEADER + "2024-01-04,1\n" + FIRST + SECOND + THIRD, ["line 2", "2 fields"], 'on_bad_lines = "skip"', EXPECTED),
        ("a,b\n1,2\n3\n4,5\n", ["line 3", "1 field"], 'on_bad_lines = "fill"', {"a": [1, 3, 4], "b": [2, None, 5]}),
        ("a,b\n1,2,3\n4,5,6\n", ["line 1", "2 fields"], "skiprows = 1", {"x0": [1, 4], "x1": [2, 5], "x2": [3, 6]}),
        ('a,b\n1,x\n2,"y\n3,z\n', ["line 3", "quote"], "skiprows = [2]", {"a": [1, 3], "b": ["x", "z"]}),
        ('a,b\n1,"x\n2,"y"\n3,z\n', ["line 2", "quote"], "skiprows = [1]", {"a": [2, 3], "b": ["y", "z"]}),
        (
            "land,2019,2020\na,1999,2000\nb,3,4\n",
            ["line 1"],
            "header = true",
            {"land": ["a", "b"], "2019": [1999, 3], "2020": [2000, 4]},
        ),
        (PLAIN.encode("cp1252"), ["line 4", "UTF-8"], 'encoding = "windows-1252"', EXPECTED),
        (saved("\t", "\r\n").encode("utf-16"), ["line 1", "UTF-8"], 'encoding = "utf-16"', EXPECTED),
    ],
)
def test_an_ambiguous_file_names_the_line_and_the_option_that_settles_it(lectern, text, words, option, expected):
    assert read(lectern, text, option) == expected
    message = lectern.error('read_csv("t.csv")')
    assert all(word in message for word in ["t.csv", *words, option.split(" = ")[0]]), message
    assert option in message or "skiprows" not in option


def test_other_options(lectern):
    assert read(lectern, "a:b\n1:-999\n", 'sep = ":", na_values = [-999]') == {"a": [1], "b": [None]}
    assert read(lectern, "land,y\nNA,1\n,2\n", "keep_default_na = false") == {"land": ["NA", None], "y": [1, 2]}
    assert read(lectern, "a,b\nc,d\n", 'header = false, names = ["p", "q"]') == {"p": ["a", "c"], "q": ["b", "d"]}
    assert read(lectern, "a,b\nc,d\n1,2\n", "header = 1") == {"c": [1], "d": [2]}
    assert read(lectern, PLAIN.encode("latin-1"), 'encoding = "latin-1"') == EXPECTED
    assert lectern.command("-e", 'read_csv("/dev/stdin").shape', stdin=PLAIN).stdout == "[3, 4]\n"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('mean(t["y"])', ['"y"', "about 5", "line 5", "na_values"]),
        ('t["y"] * 2', ["about 5", "line 5"]),
        ('t["y"] > 2', ["about 5", "line 5"]),
        ('t.sort_values("x", ascending = false)[0:2]["y"] + 1', ["about 5", "line 5"]),
        ("get_dummies(t)", ["about 5", "line 5"]),
        ('LinearRegression().fit(t[["x", "kind"]], ones(3))', ["kind", "get_dummies"]),
        ('LinearRegression().fit(t[["x", "gap"]], ones(3))', ["gap", "row 1", "dropna"]),
        ('t["day"] * 2', ["dates", ".days"]),
        ('t["knid"]', ['did you mean "kind"']),
        ('t["z"] = [1, 2];', ["2 values", "3 rows"]),
        ('t["X"] = 1; table(["ab", "AB"], [[1], [2]])["Ab"]', ['"ab" or "AB"']),
        ('read_csv("none.csv")', ["none.csv", "does not exist"]),
        ('load_npy("t.csv")', ["not a .npy file"]),
    ],
)
def test_errors_name_the_cell(lectern, code, words):
    text = 'x,y,kind,gap,day\n1,4,"a\nb",1,2024-01-01\n\n2,about 5,c,,2024-01-02\n3,6,c,2,2024-01-03\n'
    (lectern.folder / "t.csv").write_text(text)
    message = lectern.error(f'let t = read_csv("t.csv");\n{code}')
    assert all(word in message for word in words), message


@pytest.fixture
def frame(lectern):
    random, n = np.random.RandomState(0), 200
    frame = pd.DataFrame(
        {
            "x": np.where(random.rand(n) < 0.1, np.nan, random.randn(n)),
            "k": random.randint(0, 4, n),
            "kind": random.choice(["b", "a", "c d", None], n),
            "day": pd.Timestamp("1969-12-01") + pd.to_timedelta(random.randint(0, 10**8, n), unit="s"),
            "y": random.randn(n) * 1e6,
        }
    )
    frame.to_csv(lectern.folder / "t.csv")
    return frame


def as_json(value):
    if isinstance(value, pd.DataFrame):
        return [[name, as_json(value[name])] for name in value]
    cells = value.astype(str) if value.dtype.kind == "M" else value
    return [
        None if pd.isna(cell) else pytest.approx(cell, rel=1e-12) if isinstance(cell, float) else cell for cell in cells
    ]


def test_operations_agree_with_pandas(lectern, frame):
    t, numbers = frame, frame[["x", "k", "y"]]
    complete = t.dropna()[["x", "kind", "k"]]
    cases = {
        "t": t,
        't[["Y", "kind"]]': t[["y", "kind"]],
        "t[10:3:-2]": t[10:3:-2],
        "t[[3, -1]]": t.iloc[[3, -1]],
        't[2:5, ["y", "x"]]': t[2:5][["y", "x"]],
        "t[:, 1:3]": t.iloc[:, 1:3],
        "t.head(-197)": t.head(-197),
        "t.tail()": t.tail(),
        't[(t["kind"] != "a") & (t.x > 0)]': t[(t.kind != "a") & (t.x > 0)],
        't["b" <= t["kind"]]': t[t.kind >= "b"],
        't[t["kind"].isin(["a", "b"])]': t[t.kind.isin(["a", "b"])],
        't[t["day"] < "1971-02-03"]': t[t.day < "1971-02-03"],
        "t.dropna()": t.dropna(),
        't.dropna(subset = "kind")': t.dropna(subset="kind"),
        't.fillna(0).fillna("none")': t.fillna({"x": 0, "kind": "none"}),
        "t.isna().sum()": t.isna().sum().to_frame().T,
        't.drop(["day", "kind"]).nanmean()': numbers.mean().to_frame().T,
        't.rename(#{x: "z"})': t.rename(columns={"x": "z"}),
        't.sort_values(["kind", "x"], ascending = [false, true])': t.sort_values(
            ["kind", "x"], ascending=[False, True]
        ),
        't.sort_values("day")': t.sort_values("day"),
        "t.describe()": numbers.describe(),
        "t.corr()": numbers.corr(),
        't["kind"].value_counts()': t.kind.value_counts().reset_index(),
        "get_dummies(t)": pd.get_dummies(t, dtype=float),
        'get_dummies(t.dropna()[["x", "kind", "k"]], columns = ["k", "kind"], drop_first = true)': pd.get_dummies(
            complete, columns=["k", "kind"], drop_first=True, dtype=float
        ),
        '{ let u = t; u["z"] = u["k"] * 2; u["k"][0] = 9; u[u.k > 1, "kind"] = "big"; u }': t.assign(
            z=t.k * 2, k=[9, *t.k[1:]], kind=lambda u: u.kind.where(u.k <= 1, "big")
        ),
        'table(["p", "q"], t[["k", "y"]].to_matrix())': pd.DataFrame({"p": t.k, "q": t.y}),
        **{
            f'table(["v"], [t["day"].{part}])': getattr(t.day.dt, part).to_frame("v")
            for part in ["year", "month", "day", "day_of_week", "day_of_year", "hour", "minute"]
        },
        'table(["v"], [t["day"] - "1970-01-01"])': ((t.day - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_frame("v"),
        'table(["v"], [t["day"] - 1.5])': (t.day - pd.Timedelta(days=1.5)).to_frame("v"),
    }
    setup = 'let t = read_csv("t.csv"); fn pairs(t) { t.columns.map(|name| [name, t[name]]) }'
    results = lectern.value("[" + ", ".join(f"pairs({code})" for code in cases) + "]", setup)
    for (code, expected), result in zip(cases.items(), results, strict=True):
        assert result == as_json(expected), code


def test_columns_and_rows_as_values(lectern):
    expression = """[
        t[1], t[2, "site"], t["site"][-1], t["site"].tolist(), t["site"].name, t["site"][1:].lines, "Mill" in t["site"],
        unique(t["site"]), t["day"].days[0], to_numeric(["$1,200.50", "x", "($3)"], errors = "coerce", strip = "$"),
        to_datetime([202401], format = "%Y%m"), get_dummies(table(["k"], [["a", (), "b"]]), drop_first = true)]"""
    assert read(lectern, "Title\n" + PLAIN, expression=expression) == [
        {name: column[1] for name, column in EXPECTED.items()},
        "Café",
        "Café",
        EXPECTED["site"],
        "site",
        [4, 5],
        True,
        ["Café", "Mill", "North"],
        19725,
        [1200.5, None, -3],
        ["2024-01-01"],
        {"k_b": [0, None, 1]},
    ]


def test_display(lectern):
    (lectern.folder / "t.csv").write_text('name,x,n\n"a\x1b[31m\nb",1.5,1\n漢字,,20\n', encoding="utf-8")
    assert lectern.command("-e", 'read_csv("t.csv")').stdout.splitlines() == [
        "   name              x   n",
        "0  a\\u{1b}[31m\\nb  1.5   1",
        "1  漢字            nan  20",
        "[2 rows × 3 columns]",
    ]
    large = lectern.command("-e", "table(range(200).tolist().map(|i| `column {${i}}`), rand(100000, 200))").stdout
    assert large.endswith("[100000 rows × 200 columns]\n")
    assert len(large.splitlines()) < 100
    assert max(map(len, large.splitlines())) <= 100


def test_a_notebook_shows_a_cell_as_text(lectern):
    (lectern.folder / "s.rhai").write_text('table(["<b>"], [["<script>alert(1)</script>"]])')
    assert lectern.command("export", "s.rhai", "-o", "s.ipynb").returncode == 0
    html = "".join(json.loads((lectern.folder / "s.ipynb").read_text())["cells"][0]["outputs"][0]["data"]["text/html"])
    assert "<table" in html
    assert "&lt;script&gt;" in html
    assert "<script" not in html and "<b>" not in html


def test_to_csv_reads_back_in_lectern_and_pandas(lectern, frame):
    code = 'let t = read_csv("t.csv"); t.to_csv("u.csv"); let u = read_csv("u.csv");'
    before, after = lectern.value("[[t.dtypes, t.index, t], [u.dtypes, u.index, u]]", code)
    assert before == after
    back = pd.read_csv(lectern.folder / "u.csv", index_col=0, parse_dates=["day"])
    pd.testing.assert_frame_equal(back, frame, check_exact=True, check_dtype=False)


def test_to_csv_keeps_formulas_as_text(lectern):
    texts = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1", "NA", "plain"]
    code = f'let t = table(["=x", "y"], [{json.dumps(texts)}, -arange(9)]); t.to_csv("t.csv");'
    assert lectern.value('read_csv("t.csv")["=x"]', code) == texts
    rows = list(csv.reader(io.StringIO((lectern.folder / "t.csv").read_text())))
    assert [row[0] for row in rows] == ["'" + text for text in ["=x", *texts[:-1]]] + ["plain"]
    assert rows[2][1] == "-1"


def test_npy_files_go_both_ways(lectern):
    base = np.random.RandomState(0).randn(3, 4) * 50
    types = ["<f8", ">f8", "f4", "f2", "i8", ">i4", "i2", "i1", "u8", "u4", ">u2", "u1", "bool"]
    arrays = [(abs(base) if "u" in kind else base.round(-2) if kind == "bool" else base).astype(kind) for kind in types]
    arrays += [
        np.asfortranarray(base),
        base[0],
        np.array(2.5),
        np.zeros((0, 3)),
        np.array([np.nan, -np.inf, 6e-8], "f2"),
    ]
    for number, array in enumerate(arrays):
        np.save(lectern.folder / f"{number}.npy", array)
    loop = f"for i in 0..{len(arrays)} {{ save_npy(`out{{i}}.npy`, load_npy(`{{i}}.npy`)); }}".replace("{i}", "${i}")
    result = lectern.run(
        loop + 'save_npy("view.npy", load_npy("0.npy").T[::-1]); save_npy("T.npy", load_npy("0.npy").T);'
    )
    assert result.returncode == 0, result.stderr
    for number, array in enumerate(arrays):
        expected = array if array.dtype == bool else array.astype(float)
        np.testing.assert_array_equal(np.load(lectern.folder / f"out{number}.npy"), expected, strict=True)
    np.testing.assert_array_equal(np.load(lectern.folder / "view.npy"), base.T[::-1])
    np.testing.assert_array_equal(np.load(lectern.folder / "T.npy"), base.T)


@pytest.mark.parametrize(
    ("array", "change", "word"),
    [
        (np.zeros((2, 2, 2)), lambda data: data, "two dimensions"),
        (np.array(["a"]), lambda data: data, "<U1"),
        (np.zeros(2, [("a", float)]), lambda data: data, "records"),
        (np.zeros(9), lambda data: data[:-1], "ends before"),
        (np.zeros(9), lambda data: data.replace(b"(9,), }" + b" " * 12, b"(9000000000000,), }"), "memory"),
    ],
)
def test_npy_files_that_cannot_be_read(lectern, array, change, word):
    np.save(path := lectern.folder / "a.npy", array)
    path.write_bytes(change(path.read_bytes()))
    assert word in lectern.error('load_npy("a.npy")')


@pytest.mark.parametrize("cache", ["cache", "a file"])
def test_the_sample_is_found_from_any_folder(lectern, cache):
    (lectern.folder / "a file").touch()
    env = {"XDG_CACHE_HOME": str(lectern.folder / cache), "TMPDIR": os.fspath(lectern.folder)}
    assert lectern.command("-e", 'read_csv(sample_path("bike_hire.csv")).shape', env=env).stdout == "[183, 6]\n"


def test_a_file_too_large_for_memory_is_refused(lectern):
    (lectern.folder / "t.csv").write_text(("1," * 99 + "2\n") * 200_000)
    result = lectern.command("-e", 'read_csv("t.csv")', env={"LECTERN_MEMORY": "100M"})
    assert result.returncode == 1
    assert "LECTERN_MEMORY" in result.stderr
