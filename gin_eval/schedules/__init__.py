"""What is wanted next: every job, a gate's, or an adaptive leaderboard's."""
