import pytest

from holdout_core.basics.errors import HoldoutError

HEADER, ROWS = "id,x,y,gold\n", "A,1,2,3\nB,4,5,6\nC,7,8,9\n"


@pytest.mark.parametrize(
    ("content", "skipped"),
    [
        ("Gold survey\n\n" + HEADER + ROWS, "line 1"),
        ("Exported,2024-01-31\nBy,Ann\n" + HEADER + ROWS, "lines 1 and 2"),
        ("Survey, north, by Ann, in May\n\n" + HEADER + ROWS, "line 1"),
        ("# note\n" * 50 + HEADER + ROWS, "lines 1 to 50"),
        ("Site,Position,Position,Assay\n" + HEADER + ROWS, "line 1"),
        (HEADER + ",m,m,g/t\n" + ROWS, "line 2"),
        (HEADER + ",,,(ppm)\n" + ROWS, "line 2"),
        (HEADER + ",-,-,-\n" + ROWS, "line 2"),
        (HEADER + ROWS + "Source: a survey, a map, a guess, and luck, too\n", "line 5"),
        (HEADER + ROWS + "Key:,,,\nA = the first one,,,\n", "lines 5 and 6"),
        (HEADER + ROWS + "\nAll assays final\n", "line 6"),
        (HEADER + ROWS + "Total,,,18\n", "line 5"),
        (HEADER + ROWS + "Total,12,15,18\n", "line 5"),
        (HEADER + ROWS.replace("B", HEADER + "B"), "line 3"),
    ],
)
def test_what_is_not_data_is_skipped_and_said(read, content, skipped):
    table = read(content)
    assert table.names == ("id", "x", "y", "gold")
    assert table.ids("id").tolist() == ["A", "B", "C"]
    assert any(line.startswith("Skipped") and f"{skipped} (" in line for line in table.how)


@pytest.mark.parametrize(
    "row",
    [
        "D,,,",
        "D",
        "Mill Lane,,,",
        "D,lost,lost,lost",
        "D,NA,NA,NA",
        "D,TBD,TBD,",
        "Note Hill,,,",
        ",,,lost: flooded",
        "Total,3,3,3",
        "Source A,1,1,1",
        ",,,5",
    ],
)
def test_a_poor_row_is_still_a_row(read, row):
    assert len(read(f"{HEADER}{row}\n{ROWS}")) == 4
    assert len(read(f"{HEADER}{ROWS}{row}\n")) == 4


def test_a_column_answers_to_either_header_row(read):
    table = read("Core name,Longitude,Latitude\nID,Lon,Lat\nA,1,2\nB,3,4\n")
    assert (len(table), table.find("lon"), table.find("longitude")) == (2, "Longitude", "Longitude")


def test_years_can_be_column_names(read):
    assert read("Yields\nx,y,2019,2020,2021\n1,2,3,4,5\n6,7,8,9,0\n").numbers("2020").tolist() == [4, 9]


def test_a_file_without_a_header_keeps_its_first_row(read):
    assert read(ROWS).ids("column 1").tolist() == ["A", "B", "C"]


def test_a_table_of_words_alone(read):
    assert read("Title\nname,kind,town\na,b,c\nd,e,f\n").ids("kind").tolist() == ["b", "e"]


def test_a_stray_word_does_not_make_a_row_the_header(read):
    assert read(",x,y\nA,oops,2\nB,3,4\nC,5,6\n").numbers("y").tolist() == [2, 4, 6]


def test_the_header_line_can_be_given(read):
    assert read("a,b\n1,2\n3,4\n", header_line=2).names == ("1", "2")
    with pytest.raises(HoldoutError, match="header_line"):
        read(HEADER + ROWS, header_line=9)


def test_names_are_tidied_and_made_unique(read):
    table = read(' x ,,pH,pH,,"Depth\n(m)",Co,CO\n1,,2,3,4,5,6,7\n')
    assert table.names == ("x", "pH", "pH (2)", "column 4", "Depth (m)", "Co", "CO")
    assert (table.find(" X"), table.numbers("CO")[0]) == ("x", 7)
    with pytest.raises(HoldoutError, match='"Co" and "CO"'):
        table.find("co")
    with pytest.raises(HoldoutError, match=r'"Dept m".*"Depth \(m\)"'):
        table.find("Dept m")
