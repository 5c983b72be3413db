"""Groups, joins, shapes, bins and windows on seeded tables, beside pandas."""

import json
import math
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

# One kind of key for each way of numbering them.
KEYS = {
    "small": [-3.0, -0.0, 0.0, 1.0, 2.0, 7.0],
    "sparse": [-4e14, 5.0, 1e9, 1e9 + 1, 2.0**53, 1e300],
    "fraction": [-1.5, -0.0, 0.0, 0.1, 0.1 + 1e-16, 2.0],
    "short": ["a", "B", "ab", "é", "abcdefg", "abcdefh"],
    "medium": ["abcdefgh", "a", "abcdefghijklmno", "abcdefghijklmnp", "日本語", "b"],
    "long": ["abcdefghijklmnop", "abcdefghijklmnoq", "a", "z" * 40, "é" * 9, "b"],
}
SUMMARIES = ["mean", "sum", "std", "var", "median", "min", "max", "first", "last", "count", "nunique"]
SMALL = 'let t = table(["k", "x", "s"], [["b", "a", "b", ()], [1, 2, 4, 8], ["p", "q", (), "r"]]);'


def made(random, rows, **columns):
    """Each column is drawn from its pool, or is normal, with some cells missing."""

    def draw(pool):
        values = (
            random.normal(size=rows).round(3)
            if pool is None
            else [pool[i] for i in random.integers(len(pool), size=rows)]
        )
        return pd.Series(values, dtype="str" if pool and isinstance(pool[0], str) else float).mask(
            random.random(rows) < 0.15
        )

    return pd.DataFrame({name: draw(pool) for name, pool in columns.items()})


def cells(column):
    return [None if pd.isna(cell) else cell for cell in column.tolist()]


def source(frame):
    """Rhai for the table. A first row that is cut off gives each column its kind."""
    columns = [[0 if column.dtype == float else "?", *cells(column)] for _, column in frame.items()]
    return f"table({json.dumps(list(frame))}, {json.dumps(columns, ensure_ascii=False).replace('null', '()')})[1:]"


def check(lectern, tables, expected):
    """`expected` has, for each expression, pandas' table or column."""
    setup = "".join(f"let {name} = {source(frame)};\n" for name, frame in tables.items())
    setup += (
        'fn named(t) { if type_of(t) == "table" { [t.columns, t.columns.map(|name| t[name])] } else { [(), [t]] } }'
    )
    results = lectern.value("[" + ",\n".join(f"named({code})" for code in expected) + "]", setup)
    for (code, want), (names, columns) in zip(expected.items(), results, strict=True):
        is_table = isinstance(want, pd.DataFrame)
        assert names == ([str(name) for name in want] if is_table else None), code
        for got, (_, column) in zip(columns, (want if is_table else want.to_frame()).items(), strict=True):
            near = [pytest.approx(cell, rel=1e-9) if isinstance(cell, float) else cell for cell in cells(column)]
            assert got == near, code


@pytest.mark.parametrize("rows", [0, 1, 9, 200])
@pytest.mark.parametrize("kind", KEYS)
def test_groups(lectern, kind, rows):
    random = np.random.default_rng([rows, len(kind)])
    t = made(random, rows, k=KEYS[kind], j=KEYS["short"], x=None, y=KEYS["small"], s=KEYS["medium"])
    expected = {}
    for by in ["k", ["k", "j"], ["j", "y", "k"]]:
        for options, keywords in [
            ("", {}),
            (", sort = false", {"sort": False}),
            (", dropna = false", {"dropna": False}),
        ]:
            code, g = f"t.groupby({json.dumps(by)}{options})", t.groupby(by, as_index=False, **keywords)
            for name in SUMMARIES:
                expected[f"{code}.{name}()"] = getattr(g, name)(
                    **({"numeric_only": True} if name in SUMMARIES[:5] else {})
                )
            expected[f"{code}.size()"] = g.size()
            expected[f"{code}.x.quantile(0.3)"] = g.x.quantile(0.3)
            expected[f"{code}.x.std(0)"] = g.x.std(ddof=0)
            expected[f'{code}.x.transform("mean")'] = g.x.transform("mean")
            expected[f"{code}.x.transform(|x| x - nansum(x))"] = t.x - g.x.transform("sum")
            expected[f'{code}["s"].shift(-1)'] = g.s.shift(-1)
            expected[f'{code}.agg(n = ["s", "count"], w = ["x", |x| max(x) - min(x)])'] = g.agg(
                n=("s", "count"), w=("x", lambda x: x.max() - x.min())
            )
    check(lectern, {"t": t}, expected)


