"""Sites -> folds. One file per kind of design, one buffer step for all, and advice that sees no score."""

from typing import TYPE_CHECKING

from holdout_core.designs.blocks import Blocks
from holdout_core.designs.clusters import Clusters
from holdout_core.designs.design import Design, Offer
from holdout_core.designs.discs import Discs
from holdout_core.designs.given import Given
from holdout_core.designs.groups import Groups
from holdout_core.designs.leave_one_out import LeaveOneOut
from holdout_core.designs.matched import Matched
from holdout_core.designs.polygons import Polygons
from holdout_core.designs.random import Random
from holdout_core.settings.section import one_kind_of

# In the order in which the dashboard offers them.
DESIGNS: tuple[type[Design], ...] = (Discs, Polygons, Groups, Clusters, Blocks, LeaveOneOut, Matched, Given, Random)
if TYPE_CHECKING:
    AnyDesign = Design
else:
    AnyDesign = one_kind_of(DESIGNS)


def offers() -> dict[str, Offer]:
    """Every design that can be added, by the question that it answers."""
    return {offer.question: offer for kind in DESIGNS for offer in kind.offers()}
