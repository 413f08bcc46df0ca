"""What a lock fixes beside its headline, in one line."""

from holdout_core.study.plan import Plan


def lock_terms(plan: Plan) -> str:
    """The widths of the headline's design, the test date and the deployment."""
    headline, test_from = plan.headline, plan.study.holdout.test_from
    widths = ", ".join(f"{split.buffer_km:g}" for split in plan.widths_of(headline.design))
    terms = [
        f"Widths {widths} km" if headline.kind.takes_widths else "No widths to set",
        f"Test from {test_from}" if test_from else "No test date",
        f"Used {plan.deployment.words}" if plan.deployment else "No deployment",
    ]
    return " · ".join(terms)
