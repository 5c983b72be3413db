"""Runs the release binary as a user would. LECTERN names another binary to test."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from browser import chromium

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("LECTERN", ROOT / "target/release/lectern")).resolve()


class Lectern:
    def __init__(self, folder):
        self.folder = folder

    def command(self, *arguments, stdin="", env=None):
        return subprocess.run(
            [BINARY, *map(str, arguments)],
            cwd=self.folder,
            input=stdin,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
            check=False,
        )

    def run(self, code, *options):
        (self.folder / "script.rhai").write_text(code, encoding="utf-8")
        return self.command("run", "--quiet", "script.rhai", *options)

    def value(self, expression, setup=""):
        """The value of an expression as JSON data, where NaN is None."""
        result = self.run(f"{setup}\nprint(to_json({expression}));")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout.splitlines()[-1])

    def error(self, code):
        """The message of a script that must fail."""
        result = self.run(code)
        assert result.returncode == 1, result.stdout + result.stderr
        assert "internal error" not in result.stderr
        return result.stderr


@pytest.fixture
def lectern(tmp_path):
    return Lectern(tmp_path)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser
