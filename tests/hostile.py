"""Makes calls that no lesson would, from the declarations, and runs them in bulk.

Each must give an answer or an error, or stop soon after Ctrl-C.
"""

# ruff: noqa: SIM905

import contextlib
import itertools
import json
import os
import re
import select
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import psutil

# Seconds of processor time, so that a busy machine changes nothing.
INTERRUPT_AFTER = 0.15
STOPS_WITHIN = 2

SETUP = """
seed(0);
let HX = randn(12, 2); let Hy = HX @ [1, 2] + randn(12);
let HT = table(["a", "b", "d"], [[1, nan, 3], ["x", "y", "x"], to_datetime(["2024-01-01", "2024-02-01", "2024-03-01"])]);
fn draw() { for name in ["a.svg", "a.json", "a.png"] { savefig(name, dpi = 30); } show(); }
fn exercise(model) {
    for use_it in [
        || model.fit(HX, Hy), || model.predict(HX), || model.predict(HX, return_std = true), || model.score(HX, Hy),
        || model.transform(HX), || model.inverse_transform(HX), || model.get_feature_names_out(), || model.summary(),
        || model.predict_interval(HX), || model.leverage(), || model.get_params(), || model.split(HX),
        || cross_val_score(model, HX, Hy, cv = 2),
    ] { try { to_debug(use_it.call()); } catch {} }
}
"""

NUMBERS = [
    *("0", "1", "-1", "2", "-3", "0.5", "nan", "inf", "-inf", "1e308", "-1e308", "5e-324", "100000", "4294967296"),
    *("9223372036854775807", "(-9223372036854775807 - 1)"),
]
ARRAYS = [
    *("zeros(0)", "zeros(0, 0)", "zeros(0, 2)", "zeros(3, 0)", "ones(1)", "ones(1, 1)", "zeros(3)", "zeros(2, 2)"),
    *("array([3, -1, 2])", "array([1, nan, 2])", "array([inf, 0, -inf])", "array([1e308, -1e308, 1e308])"),
    *("array([0, 5e-324, 1e-310])", "full([2, 2], nan)", "eye(2) * 1e308", "HX[::-1, ::-1].T", "HX[:3, 0] > 0", "HX"),
]
LISTS = [
    *("[]", "[[]]", "[0, 0]", "[2, -1]", "[nan, inf]", "[-1e308, 1e308]", "[4294967296, 4294967296]"),
    *("[0, 9223372036854775807]", '["a", "é"]', '[1, "a", ()]', "[[1, 2], [3]]", "[[[1]]]", "[HX, Hy]"),
    *("(0..2)", "(3..-1)", "(0..9223372036854775807)", "(-9223372036854775807..=9223372036854775807)"),
    "range(0, 1e18, 0.5)",
]
OTHERS = [
    *("()", "true", '""', '"é\\n<$"', '"a"', "'c'", "#{}", "#{a: [1, 2]}", "blob(2)", "timestamp()", "newaxis"),
    *("(|| 1)", "(|a| a)", "(|a, b| a)", "(|a, b, c| nan)", "Ridge()", "Ridge().fit(HX, Hy)", "KFold(2)", "gca()"),
    *("HT", "HT[:0]", "HT[[]]", 'HT["b"]', 'HT["d"]', 'HT["d"][:0]'),
    *('HT.groupby("b")', 'HT[:0].groupby("d")["a"]', "HT.rolling(2)"),
]
VALUES = NUMBERS + ARRAYS + LISTS + OTHERS
DEGENERATE = ["X * 0", "X * 1e308", "X * 1e-320", "X * 1e160", "X * nan", "X[:1]", "X[:0]", "X[::-1]", "-X", "X > 1"]
STYLES = ["linewidth", "markersize", "alpha", "color", "marker", "label", "zorder", "edgecolor", "vmin", "linestyle"]

OPERATORS = "+ - * / % ** @ & | ^ << >> == != < >= .. ..= && ?? in".split()
FORMS = [
    *(f"a {operator} b" for operator in OPERATORS),
    *(f"a {operator}= b; a" for operator in "+ - * / % ** & <<".split()),
    *("a[b]", "a[b:]", "a[:b]", "a[::b]", "a[b, b]", "a[:, b]", "a[b, ::-1]", "a?[b]", "a.call(b)", "a(b)"),
    *("a[b] = 1; a", "a[0] = b; a", "a[b] = a; a", "a[b] += b; a", "a[:] = b; a", "a[::b] = []; a", "a[:, b] = b; a"),
    *('a["a"] = b; a', "a.a = b; a", "a.alpha = b; a", "a[0][b] = 1; a", "let [c, d] = a; [-b, !b]"),
    *("for c in a { break; } `${b:>9.3f}`", "switch a { 0..2 => b.T, _ => b.shape }"),
]

