"""Fresh Python environments, for the checks that install Lectern."""

import subprocess
import sys

from conftest import ROOT


def wheel():
    wheels = list(ROOT.glob("dist/*.whl"))
    assert len(wheels) == 1, "run `make wheel`"
    return wheels[0]


def new_environment(folder, *requirements):
    """Returns the folder of its programs."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", *requirements], cwd=folder, check=True)
    return folder / "bin"
