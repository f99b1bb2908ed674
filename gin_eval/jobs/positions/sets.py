"""Sets of positions, for any game.

A set is made in blocks, each from games of its own. So blocks are independent, and a larger count
extends a smaller one. A count that ends inside a block takes a prefix of it.
"""

from typing import Any

from gin_eval.common.randomness import Rng
from gin_eval.games import sampling
from gin_eval.games.positions import Position
from gin_eval.games.protocol import Game, RandomBot

BLOCK_SIZE = 50
SET_VERSION = 1
"""Recordings depend on the positions, so those of a released version never change."""

_NOISES = (0.03, 0.13, 0.27)


def has_positions(game: Game[Any]) -> bool:
    if game.grade_version is not None or game.caches_positions:
        return True
    return game.position_block(0, 0, BLOCK_SIZE) is not None


def block(game: Game[Any], seed: int, index: int) -> list[Position]:
    """The BLOCK_SIZE positions of one block, twins included. Blocks are numbered from 0."""
    positions = game.position_block(seed, index, BLOCK_SIZE)
    if positions is None:
        return _from_bots(game, seed, index)
    if len(positions) != BLOCK_SIZE:
        raise ValueError(f"{game.title} gave {len(positions)} positions, not {BLOCK_SIZE}.")
    return list(positions)


def _from_bots(game: Game[Any], seed: int, index: int) -> list[Position]:
    """The general way, which needs only `action_values`."""
    rng = Rng("positions", "select", seed, index)

    def promise(view: object) -> int:
        """With equal sizes, the draw could fall into step with a game whose turns repeat."""
        return rng.choice((3, 4, 5))

    offered = sampling.candidates(game, _cast(game), seed, index, BLOCK_SIZE, promise)
    # Each game has its own scale of points, so the floor is half of a typical spread.
    total = sum(sampling.spread(candidate.losses, 0) for candidate in offered)
    floor = total // len(offered) // 2 + 1
    wanted = [(candidate, sampling.spread(candidate.losses, floor)) for candidate in offered]
    positions = []
    for place, candidate in enumerate(sampling.select(wanted, BLOCK_SIZE, rng)):
        name = sampling.position_id(seed, index, BLOCK_SIZE, place)
        positions.append(candidate.as_position(name))
    return positions


def _cast(game: Game[Any]) -> list[sampling.Member]:
    """Named one by one, so that a new bot changes no position."""
    members = []
    for name in game.position_bots or [game.reference_bot]:
        bot = game.bots.get(name, RandomBot)()
        members += [sampling.Member(bot, noise) for noise in _NOISES]
    return members
