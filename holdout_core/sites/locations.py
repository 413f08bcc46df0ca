"""Joining a second table of site locations on the site ID, and the IDs that find no match."""

import numpy as np
import pandas as pd

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.finding import Finding
from holdout_core.basics.wording import count, listed
from holdout_core.reading import Table
from holdout_core.reading.joined import JoinedTable
from holdout_core.settings import Data

_COLUMNS_TRIED = 40


def join_locations(rows: Table, locations: Table, data: Data) -> JoinedTable:
    if not data.site:
        raise HoldoutError("The table of locations is joined on the site ID, and none is chosen. Choose its column.")
    location_site = data.locations.site if data.locations else None
    joined = JoinedTable(rows, data.site, locations, location_site or data.site)
    if (joined.location_of_row < 0).all():
        unplaced, unused = _unmatched(joined)
        raise HoldoutError(
            f'No site ID in "{joined.site}" ({_quoted(unplaced)}) is in "{joined.location_site}" of the table of '
            f"locations ({_quoted(unused)}). {_near_miss(unplaced, unused)}Choose columns that hold the same IDs."
        )
    return joined


def guess_site_columns(rows: Table, locations: Table) -> tuple[str, str]:
    """The column of each table that holds the site ID: the pair with most of their values in common."""
    theirs = _distinct_ids(locations)
    # A few sites may be listed twice.
    theirs = {name: ids for name, ids in theirs.items() if len(ids) > len(locations) / 2}
    ranked = []
    for own, own_ids in _distinct_ids(rows).items():
        for other, other_ids in theirs.items():
            shared = len(own_ids & other_ids)
            same_name = own.casefold() == other.casefold()
            if shared > len(own_ids) / 2 or (shared and same_name):
                ranked.append((same_name, shared / len(own_ids | other_ids), own, other))
    if not ranked:
        raise HoldoutError(
            "The two tables share no column of site IDs. The table of locations needs one row for each site, "
            "with its ID written as in the first table."
        )
    return max(ranked, key=lambda entry: entry[:2])[2:]


def unmatched_findings(table: Table) -> list[Finding]:
    if not isinstance(table, JoinedTable):
        return []
    unplaced, unused = _unmatched(table)
    findings = []
    if len(unplaced):
        lost_rows = table.ids(table.site).isin(unplaced).sum()
        message = (
            f"The table of locations lacks {count(len(unplaced), 'site ID')}, of {count(lost_rows, 'row')}: "
            f"{_quoted(unplaced)}."
        )
        remedy = f"{_near_miss(unplaced, unused)}Add those sites to it, or correct the IDs."
        findings.append(Finding("unmatched-site", "warn", message, remedy))
    if len(unused):
        message = f"The table of locations has {count(len(unused), 'site')} with no rows: {_quoted(unused)}."
        findings.append(Finding("unmatched-site", "note", message, "If they should have rows, correct the IDs."))
    return findings


def _distinct_ids(table: Table) -> dict[str, set[str]]:
    distinct = {name: table.ids(name).dropna().drop_duplicates() for name in table.names[:_COLUMNS_TRIED]}
    return {name: set(ids) for name, ids in distinct.items() if not ids.str.fullmatch(r"-?\d*[.,]\d+").any()}


def _unmatched(table: JoinedTable) -> tuple[pd.Series, pd.Series]:
    """The IDs that only the rows have, and those that only the locations have."""
    own = table.ids(table.site).dropna().drop_duplicates()
    theirs = table.locations.ids(table.location_site).dropna().drop_duplicates()
    return own[~own.isin(theirs)], theirs[~theirs.isin(own)]


def _near_miss(unplaced: pd.Series, unused: pd.Series) -> str:
    """A sentence on two IDs that differ only in letter case, punctuation or zeros, if there are any."""

    def loosely(ids: pd.Series) -> pd.Series:
        return ids.str.lower().str.replace(r"\.0$|[ _-]", "", regex=True).str.replace(r"(^|\D)0+", r"\1", regex=True)

    own, theirs = loosely(unplaced), loosely(unused)
    alike = np.flatnonzero(own.isin(theirs))
    if not len(alike):
        return ""
    other = unused[theirs == own.iloc[alike[0]]].iloc[0]
    return f'IDs must be written alike, and "{unplaced.iloc[alike[0]]}" is not "{other}". '


def _quoted(ids: pd.Series) -> str:
    return listed((f'"{each}"' for each in ids), most=3) or "all blank"
