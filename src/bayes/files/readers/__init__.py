"""From bytes to tables, with one module for each format. `formats` chooses among them."""
