"""Adding a table of site locations to a stored study, or taking it away."""

from pathlib import Path

from holdout_core.settings import Locations, changed
from holdout_core.settings.read_options import ReadOptions
from holdout_core.sites.checked import open_data
from holdout_core.study import Study
from holdout_core.study.starter import guessed_again
from holdout_core.workspace import studies
from holdout_core.workspace.studies import Stored

_DEFAULTS = ReadOptions()


def set_locations(stored: Stored, upload: tuple[str, bytes] | None, read: ReadOptions = _DEFAULTS) -> Stored:
    """Join an uploaded file (its name and content) on the site ID, or with None remove it, and guess the roles again.

    The target stays if its column does. A file that cannot be joined is refused, and changes nothing.
    """
    if upload is None:
        return studies.revise(stored, lambda study: _with_locations(study, None))

    def with_file(study: Study, path: Path) -> Study:
        return _with_locations(study, Locations(path=path, read=read))

    return studies.revise_with_file(stored, *upload, with_file)


def _with_locations(study: Study, locations: Locations | None) -> Study:
    data = guessed_again(changed(study.data, locations=locations))
    averaged = tuple(filter(open_data(data).has, study.model.regional_average))
    return changed(study, data=data, model=changed(study.model, regional_average=averaged))
