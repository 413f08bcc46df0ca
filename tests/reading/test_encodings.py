"""Text that is not Unicode is never garbled in silence."""

import pytest

from holdout_core.basics.errors import HoldoutError
from holdout_core.reading import encoding_choices

TOWNS = {
    "cp1252": "Genève",
    "cp1250": "Łódź",
    "cp1251": "Омск",
    "cp1253": "Αθήνα",
    "cp1254": "Eskişehir",
    "cp932": "東京",
    "gbk": "北京",
    "cp949": "서울",
}


def saved_in(encoding):
    return f"town,x,y\n{TOWNS[encoding]},1,2\n".encode(encoding)


@pytest.mark.parametrize("encoding", TOWNS)
def test_the_right_spelling_is_offered_and_can_be_chosen(saved, read, encoding):
    assert encoding_choices(saved(saved_in(encoding)))[encoding] == (TOWNS[encoding],)
    table = read(saved_in(encoding), encoding=encoding)
    assert table.ids("town").tolist() == [TOWNS[encoding]]
    assert TOWNS[encoding] in " ".join(table.how)
    assert table.findings([]) == []


def test_a_guessed_encoding_is_shown_with_the_others(read):
    table = read(saved_in("cp1251"))
    [finding] = table.findings([])
    assert 'Read as Windows-1252, it has words such as "Îìñê".' in finding.message
    assert finding.message in table.how
    assert 'cp1251 ("Омск")' in finding.remedy


def test_a_file_that_is_not_western_is_refused_with_the_choices(read):
    with pytest.raises(HoldoutError, match=r'cp932 \("経度、緯度"\)'):
        read("経度、緯度,x\n1,2\n".encode("cp932"))


def test_the_words_shown_tell_the_encodings_apart(saved):
    rows = "".join(f"{town},1\n" for town in ("Köln", "Zürich", "Jülich", "Görlitz", "Eskişehir"))
    choices = encoding_choices(saved(f"town,x\n{rows}".encode("cp1254")))
    assert (choices["cp1252"][0], choices["cp1254"][0]) == ("Eskiþehir", "Eskişehir")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_leaves_nothing_to_choose(saved, read, encoding):
    content = "town,x\nОмск,1\n".encode(encoding)
    assert encoding_choices(saved(content)) == {}
    assert read(content).findings([]) == []
