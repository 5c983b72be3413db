"""Charts beside matplotlib, and the kernel beside ipykernel."""

from .harness import PYTHON, ROOT, Code, Command, Row

PYPLOT = 'import matplotlib; matplotlib.use("Agg"); import matplotlib.pyplot as plt\n'


def through_jupyter(measure: str, target: float) -> Row:
    ours, theirs = (
        Command(("env", f"PYTHONPATH={ROOT}", PYTHON, "-m", "bench.kernel", measure, kernel), times_itself=True)
        for kernel in ("lectern", "python3")
    )
    return Row(f"Jupyter: {measure}", ours, theirs, target=target, rtol=None, repeats=1)


def chart(name: str, data: str, call: str) -> Row:
    """Draws `call` on `x = data`, and saves it as a PNG of 960 × 720."""
    save = 'savefig("chart.png", dpi=150)'
    ours = Code(f"let x = {data};", f"let axes = subplots(); axes.{call}; {save}", "{ show(); 0 }")
    theirs = Code(f"{PYPLOT}x = {data}", f"plt.figure(); plt.{call}; plt.{save}; plt.close()", "0")
    return Row(f"PNG: {name}", ours, theirs, rtol=None, repeats=3, main=False)


ROWS = [
    through_jupyter("first reply", 10),
    through_jupyter("round trip of a cell", 2),
    through_jupyter("KernelRidge fit, 4,000 points", 2),
    chart("scatter of 100", "randn(2, 100)", "scatter(x[0], x[1])"),
    chart("scatter of 100,000", "randn(2, 100000)", "scatter(x[0], x[1])"),
    chart("scatter of 1,000,000", "randn(2, 1000000)", "scatter(x[0], x[1])"),
    chart("scatter of 100,000, coloured", "randn(2, 100000)", "scatter(x[0], x[1], c=x[0])"),
    chart("line of 1,000,000", "randn(1000000)", "plot(x)"),
    chart("500 lines", "cumsum(randn(100, 500), axis=0)", "plot(x)"),
    chart("loglog of 100,000", "cumsum(rand(100000))", "loglog(x, x)"),
    chart("errorbar of 1,000", "rand(3, 1000)", "errorbar(x[0], x[1], x[2])"),
    chart("bar of 300", "rand(300)", "bar(arange(300), x)"),
    chart("fill_between of 100,000", "cumsum(randn(100000))", "fill_between(arange(100000), x, x + 9)"),
    chart("contour of 500 × 500", "outer(sin(linspace(0, 9, 500)), linspace(0, 1, 500))", "contour(x)"),
    chart("hist of 1,000,000", "randn(1000000)", "hist(x, bins=100)"),
    chart("imshow of 2,000 × 2,000", "rand(2000, 2000)", "imshow(x)"),
    chart("contourf of 500 × 500", "outer(sin(linspace(0, 9, 500)), linspace(0, 1, 500))", "contourf(x)"),
]
