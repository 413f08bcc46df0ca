import numpy as np
import pandas as pd
import pytest

from holdout_core.checks import plan_findings
from tests.builders import levels, modelled, survey


def districts(seed, count=12, rows=10):
    """Rows with a `district`, its true `level`, and a noisy target."""
    random, table = np.random.RandomState(seed), survey(count * rows, 1, seed)
    table["district"] = np.arange(len(table)) % count
    table["level"] = random.normal(100, 15, count)[table.district]
    return table.assign(v=(table.level + 10 * table.a).round(2), rich=lambda table: table.v > 100)


def per_district(table, statistic="mean", column="v"):
    return table.groupby("district")[column].transform(statistic)


def z_scored(values):
    return (values - values.mean()) / values.std()


def found(table, code="leaked-feature", **settings):
    plan = modelled(table, features=["f"], designs={"d": {"kind": "groups", "folds": 2}}, **settings)
    return levels(plan_findings(plan), code)


LEAKS = {
    "copy": lambda t: t.v,
    "other units": lambda t: (t.v * 0.3048).round(1),
    "rounded": lambda t: t.v.round(),
    "rounded, then z-scored": lambda t: z_scored(t.v.round()),
    "logarithm": lambda t: np.log1p(t.v),
    "rank": lambda t: t.v.rank(ascending=False),
    "copy with gaps": lambda t: t.v.where(t.b > 0),
    "mean": per_district,
    "mean to whole numbers": lambda t: per_district(t).round(),
    "mean to halves": lambda t: (2 * per_district(t)).round() / 2,
    "mean turned over": lambda t: 5 - 3 * per_district(t),
    "mean z-scored, then rounded": lambda t: z_scored(per_district(t)).round(3),
    "mean rounded, then z-scored": lambda t: z_scored(per_district(t).round(1)),
    "mean logarithm": lambda t: per_district(t.assign(v=np.log(t.v))),
    "logarithm of the mean": lambda t: np.log(per_district(t)).round(4),
    "median": lambda t: per_district(t, "median").round(1),
}
HONEST = {
    "true level": lambda t: t.level,
    "true level, coarse": lambda t: t.level.round(-1),
    "grade": lambda t: (t.level / 20).round(),
    "grade z-scored": lambda t: z_scored((t.level / 10).round()),
    "district number": lambda t: t.district,
    "last year": lambda t: (t.v + t.b / 2).round(2),
    "three groups": lambda t: per_district(t.assign(district=t.district % 3)),
    "constant": lambda t: 1,
    "blank": lambda t: np.nan,
}


@pytest.mark.parametrize("name", [*LEAKS, *HONEST])
def test_a_leak_holds_and_an_honest_predictor_does_not(name):
    for seed in range(3):
        assert found(districts(seed).assign(f=(LEAKS | HONEST)[name])) == (["hold"] if name in LEAKS else [])


@pytest.mark.parametrize(
    ("feature", "leaks"),
    [
        (lambda t: per_district(t, column="rich").round(2), True),
        (lambda t: z_scored(per_district(t, column="rich")), True),
        (lambda t: t.rich.map({True: "high", False: "low"}), True),
        (lambda t: t.level, False),
        (lambda t: t.rich ^ (t.b > 1.5), False),
    ],
)
def test_classes(feature, leaks):
    assert found(districts(0, rows=20).assign(f=feature), target="rich") == (["hold"] if leaks else [])


@pytest.mark.parametrize("rows", [4, 7, 20])
def test_a_strong_predictor_on_few_rows_is_no_leak(rows):
    for seed in range(10):
        assert not found(survey(rows, 1, seed).assign(f=lambda t: (t.v + t.b / 5).round(1)))


def test_the_target_among_the_features_holds():
    assert levels(plan_findings(modelled(features=["a", "V"])), "leaked-feature") == ["hold"]


@pytest.mark.parametrize("declared", [True, False])
def test_declared_preprocessing_holds(declared):
    assert found(survey().assign(f=1), "leaked-preprocessing", preprocessed=declared) == ["hold"] * declared


@pytest.mark.parametrize(
    ("prepare", "sign"),
    [
        (z_scored, True),
        (lambda a: (a - a.min()) / np.ptp(a), True),
        (lambda a: pd.concat([a[:50], a[50:] * 0 + a[:50].mean()]), True),
        (lambda a: a, False),
        (lambda a: a.clip(0, 1), False),
    ],
)
def test_signs_of_preparation_over_all_rows(prepare, sign):
    assert found(survey().assign(f=lambda t: prepare(t.a)), "prescaled-feature") == ["warn"] * sign


UNITS = [(1e-12, 0), (3.7e-5, 0), (1e15, 0), (1, 1e9)]


@pytest.mark.parametrize(("scale", "offset"), UNITS)
@pytest.mark.parametrize("column", ["f", "v"])
def test_no_verdict_depends_on_units(column, scale, offset):
    features = LEAKS | HONEST | {"noise": lambda t: t.b, "strong": lambda t: t.a}
    for name, feature in features.items():
        # The logarithm of a shifted target is another quantity.
        if offset and column == "v" and "logarithm" in name:
            continue
        table = districts(0).assign(f=feature)
        table[column] = table[column] * scale + offset
        assert found(table) == (["hold"] if name in LEAKS else []), name


@pytest.mark.parametrize(("scale", "offset"), UNITS)
def test_gaps_filled_with_the_mean_are_told_from_a_middle_grade_in_any_units(scale, offset):
    grades = pd.Series(np.arange(110) % 11)
    filled = grades.where(grades.index > 6).pipe(lambda some: some.fillna(some.mean()))
    for values, sign in ((grades, []), (filled, ["warn"])):
        assert found(survey(110, 1).assign(f=values * scale + offset), "prescaled-feature") == sign
