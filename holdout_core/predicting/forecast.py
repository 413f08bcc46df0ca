"""All that is said of one deployment: a prediction for each planned row, and the error to expect."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from holdout_core.predicting.expected import Expected, expected_error
from holdout_core.predicting.predictor import Planned, Predictor
from holdout_core.sites.checked import Sites
from holdout_core.sites.deployment import Deployment


@dataclass(frozen=True, eq=False, repr=False)
class Forecast:
    """The chosen model at one deployment.

    Attributes
    ----------
    table : DataFrame
        A line for each planned row, as in deployment_predictions.csv. Empty if they lack a feature.
        For a raster, a line for each cell of an even sample.
    expected : Expected or None
        The `error`, `mae` and `bias` to expect there. None if no holdout resembles the deployment.
    out_of_reach : str
        Says so, in that case.
    lacking : list of str
        The features that the deployment does not give.

    Examples
    --------
    >>> from holdout_core import plan_folds, predict
    >>> sites = pd.DataFrame({"x": range(30), "y": 0, "size": [1, 2, 3] * 10, "sales": [10, 20, 30] * 10})
    >>> plan = plan_folds(sites, x="x", y="y", crs="km", target="sales", features=["size"], trees=5)
    >>> predict(plan, pd.DataFrame({"x": [4.5, 9.5], "y": 1, "size": [3, 1]}))
    Forecast(at 2 planned sites)
    """

    predictor: Predictor
    planned: Planned | None  # for `deployment.rows`, if they have every feature

    def __repr__(self) -> str:
        return f"Forecast({self.deployment.words})"

    @property
    def sites(self) -> Sites:
        return self.predictor.final.sites

    @property
    def deployment(self) -> Deployment:
        return self.predictor.calibration.deployment

    @property
    def out_of_reach(self) -> str:
        return self.predictor.calibration.out_of_reach

    @property
    def lacking(self) -> list[str]:
        return [name for name in self.predictor.final.problem.features.names if not self.deployment.has(name)]

    @cached_property
    def expected(self) -> Expected | None:
        if self.out_of_reach:
            return None
        return expected_error(self.predictor.calibration, self.planned.spread if self.planned else None)

    @cached_property
    def table(self) -> pd.DataFrame:
        planned, deployment, sites = self.planned, self.deployment, self.sites
        if planned is None or deployment.table is None:
            return pd.DataFrame(columns=["row", "site", "x", "y", "predicted"])
        if sites.classes:
            columns = {"predicted": np.array(sites.classes, object)[planned.predicted.argmax(axis=1)]}
            columns |= {f"p_{name}": planned.predicted[:, each] for each, name in enumerate(sites.classes)}
        else:
            columns = {"predicted": planned.predicted[:, 0], "low": planned.low, "high": planned.high}
        found = pd.DataFrame(columns, deployment.rows).assign(
            distance_km=planned.distances_km,
            dissimilarity=planned.applicability.dissimilarity,
            applicable=pd.array(~planned.applicability.outside, "boolean"),
        )
        named = sites.data.site and deployment.table.has(sites.data.site)
        x, y = deployment.coordinates.values()
        site = deployment.table.ids(str(sites.data.site)).array if named else None
        # A row with no usable coordinates keeps its line, with no prediction.
        return pd.DataFrame({"row": np.arange(len(x)), "site": site, "x": x, "y": y}).join(found)