@pytest.mark.parametrize("dropna", [True, False])
def test_functions_of_whole_groups(lectern, dropna):
    t = made(np.random.default_rng(1), 80, k=KEYS["short"], x=None, y=KEYS["small"], s=KEYS["medium"])
    code, g = f't.groupby("k", dropna = {json.dumps(dropna)})', t.groupby("k", dropna=dropna)
    wide = g.describe()
    slope = g.apply(lambda part: np.polyfit(*part[["y", "x"]].dropna().T.to_numpy(), 1)[0])
    expected = {
        f"{code}.x.describe()": g.x.describe().reset_index(),
        f"{code}.describe()": wide.set_axis(wide.columns.map("_".join), axis=1).reset_index(),
        f"{code}.s.describe()": g.s.describe()[["count", "unique"]].reset_index(),
        f"{code}.apply(len)": g.size().reset_index(name="value"),
        f'{code}.agg("size")': g.size().reset_index(name="size"),
        f"{code}.x.apply(|x| sum(isna(x)))": g.x.apply(lambda x: x.isna().sum()).reset_index(),
        f"{code}.apply(|part| #{{n: len(part), top: nanmax(part.x)}})": g.x.agg(n="size", top="max").reset_index(),
        f'{code}.apply(|part| ols("x ~ y", part).fit().params)[["k", "y"]]': slope.reset_index(name="y"),
        f"{code}.apply(|part| part.head(2))": g.head(2).sort_values("k", kind="stable"),
        f'{code}.apply(|part| part[["x"]].tail(1))': g.tail(1).sort_values("k")[["k", "x"]],
        f"{code}.filter(|part| nanmean(part.x) > 0)": g.filter(lambda part: part.x.mean() > 0),
        f"{code}.x.filter(|x| len(x) > 11)": g.x.filter(lambda x: len(x) > 11),
        f't.x.fillna({code}.x.transform("mean"))': t.x.fillna(g.x.transform("mean")),
        f't.fillna({code}[["x", "y"]].transform("min"))': t.fillna(g[["x", "y"]].transform("min")),
        't.fillna(#{x: 9, s: "?"})': t.fillna({"x": 9, "s": "?"}),
        "t.s.fillna(t.k).head(30)": t.s.fillna(t.k).head(30),
        "t.x.groupby(t.k).sum()": t.x.groupby(t.k).sum().reset_index(name="value"),
        't.rename(#{y: "size"}).groupby("size").size().size_size': t.groupby("y").size(),
        't.pivot_table(index = "k", columns = "s", aggfunc = "size")': t.pivot_table(
            index="k", columns="s", aggfunc="size"
        ).reset_index(),
        f"t.s.value_counts(normalize = true, dropna = {json.dumps(dropna)}).proportion": t.s.value_counts(
            normalize=True, dropna=dropna
        ),
    }
    check(lectern, {"t": t}, expected)


@pytest.mark.parametrize("key", ["i", "i / 7", "i * 1e9", "i.tolist().map(|n| `a long name, number ${n}`)"])
def test_large_joins_and_groups(lectern, key):
    """Enough rows to be looked up by several threads, and for the table of keys to be sized by a forecast."""
    random = np.random.RandomState(0)
    a, b = random.randint(0, 50_000, 60_000), random.permutation(45_000)[:40_000]
    setup = f"""seed(0); fn made(i, name) {{ table(["k", name], [{key}, i]) }}
        let a = made(randint(0, 50000, 60000), "x"); let b = made(permutation(45000)[:40000], "y");
        let r = merge(a, b, on = "k"); let g = a.groupby("k", sort = false).x.sum();"""
    x, y, sums = lectern.value("[r.x, r.y, g.x]", setup)
    assert x == y == a[np.isin(a, b)].tolist()
    assert sums == pd.Series(a).groupby(a, sort=False).sum().tolist()


