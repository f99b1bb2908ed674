"""Jobs and schedules, the play loop, replay, and a played game's record."""
