"""Sizes that the reader works in, and those past which it refuses. See docs/files.md."""

BATCH_BYTES = 4 << 20
SAMPLE_ROWS = 300  # the layout and the columns are judged on these
SAMPLE_BYTES = 16 << 20  # and whether rows have several labels, on these

LINE_BYTES = 64 << 20
COLUMNS = 16_384
JSON_DEPTH = 100
JSON_BYTES = 1 << 30
JSON_VALUES = 50_000_000
WORKBOOK_BYTES = 2 << 30
SHEET_CELLS = 100_000_000
ZIP_BYTES = 2 << 30
ZIP_FILES = 200_000
HTML_BYTES = 256 << 20
HTML_CELLS = 20_000_000
HTML_DEPTH = 500
