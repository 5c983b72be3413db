"""Runs each script named on its input in a fork of itself, so that a library is imported once for all of them.

It answers each with a line of JSON: the exit code, and the peak memory as `getrusage` counts it.
"""

import ast
import json
import os
import runpy
import sys
from pathlib import Path


def imports(script: Path) -> list[ast.Import | ast.ImportFrom]:
    return [node for node in ast.parse(script.read_text()).body if isinstance(node, ast.Import | ast.ImportFrom)]


def libraries(script: Path) -> frozenset[str]:
    return frozenset(ast.unparse(node).split()[1].partition(".")[0] for node in imports(script))


def serve() -> None:
    for line in sys.stdin:
        script = Path(line.rstrip("\n"))
        exec("\n".join(map(ast.unparse, imports(script))), {})  # noqa: S102
        if (child := os.fork()) == 0:
            os.chdir(script.parent)
            with open("output", "w", encoding="utf-8") as output, open("errors", "w", encoding="utf-8") as errors:
                os.dup2(output.fileno(), 1)
                os.dup2(errors.fileno(), 2)
            runpy.run_path(str(script))
            sys.stdout.flush()
            os._exit(0)
        _, status, usage = os.wait4(child, 0)
        print(json.dumps([os.waitstatus_to_exitcode(status), usage.ru_maxrss]), flush=True)


if __name__ == "__main__":
    serve()
