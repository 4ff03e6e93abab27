import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import symbelief as sb
from symbelief.classify import NaiveCredalClassifier, scorers, set_scores
from tests.classify.datasets import FILES, FOLDER, load, ten_folds

R = sp.Rational
needs_data = pytest.mark.skipif(not FOLDER, reason="SYMBELIEF_DATA is not set")
FRUIT = pd.DataFrame(
    {
        "colour": ["red", "red", None, "blue", "blue", "red"] * 4,
        "size": [7.5, 8.0, 6.9, 3.1, np.nan, 2.8] * 4,
        "stone": [False, False, False, True, True, True] * 4,
        "farm": 1,
    }
)
KINDS = ["apple"] * 3 + ["plum"] * 3


def fitted(X=FRUIT, **options):
    return NaiveCredalClassifier(**options).fit(X, KINDS * 4)


def test_it_is_a_scikit_learn_estimator():
    results = check_estimator(NaiveCredalClassifier(), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 40


def test_pipelines_searches_and_parallel_folds():
    X, y = load_iris(return_X_y=True)
    pipeline = make_pipeline(StandardScaler(), sb.NaiveCredalClassifier())
    search = GridSearchCV(pipeline, {"naivecredalclassifier__s": [1, 30]}, scoring=scorers["u65"], cv=2).fit(X, y)
    assert search.best_params_ == {"naivecredalclassifier__s": 1}
    assert scorers["determinacy"](search, X, y) > 0.9
    serial, parallel = (cross_validate(pipeline, X, y, scoring=scorers["u80"], cv=2, n_jobs=n) for n in (1, 2))
    assert serial["test_score"].tolist() == parallel["test_score"].tolist()


def test_wine_whatever_its_units():
    X, y = load_wine(return_X_y=True)
    model = NaiveCredalClassifier().fit(X[::2], y[::2])
    sets = model.predict_set(X[1::2])
    assert sets[np.arange(89), y[1::2]].all()
    assert round(float(set_scores(y[1::2], sets, model.classes_)["determinacy"]), 2) == 0.84
    assert sets[np.arange(89), model.predict(X[1::2])].all()
    other = X * np.logspace(-30, 30, 13) * (-1) ** np.arange(13) + np.logspace(-27, 33, 13)
    assert (NaiveCredalClassifier().fit(other[::2], y[::2]).predict_set(other[1::2]) == sets).all()


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.convert_dtypes(),
        lambda X: X.astype({"colour": "category", "size": "float32"}),
        lambda X: X.astype(object),
        lambda X: X.to_numpy(),
        lambda X: X.to_numpy().tolist(),
    ],
)
def test_any_form_of_a_table_gives_the_same_answer(form):
    model, row = fitted(form(FRUIT)), form(FRUIT[2:3])
    assert model.is_categorical_.tolist() == [True, False, True, False]
    assert (model.predict_set(form(FRUIT)) == fitted().predict_set(FRUIT)).all()
    assert model.attributes_[1].samples == fitted().attributes_[1].samples
    assert model.predict(row).tolist() == ["apple"]


@given(st.integers(1, 23))
def test_batches_give_the_same_model(cut):
    model = NaiveCredalClassifier().partial_fit(FRUIT[:cut], (KINDS * 4)[:cut], classes=["plum", "apple"])
    model = pickle.loads(pickle.dumps(model)).partial_fit(FRUIT[cut:], (KINDS * 4)[cut:])
    assert model.attributes_[1] == fitted().attributes_[1]
    assert (model.predict_set(FRUIT) == fitted().predict_set(FRUIT)).all()


def test_an_unseen_value_rules_nothing_out_unless_epsilon_is_set():
    row = FRUIT[:1].assign(colour="green")
    assert fitted().predict_set(row).tolist() == [[True, True]]
    assert fitted(epsilon=0.2).predict_set(row).tolist() == [[True, False]]


def test_an_explanation():
    why = fitted(FRUIT[["colour", "stone"]]).explain(FRUIT.loc[0, ["colour", "stone"]])
    assert why.classes == ("apple",)
    assert why.bounds["column 'colour'", "apple"] == (R(8, 10), 1)
    assert why.margins["apple", "plum"] == R(12, 26) * R(8, 10) * R(12, 14) - R(14, 26) * R(6, 14) * R(2, 14)
    assert "Margin" in sb.latex(why)


def test_scores():
    sets = [[1, 0, 0], [0, 1, 0], [1, 1, 0], [1, 1, 1], [0, 1, 1]]
    assert set_scores(list("aaaaa"), sets, list("abc")) == {
        "determinacy": R(2, 5),
        "single_accuracy": R(1, 2),
        "set_accuracy": R(2, 3),
        "set_size": R(9, 5),
        "discounted_accuracy": (1 + R(1, 2) + R(1, 3)) / 5,
        "u65": (1 + R(65, 100) + R(16, 30) - R(6, 90)) / 5,
        "u80": (1 + R(80, 100) + R(22, 30) - R(12, 90)) / 5,
    }


@needs_data
@pytest.mark.parametrize(
    ("rows", "dominance", "expected"),
    [
        (830, "local", (698, 817, 685)),
        (830, "global", (698, 817, 685)),
        (50, "local", (44, 41, 35)),
        (50, "global", (43, 44, 37)),
    ],
)
def test_the_mammographic_table(rows, dominance, expected):
    X, y = load("mammographic.csv")
    X = X.dropna().astype(int)[:rows]
    y = y[X.index].to_numpy()
    X[0], X[1] = X[0].replace({0: 1, 55: 5}), np.digitize(X[1], [45, 55, 75])
    sets = ten_folds(NaiveCredalClassifier(2, dominance, "all"), X, y)
    right, single = sets[np.arange(rows), y], sets.sum(axis=1) == 1
    assert (right.sum(), single.sum(), (right & single).sum()) == expected


@needs_data
@pytest.mark.parametrize("name", FILES)
def test_real_files_end_to_end(name):
    X, y = load(name)
    model = NaiveCredalClassifier(dominance="global").fit(X[::2], y[::2])
    assert scorers["single_accuracy"](model, X[1::2], y[1::2]) > 0.7


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: fitted().predict(FRUIT[FRUIT.columns[::-1]]), "same order"),
        (lambda: fitted().predict(FRUIT.drop(columns="size")), "size"),
        (lambda: fitted().predict(FRUIT.assign(size=np.inf)), "'size' contains infinity"),
        (lambda: fitted().predict(FRUIT.assign(size="big")), "'size' holds values that are not numbers"),
        (lambda: fitted(FRUIT.assign(size=np.inf), categorical_features="all"), "'size' contains infinity"),
        (lambda: NaiveCredalClassifier().fit(FRUIT, [np.nan, *(KINDS * 4)[1:]]), "row 0 has no label"),
        (lambda: fitted(s=0), "s must be a positive"),
        (lambda: fitted(dominance="both"), "'local' or 'global'"),
        (lambda: fitted(classes=["apple"]), "'plum' is not among"),
        (lambda: fitted(categorical_features=["color"]), "'color'"),
        (lambda: fitted(epsilon=0.6).predict(FRUIT), "at most 1/2"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(ValueError, match=cause):
        attempt()


def test_predicting_before_fitting():
    with pytest.raises(NotFittedError):
        NaiveCredalClassifier().predict_set(FRUIT)


def test_without_scikit_learn_the_error_says_what_to_install():
    code = "import sys; sys.modules['sklearn'] = None; import symbelief as sb; sb.Mass; sb.NaiveCredalClassifier"
    assert "[classify]" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
