"""Labels as users give them, and as the model numbers them."""
