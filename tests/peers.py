"""Runs many snippets in one Lectern process, and the same text in Python, for comparison."""

import json
import re
import warnings

import numpy as np
import sklearn.decomposition
import sklearn.kernel_approximation
import sklearn.kernel_ridge
import sklearn.linear_model
import sklearn.metrics
import sklearn.metrics.pairwise
import sklearn.model_selection
import sklearn.pipeline
import sklearn.preprocessing

MODULES = [
    np,
    np.linalg,
    np.random,
    np.polynomial.legendre,
    sklearn.decomposition,
    sklearn.kernel_approximation,
    sklearn.kernel_ridge,
    sklearn.linear_model,
    sklearn.metrics,
    sklearn.metrics.pairwise,
    sklearn.model_selection,
    sklearn.pipeline,
    sklearn.preprocessing,
]
NAMES = {name: value for module in reversed(MODULES) for name, value in vars(module).items() if name[0] != "_"}
NAMES |= {"true": True, "false": False, "clone": sklearn.clone}


def in_python(snippet, **names):
    """The value of the last of some Rhai statements, from seed 0."""
    code = re.sub(r"#\{(.*?)\}", lambda found: f"dict({found[1].replace(':', ' =')})", snippet)
    *statements, last = re.sub(r"\|(\w[\w, ]*)\|", r"lambda \1:", code).replace("let ", "").split("; ")
    scope = NAMES | names
    np.random.seed(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec("\n".join(statements), scope)  # noqa: S102
        return eval(last, scope)


def in_lectern(lectern, snippets):
    """The value of each snippet's last statement, from seed 0."""

    def block(snippet):
        *statements, last = snippet.split("; ")
        return f"{{ seed(0); {''.join(f'{line}; ' for line in statements)}print(to_json({last})); }}"

    result = lectern.run("\n".join(map(block, snippets)))
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def assert_same(got, expected, rtol, note):
    """Lists are compared item by item, and arrays in shape and to `rtol` of their largest value."""
    if isinstance(expected, list | tuple):
        for one, other in zip(got, expected, strict=True):
            assert_same(one, other, rtol, note)
    elif isinstance(expected, str) or np.asarray(expected).dtype == object:
        assert got == np.asarray(expected).tolist(), note
    else:
        got, expected = np.array(got, dtype=float), np.asarray(expected, dtype=float)
        assert got.shape == expected.shape or got.size == expected.size == 0, note
        allowed = rtol * np.abs(np.nan_to_num(expected)).max(initial=0)
        np.testing.assert_allclose(got.ravel(), expected.ravel(), rtol=0, atol=allowed, err_msg=note)


def compare(lectern, snippets, rtol=1e-9, **names):
    """`names` stand in for Python's own, where its defaults or spelling differ."""
    for snippet, got in zip(snippets, in_lectern(lectern, snippets), strict=True):
        assert_same(got, in_python(snippet, **names), rtol, snippet)
