"""Each loop at the top level and in a function. Python's is in a function for both, since it is fastest there."""

import textwrap

from .harness import Code, Row
from .loops import NUMERIC, OTHERS, Loop

# Python's own `max` and `abs` are faster than NumPy's on one number. `jit` marks what numba would compile too.
PRELUDE = "import math\nfrom builtins import abs, max\n"


def python_function(loop: Loop) -> str:
    return f"{loop.python_setup}\n@jit\ndef work():\n{textwrap.indent(loop.python, '    ')}\n    return r"


def rows(loop: Loop) -> list[Row]:
    python = Code(f"{PRELUDE}def jit(f): return f\n{python_function(loop)}", "r = work()", "r")
    places = {
        "top level": Code(loop.rhai_setup, loop.rhai, "r"),
        "function": Code(f"{loop.rhai_setup}\nfn work() {{ {loop.rhai} r }}", "let r = work()", "r"),
    }
    return [Row(f"Loop, {place}: {loop.name}", code, python, target=loop.target) for place, code in places.items()]


ROWS = [row for loop in NUMERIC + OTHERS for row in rows(loop)]
