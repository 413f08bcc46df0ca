"""The one cache of the dashboard: the studies in use, with all that has been worked out from them."""

import threading
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from holdout_core.basics.errors import HoldoutError
from holdout_core.basics.kept import kept
from holdout_core.cost import cost_of
from holdout_core.dashboard.jobs import Job, Jobs
from holdout_core.reading import Table
from holdout_core.run import Step, plan_study, run_plan
from holdout_core.settings import Data, DeploymentSettings, changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.checked import Sites, check_sites, open_data, open_table
from holdout_core.sites.deployment import Deployment, place_deployment, raster_in
from holdout_core.study import Study
from holdout_core.study.plan import Plan
from holdout_core.workspace import locks
from holdout_core.workspace.home import Workspace
from holdout_core.workspace.identity import data_key
from holdout_core.workspace.studies import Stored

MOST_BYTES = 600 * 2**20
# Drawing a preview takes about a second of the same cores, which is not worth it for a shorter run.
PREVIEW_SECONDS = 5
# Roughly what a cell takes as text, as a number and as a feature; and a row in its folds and predictions.
_CELL_BYTES, _ROW_BYTES, _STUDY_BYTES = 40, 1000, 10 * 2**20


class OpenStudy:
    """A stored study's files never change, since each is named by its content, so what is read from them is kept."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self.bytes = workspace, _STUDY_BYTES
        self._latest: tuple[object, Plan] | None = None
        # The stored study's, if it is a raster. Its bands join the table.
        self.raster: DeploymentSettings | None = None

    def table(self, data: Data) -> Table:
        """With its locations; or without while they cannot be joined, so that the site ID can be chosen.

        Likewise with the raster's bands, once the coordinates are chosen.
        """
        with suppress(HoldoutError):
            return self._with_bands(data, self.raster)
        try:
            return self._joined(data)
        except HoldoutError:
            if data.locations is None:
                raise
            return self._table(data.path, data.read)

    def sites(self, data: Data) -> Sites:
        """The same sites, and so the same folds, whatever the features."""
        return self._sites(_without_features(data), self.raster)

    def deployment(self, study: Study) -> Deployment | None:
        return self._deployment(study.deployment, self._sites_of(study))

    def plan(self, study: Study) -> Plan:
        sites = self._sites_of(study)
        # What a study leaves out comes from the latest lock.
        key = study.model_dump_json(exclude_unset=True), len(locks.history(self._workspace, data_key(sites)))
        latest = self._latest
        if latest is None or latest[0] != key:
            latest = self._latest = key, plan_study(study, self._workspace, sites, self.deployment(study))
        return latest[1]

    @kept()
    def _table(self, path: Path | None, read: ReadOptions) -> Table:
        table = open_table(path, read)
        self.bytes = _STUDY_BYTES + len(table) * (_ROW_BYTES + _CELL_BYTES * len(table.names))
        return table

    def _joined(self, data: Data) -> Table:
        return self._join(_files_of(data))

    @kept()
    def _join(self, files: Data) -> Table:
        return open_data(files, self._table(files.path, files.read))

    def _with_bands(self, data: Data, raster: DeploymentSettings | None) -> Table:
        if raster is None:
            return self._joined(data)
        return self._read_bands(changed(_files_of(data), x=data.x, y=data.y, crs=data.crs), raster)

    @kept()
    def _read_bands(self, placed: Data, raster: DeploymentSettings) -> Table:
        return open_data(placed, self._table(placed.path, placed.read), raster=raster_in(raster))

    def _sites_of(self, study: Study) -> Sites:
        return self._sites(_without_features(study.data), _raster_of(study))

    @kept()
    def _sites(self, data: Data, raster: DeploymentSettings | None) -> Sites:
        return check_sites(self._with_bands(data, raster), data)

    @kept()
    def _deployment(self, settings: DeploymentSettings | None, sites: Sites) -> Deployment | None:
        return place_deployment(settings, sites)


def _files_of(data: Data) -> Data:
    return Data(path=data.path, read=data.read, site=data.site, locations=data.locations)


def _without_features(data: Data) -> Data:
    return data.model_copy(update={"features": ()})


def _raster_of(study: Study) -> DeploymentSettings | None:
    return study.deployment if study.deployment and study.deployment.is_raster else None


class OpenStudies:
    """Past a size, the studies that were used longest ago are closed. They open again from their files."""

    def __init__(self) -> None:
        self.jobs = Jobs()
        self._open: dict[tuple[Workspace, str], OpenStudy] = {}
        self._guard = threading.RLock()

    def open(self, stored: Stored) -> OpenStudy:
        key = stored.workspace, stored.id
        with self._guard:
            opened = self._open[key] = self._open.pop(key, OpenStudy(stored.workspace))
            opened.raster = _raster_of(stored.study)
            for old in list(self._open)[:-1]:
                if sum(each.bytes for each in self._open.values()) > MOST_BYTES and not self.jobs.is_running(*old):
                    self.close(*old)
        return opened

    def job(self, stored: Stored) -> Job:
        """The study's run, started if there is none."""
        opened, settings = self.open(stored), (stored.lock_id, stored.study.model_dump_json())

        def run() -> Generator[Step, None, None]:
            plan = opened.plan(stored.study)
            return run_plan(plan, stored.workspace, stored.lock_id, previews=cost_of(plan).seconds > PREVIEW_SECONDS)

        return self.jobs.ensure(stored.workspace, stored.id, settings, run)

    def close(self, workspace: Workspace, study_id: str) -> None:
        self.jobs.forget(workspace, study_id)
        with self._guard:
            self._open.pop((workspace, study_id), None)
        pa.default_memory_pool().release_unused()
