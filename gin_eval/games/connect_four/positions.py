"""Blocks of solved positions. Recordings depend on what is asked, so that may never change.

A win is worth 1 point, a draw 0 and a loss -1. Every decision of the source games that is solved,
and in which the move matters, has the same chance of being drawn. So all weigh the same.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import count, islice

from gin_eval.games import sampling
from gin_eval.games.connect_four import skills, solver
from gin_eval.games.connect_four.board import WIDTH
from gin_eval.games.connect_four.bots import LookaheadBot, SimpleBot
from gin_eval.games.connect_four.view import BoardView, view_after
from gin_eval.games.protocol import Game, Position, Rng, Twin
from gin_eval.games.sampling import Candidate, Member

# The expert is left out: its games would take longer than solving the positions does.
_CAST = (
    Member(SimpleBot(), 0.0),
    Member(SimpleBot(), 0.1),
    Member(LookaheadBot(depth=1), 0.05),
    Member(LookaheadBot(depth=1), 0.15),
    Member(LookaheadBot(depth=2), 0.03),
    Member(LookaheadBot(depth=2), 0.1),
)

FEWEST_DISCS = 18
"""On an emptier board, most searches would use up their nodes for nothing."""
_MOST_NODES = 3000
_SHARE_TRIED = 0.4
"""Decisions of one game are alike, so a game should give only a few."""
_TWIN_EVERY = 16


def block(game: Game[BoardView], seed: int, index: int, size: int) -> list[Position]:
    rng = Rng("connect four positions", seed, index)
    found = islice(_solved(game, seed, index, rng), size - size // _TWIN_EVERY)
    originals = iter(rng.shuffled(found))
    positions: list[Position] = []
    for place in range(size):
        name = sampling.position_id(seed, index, size, place)
        if (place + 1) % _TWIN_EVERY == 0:
            # With one best move, a player has no tie to break.
            original = min(positions[1 - _TWIN_EVERY :], key=lambda each: each.losses.count(0))
            positions.append(_twin(name, original))
        else:
            positions.append(next(originals).as_position(name))
    return positions


def _solved(game: Game[BoardView], seed: int, index: int, rng: Rng) -> Iterator[Candidate]:
    for number in count():
        source = f"{seed}-{index}-{number}"
        # In random order, so that the block's last game does not give only its early decisions.
        for view in rng.shuffled(sampling._decisions(game, _CAST, source)):
            if len(view.moves) < FEWEST_DISCS or rng.random() >= _SHARE_TRIED:
                continue
            values = solver.move_values(view.board, _MOST_NODES)
            if values is not None and min(values.values()) < max(values.values()):
                yield _candidate(source, view, values)


def _candidate(source: str, view: BoardView, values: Mapping[int, int]) -> Candidate:
    columns, best = list(values), max(values.values())
    passing = {}
    for key, passing_columns in skills.tested(view.board, values).items():
        passing[key] = tuple(columns.index(column) for column in passing_columns)
    losses = tuple(float(best - value) for value in values.values())
    forfeit_loss = float(best - solver.LOSS)
    return Candidate(source, view, losses=losses, forfeit_loss=forfeit_loss, skills=passing)


def _twin(name: str, original: Position) -> Position:
    """The mirror image. It has no weight and tests no other skill, as its original counts."""
    losses = tuple(reversed(original.losses))
    best = tuple(place for place, loss in enumerate(losses) if loss == 0)
    same_move = []
    for mirrored in reversed(range(len(losses))):
        same_move.append(best if mirrored in best else (mirrored,))
    return replace(
        original,
        id=name,
        view=view_after([WIDTH - 1 - column for column in original.view.moves]),
        losses=losses,
        weight=0.0,
        skills={},
        twin=Twin(original.id, tuple(same_move)),
    )
