"""The same program is right with each of Debian's builds of OpenBLAS, and when it cuts a long call into pieces."""

import csv
import shutil

import numpy as np
import pytest
from conftest import ROOT
from peers import compare

MARKS = {"pthread": "MAX_THREADS", "openmp": "USE_OPENMP", "serial": "SINGLE_THREADED"}
# OpenBLAS's own threads, then Lectern's threads calling it at once, in turn.
THREADED = """seed(0);
let A = randn(1500, 1500);
let X = randn(30000, 80);
let errors = [norm(A @ inv(A) - eye(1500)), norm(lstsq(X, X @ arange(80)) - arange(80)), norm(solve(A, A[:, 0])) - 1];
"""


@pytest.fixture(params=MARKS)
def build(request, monkeypatch):
    if not shutil.which("apt-get"):
        pytest.xfail("Debian's builds of OpenBLAS can be fetched only with apt")
    folders = list(ROOT.glob(f"target/openblas/usr/lib/*/openblas-{request.param}"))
    assert folders, "run `tools/setup.sh test`"
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folders[0]))
    return request.param


@pytest.mark.parametrize("threads", [None, "4"])
def test_threaded_work_is_right(lectern, monkeypatch, build, threads):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if threads:
        monkeypatch.setenv("OMP_NUM_THREADS", threads)
    assert np.abs(lectern.value("errors", THREADED)).max() < 1e-8
    doctor = lectern.command("doctor")
    assert doctor.returncode == 0 and "passed" in doctor.stdout, doctor.stderr
    assert MARKS[build] in doctor.stdout and ("USE_OPENMP" in doctor.stdout) == (build == "openmp")


def test_a_sweep_calls_it_from_several_interpreters(lectern, build):
    code = "let n = 0; let A = randn(300, 300) + 40 * eye(300); let off = norm(A @ inv(A) - eye(300));"
    (lectern.folder / "runs.rhai").write_text(code)
    result = lectern.command(
        "sweep", "runs.rhai", "--set", "n=1", "--repeat", "20", "--report", "off", "--csv", "out.csv"
    )
    assert result.returncode == 0, result.stderr
    with (lectern.folder / "out.csv").open() as file:
        assert float(next(csv.DictReader(file))["off"]) < 1e-9


def test_calls_that_are_cut_into_pieces(lectern):
    """Each is held to products with a vector, which are never cut."""
    setup = """seed(0);
    fn error(product, A, B) { let v = randn(B.shape[1]); norm(product @ v - A @ (B @ v)) / norm(product @ v) }
    fn of_product(rows, terms, columns) { let A = randn(rows, terms); let B = randn(columns, terms).T; error(A @ B, A, B) }
    fn of_gram(rows, columns) { let X = randn(rows, columns); error(X.T @ X, X.T, X) }
    fn of_solve(n, count) { let A = randn(n, n); let B = randn(n, count); error(B, A, solve(A, B)) / n }"""
    products = "of_product(2300, 2100, 2101), of_product(2100, 2300, 2101), of_product(2100, 2101, 2300)"
    others = "of_gram(2800, 2700), of_gram(2700, 2801), of_solve(5500, 600)"
    assert max(lectern.value(f"[{products}, {others}]", setup)) < 1e-12


def test_singular_vectors_have_numpys_signs(lectern):
    snippets = [f"svd(randn({shape}))" for shape in ["5, 5", "7, 3", "3, 7", "4, 1", "300, 60"]]
    compare(lectern, snippets, svd=lambda a: np.linalg.svd(a, full_matrices=False))
