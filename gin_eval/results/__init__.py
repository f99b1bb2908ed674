"""The stored formats of a run's results, and reading them back."""
