from holdout_core.workspace.identity import data_key, deployment_key, folds_key
from tests.builders import discs, line, planned

TABLE = line(0, 10.5, 20, v=[1.5, -2, 3], k=list("aba"))


def plan_of(table=TABLE, **settings):
    return planned(table, discs((0, 0, 1)), **{"target": "v", "task": "regression"} | settings)


def test_the_keys_never_change():
    """Stored locks are found by them: a new value would clear every user's record."""
    deployments = [None, {"among_sites": True}, {"distance_km": 20}, line(3, 4.5)]
    assert [
        data_key(plan_of().sites),
        data_key(plan_of(target="k", task=None).sites),
        folds_key(plan_of().headline),
        *(deployment_key(plan_of(deployment=deployment).deployment) for deployment in deployments),
    ] == [
        "997d421835a4a026f755a35f77204d71",
        "91d589733b71177088aac8b204221beb",
        "efce974ee1517bed9cf7f9733cc6c96c",
        "",
        "87d7be1c052d642ef1ffdb87540b2807",
        "bd463360dad58f7e1bedeb3fb82cf5a5",
        "f9cac15764c3a7dc192998da9c7f7b74",
    ]


def test_the_data_key_follows_places_and_targets_alone():
    key = data_key(plan_of().sites)
    assert data_key(plan_of(TABLE[::-1].assign(more=1, v=lambda t: t.v + 1e-12)).sites) == key
    assert data_key(plan_of(x="y", y="x", crs="m", site="k", task="classification").sites) == key
    assert data_key(plan_of(TABLE.assign(v=[-2, 1.5, 3])).sites) != key
    assert data_key(plan_of(TABLE.assign(y=[0, 0, 1])).sites) != key
