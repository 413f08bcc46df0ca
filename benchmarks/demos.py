"""Does each simulated demo show its cause on other seeds too? python -m benchmarks.demos [FIRST_SEED] [SEEDS]"""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from holdout_core.demos import DEMOS, simulate
from holdout_core.designs.groups import Groups
from holdout_core.result import Result
from holdout_core.run import plan_study, run_plan
from holdout_core.scoring.evaluation import rise_range
from holdout_core.settings import changed
from holdout_core.study import Study, read_study, with_paths
from holdout_core.workspace.home import Workspace


def simulated_again(name: str, seed: int, folder: Path) -> Study:
    """A demo's study, on tables that are drawn with another seed and written to the folder."""
    for path, table in simulate.tables(seed).items():
        table.to_csv(folder / path.name, index=False)
    return with_paths(read_study(DEMOS[name].study), lambda path: folder / path.name)


def result_of(study: Study, folder: Path) -> Result:
    workspace = Workspace(folder / "workspace")
    *_, last = run_plan(plan_study(study, workspace), workspace)
    assert last.result
    return last.result


def steps(result: Result) -> dict[str, float]:
    """The RMSE on the headline's test rows at each step, and the buffer's rise with its paired 90% range."""
    headline, splits = result.plan.headline, result.plan.splits
    unbuffered = [split for split in splits if split.buffer_km == 0]
    regions = next(split for split in unbuffered if split.design == headline.design)
    sites = next(split for split in unbuffered if split.kind.kind == "groups")
    tested, score = result.tested[headline], result.score()
    low, high = rise_range(tested, result.tested[regions])
    return {
        "rows": score.random.error,
        "sites": result.tested[sites].row_loss[tested.rows].mean() ** 0.5,
        "regions": result.score(regions).error,
        "buffer": score.error,
        "no_skill": score.baseline.error,
        "rise": score.error / result.score(regions).error - 1,
        "rise_low": low,
        "rise_high": high,
    }


def measured(name: str, seed: int) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch:
        study = simulated_again(name, seed, Path(scratch))
        if not any(isinstance(design, Groups) for design in study.designs.values()):
            study = changed(study, designs=study.designs | {"sites": Groups(folds=5, buffers_km=(0,))})
        result = result_of(study, Path(scratch))
        about = {"seed": seed, "headline": result.plan.headline.label, "verdict": result.verdict}
        return about | steps(result) | {"true": result.true_error}


def main(first_seed: int = 100, seeds: int = 10) -> None:
    for name in ("branches", "boreholes"):
        table = pd.DataFrame(measured(name, seed) for seed in range(first_seed, first_seed + seeds))
        print(name, table.round(2).to_string(index=False), sep="\n", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
