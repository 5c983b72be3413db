"""OneHotEncoder beside scikit-learn's, alone and inside the folds of a pipeline."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

READ = 'let t = read_csv("t.csv");'


@pytest.fixture
def t(lectern):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "kind": random.choice(["oak", "Elm", "ash", None], 60),
            "side": random.choice(["l", "r"], 60),
            "grade": random.choice([3, 10, -1], 60),
            "x": random.normal(size=60),
            "y": random.normal(size=60),
        }
    )
    frame.loc[59, "kind"] = "yew"
    frame.to_csv(lectern.folder / "t.csv", index=False)
    return pd.read_csv(lectern.folder / "t.csv")


@pytest.mark.parametrize("drop", [None, "first", "if_binary"])
@pytest.mark.parametrize("names", [["kind", "side"], ["grade"]])
def test_it_makes_the_same_columns(lectern, t, drop, names):
    theirs = OneHotEncoder(drop=drop, sparse_output=False).fit(t[names])
    setup = READ + f"let e = OneHotEncoder(drop = {drop!r}).fit(t[{names}]);".replace("'", '"').replace("None", "()")
    # A few rows have fewer texts, and so other codes.
    got = lectern.value("[e.transform(t), e.transform(t[57:]), e.get_feature_names_out(), e.categories_]", setup)
    assert got[:2] == [theirs.transform(t[names]).tolist(), theirs.transform(t[names][57:]).tolist()]
    assert got[2] == theirs.get_feature_names_out().tolist()
    assert got[3] == [[None if pd.isna(value) else value for value in each] for each in theirs.categories_]


@pytest.mark.parametrize(
    ("option", "encoded"), [("", ["kind", "side"]), (', columns = ["kind", 1, "grade"]', ["kind", "side", "grade"])]
)
def test_each_fold_learns_its_own_categories(lectern, t, option, encoded):
    encoder = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), encoded), remainder="passthrough", sparse_threshold=0
    )
    expected = cross_val_score(make_pipeline(encoder, Ridge()), t.drop(columns="y"), t.y)
    code = (
        f'cross_val_score(make_pipeline(OneHotEncoder(handle_unknown = "ignore"{option}), Ridge()), t.drop("y"), t.y)'
    )
    np.testing.assert_allclose(lectern.value(code, READ), expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('cross_val_score(make_pipeline(OneHotEncoder(), Ridge()), t.drop("y"), t.y)', '"yew" in the column "kind"'),
        ('OneHotEncoder(columns = ["kind"]).fit(t)', '"side" is text, but is not among'),
        ("OneHotEncoder(columns = [9]).fit(t)", "does not have"),
        ('let e = OneHotEncoder().fit(t); t["side"] = 1; e.transform(t)', "was text in the fit"),
        ('let e = OneHotEncoder().fit(t); t["x"] = "a"; e.transform(t)', "was numbers in the fit"),
        ('OneHotEncoder().fit(["1.5", "2", "3", "n.d."])', 'because of "n.d."'),
    ],
)
def test_mistakes_are_explained(lectern, t, code, message):
    assert message in lectern.error(READ + code)


def test_an_unseen_category_does_not_pass_for_the_dropped_one_in_silence(lectern):
    result = lectern.run('OneHotEncoder(drop = "first", handle_unknown = "ignore").fit(["a", "b"]).transform(["c"])')
    assert "counts as the dropped one" in result.stderr
