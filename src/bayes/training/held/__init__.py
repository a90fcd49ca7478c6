"""Rows that are held out, and all that is fitted to them."""
