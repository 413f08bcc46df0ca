import pytest

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import read_table

CLEAN = "id,x,y\nZürich,1.5,2\nGenève,3,4.25\n"
# Long enough to pass from the reader of the top of a file to the reader of the rest.
LONG = "id,x,y\n" + "".join(f"s{row},{row},0.5\n" for row in range(300))


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n,,\n")),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("ü", "u\u0308"),
        CLEAN.rstrip(),
        "sep=;\n" + CLEAN.replace(",", ";"),
        '"id","x","y"\n"Zürich","1.5","2"\n"Genève","3","4.25"\n',
        "id,x,y\nZürich,1.5,2,\nGenève,3,4.25,\n",
    ],
)
def test_every_form_gives_the_same_table(read, content):
    table = read(content)
    assert table.names == ("id", "x", "y")
    assert table.ids("id").tolist() == ["Zürich", "Genève"]
    assert (table.numbers("x").tolist(), table.numbers("y").tolist()) == ([1.5, 3], [2, 4.25])


def test_the_separator_is_found_under_a_long_preamble(read):
    assert read("# made by Ann, in May\n" * 70 + LONG.replace(",", ";")).names == ("id", "x", "y")


def test_one_symbol_in_utf8_is_not_taken_for_another_encoding(read):
    assert read("x,y\n0,0\n1,−2\n").numbers("y").tolist() == [0, -2]


def test_the_encoding_and_the_separator_can_be_given(read):
    table = read("город  x\nОмск   1\n".encode("cp1251"), encoding="cp1251", separator=" ")
    assert table.ids("город").tolist() == ["Омск"]
    with pytest.raises(HoldoutError, match='"klingon"'):
        read(CLEAN, encoding="klingon")


def test_lines_are_those_of_the_file(read):
    table = read('id,x\n\n"two\nlines",1\n\nb,2\n')
    assert [table.line(0), table.line(1)] == ["line 3", "line 6"]


@pytest.mark.parametrize(("end", "line"), [("z,7,8\n", 302), ("\nz,7,8\n", 303), ('"z\nz",7,8\n', 302), ("z,7\n", 302)])
def test_lines_far_down_a_file(read, end, line):
    table = read(LONG + end)
    assert (len(table), table.line(300), table.numbers("x")[300]) == (301, f"line {line}", 7)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells"),
        ("x,y,note\n1,2,\n3,4,5,\n6,7,\n", "line 3 has 4 cells"),
        ("x,y\n1,2,3\n4,5,6\n", "line 2 has 3 cells"),
        (LONG + "z,1,2,3\n", "line 302 has 4 cells"),
        ('x,y\n1,"2\n3,4\n5,6\n', "quotation mark .* line 2"),
        ('id,x\n"a,1\nb,2\n"c,3\nd,4\n', "quotation mark .* line 2"),
        (LONG + 'z,1,"2\nz,3,4\n', "quotation mark .* line 302"),
        ("x,y\n", "no rows"),
        ("Title\n\nx,y\n,\n", "no rows"),
        ("", "no rows"),
        ("\n \n", "no rows"),
        ("<!DOCTYPE html><html></html>", "web page"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(HoldoutError, match=message):
        read(content)


def test_limits_give_the_figure(read, monkeypatch):
    with pytest.raises(HoldoutError, match="2,001 columns, and the limit is 2,000"):
        read(",".join(f"c{i}" for i in range(2001)) + "\n" + "1," * 2000 + "1\n")
    with pytest.raises(HoldoutError, match="1,100,000 rows, and the limit is 1,000,000"):
        read("x,y\n" + "1,2\n" * 1_100_000)
    monkeypatch.setattr(limits, "MAX_ROWS", 2)
    assert len(read("Title\n" + CLEAN)) == 2
    with pytest.raises(HoldoutError, match="3 rows"):
        read(CLEAN + "Sion,5,6\n")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 2**20)
    with pytest.raises(HoldoutError, match=r"2\.0 MB, and the limit is 1 MB"):
        read("x" * 2**21)


@pytest.mark.parametrize(("name", "message"), [("no.csv", "no file"), ("a.pdf", ".gpkg"), ("a.shp", "Zip the")])
def test_a_path_that_is_no_table(tmp_path, name, message):
    with pytest.raises(HoldoutError, match=message):
        read_table(tmp_path / name)
