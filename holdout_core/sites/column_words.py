"""The words that column names are made of, and what they say about a column."""

import re
import unicodedata

# Chinese and Japanese put no spaces between words.
_UNSPACED = re.compile("(経度|经度|經度|緯度|纬度|東経|东经|東經|北緯|北纬|座標|坐标|座标)")


def words_of(name: str) -> list[str]:
    """
    >>> words_of("decimalLatitude (WGS84)"), words_of("Höhe_m"), words_of("店舗緯度")
    (['decimal', 'latitude', 'wgs', '84'], ['hohe', 'm'], ['店舗', '緯度'])
    """
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", _UNSPACED.sub(r" \1 ", name))
    plain = "".join(c for c in unicodedata.normalize("NFKD", spaced) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+|\d+", plain.casefold())


def word_set(text: str) -> frozenset[str]:
    return frozenset(words_of(text))


LONGITUDE_WORDS = word_set(
    "lon long lng longitude longitud longitudine längengrad länge laenge declong boylam długość dlugosc "
    "долгота довгота 経度 经度 經度 東経 东经 東經 경도"
)
LATITUDE_WORDS = word_set(
    "lat latitude latitud latitudine breitengrad breite declat enlem szerokość широта 緯度 纬度 北緯 北纬 위도"
)
# These also mean the length and the width of a thing.
SIZE_WORDS = word_set("länge laenge breite długość dlugosc szerokość")
FEET_WORDS = word_set("ft feet ftus usft")
UNIT_WORDS = word_set("m cm mm km g kg t ha ppm ppb pct percent wt usd eur gbp k") | FEET_WORDS
