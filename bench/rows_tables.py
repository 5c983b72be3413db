"""Groups and joins beside pandas."""

from .harness import Code, Row

# Each kind of key, made from the whole numbers `i`: in Rhai, and in Python.
KEYS = {
    "whole-number": ("i", "i"),
    "fractional": ("i / 7", "i / 7"),
    "text": ("i.tolist().map(|k| `id${int(k)}`)", "[f'id{k}' for k in i]"),
    "long text": ("i.tolist().map(|k| `customer number ${int(k)}`)", "[f'customer number {k}' for k in i]"),
}


def tables(kind: str, rows: int, groups: int) -> tuple[str, str]:
    """`t` has `rows` rows, and `u` one for each key, in another order. Two keys are a text `k` and a number `j`."""
    ours, theirs = KEYS["text" if kind == "two" else kind]
    split = "10" if kind == "two" else "1"
    return (
        f"""fn made(n, name) {{
            let i = floor(n / {split});
            table(["k", "j", name], [{ours}, n % {split}, randn(len(n))])
        }}
        let t = made(randint(0, {groups}, {rows}), "x"); let u = made(permutation({groups}), "y");
        let by = {'["k", "j"]' if kind == "two" else '["k"]'};
        if len(by) == 1 {{ t = t.drop("j"); u = u.drop("j"); }}""",
        f"""import pandas as pd
by = {["k", "j"] if kind == "two" else ["k"]}
def made(n, name):
    i = n // {split}
    return pd.DataFrame({{"k": {theirs}, "j": n % {split}, name: randn(len(n))}})[[*by, name]]
t, u = made(randint(0, {groups}, {rows}), "x"), made(permutation({groups}), "y")""",
    )


def row(task: str, kind: str, rows: int, groups: int) -> Row:
    ours, theirs = tables(kind, rows, groups)
    work, answer = {
        "groupby mean": ("t.groupby(by).mean()", "r.x[:10]"),
        "merge": ("t.merge(u, on=by)", "r.y[:10]"),
    }[task]
    return Row(
        f"{task}: {rows:,} rows, {groups:,} {'pairs of' if kind == 'two' else kind} keys",
        Code(ours, f"let r = {work}", answer),
        Code(theirs, f"r = {work}", f"{answer}.to_numpy()"),
        repeats=3,
        loops=100 if rows < 10_000 else 1,
        main=(kind, groups) in [("text", 100), ("whole-number", 500_000), ("text", 10)],
    )


ROWS = [
    row(task, kind, rows, groups)
    for task in ("groupby mean", "merge")
    for rows, sizes in [(1_000, (10, 500)), (1_000_000, (100, 500_000))]
    for groups in sizes
    for kind in [*KEYS, "two"]
]
