"""Sizes that the reader works in, and those past which it refuses. See docs/files.md."""

BATCH_BYTES = 4 << 20
SAMPLE_ROWS = 300  # the layout and the columns are judged on these

LINE_BYTES = 64 << 20
COLUMNS = 16_384
JSON_DEPTH = 100
JSON_ARRAY_BYTES = 1 << 30
WORKBOOK_BYTES = 2 << 30
SHEET_CELLS = 100_000_000
