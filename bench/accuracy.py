"""Prints how many digits of NIST's certified coefficients Lectern and its peers get right, as a Markdown table.

FOLDER holds NAME.csv for each problem, with y first, and certified.json, which maps each NAME to its
`degree`, whether it has an `intercept`, and its `coef` from B0 up.
"""

import argparse
import json
import math
import subprocess
import warnings
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression

from .harness import LECTERN

MOST_DIGITS = 15.0
COLUMNS = ["lstsq", "LinearRegression", "polyfit", "NumPy lstsq", "NumPy polyfit", "statsmodels"]
COLUMNS += ["scikit-learn", "scikit-learn, tol=1e-16"]

SCRIPT = """let D = read_csv({path}).to_matrix();
let y = D[:, 0];
let X = PolynomialFeatures({degree}, include_bias = false).fit_transform(D[:, 1:]);
let model = LinearRegression(fit_intercept = {intercept}).fit(X, y);
print(to_json(if {intercept} {{
    let by_polyfit = if D.shape[1] == 2 {{ polyfit(D[:, 1], y, {degree})[::-1] }};
    [lstsq(column_stack([ones(len(y)), X]), y), concatenate([[model.intercept_], model.coef_]), by_polyfit]
}} else {{
    [lstsq(X, y), model.coef_, ()]
}}));"""


def lectern_fits(path: Path, degree: int, intercept: bool) -> Any:
    code = SCRIPT.format(path=json.dumps(str(path)), degree=degree, intercept=json.dumps(intercept))
    return json.loads(subprocess.run([LECTERN, "-e", code], stdout=subprocess.PIPE, check=True).stdout)


def peer_fits(path: Path, degree: int, intercept: bool) -> list[Any]:
    data = np.loadtxt(path, delimiter=",", skiprows=1)
    y, is_polynomial = data[:, 0], data.shape[1] == 2
    features = np.vander(data[:, 1], degree + 1, increasing=True)[:, 1:] if is_polynomial else data[:, 1:]
    design = np.column_stack([np.ones(len(y)), features]) if intercept else features
    models = [LinearRegression(fit_intercept=intercept, **tol) for tol in [{}, {"tol": 1e-16}]]
    return [
        np.linalg.lstsq(design, y)[0],
        np.polyfit(data[:, 1], y, degree)[::-1] if is_polynomial and intercept else None,
        sm.OLS(y, design).fit().params,
        *([model.fit(features, y).intercept_, *model.coef_][1 - intercept :] for model in models),
    ]


def digits(coef: Any, certified: list[str]) -> str:
    """The log relative error of the worst coefficient."""
    if coef is None:
        return "–"
    error = max(abs(Decimal(float(got)) / Decimal(true) - 1) for got, true in zip(coef, certified, strict=True))
    return f"{min(max(0.0, -math.log10(error)), MOST_DIGITS) if error else MOST_DIGITS:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.accuracy", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    folder = parser.parse_args().folder
    warnings.simplefilter("ignore")
    print(f"| Problem | {' | '.join(COLUMNS)} |\n|---|{'--:|' * len(COLUMNS)}")
    for name, problem in json.loads((folder / "certified.json").read_text()).items():
        setting = (folder / f"{name}.csv", problem.get("degree") or 1, problem["intercept"])
        fits = lectern_fits(*setting) + peer_fits(*setting)
        print(f"| {name} | {' | '.join(digits(coef, problem['coef']) for coef in fits)} |")


if __name__ == "__main__":
    main()
