"""Fixed positions: every player is asked the same decisions, and each answer is graded."""
