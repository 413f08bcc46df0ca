import pandas as pd
import pytest

from holdout_core.basics.errors import HoldoutError
from holdout_core.designs.given import Given
from holdout_core.reading import table_from_frame
from holdout_core.run import plan_study
from holdout_core.settings import Data
from holdout_core.sites.checked import check_sites
from holdout_core.study import Study
from holdout_core.workspace import locks
from holdout_core.workspace.home import Workspace

DATA = Data(x="x", y="y", crs="km")
FLAGS = [[True, True, False], [1, 1, 0], ["TRUE", "true", "FALSE"], ["yes", "yes", "no"]]


def planned(folder, part, **keys):
    sites = check_sites(table_from_frame(pd.DataFrame({"x": [0, 1, 2], "y": 0, "part": part})), DATA)
    return plan_study(Study(data=DATA, designs={"mine": Given(column="part", **keys)}), Workspace(folder), sites)


def train_and_test(plan):
    return [(fold.train.tolist(), fold.test.tolist()) for fold in plan.headline.folds]


@pytest.mark.parametrize("part", FLAGS)
def test_true_and_false_do_not_say_which_rows_train(tmp_path, part):
    with pytest.raises(HoldoutError, match="does not say which rows train"):
        planned(tmp_path, part)
    assert train_and_test(planned(tmp_path, part, train=True)) == [([0, 1], [2])]
    assert train_and_test(planned(tmp_path, part, train=0)) == [([2], [0, 1])]
    assert sorted(train_and_test(planned(tmp_path, part, train="each"))) == [([0, 1], [2]), ([2], [0, 1])]


def test_any_value_can_train(tmp_path):
    assert train_and_test(planned(tmp_path, ["cal", "val", "cal"], train="Cal")) == [([0, 2], [1])]
    with pytest.raises(HoldoutError, match='Choose which of "cal" and "val" trains'):
        planned(tmp_path, ["cal", "val", "cal"], train="fit")


def test_the_question_is_offered_only_where_it_is_open(tmp_path):
    design = Given(column="part")
    _, question = design.controls(planned(tmp_path, [1, 1, 0], train=1).sites)
    assert (question.key, list(question.options)) == ("train", ["0", "1", "each"])
    assert [each.key for each in design.controls(planned(tmp_path, ["train", "test", "test"]).sites)] == ["column"]


def test_a_lock_that_names_no_training_value_keeps_its_folds_until_it_is_unlocked(tmp_path):
    workspace, two_folds = Workspace(tmp_path), planned(tmp_path, FLAGS[0], train="each")
    old = locks.take(workspace, two_folds).model_copy(update={"designs": {"mine": Given(column="part")}})
    locks.save(workspace, old)
    reopened = planned(tmp_path, FLAGS[0])
    assert train_and_test(reopened) == train_and_test(two_folds)
    assert locks.take(workspace, reopened, old.id).id == old.id
    locks.unlock(workspace, old.data_key, old.id)
    with pytest.raises(HoldoutError, match="does not say which rows train"):
        planned(tmp_path, FLAGS[0])
