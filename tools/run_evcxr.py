"""Executes notebooks/rust_api.ipynb in evcxr_jupyter, and checks that Lectern's values show as they should."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOK = Path(__file__).resolve().parent.parent / "notebooks/rust_api.ipynb"
# How a cell ends, and what the HTML of its result must hold.
EXPECTED = {
    "\nw": "2.02",
    "\nk": "<table",
    "\nalpha": "-0.18130556",
    "\nmodel": "KernelRidge",
    "&fitted)?": "lectern-chart",
    '"#)?': "K has rank 3",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the evcxr_jupyter to run")
    parser.add_argument("--write", action="store_true", help="store the outputs in the notebook")
    arguments = parser.parse_args()
    notebook = nbformat.read(NOTEBOOK, 4)  # type: ignore[no-untyped-call]
    if not any("default-features = false" in cell.source for cell in notebook.cells):
        sys.exit("the notebook's `:dep` would compile the command's dependencies too")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["JUPYTER_PATH"] = folder
        subprocess.run([arguments.program.resolve(), "--install"], check=True)
        resources = {"metadata": {"path": NOTEBOOK.parent}}
        NotebookClient(notebook, timeout=3600, startup_timeout=600, record_timing=False, resources=resources).execute()
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        # The rest is cargo's progress.
        cell.outputs = [output for output in cell.outputs if "data" in output]
    for ending, wanted in EXPECTED.items():
        [cell] = [cell for cell in cells if cell.source.endswith(ending)]
        if not any(wanted in output.data.get("text/html", "") for output in cell.outputs):
            sys.exit(f"this cell does not show {wanted!r} as HTML:\n{cell.source}")
    if arguments.write:
        nbformat.write(notebook, NOTEBOOK)  # type: ignore[no-untyped-call]
    print(f"evcxr ran all {len(cells)} cells of {NOTEBOOK.name}")


if __name__ == "__main__":
    main()
