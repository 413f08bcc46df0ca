"""Whether the sites are a fair sample of the ground where the model will be used."""

from collections.abc import Iterator

import numpy as np

from holdout_core.basics.wording import number
from holdout_core.checks.check import Flaw, check
from holdout_core.predicting.representation import site_shares
from holdout_core.study.plan import Plan

# The two means must differ by this share of the sites' standard deviation, and by more than chance would give.
_LEAST_DEVIATIONS = 0.25
_LEAST_STANDARD_ERRORS = 3


@check("uneven-sampling", "warn", "The sites do not over-represent high or low values for any deployment", "plan")
def uneven_sampling(plan: Plan) -> Iterator[Flaw]:
    sites = plan.sites
    if plan.deployment is None or not sites.data.target:
        return
    # A column for the target, or one for each class.
    columns = sites.observed(sites.rows).T
    values = np.array([np.bincount(sites.site[sites.rows], each) / sites.rows_per_site for each in columns])
    shares = site_shares(sites, plan.deployment)
    plain, weighted = values.mean(axis=1), values @ shares
    # In standard deviations: how far these weights would move the mean if the values were shuffled among the sites.
    chance = np.linalg.norm(shares - 1 / len(shares))
    least = max(_LEAST_DEVIATIONS, _LEAST_STANDARD_ERRORS * chance) * values.std(axis=1)
    uneven = (np.abs(plain - weighted) > least) & ~np.isclose(plain, weighted, atol=0)
    if not uneven.any():
        return

    at = np.where(uneven, plain - weighted, -np.inf).argmax()
    weighing = "when each is weighed by the share of the deployment that is nearest to it"
    if sites.classes:
        side = "over" if plain[at] > weighted[at] else "under"
        message = (
            f'The sites {side}-represent "{sites.classes[at]}". It makes up {plain[at]:.0%} of them, and '
            f"{weighted[at]:.0%} {weighing}."
        )
    else:
        side = "high" if plain[at] > weighted[at] else "low"
        message = (
            f'The sites over-represent {side} values of "{sites.data.target}". Their mean is {number(plain[at])}, '
            f"and {number(weighted[at])} {weighing}."
        )
    yield Flaw(
        message,
        "Predictions may lean the same way. Go by the expected error, not by a holdout's score, and add sites where "
        "they are sparse.",
    )
