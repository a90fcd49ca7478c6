"""How a text file is encoded, and how its lines split into cells."""
