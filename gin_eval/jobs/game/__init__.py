"""A game as a job: its plan, the play loop, and its record."""
