"""Reads other people's files with no options, and compares each table with pandas' or with the expected JSON.

Usage: check_reference_tables.py LECTERN DATA, where DATA holds the folders course and csv-spectrum.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import pandas as pd  # type: ignore[import-untyped, unused-ignore]

Columns = list[tuple[str, list[Any]]]

# What pandas must be told, and Lectern works out.
PANDAS_OPTIONS: dict[str, dict[str, Any]] = {
    "Advertising.csv": {"index_col": 0},
    "Auto.csv": {"na_values": "?"},
    "prostate.data": {"sep": r"\s+"},
    "winequality-red.csv": {"sep": ";"},
    "winequality-red-decimal-comma.csv": {"sep": ";", "decimal": ","},
}


def in_lectern(lectern: str, path: Path) -> Columns:
    code = f"let t = read_csv({json.dumps(str(path))}); print(to_json(t.columns.map(|name| [name, t[name]])));"
    result = subprocess.run([lectern, "-e", code], stdout=subprocess.PIPE, check=True)
    return [(name, cells) for name, cells in json.loads(result.stdout)]


def in_pandas(path: Path) -> Columns:
    frame = pd.read_csv(path, **PANDAS_OPTIONS.get(path.name, {}))
    return [(str(name), [None if pd.isna(cell) else cell for cell in frame[name].tolist()]) for name in frame]


def in_json(path: Path) -> Columns:
    rows = json.loads(path.read_text(encoding="utf-8"))
    return [(name, [row[name] for row in rows]) for name in rows[0]]


def as_text(columns: Columns) -> Columns:
    """The expected JSON has every cell as text."""
    return [(name, [f"{x:g}" if isinstance(x, float) else x or "" for x in cells]) for name, cells in columns]


def main(lectern: str, data: Path) -> int:
    course, spectrum = sorted((data / "course").iterdir()), sorted((data / "csv-spectrum/csvs").iterdir())
    agrees = {path: in_lectern(lectern, path) == in_pandas(path) for path in course}
    for path in spectrum:
        expected = in_json(data / "csv-spectrum/json" / f"{path.stem}.json")
        agrees[path] = as_text(in_lectern(lectern, path)) == expected
    for path in (path for path, same in agrees.items() if not same):
        print(f"{path} is read differently")
    print(f"{sum(agrees.values())} of {len(agrees)} files agree")
    return 0 if course and spectrum and all(agrees.values()) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], Path(sys.argv[2])))
