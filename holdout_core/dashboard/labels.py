"""What the pages call each setting, and messages put in those words. The command keeps the study file's keys."""

import re

READING_PANEL = "How the file is read"
LABELS = {
    "target": "Predict",
    "site": "Site ID",
    "x": "Longitude or x",
    "y": "Latitude or y",
    "crs": "Coordinate system",
    "features": "From these features",
    "time": "Date",
    "depth": "Depth",
    "task": "The target is",
    "unit": "The target's unit",
    "breakdown": "Also break scores down by",
    "catchment_km": "Catchment radius (km)",
    "preprocessed": "Some columns were already imputed, scaled or encoded over all rows",
    "sheet": "Sheet or layer",
    "header_line": "Line with the column names",
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "date_order": "Dates",
    "detection_limits": "A cell such as <0.5 is",
    "missing": "More words that mean missing",
    "text_columns": "Columns to read as labels",
    "keep_codes": "Take codes such as -9999 as real numbers",
    "buffers_km": "Buffer widths (km)",
    "radius_km": "Radius (km)",
    "distance_km": "Distance (km)",
    "size_km": "Block size (km)",
    "folds": "Folds",
    "repeats": "Repeats",
    "test_share": "Test share",
    "max_share": "Largest share of the sites in one fold",
    "count": "Sites to test",
    "seed": "Seed",
    "trees": "Trees",
    "regional_average": "Encode by regional average",
    "neighbour_average": "Average of the nearest sites",
}
# Advice that is written for a study file, and the same advice for the pages.
_PHRASES = {
    'data.crs is missing. Use "EPSG:4326" for degrees, or "km", "m" or "ft" for a grid.': (
        f'What are the coordinates measured in? Choose their "{LABELS["crs"]}", or find it by name.'
    ),
    'set the CRS to "EPSG:4326"': f'set "{LABELS["crs"]}" to WGS 84',
    "`holdout crs WORDS` finds one by name": '"Find" on Sites finds one by name',
    'set task = "regression" for numbers': f'set "{LABELS["task"]}", under More, to "A number"',
    'test_from needs dates. Name their column, as in time = "month" under [data].': (
        f'A test date needs dates. Choose the "{LABELS["time"]}" column, under More on Sites.'
    ),
    "as with count = 200": f'as with 200 in "{LABELS["count"]}"',
    " (in a study file, under [deployment])": "",
    " (holdout.reason in a study file)": "",
    "max_share, or": f'"{LABELS["max_share"]}", or',
    "under regional_average instead": f'under "{LABELS["regional_average"]}", in Options on Design, instead',
    f'set neighbour_average under [model] ("{LABELS["neighbour_average"]}" in the dashboard\'s Options)': (
        f'set "{LABELS["neighbour_average"]}", in Options on Design'
    ),
    "declare it (preprocessed = true)": "declare it with the switch on Sites",
    "has buffers_km of": "has the widths",
    ", and buffer_km = ": ", and the headline's ",
    "a valid number, unable to parse string as a number": "a number",
}
_READING_OPTION = re.compile(r'the reading option "(\w+)"')
# How a refused setting starts its message, as in: regions (item 2).radius_km is 0.
_LEADING_KEY = re.compile(
    r"(?:\w+(?: \(item (?P<outer>\d+)\))?\.)*(?P<key>\w+)(?: \(item (?P<inner>\d+)\))?(?= is |: )"
)


def in_page_words(message: str) -> str:
    """A message with the pages' labels in the place of keys. A column that is named like a key stays as it is.

    >>> in_page_words("buffers_km (item 3) is 'ten'.")
    'Entry 3 of "Buffer widths (km)" is \\'ten\\'.'
    >>> in_page_words('The table has no column "buffers_km".')
    'The table has no column "buffers_km".'
    """
    for written, shown in _PHRASES.items():
        message = message.replace(written, shown)
    message = _READING_OPTION.sub(
        lambda found: f'"{LABELS.get(found[1], found[1])}" (under "{READING_PANEL}")', message
    )
    found = _LEADING_KEY.match(message)
    if not found or found["key"] not in LABELS:
        return message
    entry = found["outer"] or found["inner"]
    label = f'"{LABELS[found["key"]]}"'
    return (f"Entry {entry} of {label}" if entry else label) + message[found.end() :]
