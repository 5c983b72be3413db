"""Prose that a page must show as JupyterLab does."""

MATHEMATICS = r"""# Formulas

\begin{align}
a_1 &= b_1 * c \\
d &= e * f
\end{align}

Spaced $ x_1 $ and $\color{red} y$, $\textcolor{blue}{z} + \cancel{2} \boldsymbol{w}$, \\(p_1\\), and `$code$`.

| Norm | Size |
|---|---|
| $\|w\|$ | $|w|$ |

$$
a
= b
+ c
- d
$$

$$
g
=
h
$$

- In a list, $$\begin{cases} 1 & x < 0 \\ 2 & \text{if $y$} \end{cases}$$
- $a*b*c$ and **$\{k\}$**
"""

# Each formula's letters and signs, whether it is displayed, and the colours that are named in it.
FORMULAS = """(root) => [...root.querySelectorAll("mjx-container")].map((formula) => [
    [...formula.querySelectorAll("use[data-c], mjx-c")].map((glyph) => {
        const code = glyph.dataset.c ?? /mjx-c([0-9A-F]+)/.exec(glyph.className)[1];
        return String.fromCodePoint(parseInt(code, 16));
    }).join("").normalize("NFKC").replace(/[^\\w=+∗−<]/g, ""),
    formula.getAttribute("display") === "true",
    ["red", "blue"].filter((name) => formula.querySelector(`[fill=${name}], [style*="color: ${name}"]`)),
])"""
EXPECTED = [
    ["a1=b1∗cd=e∗f", True, []],
    ["x1", False, []],
    ["y", False, ["red"]],
    ["z+2w", False, ["blue"]],
    ["p1", False, []],
    ["w", False, []],
    ["w", False, []],
    ["a=b+c−d", True, []],
    ["g=h", True, []],
    ["1x<02ify", True, []],
    ["a∗b∗c", False, []],
    ["k", False, []],
]
