"""Public data sets from the UCI repository, read from the folder that SYMBELIEF_DATA names."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = os.environ.get("SYMBELIEF_DATA")
FILES = ["mammographic.csv", "vote.arff", "soybean.arff", "credit-g.arff"]


def load(name):
    """The attributes and the labels."""
    path, options = Path(FOLDER, name), {"header": None, "na_values": "?"}
    if name.endswith(".arff"):
        start = [line.strip().lower() for line in path.read_text().splitlines()].index("@data") + 1
        options |= {"skiprows": start, "comment": "%", "quotechar": "'", "skipinitialspace": True}
        options |= {"dtype": str} if name == "soybean.arff" else {}
    table = pd.read_csv(path, **options)
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    return X.astype(dict.fromkeys([0, 2, 3, 4], "category")) if name == "mammographic.csv" else X, y


def ten_folds(model, X, y, method="predict_set"):
    """Predictions for every row by a model fitted on the other folds. Row i is in fold i mod 10."""
    fold, X, y = np.arange(len(y)) % 10, pd.DataFrame(X), np.asarray(y)
    parts = [getattr(model.fit(X[fold != k], y[fold != k]), method)(X[fold == k]) for k in range(10)]
    return np.concatenate(parts)[np.argsort(np.argsort(fold, kind="stable"))]
