"""Short programs that use an exported fold file."""

import json

import pandas as pd

from holdout_core.designs.fold import Split
from holdout_core.export.tables import as_text


def _quoted(split: Split) -> tuple[str, str]:
    """The table's file name and the design's name, as string literals that both languages read."""
    path = split.sites.data.path
    design = as_text(pd.Series([split.design]))[0]
    return json.dumps(path.name if path else "sites.csv", ensure_ascii=False), json.dumps(design, ensure_ascii=False)


def python_snippet(split: Split) -> str:
    table, design = _quoted(split)
    return f"""\
import pandas as pd

sites = pd.read_csv({table})  # `row` counts its data rows from 0
folds = pd.read_csv("folds.csv", dtype={{"design": str, "fold": str}}, keep_default_na=False)
folds = folds[(folds.design == {design}) & (folds.buffer_km == {split.buffer_km!r})]

cv = [
    (fold.row[fold.role == "train"].to_numpy(), fold.row[fold.role == "test"].to_numpy())
    for _, fold in folds.groupby(["repeat", "fold"], sort=False)
    if {{"train", "test"}} <= set(fold.role)
]
# sklearn.model_selection.cross_validate(model, X, y, cv=cv)
"""


def r_snippet(split: Split) -> str:
    table, design = _quoted(split)
    return f"""\
sites <- read.csv({table})
folds <- read.csv("folds.csv", na.strings = "", check.names = FALSE)
folds <- folds[folds$design == {design} & folds$buffer_km == {split.buffer_km!r}, ]

# `row` counts from 0, and R from 1.
by_fold <- split(folds, list(folds[["repeat"]], folds$fold), drop = TRUE)
by_fold <- Filter(function(f) all(c("train", "test") %in% f$role), by_fold)
train <- lapply(by_fold, function(f) f$row[f$role == "train"] + 1L)
test <- lapply(by_fold, function(f) f$row[f$role == "test"] + 1L)
# caret::trainControl(index = train, indexOut = test)
"""
