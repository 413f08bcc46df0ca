"""Making an uploaded raster the deployment of a stored study."""

from pathlib import Path

from holdout_core.settings import DeploymentSettings, changed
from holdout_core.settings.sections import RASTER_SUFFIXES
from holdout_core.sites.checked import open_data, open_sites
from holdout_core.sites.deployment import place_deployment, raster_in
from holdout_core.study import Study
from holdout_core.workspace import studies
from holdout_core.workspace.studies import Stored


def is_raster_file(name: str) -> bool:
    return name.lower().endswith(RASTER_SUFFIXES)


def attach_raster(stored: Stored, name: str, content: bytes) -> Stored:
    """A GeoTIFF that cannot be used is refused, and changes nothing."""
    return studies.revise_with_file(stored, name, content, with_raster)


def with_raster(study: Study, path: Path) -> Study:
    """The bands that the table lacks join the features, if the raster covers any site."""
    deployment = DeploymentSettings(path=path)
    sites = open_sites(study.data, raster_in(deployment))
    place_deployment(deployment, sites)
    own = open_data(study.data)
    bands = [name for name in sites.table.names if not own.has(name)]
    features = [*filter(sites.table.has, study.data.features), *bands]
    return changed(study, deployment=deployment, data=changed(study.data, features=features))


def with_other_deployment(study: Study, deployment: DeploymentSettings | None) -> Study:
    """Any other deployment, or none. Features that were read from an earlier raster go with it."""
    if not (study.deployment and study.deployment.is_raster):
        return changed(study, deployment=deployment)
    features = list(filter(open_data(study.data).has, study.data.features))
    return changed(study, deployment=deployment, data=changed(study.data, features=features))
