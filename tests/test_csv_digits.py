"""Long columns of numbers, which are read in batches, against Python's own reading of each cell."""

import numpy as np
import pytest

FORMATS = ["%.18e", "%.6E", "%.1e", "%.0e", "%r", "%.6g", "%.12f", "%.3f"]


def columns_of_text(rows):
    generator = np.random.default_rng(0)
    sizes = [np.ones(rows), 10.0 ** generator.integers(-120, 9, rows)]
    return [[form % x for x in (generator.normal(size=rows) * size).tolist()] for size in sizes for form in FORMATS]


@pytest.mark.parametrize(("separator", "mark", "line_end"), [(",", ".", "\n"), (";", ",", "\r\n")])
def test_every_format_is_read_to_the_bit(lectern, separator, mark, line_end):
    columns = columns_of_text(3000)
    lines = [[f"c{at}" for at in range(len(columns))], *zip(*columns, strict=True)]
    text = "".join(separator.join(line) + line_end for line in lines)
    (lectern.folder / "t.csv").write_bytes(text.replace(".", mark).encode())
    assert lectern.run('save_npy("t.npy", read_csv("t.csv").to_matrix().T);').returncode == 0
    expected = np.array([[float(cell) for cell in column] for column in columns])
    np.testing.assert_array_equal(np.load(lectern.folder / "t.npy").view(np.uint64), expected.view(np.uint64))


def test_odd_cells_among_exponents(lectern):
    cells = ["1.5e+00"] * 3000
    cells[2000:2005] = ["NA", "-9.99e+02", "7", "2.5e3", "-inf"]
    (lectern.folder / "t.csv").write_text("x,y\n" + "".join(f"{cell},1\n" for cell in cells))
    column = 'read_csv("t.csv", na_values = ["-9.99e+02"])["x"]'
    assert lectern.value(f"clip({column}[1999:2006], -1, 1e9)") == [1.5, None, None, 7, 2500, -1, 1.5]
