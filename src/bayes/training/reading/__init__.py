"""The one pass over the rows: counting them, and keeping what is needed."""
