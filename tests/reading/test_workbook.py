import datetime as dt
import io
from zipfile import ZipFile

import openpyxl
import pytest

from holdout_core.basics import limits
from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import sheet_names


def xlsx(change=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.title = "Cover"
    book.active.append(["Read me"])
    sheet = book.create_sheet("Sites")
    for row in ([], [None, "id", "x", "day"], [None, 7.0, 1.234, dt.date(2024, 3, 4)], [None, None, "2,5", None]):
        sheet.append(row)
    change(sheet)
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def ods(repeats):
    def word(text):
        return f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'

    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><table:table table:name="S">'
            f"<table:table-row>{word('x')}{word('y')}</table:table-row>"
            f'<table:table-row table:number-rows-repeated="{repeats}">'
            '<table:table-cell table:number-columns-repeated="2" '
            'office:value-type="float" office:value="1.5"/>'
            "</table:table-row></table:table></office:document-content>",
        )
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["a.xlsx", "renamed.csv"])
def test_the_first_sheet_with_numbers_is_read(read, saved, name):
    table = read(xlsx(), name)
    assert sheet_names(saved(xlsx(), name)) == ["Cover", "Sites"]
    assert (table.names, table.line(0), table.ids("id")[0]) == (("id", "x", "day"), "line 3", "7")
    assert table.numbers("x").tolist() == [1.234, 2.5]
    assert str(table.dates("day")[0]) == "2024-03-04T00:00:00"


def test_a_sheet_can_be_chosen(read):
    with pytest.raises(HoldoutError, match="no rows"):
        read(xlsx(), "a.xlsx", sheet="cover")
    with pytest.raises(HoldoutError, match='Did you mean "Sites"'):
        read(xlsx(), "a.xlsx", sheet="Site")


def test_a_merged_cell_holds_for_its_rows(read):
    assert read(xlsx(lambda sheet: sheet.merge_cells("B3:B4")), "a.xlsx").ids("id").tolist() == ["7", "7"]


def test_opendocument(read):
    assert read(ods(2), "a.ods").numbers("y").tolist() == [1.5, 1.5]


def test_text_under_the_name_xls(read):
    assert read("x\ty\n1\t2\n", "a.xls").numbers("y") == [2]


def test_a_small_file_cannot_ask_for_endless_memory(read, monkeypatch):
    with pytest.raises(HoldoutError, match="row 1,048,576 and column 16,384"):
        read(xlsx(lambda sheet: sheet.cell(2**20, 2**14, 1)), "a.xlsx")
    with pytest.raises(HoldoutError, match="row 1,000,000,001"):
        read(ods(10**9), "a.ods")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10**6)
    with pytest.raises(HoldoutError, match="unpacks to"):
        read(ods(10**6), "a.ods")
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10_000)
    with pytest.raises(HoldoutError, match="unpacks to"):
        read(xlsx(), "a.xlsx")


def test_an_ordinary_sheet_is_not_parsed_to_be_measured(read, monkeypatch):
    monkeypatch.delattr("holdout_core.reading.workbook_size._walk")
    assert len(read(xlsx(), "a.xlsx")) == 2


@pytest.mark.parametrize(
    "far", ["<c r='XFD1048576'>", '<c s="0" r="XFD1048576">', '<row r="1048576"><c r="XFD1048576">']
)
def test_a_far_cell_is_found_however_it_is_written(read, far):
    ending = "</row>" if far.startswith("<row") else ""
    buffer = io.BytesIO()
    with ZipFile(io.BytesIO(xlsx())) as sound, ZipFile(buffer, "w") as archive:
        for name in sound.namelist():
            archive.writestr(name, sound.read(name).decode().replace("</row>", f"{far}<v>1</v></c>{ending}</row>", 1))
    with pytest.raises(HoldoutError, match="column 16,384"):
        read(buffer.getvalue(), "a.xlsx")
