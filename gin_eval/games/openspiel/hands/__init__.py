"""Matches of many short hands, each of which deals one secret to a player and has been solved."""

from gin_eval.games.openspiel.hands.game import ExpertBot, HandsGame
from gin_eval.games.openspiel.hands.match import HandView, Turn

__all__ = ["ExpertBot", "HandView", "HandsGame", "Turn"]
