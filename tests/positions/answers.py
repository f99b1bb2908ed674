"""Made-up positions, and answers to them, for tests of the statistics."""

from functools import cache

from gin_eval.common.randomness import Rng
from gin_eval.games.gin_rummy import GinRummy, Rules
from gin_eval.games.positions import Position
from gin_eval.jobs.positions.grading import grade
from gin_eval.jobs.positions.sets import block
from gin_eval.results.positions import Answer

GAME = GinRummy(Rules())


@cache
def real_positions(blocks):
    return [position for index in range(blocks) for position in block(GAME, 1, index)]


@cache
def two_way_view():
    state = GAME.start(1)
    return state.view(state.to_move()[0])


def position(index, *, source=None, losses=(0.0, 2.0), weight=1.0, **fields):
    source = source or f"game {index // 5}"
    return Position(f"p{index}", source, two_way_view(), losses, 50.0, weight, **fields)


def answer(player, asked, choice, index=0, *, failed_first=False, **fields):
    action = None if choice is None else asked.view.legal_actions[choice]
    graded = grade(asked, action, GAME, failed_first=failed_first)
    about = {"game": "gin_rummy", "seed": 1, "player_id": player, "player_type": "bot", **fields}
    return Answer(**dict(graded), index=index, player=player, **about)


def answers(player, positions, choices, **fields):
    numbered = enumerate(zip(positions, choices, strict=True))
    return [answer(player, asked, choice, index, **fields) for index, (asked, choice) in numbered]


def bot_answers(bot, positions, noise=0.0, **fields):
    rng = Rng("answers", bot)
    policy, choices = GAME.bots[bot]().start(rng), []
    for asked in positions:
        legal = asked.view.legal_actions
        choices.append(
            legal.index(rng.choice(legal) if rng.random() < noise else policy(asked.view))
        )
    return answers(bot, positions, choices, **fields)
