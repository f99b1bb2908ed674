"""A run: what is still to be recorded, the budget, the limits, progress, stopping and results.

One process records, on one event loop, so the budget and the limits are plain objects. Any number
of processes may replay.
"""
