"""Tables that come as grids of cells: workbooks and web pages."""
