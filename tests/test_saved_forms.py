"""However one sample is saved, it gives the folds and scores of the clean CSV."""

from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import shapely
from pyogrio import raw

from tests.builders import ROWS, discs, evaluated, survey


def sample():
    table = survey(15)
    return pd.DataFrame(
        {
            "id": "Süd " + table.id,
            "x": (table.x * 0.6).round() / 100 - 3,
            "y": (table.y * 0.6).round() / 100 + 50,
            "a": table.a.round(2).mask(table.index == 4),
            "b": table.b.abs().round(2).mask(table.index == 6, 0.25),
            "day": pd.to_datetime(["2023-03-25", "2024-04-02"] * 15),
            "v": (table.v * 1000).round() + 0.5,
        }
    )


def text(change=lambda table: table, before="", after="", encoding="utf-8", **options):
    def save(table, path):
        path.write_bytes((before + change(table).to_csv(index=False, **options) + after).encode(encoding))

    return save


def cells(**writers):
    return text(lambda t: t.assign(**{name: t[name].map(write) for name, write in writers.items()}))


def minutes(degrees, sides):
    whole, part = divmod(round(abs(degrees) * 60, 6), 60)
    return f"{whole:.0f}°{part:.1f}'{sides[degrees < 0]}"


def layer(table, path):
    fields = table.drop(columns=["x", "y"]).assign(day=table.day.dt.strftime("%Y-%m-%d"))
    target = path.with_suffix(".shp") if path.suffix == ".zip" else path
    points = shapely.to_wkb(shapely.points(table.x, table.y))
    columns = [cells.to_numpy() for _, cells in fields.items()]
    raw.write(target, points, columns, list(fields), crs="EPSG:4326", geometry_type="Point", encoding="UTF-8")
    if path.suffix == ".zip":
        parts = list(path.parent.glob(f"{path.stem}.*"))
        with ZipFile(path, "w") as archive:
            for part in parts:
                archive.write(part, part.name)


def ods(table, path):
    columns = [cells.to_numpy() for _, cells in table.items()]
    columns[5] = columns[5].astype("datetime64[D]")
    raw.write(path, None, columns, list(table), driver="ODS")


FORMS = {
    "tabs.tsv": text(sep="\t"),
    "bars.txt": text(sep="|", lineterminator="\r\n"),
    "european.csv": text(sep=";", decimal=",", encoding="cp1252", date_format="%d.%m.%Y"),
    "unicode.txt": text(sep="\t", encoding="utf-16"),
    "marked.csv": text(encoding="utf-8-sig", date_format="%m/%d/%Y"),
    "titled.csv": text(before="Survey of 2024\n\n", after="\nSource: our own visits\n"),
    "units.csv": text(before="id,x,y,a,b,day,v\n,deg,deg,mg/l,mg/l,,EUR\n", header=False),
    "blanks.csv": text(lambda t: t.assign(**{"": ""}), lineterminator="\n\n"),
    "names.csv": text(lambda t: t.rename(columns=lambda name: f" {name.upper()} ")),
    "repeated.csv": text(lambda t: pd.concat([t, *[t.a.rename("note")] * 2], axis=1)),
    "missing.csv": text(na_rep="n/a", date_format="%d %b %Y"),
    "coded.csv": text(na_rep="-9999"),
    "money.csv": cells(v="${:,.2f}".format, b="{}%".format),
    "spaced.csv": cells(v=lambda v: f"{v:,.1f} €".replace(",", "\N{NO-BREAK SPACE}")),
    "detection.csv": cells(b=lambda b: "<0.5" if b == 0.25 else b),
    "minutes.csv": cells(x=lambda x: minutes(x, "EW"), y=lambda y: minutes(y, "NS")),
    "book.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2, startcol=1),
    "book.ods": ods,
    "table.parquet": lambda table, path: table.to_parquet(path),
    "layer.geojson": layer,
    "layer.gpkg": layer,
    "layer.zip": layer,
    "serials.csv": cells(day=lambda day: (day - pd.Timestamp("1899-12-30")).days),
}


@pytest.mark.parametrize("name", FORMS)
def test_same_folds_and_scores(name, tmp_path):
    designs = ROWS | {"d": discs((-2.7, 50.3, 18)), "g": {"kind": "groups", "folds": 2}}
    results = []
    for path, save in ((tmp_path / "clean.csv", text()), (tmp_path / name, FORMS[name])):
        save(sample(), path)
        settings = {"crs": "EPSG:4326", "time": "day", "test_from": "2024-04-01", "buffers_km": [4]}
        results.append(evaluated(path, designs=designs, **settings))
    clean, saved = results
    assert saved.lock.id == clean.lock.id
    for ours, theirs in zip(saved.plan.splits, clean.plan.splits, strict=True):
        assert np.array_equal([fold.roles for fold in ours.folds], [fold.roles for fold in theirs.folds])
    pd.testing.assert_frame_equal(saved.scores, clean.scores)