def test_bins_keep_their_order_when_renamed(lectern):
    setup = 'let b = cut([1, 5, 9], [0, 3, 6, 9], labels = ["low", "mid", "high"]);'
    changed = '[b.upper(), b.replace("mid", "z"), b.map(#{low: "c", mid: "b", high: "a"}), where(b == "low", "a", b)]'
    assert lectern.value(f"{changed}.map(unique)", setup) == [
        ["LOW", "MID", "HIGH"],
        ["low", "z", "high"],
        ["c", "b", "a"],
        ["mid", "high", "a"],
    ]


def test_dates_have_extremes_and_can_be_filled(lectern):
    setup = 'let d = to_datetime(["2024-03-01", (), "2023-12-31"]);'
    assert lectern.value('[d.min(), max(d), d.fillna("2000-01-02")[1]]', setup) == [
        "2023-12-31",
        "2024-03-01",
        "2000-01-02",
    ]


def test_very_many_groups(lectern):
    random = np.random.default_rng(0)
    t = made(random, 30_000, k=None, j=[f"id{n}" for n in range(90_000)], i=list(range(3000)), x=None)
    keys = ["k", "j", "i", ["j", "i"]]
    check(
        lectern,
        {"t": t},
        {f"t.groupby({json.dumps(by)}).x.sum()": t.groupby(by, as_index=False).x.sum() for by in keys},
    )


def joined(a, b, on, how):
    """pandas' join, where each missing key is first made unlike every other."""
    a, b = a.assign(lone=0), b.assign(lone=0)
    whole = [frame[on].notna().all(axis=1) for frame in (a, b)]
    a.loc[~whole[0], "lone"], b.loc[~whole[1], "lone"] = 1, 2
    a["left"], b["right"] = range(len(a)), range(len(b))
    result = a.merge(b, on=[*on, "lone"], how=how, indicator=True)
    if how == "outer":
        lone = result[result.lone > 0].sort_values(["left", "right"])
        result = pd.concat([result[result.lone == 0], lone])
    else:
        result = result.sort_values(["right", "left"] if how == "right" else ["left", "right"])
    return result.drop(columns=["lone", "left", "right"])


@pytest.mark.parametrize("rows", [(0, 3), (3, 0), (5, 4), (60, 25)])
@pytest.mark.parametrize("kind", KEYS)
def test_joins(lectern, kind, rows):
    random = np.random.default_rng([*rows, len(kind)])
    a = made(random, rows[0], x=None, k=KEYS[kind][:5], j=KEYS["short"][:3], s=KEYS["long"])
    b = made(random, rows[1], j=KEYS["short"][1:4], k=KEYS[kind][1:], s=KEYS["short"], y=None)
    expected = {
        f'merge(a, b, on = {json.dumps(on)}, how = "{how}", indicator = true)': joined(a, b, on, how)
        for on in (["k"], ["k", "j"])
        for how in ("inner", "left", "right", "outer")
    }
    # A table that has each key once is only looked into.
    for how in ("inner", "left", "right"):
        expected[f'merge(a, b.drop_duplicates("k"), "{how}", "k", indicator = true)'] = joined(
            a, b.drop_duplicates("k"), ["k"], how
        )
        expected[f'merge(a.drop_duplicates("k"), b, "{how}", "k", indicator = true)'] = joined(
            a.drop_duplicates("k"), b, ["k"], how
        )
    expected['merge(a, b, how = "cross", suffixes = ["", "2"])'] = a.merge(b, how="cross", suffixes=["", "2"])
    expected['merge(a.dropna(), b.dropna().rename(#{k: "key"}), left_on = "k", right_on = "key", how = "outer")'] = (
        a.dropna().merge(b.dropna().rename(columns={"k": "key"}), left_on="k", right_on="key", how="outer")
    )
    expected["a.dropna().merge(a.dropna())"] = a.dropna().merge(a.dropna())
    expected["concat([a, b, a])"] = pd.concat([a, b, a])
    expected["concat([a.s, b.j])"] = pd.concat([a.s, b.j])
    check(lectern, {"a": a, "b": b}, expected)


