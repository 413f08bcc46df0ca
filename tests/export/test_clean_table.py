from holdout_core import plan_folds
from holdout_core.export.clean_table import clean_table
from holdout_core.export.folder import as_bytes, csv_writer
from tests.builders import GRID, discs

MESSY = """\
id;x;y;gold;zip;day;=note;parcel
NA;0;0;<0,5;01234;31.01.2024;=1+1;12345678901234567891
007;1,5;0;1.200,5;98101;n/a;n/a;2

c;;0;n/a;;01.02.2024;"two
lines";3
d;9;0;-3;98102;02.02.2024;-x;4
"""
CLEAN = """\
"id","x","y","gold","zip","day","'=note","parcel"
"NA",0,0,0.25,"01234","2024-01-31","'=1+1","12345678901234567891"
"007",1.5,0,1200.5,"98101",,,"2"
"c",,0,,,"2024-02-01","two
lines","3"
"d",9,0,-3,"98102","2024-02-02","'-x","4"
"""


def test_cells_are_written_as_they_were_read_and_unused_rows_keep_their_lines(tmp_path):
    (tmp_path / "messy.csv").write_text(MESSY)
    plan = plan_folds(tmp_path / "messy.csv", **GRID, site="id", designs={"d": discs((0, 0, 1))}, buffers_km=[0])
    assert as_bytes(csv_writer(lambda: [clean_table(plan.sites)])).decode() == CLEAN
