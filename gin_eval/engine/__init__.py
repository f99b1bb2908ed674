"""Playing one game, and turning it into its record."""
