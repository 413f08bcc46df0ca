"""The baseline: python plain_script.py STUDY FOLDS_CSV tree|fold SCORES_CSV

What a good analyst would write, given the folds: scikit-learn's 500-tree forest on all cores.
"""

import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

study, folds_csv, parallel_by, scores_csv = sys.argv[1:]
data = tomllib.loads(Path(study).read_text())["data"]
table = pd.read_csv(Path(study).parent / data["path"])
x, y = table[data["features"]].to_numpy(float), table[data["target"]].to_numpy(float)
two_classes = len(np.unique(y)) == 2


def squared_errors(train: np.ndarray, test: np.ndarray) -> np.ndarray:
    settings = {"n_estimators": 500, "random_state": 0, "n_jobs": -1 if parallel_by == "tree" else 1}
    forest = (
        RandomForestClassifier(**settings) if two_classes else RandomForestRegressor(max_features=1 / 3, **settings)
    )
    model = make_pipeline(SimpleImputer(strategy="median"), forest).fit(x[train], y[train])
    return ((model.predict_proba(x[test])[:, 1] if two_classes else model.predict(x[test])) - y[test]) ** 2


folds = pd.read_csv(folds_csv, usecols=["design", "buffer_km", "fold", "row", "role"], dtype={"fold": str})
parts = [
    (key[:2], *(fold["row"][fold["role"] == role].to_numpy() for role in ("train", "test")))
    for key, fold in folds.groupby(["design", "buffer_km", "fold"], sort=False)
]
errors = Parallel(-1 if parallel_by == "fold" else 1)(delayed(squared_errors)(*part[1:]) for part in parts)
pooled = pd.concat(
    pd.DataFrame({"design": key[0], "buffer_km": key[1], "row": test, "loss": loss})
    for (key, _, test), loss in zip(parts, errors, strict=True)
)
loss = pooled.groupby(["design", "buffer_km", "row"])["loss"].mean().groupby(["design", "buffer_km"]).mean()
(loss if two_classes else np.sqrt(loss)).rename("plain").to_csv(scores_csv)