@pytest.mark.parametrize("seed", range(4))
def test_shapes(lectern, seed):
    t = made(
        np.random.default_rng(seed), 30 + 40 * seed, k=KEYS["medium"], j=KEYS["short"], i=[1, 2, 3], x=None, y=None
    )
    flat = t.pivot_table(["x", "y"], "k", "j")
    flat.columns = map("_".join, flat.columns)
    expected = {
        't.pivot_table(["x", "y"], "k", "j")': flat.reset_index(),
        't.pivot_table("x", ["k", "i"], "j", "sum", 0)': t.pivot_table("x", ["k", "i"], "j", "sum", 0).reset_index(),
        't.pivot_table("x", "k", "j", "std")': t.pivot_table("x", "k", "j", "std").reset_index(),
        't.pivot_table("x", "k")': t.pivot_table("x", "k").reset_index(),
        't.melt(["k", "j"])': t.melt(["k", "j"]),
        't.melt("x", ["k", "j"], "a", "b")': t.melt("x", ["k", "j"], "a", "b"),
        't.groupby("k").x.agg(["mean", "size"])': t.groupby("k").x.agg(["mean", "size"]).reset_index(),
        't.groupby("k").agg(#{y: "max", j: "min"})': t.groupby("k").agg({"j": "min", "y": "max"}).reset_index(),
        't.groupby("k").get_group("a")': t.groupby("k").get_group("a"),
        't.groupby("k").max().round(1)': t.groupby("k").max().round(1).reset_index(),
        "t.k.drop_duplicates()": t.k.drop_duplicates(),
        "t.shift(2)": t.shift(2),
        "t.x.shift(-1, fill_value = 0)": t.x.shift(-1, fill_value=0),
        "t.count()": t.count().to_frame().T,
    }
    for keep in ["first", "last", False]:
        expected[f't.drop_duplicates(["k", "i"], keep = {json.dumps(keep)})'] = t.drop_duplicates(["k", "i"], keep=keep)
    for normalize in [False, True, "index", "columns"]:
        for margins in [False, True]:
            code = f"crosstab(t.k, t.j, normalize = {json.dumps(normalize)}, margins = {json.dumps(margins)})"
            expected[code] = pd.crosstab(t.k, t.j, normalize=normalize, margins=margins).reset_index()
    check(lectern, {"t": t}, expected)


@pytest.mark.parametrize("seed", range(6))
def test_bins(lectern, seed):
    t = made(np.random.default_rng(seed), 40 + seed, x=None, n=list(range(100))) * 10.0 ** (seed - 2)

    def named(bins):
        """pandas' own names, without the rounding noise that it leaves in the lowest edge."""
        return bins.cat.rename_categories(
            lambda bin: re.sub(r"-?\d+\.\d{12,}", lambda x: f"{float(x[0]):.12}", str(bin))
        )

    expected = {
        "cut(t.x, 4)": named(pd.cut(t.x, 4)),
        "cut(t.x, 3, right = false)": named(pd.cut(t.x, 3, right=False)),
        "cut(t.n, [0, 5, 10, 70])": named(pd.cut(t.n, [0, 5, 10, 70])),
        "cut(t.n, [0, 5, 10, inf], include_lowest = true)": named(pd.cut(t.n, [0, 5, 10, np.inf], include_lowest=True)),
        "qcut(t.x, 4)": named(pd.qcut(t.x, 4)),
        "qcut(t.x, [0, 0.1, 0.9])": named(pd.qcut(t.x, [0, 0.1, 0.9])),
        **{f"qcut(t.x, {q}, labels = false)": pd.qcut(t.x, q, labels=False) for q in range(1, 12)},
        't.groupby(qcut(t.x, 3, ["low", "mid", "high"])).n.mean()': (
            t.groupby(pd.qcut(t.x, 3, ["low", "mid", "high"]).rename("bin")).n.mean().reset_index()
        ),
        'qcut(t.x, 3, ["low", "mid", "high"]) >= "mid"': pd.qcut(t.x, 3, ["low", "mid", "high"]) >= "mid",
    }
    check(lectern, {"t": t}, expected)


