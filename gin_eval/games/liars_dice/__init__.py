"""Liar's dice with one die each: bluffing, and calling a bluff."""

from gin_eval.games.liars_dice.game import LiarsDice

__all__ = ["LiarsDice"]
