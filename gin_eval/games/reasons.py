"""The names of gin_eval.results.explanations."""

from gin_eval.results.explanations import (
    CHECKED,
    FALSE,
    GIVEN,
    METRICS,
    RUBRIC,
    SCORE,
    SCORED,
    SCORES,
)

__all__ = ["CHECKED", "FALSE", "GIVEN", "METRICS", "RUBRIC", "SCORE", "SCORED", "SCORES"]