@pytest.mark.parametrize("window", [1, 2, 3, 8, 100])
def test_moving_windows(lectern, window):
    t = made(np.random.default_rng(window), 50, x=None)
    expected = {
        f"t.x.rolling({window}, {least or '()'}, {json.dumps(center)}).{name}()": getattr(
            t.x.rolling(window, least, center), name
        )()
        for name in ["mean", "sum", "std", "var", "median", "min", "max", "count"]
        for least in [None, 1]
        for center in [False, True]
    }
    check(lectern, {"t": t}, expected)


def test_text(lectern):
    t = made(np.random.default_rng(0), 40, s=[" Rain ", "STRAßE", "a.b", "Éa", "sun\t", "a" * 30], x=None)
    expected = {
        **{f"t.s.{name}()": getattr(t.s.str, name)() for name in ["lower", "upper", "strip"]},
        't.s.strip(" n")': t.s.str.strip(" n"),
        't.s.replace("a", "xy")': t.s.str.replace("a", "xy"),
        't.s.replace(#{"a.b": "c"})': t.s.replace({"a.b": "c"}),
        't.s.contains("ra", case = false)': t.s.str.contains("ra", case=False),
        't.s.contains(".", regex = false)': t.s.str.contains(".", regex=False),
        't.s.startswith(["a", "É"])': t.s.str.startswith(("a", "É")),
        't.s.endswith("a")': t.s.str.endswith("a"),
        't.s.map(#{"a.b": 1, "Éa": 2})': t.s.map({"a.b": 1, "Éa": 2}),
        'sign(t.x).map(#{"1": "up", "-1": "down"})': np.sign(t.x).map({1: "up", -1: "down"}),
        'where(t.x > 0, t.s, "low")': t.s.where(t.x > 0, "low"),
        'where(t.x > 0, "high", ())': pd.Series("high", t.index).where(t.x > 0),
    }
    check(lectern, {"t": t}, expected)


def test_rounding_does_not_build_up(lectern):
    x = [1e15 + 1, 0.1, -1e15, 0.1, 0.1, 0.1, 0.1]
    setup = f'let x = array({x}); let t = table(["k", "x", "c"], [ones(7), x, full(7, 1e9 + 0.1)]).groupby("k");'
    got = lectern.value("[t.sum().x[0], t.std().c[0], x.rolling(3).std()[-1], x.rolling(2).sum()[-1]]", setup)
    assert got == [pytest.approx(float(sum(map(Fraction, x))), rel=1e-15), 0, 0, math.fsum(x[-2:])]


def test_walking_through_groups(lectern):
    code = 'for [key, part] in t.groupby("k") { print(key, part.x.tolist()); } for [[k, s], x] in t.groupby(["k", "s"]).x { print(k, s, sum(x)); }'
    assert lectern.run(SMALL + code).stdout.splitlines() == ["a [2.0]", "b [1.0, 4.0]", "a q 2.0", "b p 1.0"]


def test_dates_and_masks_are_keys_and_values(lectern):
    setup = (
        'let t = table(["d", "m"], [to_datetime(["2024-02-01", "2024-01-31", "2024-02-01"]), array([1, 0, 0]) > 0]);'
    )
    code = '[t.groupby("d").mean(), t.groupby("m").min(), merge(t[["d"]], t[:1], how = "left"), t.d.shift()]'
    assert lectern.value(code, setup) == [
        {"d": ["2024-01-31", "2024-02-01"], "m": [0, 0.5]},
        {"m": [False, True], "d": ["2024-01-31", "2024-02-01"]},
        {"d": ["2024-02-01", "2024-01-31", "2024-02-01"], "m": [1, None, 1]},
        [None, "2024-02-01", "2024-01-31"],
    ]


