"""A small slice lets go of its array, and a large one is free."""

import pytest


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setenv("LECTERN_MEMORY", "200M")


@pytest.mark.parametrize(
    "part",
    ["X[:, 0]", "X.T[0]", "X[:5]", "X[:, 3:9]", "X[::10, ::10]", "X.T[:9, :]", "X.ravel()[::50]", "X[::3][::3][::3]"],
)
def test_kept_slices_do_not_keep_their_arrays(lectern, part):
    setup = f"let kept = []; for i in range(25) {{ let X = full([4000, 500], i); kept.push({part}); }}"
    assert lectern.value("kept.map(|part| mean(part))", setup) == list(range(25))


def test_slices_of_small_arrays_too(lectern):
    assert lectern.value("len(kept)", "let kept = []; for i in range(30000) { kept.push(ones(2000)[:2]); }") == 30000


def test_a_write_beside_a_column_copies_nothing(lectern):
    setup = "let X = ones(5000, 3000); let c = X[:, 1]; X[:, 1] = 2 * c;"
    assert lectern.value("[sum(X), sum(c)]", setup) == [5000 * 3001, 5000]


def test_large_slices_share_their_array(lectern):
    setup = "let D = ones(5000, 3000); let parts = [D[:, :-1], D[1:], D[::2], D[:, ::-1], D[4000:]];"
    assert lectern.value("parts.map(|part| len(part))", setup) == [5000, 4999, 2500, 5000, 1000]
