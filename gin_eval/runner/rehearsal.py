"""The size of a typical game, found by letting the game's reference bot play a few."""

from collections import Counter
from functools import cache
from statistics import fmean
from typing import NamedTuple

from gin_eval.cassettes.calls import Message
from gin_eval.common.randomness import Rng
from gin_eval.engine.plan import Table
from gin_eval.games.protocol import RandomBot
from gin_eval.players.conversation import Conversation
from gin_eval.providers.endpoint import Endpoint

_GAMES = 6
_PROMPTS_MEASURED = 50
# Prompts are dense in symbols and JSON, which take more tokens than prose does.
_CHARACTERS_PER_TOKEN = 3


class Rehearsal(NamedTuple):
    decisions: float
    """Of one seat in one game, at which the endpoint is asked."""
    prompt_tokens: float


def guess_tokens(messages: list[Message]) -> float:
    return sum(len(message["content"]) for message in messages) / _CHARACTERS_PER_TOKEN


def rehearse(table: Table, endpoint: Endpoint) -> Rehearsal:
    by_phase, prompt_tokens = _play_some(table)
    asked = sum(count for phase, count in by_phase.items() if phase not in endpoint.idle_phases)
    return Rehearsal(asked / (2 * _GAMES), prompt_tokens + endpoint.added_tokens)


@cache
def _play_some(table: Table) -> tuple[Counter[str], float]:
    """The decisions in each phase, and the tokens of a typical prompt."""
    game = table.game
    bot = game.bots.get(game.reference_bot, RandomBot)()
    asked = []
    for seed in range(_GAMES):
        state = game.start(seed)
        policies = [bot.start(Rng("rehearsal", seed, seat)) for seat in (0, 1)]
        while seats := state.to_move():
            views = {seat: state.view(seat) for seat in seats}
            asked += [view for view in views.values() if len(view.legal_actions) > 1]
            state.play(
                {
                    seat: policies[seat](view) if view.legal_actions[1:] else view.legal_actions[0]
                    for seat, view in views.items()
                }
            )
    sample = asked[:: len(asked) // _PROMPTS_MEASURED + 1]
    sizes = [guess_tokens(Conversation(game, table.prompts, view).messages) for view in sample]
    return Counter(view.phase for view in asked), fmean(sizes or [0])