def test_changed_cells_are_grouped_as_they_now_are(lectern):
    setup = 'let t = table(["x"], [ones(40)]); t["k"] = "a"; t[3, "k"] = "a longer text than any"; t[5, "k"] = ();'
    assert lectern.value('t.groupby("k").size()', setup) == {"k": ["a", "a longer text than any"], "size": [38, 1]}


def test_a_join_too_large_is_refused_before_it_starts(lectern):
    error = lectern.error('let t = table(["k"], [ones(1000000)]); merge(t, t, on = "k")')
    assert "a join of 1000000000000 rows" in error
    assert "drop_duplicates" in error


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('merge(t, t, left_on = "k", right_on = "x")', "is a text column on the left"),
        ('merge(t, t, "k")', 'write on = "k"'),
        ('merge(t, t, on = "k", validate = "m:1")', 'has the key "b" more than once, in rows 0 and 2'),
        ('merge(t, t.drop("k"), on = "k")', "on the right"),
        ('t.groupby("k").s.mean()', 'column "s" is text'),
        ('t.groupby("k").agg("avg")', "choose among mean"),
        ('t.groupby("kk")', 'no column "kk"'),
        ("t.groupby([1, 2])", "2 keys for 4 rows"),
        ('t.melt("k")', '"x" (number), "s" (text)'),
        ("qcut([1, 1, 1, 2], 3)", 'duplicates = "drop"'),
        ('t.k.contains("a|b")', "regex = false"),
        ('table(["s"], [["male", "female"]]).s.replace("male", "M")', "whole cells only"),
        ('where(t.x > 1, "a", 1)', "both a text and a number"),
        ("t.x.size()", "without brackets"),
        ('t.groupby("k").s.agg(|s| sum(isna(s)))', "write `apply` in place of `agg`"),
        ('t.groupby("k").s.agg(len)', "write `apply` in place of `agg`"),
        ("t.s.title()", "a title is one text, not a column"),
        ('t.groupby("k").apply(|part| part.x)', "`transform` takes one for each row"),
        ('t.groupby("k").apply(|part| #{k: 1})', 'two columns would be named "k"'),
        ('t.groupby("k").head(1)', "g.apply("),
        ('t.groupby("k").x.cumcount()', "transform("),
        ("t.s.fillna(0)", "both a number and a text"),
        ('t.s.fillna(["a", "b"])', "cannot fill 4 rows from 2 values"),
        ('cut(t.x, [0, 2, 9]) > "(0, 3]"', 'none is called "(0, 3]"'),
        *(
            (f"{code}; t", "the result is lost")
            for code in [
                "t.drop_duplicates()",
                "merge(t, t)",
                "concat([t, t])",
                "t.k.upper()",
                't.k.replace("a", "c")',
                "t.x.shift(1)",
            ]
        ),
    ],
)
def test_mistakes_are_explained(lectern, code, message):
    assert message in lectern.error(SMALL + code)


def test_count_and_case_work_on_lists_and_single_texts(lectern):
    assert lectern.value('[[1, 2, 2.0].count(2), "banana".count("an"), " Ab ".strip().upper()]') == [2, 2, "AB"]


def test_shift_leaves_its_argument_alone(lectern):
    setup = "fn lag(x) { x.shift(1) } fn pair(t) { let y = t.x.shift(1); y + t.x } let items = [1, 2]; items.shift(); items.push(3); shift(items);"
    assert lectern.value("[lag(t.x), pair(t), t.x, items]", SMALL + setup) == [
        [None, 1, 2, 4],
        [None, 3, 6, 12],
        [1, 2, 4, 8],
        [3],
    ]


VOTES = pd.DataFrame({"k": [10.0, 20, 10, 30, 20, 10], "j": [1.0, 1, 2, 2, 2, 1], "x": [1.0, 2, 4, 8, 16, 32]})


