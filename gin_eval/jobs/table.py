"""A game under fixed conditions, and the size of a typical one."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from gin_eval.cassettes.calls import Message
from gin_eval.common.naming import digest
from gin_eval.common.randomness import Rng
from gin_eval.games.protocol import Game, RandomBot, View
from gin_eval.players.conversation import Conversation
from gin_eval.players.prompts import Prompts
from gin_eval.providers.endpoint import AnyEndpoint
from gin_eval.results.records import Conditions

_SAMPLE_GAMES = 6
_PROMPTS_MEASURED = 50
# A weak player loses in far fewer moves than a bot takes.
_SHORTEST_GAME = 0.3
# Prompts are dense in symbols and JSON, which take more tokens than prose does.
_CHARACTERS_PER_TOKEN = 3


class Workload(NamedTuple):
    """What a job is expected to ask of one model, before anything has been measured."""

    calls: float
    prompt_tokens: float
    at_once: int = 1
    """How many of the calls can be in flight together."""
    least_share: float = 1.0
    """Of those calls, if it ends early."""
    basis: str | None = None
    """The number of calls in words, with where it comes from."""


@dataclass(frozen=True, eq=False)
class Table:
    """A game with its rules and prompts, which any two players can sit down to."""

    game_name: str
    conditions: Conditions
    prompts: Prompts
    prompts_name: str | None = None
    """What people call the prompts: their files. It is no part of any identity."""

    @cached_property
    def key(self) -> str:
        """Equal for tables whose games are comparable."""
        return digest([self.game_name, self.conditions.model_dump()])

    @cached_property
    def game(self) -> Game[Any]:
        return self.conditions.set_up(self.game_name)

    def workload(self, endpoint: AnyEndpoint) -> Workload:
        """Of one seat in one game, if it lasts as long as the reference bot's do."""
        by_phase, prompt_tokens = self._typical_game
        asked = sum(count for phase, count in by_phase.items() if phase not in endpoint.idle_phases)
        calls = asked / (2 * _SAMPLE_GAMES)
        return Workload(
            calls,
            prompt_tokens + endpoint.added_tokens,
            least_share=_SHORTEST_GAME,
            basis=f"{calls:.0f} calls a game as between bots",
        )

    @property
    def decisions_a_game(self) -> float:
        """Of one seat in a game between bots."""
        return self._typical_game[0].total() / (2 * _SAMPLE_GAMES)

    @cached_property
    def sample_views(self) -> list[View]:
        """Those of the decisions in a game between bots."""
        return _decisions_between_bots(self.game, 0)

    @cached_property
    def _typical_game(self) -> tuple[Counter[str], float]:
        """The decisions in each phase of some sample games, and the tokens of a usual prompt."""
        views = []
        for seed in range(_SAMPLE_GAMES):
            views += _decisions_between_bots(self.game, seed)
        sizes = []
        for view in views[:: len(views) // _PROMPTS_MEASURED + 1]:
            sizes.append(guess_tokens(Conversation(self.game, self.prompts, view).messages))
        return Counter(view.phase for view in views), fmean(sizes or [0])


def guess_tokens(messages: list[Message]) -> float:
    characters = sum(len(str(message.get("content"))) for message in messages)
    return characters / _CHARACTERS_PER_TOKEN


def _decisions_between_bots(game: Game[Any], seed: int) -> list[View]:
    bot = game.bots.get(game.reference_bot, RandomBot)()
    policies = [bot.start(Rng("rehearsal", seed, seat)) for seat in (0, 1)]
    state = game.start(seed)
    decisions = []
    while seats := state.to_move():
        moves = {}
        for seat in seats:
            view = state.view(seat)
            if len(view.legal_actions) == 1:
                moves[seat] = view.legal_actions[0]
            else:
                decisions.append(view)
                moves[seat] = policies[seat](view)
        state.play(moves)
    return decisions
