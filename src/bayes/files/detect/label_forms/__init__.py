"""The forms that labels take in a table, and the rules of --map."""
