"""Every finding that the table alone can raise."""

from functools import lru_cache

from holdout_core.assess.checks.leaks import leak_findings
from holdout_core.assess.checks.places import place_findings
from holdout_core.finding import Finding, worst_first
from holdout_core.sites.checked import Sites


@lru_cache(maxsize=4)
def data_findings(sites: Sites) -> list[Finding]:
    data = sites.data
    measured = [name for name in dict.fromkeys((data.target, *data.features, data.depth)) if name]
    return worst_first(
        [*sites.findings, *sites.table.findings(measured), *place_findings(sites), *leak_findings(sites)]
    )
