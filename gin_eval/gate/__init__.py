"""The gate: a sequential test of a candidate against a baseline."""
