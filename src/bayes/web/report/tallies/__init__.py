"""The passes over a file, and what they count."""
