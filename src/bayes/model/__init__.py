"""Counts, the weights made from them, and the file that holds both."""