RHAI_FUNCTIONS = """
append as_string bits bytes chars chop clear contains crop curry dedup drain elapsed ends_with extract fill_with filter
find find_map for_each get get_bit get_bits index_of insert is_empty keys map max min mixin pad parse_be_float
parse_be_int parse_float parse_int parse_json parse_le_int pop push reduce reduce_rev remove replace retain reverse set
set_bit set_bits set_tag shift some sort sort_by sort_desc splice split split_rev starts_with sub_string to_array to_binary
to_blob to_char to_chars to_float to_hex to_int to_upper trim truncate values write_ascii write_be write_le write_utf8 zip
blob Fn atan order order_by order_desc
""".split()
RECEIVERS = ['"aé€b"', '""', "[3, nan, 1]", '[1, "a", [2]]', "[]", "blob(9, 200)", "blob()", "#{a: 1}", "-5", "1e300"]
RHAI_ARGUMENTS = {
    "i": ["0", "2", "-2", "9223372036854775807", "(-9223372036854775807 - 1)"],
    "r": ["(1..3)", "(3..-1)", "(1..=9223372036854775807)", "(-9223372036854775807..9223372036854775807)"],
    "s": ['""', '"é"', "'€'"],
    "f": ["(|a| true)", "(|a, b| 1)"],
    "v": ["[1]", "blob(1)", "nan"],
}
RHAI_SIGNATURES = ["", *"i r s f v ii is iv ri rs rv si ss fi iii iis iiv".split()]


def split_arguments(text: str) -> tuple[list[str], str]:
    """The arguments up to the closing bracket, and the text after it."""
    arguments, depth = [""], 0
    for token in re.finditer(r'"[^"]*"|`[^`]*`|\|[\w, ]*\||.', text, re.DOTALL):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0:
            return [argument.strip() for argument in arguments if argument], text[token.end() :]
        if depth == 0 and token[0] == ",":
            arguments.append("")
        else:
            arguments[-1] += token[0]
    raise ValueError(text)


def declared_calls(reference: str) -> Iterator[str]:
    """Each function's example, with one argument or option changed."""
    for group, section in re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", reference, re.DOTALL | re.MULTILINE):
        for name, signature, example in re.findall(
            r"### ([\w:]+)\n\n`[\w:]+\((.*?)`\n.*?```rhai\n(.*?)\n```", section, re.DOTALL
        ):
            is_chart = group in ("Charts", "Charts of data and models", "Labels and axes", "Figures")
            after = "; draw()" if is_chart or name.startswith("plot") else ""
            for code in mutations(name, split_arguments(signature)[0], example):
                yield code + after


def mutations(name: str, parameters: list[str], example: str) -> Iterator[str]:
    call = list(re.finditer(rf"\b{name}\(", example))[-1]
    before, (given, after) = example[: call.start()], split_arguments(example[call.end() :])
    is_method = before.endswith(".")
    wrap = "{{ let made = {}; exercise(made); made }}" if name[0].isupper() or name == "make_pipeline" else "{}"

    def spelt(arguments: list[str]) -> str:
        text = f"{name}({', '.join(arguments)})"
        return before + (text if wrap == "{}" else f"({wrap.format(text)})") + after

    positional = [at for at, argument in enumerate(given) if not re.match(r"\w+ = ", argument)]
    options = [parameter.split(" = ")[0] for parameter in parameters[len(positional) + is_method :]]
    options = [option for option in options if "*" not in option] + STYLES * ("**style" in parameters)
    for at in positional:
        for value in VALUES + [form.replace("X", f"array({given[at]})") for form in DEGENERATE]:
            yield spelt([*given[:at], value, *given[at + 1 :]])
    for option, value in itertools.product(options, VALUES):
        yield spelt(
            [*(argument for argument in given if not argument.startswith(option + " = ")), f"{option} = {value}"]
        )
    for value, count in itertools.product(VALUES, {1, len(positional) + is_method} - {0}):
        yield wrap.format(f"{name}({', '.join([value] * count)})")
    if name == "fit":
        models = "LinearRegression Ridge Lasso RidgeCV LassoCV BayesianRidge KernelRidge GaussianProcessRegressor"
        for model in (models + " PolynomialFeatures StandardScaler PCA KernelPCA Nystroem").split():
            for X, y in itertools.product(["X", *DEGENERATE], repeat=2):
                yield f"let [HX, Hy] = [{X.replace('X', 'HX')}, {y.replace('X', 'Hy')}]; let m = {model}().fit(HX, Hy); try {{ m.predict(HX) }} catch {{ m.transform(HX) }}"


