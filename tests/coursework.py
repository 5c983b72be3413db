"""A teacher's file, and students who work on its copy as a script, a notebook or a live page."""

import csv
import json
import re

import nbformat

FORMS = ["rhai", "ipynb", "html"]

# Its data is unseeded, its answers build on one another, and some checks work out their `want` from given things.
HOMEWORK = """// %% [markdown]
// # A line

// %%
let X = column_stack([ones(9), rand(9)]);
let y = X @ [1, 2] + randn(9);
let reference = LinearRegression(fit_intercept = false).fit(X, y);
fn double(x) { 2 * x }

// %% exercise="loss" points=2
fn loss(w) {
    // begin solution
    let secret_residuals = X @ w - y;
    sum(secret_residuals ** 2)
    // end solution
}

// %% [markdown] hint="loss"
// Start from the residuals.

// %% check="loss"
check(loss([0, 0]));
check(loss(rand(2)));

// %% check="loss" hidden=true
for attempt in range(2) { check(loss(424242 + rand(2)), message = "secret message"); }

// %% exercise="error" points=0.5
fn error(w) {
    // begin solution
    sqrt(loss(w) / len(y))
    // end solution
}

// %% check="error"
check(error([1, 1]));

// %% exercise="best" points=3
let best =
    // begin solution
    lstsq(X, y);
    // end solution

// %%
let predicted = X @ best;
print("predicted", predicted);

// %% check="best"
check(best, reference.coef_);
check(predicted[:2]);

// %% exercise="spread"
fn spread() {
    // begin solution
    2 * (max(y) - min(y))
    // end solution
}

// %% check="spread"
let expected = double(ptp(y));
check(spread(), expected);

// %% check="spread" hidden=true
y = 313131 * rand(4);
let expected = double(ptp(y));
check(spread(), expected);
"""
POINTS = {"loss": 2, "error": 0.5, "best": 3, "spread": 1}
RIGHT = {
    "loss": "fn loss(w) { norm(y - X @ w) ** 2 }",
    "error": "fn error(w) { (loss(w) / 9) ** 0.5 }",
    "best": "let best = solve(X.T @ X, X.T @ y);",
    "spread": "fn spread() { double(ptp(y)) }",
}
PAGE_DATA = re.compile(r'(<script type="application/vnd\.lectern\.lesson\+json">)(.*?)(</script>)', re.DOTALL)


class Copy:
    """The cells of a students' copy, each a dict of `cell_type`, `metadata` and `source`."""

    def __init__(self, path):
        self.form, self.text = path.suffix[1:], path.read_text()
        if self.form == "rhai":
            pieces = re.findall(r"^(// %%.*)\n((?:(?!// %%).*\n)*)", self.text, re.MULTILINE)
            self.cells = [
                {
                    "header": header,
                    "cell_type": "markdown" if "[markdown]" in header else "code",
                    "metadata": dict(re.findall(r'(\w+)="(.*?)"', header)),
                    "source": body,
                }
                for header, body in pieces
            ]
            return
        self.data = json.loads(PAGE_DATA.search(self.text)[2] if self.form == "html" else self.text)
        self.cells = self.data.get("notebook", self.data)["cells"]
        for cell in self.cells:
            cell["source"] = "".join(cell["source"])

    def having(self, key, name):
        return [cell for cell in self.cells if cell["metadata"].get(key) == name]

    def answer(self, answers):
        for name, code in answers.items():
            [cell] = self.having("exercise", name)
            cell["source"] = code
        return self

    def add_before(self, name, code):
        self.cells.insert(self.cells.index(self.having("exercise", name)[0]), dict(nbformat.v4.new_code_cell(code)))

    def replace(self, old, new):
        assert any(old in cell["source"] for cell in self.cells)
        for cell in self.cells:
            cell["source"] = cell["source"].replace(old, new)

    def remove(self, key, name):
        self.cells[:] = [cell for cell in self.cells if cell["metadata"].get(key) != name]

    def save(self, path):
        if self.form == "rhai":
            text = "".join(f"{cell.get('header', '// %%')}\n{cell['source']}\n" for cell in self.cells)
        elif self.form == "html":
            data = json.dumps(self.data).replace("<", "\\u003c")
            text = PAGE_DATA.sub(lambda found: found[1] + data + found[3], self.text, count=1)
        else:
            text = json.dumps(self.data)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)


def assign(lectern, form="rhai", teachers=HOMEWORK):
    (lectern.folder / "hw.rhai").write_text(teachers)
    result = lectern.command("assign", "hw.rhai", "-o", f"student.{form}", "--force")
    assert result.returncode == 0, result.stderr
    return lectern.folder / f"student.{form}"


def grade(lectern, *options, submissions="in"):
    """The rows of the table, by submission."""
    result = lectern.command("grade", "hw.rhai", submissions, "--csv", "marks.csv", *options)
    assert result.returncode == 0, result.stderr
    with open(lectern.folder / "marks.csv", encoding="utf-8-sig", newline="") as file:
        return {row.pop("submission"): row for row in csv.DictReader(file)}


def lost(row):
    """The exercises of HOMEWORK that earned nothing."""
    assert all(float(row[name]) in (0, points) for name, points in POINTS.items())
    assert float(row["total"]) == sum(float(row[name]) for name in POINTS)
    return [name for name in POINTS if float(row[name]) == 0]
