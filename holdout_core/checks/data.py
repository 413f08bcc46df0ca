"""What was noticed while the table was read."""

from collections.abc import Iterator

from holdout_core.basics.finding import Finding, Level
from holdout_core.checks.check import Check, Flaw, check
from holdout_core.sites.checked import Sites
from holdout_core.sites.features import Features
from holdout_core.sites.guess import unreadable_measures

_MOST_UNREADABLE = 5


def _from_reading(code: str, level: Level, title: str) -> Check:
    def noticed(sites: Sites, features: Features) -> list[Finding]:
        measured = filter(None, dict.fromkeys((sites.data.target, *features.names, sites.data.depth)))
        return [finding for finding in (*sites.findings, *sites.table.findings(measured)) if finding.code == code]

    return Check(code, level, title, "data", noticed)


unused_rows = _from_reading("unused-rows", "note", "Every row can be used")
unmatched_sites = _from_reading("unmatched-site", "note", "Every site ID has its location")
off_raster = _from_reading("off-raster", "warn", "The raster has data at every site")
outside_crs = _from_reading("coordinate-quality", "warn", "The coordinates fit their CRS")
below_detection = _from_reading("below-detection", "note", "No cell is below a detection limit")
encoding = _from_reading("encoding", "note", "The encoding of the text is known")
letter_case = _from_reading("letter-case", "note", "Each label is spelt one way")
no_data_codes = _from_reading("no-data-code", "note", "No cell holds a code for no data")


@check("unreadable-column", "note", "No column of numbers is left out for a fault in its cells", "data")
def unreadable_columns(sites: Sites, features: Features) -> Iterator[Flaw]:
    data = sites.data
    in_use = {data.x, data.y, data.target, data.site, data.time, *features.names}
    for fault in unreadable_measures(sites.table, in_use)[:_MOST_UNREADABLE]:
        yield Flaw(
            f"A column of numbers cannot be a feature yet. {fault}", "Then add it to the features if it should count."
        )
