"""What is recorded and replayed: a game, a block of positions, or a review."""
