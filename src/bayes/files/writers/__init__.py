"""From tables to files that are ready to open."""
