"""What a table means: its layout, its header, its text and label columns, and its labels."""
