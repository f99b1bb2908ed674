"""A block of positions as a job, and the grades of its answers."""
