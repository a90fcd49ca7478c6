"""What is fitted to held-out rows: the head, the scope, and those rows' scores."""