def operations() -> Iterator[str]:
    """Every operator, index form and assignment on every pair of values."""
    for form, a, b in itertools.product(FORMS, VALUES, VALUES):
        yield f"let a = {a}; let b = {b}; {form}"


def rhai_calls() -> Iterator[str]:
    for name, receiver, signature in itertools.product(RHAI_FUNCTIONS, RECEIVERS, RHAI_SIGNATURES):
        for arguments in itertools.product(*(RHAI_ARGUMENTS[kind] for kind in signature)):
            yield f"let a = {receiver}; [a.{name}({', '.join(arguments)}), a]"


def run(binary: Path, folder: Path, cases: list[str]) -> Iterator[tuple[str, str]]:
    """Each case with its outcome, which starts with `answer`, `error`, `interrupted` or `FAULT`."""
    batches = [cases[at : at + 2000] for at in range(0, len(cases), 2000)]
    while batches:
        batch = batches.pop(0)
        outcomes, ending = run_batch(binary, folder, batch)
        yield from zip(batch, outcomes)
        left = batch[len(outcomes) :]
        if ending.startswith("FAULT: signal") and len(left) > 1:
            # An abort loses the last lines of output, so the culprit is found by halves.
            batches[:0] = [left[: len(left) // 2], left[len(left) // 2 :]]
        elif left:
            yield left[0], ending
            batches[:0] = [left[1:]] * (len(left) > 1)


def run_batch(binary: Path, folder: Path, cases: list[str]) -> tuple[list[str], str]:
    """The outcomes of the cases that ended, and why the next one did not."""
    (folder / "cases.rhai").write_text(
        f"""{SETUP}
        fn attempt(code) {{ try {{ return "answer " + to_debug(eval(code)); }} catch (e) {{ return "error " + e.message; }} }}
        print("\\n@@ready");
        for code in {json.dumps(cases, ensure_ascii=False)} {{
            print("\\n@@" + to_json(attempt(code).sub_string(0, 200)));
            if "gca" in code || "draw" in code {{ figure(); }}
        }}""",
        encoding="utf-8",
    )
    environment = {**os.environ, "LECTERN_MEMORY": "200M", "LECTERN_THREADS": "1", "RUST_BACKTRACE": "0"}
    # The second limit turns a missed check into an abort, and spares the machine.
    command = ["sh", "-c", 'ulimit -v 3000000; exec "$0" run --quiet cases.rhai 2> errors', str(binary)]
    with psutil.Popen(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        output, started, idle, ending = bytearray(), 0.0, 0, ""
        while True:
            chunk = (
                os.read(process.stdout.fileno(), 1 << 16) if select.select([process.stdout], [], [], 0.05)[0] else None
            )
            if chunk == b"":
                break
            output += chunk or b""
            with contextlib.suppress(psutil.Error):
                used = sum(process.cpu_times()[:2])
                idle = idle + 1 if chunk is None and process.status() == psutil.STATUS_SLEEPING else 0
                if not output or b"@@" in (chunk or b"") and not ending:
                    started = used
                elif used - started > INTERRUPT_AFTER + STOPS_WITHIN and ending:
                    ending = "FAULT: deaf to Ctrl-C"
                    process.kill()
                elif (used - started > INTERRUPT_AFTER or idle > 20) and not ending:
                    ending = "interrupted"
                    process.send_signal(signal.SIGINT)
        status = process.wait()
    errors = (folder / "errors").read_text(errors="replace")
    ready, *lines = re.findall(r"^@@(.*)\n", output.decode(errors="replace"), re.MULTILINE) or [errors]
    assert ready == "ready", ready
    if "panicked" in errors or "internal error" in errors:
        ending = "FAULT: " + " ".join(errors[errors.find("panicked") :].splitlines()[:2])
    elif status < 0 and not ending.startswith("FAULT"):
        ending = f"FAULT: signal {-status} {errors[-200:]}"
    return [json.loads(line) for line in lines], ending or "error " + errors[errors.rfind("error: ") :][:200]
