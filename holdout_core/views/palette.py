"""One set of colours, told apart with any colour vision, on a light or a dark ground."""

ROLE = {
    "train": "#4a90c9",
    "buffer": "#a3a7ad",
    "test": "#e2620e",
    "unused": "#a3a7ad55",
    "both": "#b5519b",
    "deployment": "#12a37f",
}
# Random rows are the test that mixes training and test at one place, and take that colour.
RANDOM = ROLE["both"]
HEADLINE = ROLE["test"]
OTHER = "#6f7fa0"
NO_SKILL = "#8a8f98"
ALERT = "#e0245e"
FLAGS = {"duplicate-sites": "#cc79a7", "overlapping-catchments": "#e69f00"}
OUTLINE = "#8a8f9888"
# The basemap's colours are tints, so that the page's own ground shows through. Water lies over land.
LAND = "#a39a8014"
WATER = "#4f9fdc2b"
COUNTRY_BORDER = "#8a8f9899"
PROVINCE_BORDER = "#8a8f9855"
TOWN = "#7d838c"
# From viridis, without its darkest and lightest ends.
LOW_TO_HIGH = ("#5b4a9e", "#33739a", "#1f9e89", "#6cc24f", "#e3c41c")
UNDER_TO_OVER = ("#7b4fb5", "#b9a0d8", "#b4b7bc", "#e0b25c", "#b06f00")
# No green, which is deployment's.
CATEGORIES = (
    "#0f7bbf",
    "#e69f00",
    "#cc79a7",
    "#56b4e9",
    "#d55e00",
    "#8f7fd6",
    "#b5b521",
    "#8c613c",
    "#7f8c99",
    "#c9a68a",
)


def rgba(colour: str) -> list[int]:
    return list(bytes.fromhex(colour[1:].ljust(8, "f")))
