"""Installs Lectern by each route in a clean folder, and uses it there. Slow: `make test-install` runs it.

The routes by URL build the last commit. All share the wheel's build folder, so dependencies compile once.
"""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT
from installing import new_environment, wheel

URL = ROOT.as_uri()
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target")
BASE_SYSTEM = {"libc", "libm", "libdl", "libpthread", "librt", "libgcc_s", "libstdc++"}


@pytest.fixture
def shared_build_folder(monkeypatch):
    """Cargo would take one copy's build of Lectern's own crates for another's, so it is made to forget them."""
    monkeypatch.setenv("CARGO_TARGET_DIR", str(TARGET))
    fingerprints = TARGET / "wheel/release/.fingerprint"
    assert fingerprints.is_dir(), "run `make wheel`"

    def forget():
        for folder in fingerprints.glob("lectern-*"):
            shutil.rmtree(folder)

    forget()
    yield
    forget()


def as_student(home, *command):
    """Runs with no Rust, no active environment and no settings."""
    environment = {"HOME": str(home), "PATH": str(home / "nothing")}
    result = subprocess.run(command, cwd=home, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def use_the_command(home, program):
    report = as_student(home, program, "doctor")
    print(f"\n{report}")
    assert re.search("Self-test +passed", report)
    as_student(home, program, "lessons", "lessons", "--solutions")
    for lesson in sorted((ROOT / "scripts").glob("*.rhai")):
        as_student(home, program, "run", f"lessons/{lesson.name}", "--figures", lesson.stem)
        assert list(home.glob(f"{lesson.stem}/*.png"))


def use_the_kernel(home, programs):
    listed = json.loads(as_student(home, programs / "jupyter-kernelspec", "list", "--json"))["kernelspecs"]
    assert listed["lectern"]["resource_dir"] == str(programs.parent / "share/jupyter/kernels/lectern")
    assert (programs.parent / "share/jupyter/kernels/lectern/plotly.min.js").stat().st_size > 1_000_000
    as_student(home, programs / "jupyter-execute", "--inplace", "lessons/02_linear_regression.ipynb")
    assert "application/vnd.plotly.v1+json" in (home / "lessons/02_linear_regression.ipynb").read_text()


def export_from_jupyter(home, programs):
    as_student(home, programs / "jupyter-nbconvert", "--to=script", "--output-dir=.", "lessons/03_real_data.ipynb")
    assert (home / "03_real_data.rhai").read_text() == (ROOT / "scripts/03_real_data.rhai").read_text()


def check_environment(home, requirement, has_live_pages=False):
    programs = new_environment(home / "my environment", requirement, "nbconvert")
    use_the_command(home, programs / "lectern")
    use_the_kernel(home, programs)
    export_from_jupyter(home, programs)
    if has_live_pages:
        as_student(home, programs / "lectern", "site", "lessons", "-o", "course")
        assert (home / "course/index.html").exists()

    libraries = subprocess.check_output(["ldd", programs / "lectern"], encoding="utf-8")
    found = dict(re.findall(r"(lib[\w+]+)\.so\S* => (.*) \(", libraries))
    assert found.pop("liblectern_openblas").startswith(str(programs))
    assert set(found) <= BASE_SYSTEM
    notices = (programs.parent / "share/doc/lectern/NOTICES.txt").read_text()
    assert [
        name for name in ["OpenBLAS", "LAPACK", "libzmq", "plotly.js", "DejaVu", "rhai"] if name not in notices
    ] == []

    subprocess.run([programs / "pip", "uninstall", "--quiet", "--yes", "lectern"], check=True)
    assert [
        path for path in programs.parent.rglob("*") if path.is_file() and "lectern" in str(path.relative_to(home))
    ] == []


def test_the_wheel(tmp_path):
    assert "manylinux" in wheel().name
    check_environment(tmp_path, wheel(), has_live_pages=True)


def test_pip_from_a_url(tmp_path, shared_build_folder):
    check_environment(tmp_path, f"git+{URL}")


def cargo_install(root):
    return ["cargo", "install", "--locked", "--git", URL, "lectern", "--root", root, "--target-dir", TARGET / "wheel"]


def test_cargo_without_openblas(tmp_path, shared_build_folder):
    # The build asks pkg-config and then the compiler, so the library is hidden from both.
    compiler = tmp_path / "cc"
    compiler.write_text(
        '#!/bin/sh\ncase "$1" in -print-file-name=libopenblas*) echo "${1#*=}"; exit;; esac\n'
        f'exec {shutil.which("cc")} "$@"\n'
    )
    compiler.chmod(0o755)
    hidden = {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": "", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    environment = {**os.environ, **hidden}
    result = subprocess.run(cargo_install(tmp_path), cwd=tmp_path, env=environment, stderr=subprocess.PIPE, check=False)
    assert result.returncode != 0 and b"sudo apt-get install libopenblas-dev pkg-config" in result.stderr


def test_cargo(tmp_path, shared_build_folder):
    subprocess.run(cargo_install(tmp_path), cwd=tmp_path, check=True)
    use_the_command(tmp_path, tmp_path / "bin/lectern")
    programs = new_environment(tmp_path / "environment", "nbclient")
    as_student(tmp_path, tmp_path / "bin/lectern", "kernel", "install", "--prefix", programs.parent)
    use_the_kernel(tmp_path, programs)
