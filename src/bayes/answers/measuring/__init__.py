"""How right a model's answers are, against true labels."""
