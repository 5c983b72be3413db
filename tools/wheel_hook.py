"""Fills the wheel: the program, its kernelspec, OpenBLAS on Linux, and the notices of all that is inside.

The browser's engine goes in too if LECTERN_WEB names its folder, as in `make wheel`.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent.parent
# A folder of its own, since the program built here runs only beside the bundled OpenBLAS.
TARGET = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "wheel"
WEB = os.environ.get("LECTERN_WEB")
OPENBLAS = "scipy-openblas32"
LIBRARY = "lectern_openblas"
NOTICE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice)(?!.*\.rs$)", re.IGNORECASE)
CARRIED = """plotly.js, in the plotly crate, is copyright Plotly, Inc., under the MIT licence.
MathJax, in the plotly and lectern-notebook crates, is copyright the MathJax Consortium, under the Apache 2.0 licence.
libzmq, in the zeromq-src crate, is under the LGPL 3 with an exception that allows static linking.
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def prepare_openblas() -> Path:
    """SciPy's build of OpenBLAS, with the `scipy_` taken off its symbols so that it links like any other."""
    package = distribution(OPENBLAS)
    library = TARGET / f"openblas-{package.version}" / f"lib{LIBRARY}.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        original = Path(str(package.locate_file("scipy_openblas32/lib/libscipy_openblas.so")))
        symbols = re.findall(r" scipy_(\w+)$", output("nm", "-D", "--defined-only", original), re.MULTILINE)
        renames, unfinished = library.with_name("renames.txt"), library.with_suffix(".new")
        renames.write_text("".join(f"scipy_{name} {name}\n" for name in symbols))
        output("patchelf", "--rename-dynamic-symbols", renames, "--output", unfinished, original)
        output("patchelf", "--set-soname", library.name, unfinished)
        unfinished.rename(library)
    return library


def build_program(stage: Path) -> Path:
    environment, bundled = dict(os.environ), sys.platform == "linux"
    if bundled:
        library = prepare_openblas()
        environment["LECTERN_OPENBLAS"] = str(library)
    command = ["cargo", "build", "--release", "--locked", "--package", "lectern", "--target-dir", str(TARGET)]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)
    program = stage / "bin/lectern"
    program.parent.mkdir(parents=True)
    shutil.copy(TARGET / "release/lectern", program)
    if bundled:
        (stage / "lib/lectern").mkdir(parents=True)
        shutil.copy(library, stage / "lib/lectern")
        output("patchelf", "--set-rpath", "$ORIGIN/../lib/lectern", program)
    return program


def notice_texts(folder: Path) -> list[str]:
    files = [file for file in sorted(folder.rglob("*")) if NOTICE_FILE.match(file.name) and file.is_file()]
    missing = "These come with no licence file. Their licences are named above."
    return [file.read_text(errors="replace") for file in files] or [missing]


def crates(package: str, target: str) -> dict[str, Path]:
    """The folders of the crates that go into a package, by title."""
    options = ["--package", package, "--target", target, "--edges", "no-dev", "--prefix", "none"]
    used = set(re.findall(r"^(\S+) v(\S+)", output("cargo", "tree", "--locked", *options), re.MULTILINE))
    metadata = output("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", target)
    title = "{name} {version} ({license}), source at {repository}"
    return {
        title.format_map(crate): Path(crate["manifest_path"]).parent
        for crate in json.loads(metadata)["packages"]
        if crate["source"] and (crate["name"], crate["version"]) in used
    }


def editor_packages() -> dict[str, Path]:
    """The folders of the npm packages that go into a live page's editor, by title."""
    page = ROOT / "crates/lectern-web/page"
    packages = json.loads((page / "package-lock.json").read_text())["packages"]
    return {
        f"{place.rpartition('node_modules/')[2]} {package['version']} ({package['license']}), from npm": page / place
        for place, package in packages.items()
        if place and not package.get("dev")
    }


def notices() -> str:
    """The licence of each package that goes into the wheel, with those of the code and fonts that it carries."""
    packages = crates("lectern", "host-tuple")
    if WEB:
        packages |= crates("lectern-web", "wasm32-unknown-unknown") | editor_packages()
    holders = {CARRIED: ["Code that crates carry. These licences are given in full below."]}
    for title, folder in packages.items():
        for text in notice_texts(folder):
            holders.setdefault(text, []).append(title)
    if sys.platform == "linux":
        package = distribution(OPENBLAS)
        [licence] = [file for file in package.files or [] if file.name == "LICENSE.txt"]
        holders[licence.read_text()] = [f"lib{LIBRARY}.so: {OPENBLAS} {package.version}, with its symbols renamed"]
    rule = "=" * 100
    return "\n".join("\n".join([rule, *titles, rule, text]) for text, titles in holders.items())


class Hook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("cargo"):
            sys.exit("Building Lectern needs Rust. Install it from https://rustup.rs, or install a wheel of Lectern.")
        self.stage = TemporaryDirectory()
        stage = Path(self.stage.name)
        program = build_program(stage)
        # Relative to the kernelspec, so that it holds in any environment, active or not.
        output(program, "kernel", "install", "--prefix", stage, "--program", "{resource_dir}/../../../../bin/lectern")
        if WEB:
            shutil.copytree(WEB, stage / "share/lectern/web")
        (stage / "share/doc/lectern").mkdir(parents=True)
        (stage / "share/doc/lectern/NOTICES.txt").write_text(notices(), encoding="utf-8")
        files = filter(Path.is_file, stage.rglob("*"))
        build_data["shared_data"] = {str(file): str(file.relative_to(stage)) for file in files}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.stage.cleanup()