def test_arithmetic_leaves_the_keys_of_a_summary_alone(lectern):
    t = VOTES
    sums, counts, cross = t.groupby("k").sum(), t.groupby("k").count(), pd.crosstab(t.k.rename("row_0"), t.j > 1)
    cross.columns = ["false", "true"]
    g, c = 't.groupby("k")', "crosstab(t.k, t.j > 1)"
    kept = {
        f"{g}.sum() / 4": sums / 4,
        f"{g}.sum() / {g}.count()": sums / counts,
        f"{g}.sum() - {g}.sum().mean()": sums - sums.mean(),
        f"sqrt({g}.sum()[1:])": np.sqrt(sums[1:]),
        f"{g}.sum().round(-2)": sums.round(-2),
        f"{g}.sum().cumsum()": sums.cumsum(),
        f"{g}.sum().diff()": sums.diff(),
        f"{g}.sum().shift(1)": sums.shift(1),
        f"{g}.sum().rolling(2).mean()": sums.rolling(2).mean(),
        f'{g}.sum().drop("j").sort_values("x") * 2': sums.drop(columns="j").sort_values("x") * 2,
        f"{g}.apply(|part| sum(part.x)) * 2": sums.x.rename("value") * 2,
        f"{c} / {c}.sum(axis = 1)[:, newaxis]": cross.div(cross.sum(axis=1), axis=0),
        't.pivot_table("x", "k") * 2': t.pivot_table("x", "k") * 2,
        "t.k.value_counts() / 6": t.k.rename("value").value_counts() / 6,
    }
    plain = {
        f"{c}.sum(axis = 1)": cross.sum(axis=1),
        f"{g}.sum().max()": sums.max().to_frame().T,
        f'{g}.sum()[["k", "x"]] * 2': sums.reset_index()[["k", "x"]] * 2,
        f"{g}.sum().to_matrix()[:, 0]": sums.reset_index().k,
        f'array({g}.sum().drop("k"))[:, 0]': sums.j,
    }
    check(lectern, {"t": t}, {code: want.reset_index() for code, want in kept.items()} | plain)
    assert lectern.value('(t.groupby("k").x.sum() * 2).k', SMALL) == ["a", "b"]


def test_keys_are_never_taken_for_numbers_unasked(lectern):
    setup = f'let t = {source(VOTES)}; let s = t.groupby("k").sum();'
    for code in ["array(s)", "s.values", "s.T", "trace(s)", "imshow(s)", "hstack([s, s])"]:
        assert 't.drop(["k"])' in lectern.error(setup + code), code
    assert "different keys" in lectern.error(setup + 's - s.sort_values("x")')


def test_in_asks_for_a_name(lectern):
    asked = '["x" in t, "y" in t, "Intercept" in params, "k" in params]'
    setup = f'let t = {source(VOTES)}; let params = ols("x ~ j", t).fit().params;'
    assert lectern.value(asked, setup) == [True, False, True, False]


def test_an_index_is_that_of_pandas_or_an_error(lectern):
    t, setup = (
        VOTES,
        f'let t = table({json.dumps(list(VOTES))}, {VOTES.T.values.tolist()}); let s = t.groupby("k").sum();',
    )
    same = {
        "t.head(2)": t.head(2),
        "t.dropna()": t.dropna(),
        'merge(t[3:], t[1:], on = "k")': t[3:].merge(t[1:], on="k"),
        't[3:].melt("k")': t[3:].melt("k"),
        "concat([t[3:], t], ignore_index = true)": pd.concat([t[3:], t], ignore_index=True),
    }
    for code, want in same.items():
        assert lectern.value(f"{code}.index", setup) == want.index.tolist(), code
    for code in ["t[t.x > 2]", 't.sort_values("j")', '(t.tail(2)[["x"]] * 2).head(1)']:
        assert "old positions" in lectern.error(f"{setup} {code}.index"), code
    for code in ["s", "t.k.value_counts()", "crosstab(t.k, t.j)"]:
        assert "for the keys" in lectern.error(f"{setup} {code}.index"), code
