"""Leduc poker: betting under uncertainty, with six cards and two rounds."""

from gin_eval.games.leduc_poker.game import LeducPoker

__all__ = ["LeducPoker"]
