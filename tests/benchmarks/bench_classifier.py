"""The credal classifier beside scikit-learn's naive Bayes: its speed, and what abstaining buys."""

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.naive_bayes import CategoricalNB

import symbelief as sb
from tests.benchmarks.harness import Case
from tests.classify.datasets import FILES, FOLDER, load, ten_folds


def fit_and_predict(X, y, **options):
    return lambda: sb.NaiveCredalClassifier(**options).fit(X, y).predict_set(X)


def cases():
    rng = np.random.default_rng(0)
    y = rng.integers(5, size=200_000)
    noise = rng.integers(5, size=(200_000, 20))
    informative = np.where(rng.random(noise.shape) < 0.15, y[:, None], noise)
    for name, X in {"informative": informative, "pure noise": noise}.items():
        peer = {"`CategoricalNB`": lambda X=X: CategoricalNB().fit(X, y).predict(X)}
        for dominance, times in (("local", 2), ("global", 1.5)):
            ours = fit_and_predict(X, y, categorical_features="all", dominance=dominance)
            yield Case(f"200,000 rows, 20 discrete attributes, 5 classes, {name}, {dominance}", ours, peer, times)
    table = pd.DataFrame(informative).astype("category")
    peer = {"`CategoricalNB`": lambda: CategoricalNB().fit(table, y).predict(table)}
    yield Case("the informative table as pandas categoricals", fit_and_predict(table, y), peer, 2)
    labels = rng.integers(3, size=100_000)
    for name, shift in {"informative": 0.5, "pure noise": 0}.items():
        X = rng.normal(size=(100_000, 10)) + shift * labels[:, None]
        yield Case(f"100,000 rows, 10 Normal attributes, 3 classes, {name}", fit_and_predict(X, labels), within=5)


def report():
    tables = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in ("iris", "wine", "breast_cancer")}
    tables |= {name.partition(".")[0]: load(name) for name in FILES if FOLDER}
    print(
        "| Data | Determinacy | Accuracy when determinate | u65 | Naive Bayes where we abstain |\n|---|---|---|---|---|"
    )
    for name, (X, y) in tables.items():
        model = sb.NaiveCredalClassifier(classes=np.unique(y))
        sets = ten_folds(model, X, y)
        scores = sb.set_scores(y, sets, model.classes_)
        # With one vanishingly weak prior, the model is naive Bayes.
        precise = ten_folds(model.set_params(s=1e-6), X, y, "predict") == np.asarray(y)
        figures = [
            scores["determinacy"],
            scores["single_accuracy"],
            scores["u65"],
            precise[sets.sum(axis=1) > 1].mean(),
        ]
        print(f"| {name.replace('_', ' ')} | {' | '.join(f'{float(figure):.1%}' for figure in figures)} |", flush=True)
