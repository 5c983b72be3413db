"""`make run` on a machine that lacks what the build needs, played by a PATH of stand-ins."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from conftest import BINARY, ROOT

# Like the real ones, it provides a program or library only if its package was named.
PACKAGE_MANAGER = """
echo "${0##*/} $*" >> "$HOME/log"
for package; do
    case $package in
        --prefix) echo /brew ;;
        pkg-config | pkgconf*) cp "$HOME/pkg-config" "$PATH" ;;
        *openblas*) : > "$HOME/openblas" ;;
        g++ | gcc-c++ | gcc) cp "$HOME/pkg-config" "$PATH/c++" ;;
    esac
done
"""
CARGO = 'pkg-config --exists openblas && command -v c++ > /dev/null && echo "cargo $*" >> "$HOME/log"'


class Machine:
    def __init__(self, home):
        self.home, self.programs = home, home / "bin"
        self.programs.mkdir()
        (home / "log").touch()
        for name in ["cp", "cut", "xargs", "echo", "env", "grep"]:
            (self.programs / name).symlink_to(shutil.which(name))
        self.add("../pkg-config", 'test -e "$HOME/openblas"')
        self.add("id", "echo 1000")
        self.add("sudo", 'printf "sudo " >> "$HOME/log"; exec "$@"')
        self.add("cargo", CARGO)

    def add(self, name, script):
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    def make_run(self):
        command = [shutil.which("make"), "run", f"LECTERN={BINARY}"]
        environment = {"PATH": str(self.programs), "HOME": str(self.home)}
        return subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8", check=False)

    def log(self):
        return (self.home / "log").read_text().splitlines()


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize(
    ("manager", "installation"),
    [
        ("apt-get", "sudo apt-get install -y -qq pkg-config libopenblas-dev g++"),
        ("dnf", "sudo dnf install -y pkgconf-pkg-config openblas-devel gcc-c++"),
        ("brew", "brew install pkgconf openblas gcc"),
    ],
)
def test_what_is_missing_is_installed_once_and_the_lesson_runs(machine, manager, installation):
    machine.add(manager, PACKAGE_MANAGER)
    for _ in range(2):
        result = machine.make_run()
        assert result.returncode == 0, result.stderr
        assert "2.02" in result.stdout
    assert [line for line in machine.log() if " install " in line] == [installation]


def test_a_source_that_fails_to_update_does_not_stop_the_installation(machine):
    machine.add("apt-get", f'[ "$1" = update ] && exit 100\n{PACKAGE_MANAGER}')
    assert machine.make_run().returncode == 0


@pytest.mark.parametrize(
    ("absent", "advice"),
    [
        ("cargo", "https://rustup.rs"),
        ("apt-get", "Missing: pkg-config OpenBLAS c++"),
        ("sudo", "Ask an administrator to run: apt-get install pkg-config libopenblas-dev g++"),
    ],
)
def test_what_cannot_be_installed_is_named(machine, absent, advice):
    machine.add("apt-get", PACKAGE_MANAGER)
    (machine.programs / absent).unlink()
    result = machine.make_run()
    assert result.returncode != 0 and advice in result.stderr
    assert machine.log() == []


def test_an_openblas_that_only_the_compiler_knows_is_not_installed_again(machine):
    machine.add("dnf", PACKAGE_MANAGER)
    for program, script in [("pkg-config", "false"), ("c++", ":"), ("cargo", ":"), ("cc", 'echo "$HOME/log"')]:
        machine.add(program, script)
    assert machine.make_run().returncode == 0
    assert machine.log() == []


@pytest.mark.skipif(sys.platform != "linux", reason="Homebrew's OpenBLAS has a file for pkg-config")
def test_the_build_links_an_openblas_that_pkg_config_does_not_know(tmp_path):
    (tmp_path / "Cargo.toml").write_text(f"""
        package = {{ name = "probe", edition = "2024", build = "{ROOT}/crates/lectern-math/build.rs" }}
        lib = {{ path = "lib.rs" }}
        build-dependencies = {{ pkg-config = "0.3" }}
    """)
    for name in ["lib.rs", "libopenblasp.so"]:
        (tmp_path / name).touch()
    environment = {**os.environ, "PKG_CONFIG": "false", "LIBRARY_PATH": str(tmp_path)}
    command = ["cargo", "check", "--offline", "--message-format=json", "--target-dir=target"]
    messages = map(json.loads, subprocess.check_output(command, cwd=tmp_path, env=environment).splitlines())
    assert ["dylib=openblasp"] in [message.get("linked_libs") for message in messages]


@pytest.mark.parametrize(("rustup", "status"), [('echo "rustup $*" >> "$HOME/log"', 0), ("exec sleep 60", 1)])
def test_the_browsers_target_is_added_unless_rustup_hangs(machine, rustup, status):
    for name in ["timeout", "sleep"]:
        (machine.programs / name).symlink_to(shutil.which(name))
    machine.add("rustc", "echo /absent")
    machine.add("rustup", rustup)
    environment = {"PATH": str(machine.programs), "HOME": str(machine.home), "RUSTUP_SECONDS": "1"}
    command = [ROOT / "tools/setup.sh", "web"]
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=30, check=False)
    assert result.returncode == status
    assert "rustup target add wasm32-unknown-unknown" in (result.stderr if status else machine.log())
