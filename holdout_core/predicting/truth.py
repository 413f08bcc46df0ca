"""The true values at the planned rows, where a study gives them."""

import numpy as np
import pandas as pd

from holdout_core.basics.arrays import Floats
from holdout_core.basics.errors import HoldoutError
from holdout_core.sites.checked import Sites, categories
from holdout_core.sites.features import Features
from holdout_core.sites.metric import as_predicted, squared_loss
from holdout_core.study.plan import Plan


def true_values(plan: Plan, planned: Features | None) -> Floats | None:
    """The target at the planned rows, NaN where it is blank, if the study names its column."""
    column, deployment = plan.study.deployment and plan.study.deployment.truth, plan.deployment
    if not column:
        return None
    if planned is None or deployment is None or deployment.table is None:
        raise HoldoutError("deployment.truth needs a table of planned sites with every feature. Add them.")
    if plan.sites.classes:
        codes = pd.Index(plan.sites.classes).get_indexer(categories(deployment.table, column))
        true = np.where(codes < 0, np.nan, codes)[deployment.rows]
    else:
        true = deployment.table.numbers(column)[deployment.rows]
    if np.isnan(true).all():
        raise HoldoutError(f'The deployment column "{column}" holds no values of the target.')
    return true


def true_error(sites: Sites, predicted: Floats, true: Floats) -> float:
    known = np.isfinite(true)
    loss = squared_loss(predicted[known], as_predicted(true[known], len(sites.classes)))
    return float(sites.metric.of(loss.mean()))
