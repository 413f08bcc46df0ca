"""What is fitted in each fold: a file per kind behind `Model`, and the preprocessing that they share."""

from typing import TYPE_CHECKING

from holdout_core.models.average import Average
from holdout_core.models.boosting import Boosting
from holdout_core.models.forest import Forest
from holdout_core.models.given import GivenPredictions
from holdout_core.models.kriging import Kriging
from holdout_core.models.linear import Linear
from holdout_core.models.model import Model
from holdout_core.models.neighbours import Neighbours
from holdout_core.settings.section import one_kind_of

# In the order in which the dashboard offers them.
MODELS: tuple[type[Model], ...] = (Forest, Boosting, Linear, Neighbours, Kriging, Average, GivenPredictions)
if TYPE_CHECKING:
    AnyModel = Model
else:
    AnyModel = one_kind_of(MODELS)
