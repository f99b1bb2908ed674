"""A person's game in the terminal."""
