"""The stated limits. Input past one is refused before any work is done."""

MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_FILE_BYTES = 200 * 2**20
MAX_BUNDLE_BYTES = 2_000 * 2**20
MAX_RASTER_CELLS = 50_000_000
MAX_RASTER_BANDS = 200
MAX_RASTER_VALUES = 1_000_000_000
MAX_WIDTHS = 12
MAX_FITS = 5_000
MAX_FOLD_LINES = 100_000_000
# Lower, since the server holds a download whole in memory.
MAX_DOWNLOADED_FOLD_LINES = 25_000_000
MAX_CLASSES = 50
MAX_TREES = 10_000
