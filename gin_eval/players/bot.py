"""`type: bot`: one of a game's scripted players, with optional noise."""

from typing import Any

from pydantic import Field, ValidationError

from gin_eval.common.randomness import Rng
from gin_eval.common.settings import SettingError, problems, unknown
from gin_eval.games.protocol import Bot, Game, View
from gin_eval.players.protocol import Decision, Player, PlayerSpec, Seat


class BotSpec(PlayerSpec):
    bot: str
    noise: float = Field(0.0, ge=0, le=1)
    """The share of moves that are random."""
    options: dict[str, Any] = Field(default={})

    def fitted_to(self, game: Game[Any]) -> "BotSpec":
        if self.bot not in game.bots:
            raise SettingError(unknown("bot", self.bot, game.bots), "bot")
        try:
            return self.model_copy(update={"options": self._design(game).changed()})
        except ValidationError as error:
            raise problems(error, "options")[0] from None

    def sit(self, seat: Seat) -> Player:
        return BotPlayer(self._design(seat.game), self.noise, (seat.seed, self.id, seat.index))

    def _design(self, game: Game[Any]) -> Bot:
        return game.bots[self.bot].model_validate(self.options)


class BotPlayer:
    def __init__(self, bot: Bot, noise: float, labels: tuple[str | int, ...]) -> None:
        self._policy = bot.start(Rng("bot", *labels))
        self._noise = noise
        self._noise_rng = Rng("noise", *labels)

    async def decide(self, view: View) -> Decision:
        if self._noise and self._noise_rng.random() < self._noise:
            return Decision(self._noise_rng.choice(view.legal_actions))
        return Decision(self._policy(view))
