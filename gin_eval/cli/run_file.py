"""From the words of `gin-eval run` to the keys of an eval file."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gin_eval.common.errors import GinEvalError
from gin_eval.common.project import relative_path
from gin_eval.common.secrets import secrets_in_url
from gin_eval.common.settings import SettingError, unknown
from gin_eval.games.in_files import is_in_a_file, load_game
from gin_eval.games.registry import installed_games, why_unplayable
from gin_eval.jobs.positions.sets import has_positions
from gin_eval.providers.names import has_a_provider
from gin_eval.results.records import Conditions

DEFAULT_POSITIONS = 500
HOSTED_TOKEN_CAP = 16_384
OWN_SERVER_TOKEN_CAP = 2_048
"""Such a server may refuse a cap that, with the prompt, passes a small context."""

_BOT = "bot:"
_MINUTES_20 = 1_200_000


@dataclass(frozen=True)
class Wanted:
    models: Sequence[str]
    positions: int | None
    seeds: int | None
    api_base: str | None
    price: str | None
    max_tokens: int | None

    def file_for(self, game: str, folder: Path) -> dict[str, Any]:
        """`folder` is where the file will lie."""
        name, written = _found(game, folder)
        kind = Conditions().set_up(name)
        players = []
        for model in self.models:
            bot = model.removeprefix(_BOT)
            if model == bot:
                players.append({"type": "llm", "name": model, "llm_config": self._served(model)})
            elif bot in kind.bots:
                players.append({"type": "bot", "name": model, "bot": bot})
            else:
                raise GinEvalError(f"{kind.title}: {unknown('bot', bot, kind.bots)}")
        values: dict[str, Any] = {"game": written, "players": players}
        if any(player["type"] == "llm" for player in players):
            values["defaults"] = self._defaults()
        if self.positions or not self.seeds:
            if not has_positions(kind):
                raise GinEvalError(f"{kind.title} has no positions. Ask only for --games N.")
            values["positions"] = {"count": self.positions or DEFAULT_POSITIONS}
        if self.seeds:
            values["seeds"] = {"start": 1, "count": self.seeds}
        if self.seeds and len(players) == 1:
            bot = kind.reference_bot
            values["opponents"] = [{"type": "bot", "name": f"{bot} bot", "bot": bot}]
        return values

    def _served(self, model: str) -> dict[str, str]:
        if self.api_base is None:
            return {"model": model}
        if secrets_in_url(self.api_base):
            raise GinEvalError(
                "That address may hold a secret, which must not be written to a file. Put it in a "
                "variable, and give --api-base os.environ/NAME."
            )
        # Servers of one's own speak OpenAI's protocol.
        served = model if has_a_provider(model) else f"openai/{model}"
        return {"model": served, "api_base": self.api_base}

    def _defaults(self) -> dict[str, Any]:
        cap = self.max_tokens or (OWN_SERVER_TOKEN_CAP if self.api_base else HOSTED_TOKEN_CAP)
        defaults: dict[str, Any] = {
            "llm_config": {"max_tokens": cap, "stream": True},
            # Long enough that thinking, or waiting in a server's queue, costs no points.
            "harness_config": {
                "turn_timeout_ms": _MINUTES_20,
                "retry_timeout_ms": _MINUTES_20,
                "total_turn_timeout_ms": 2 * _MINUTES_20,
            },
        }
        if self.price is not None:
            defaults["price"] = _price(self.price)
        return defaults


def games_named(games: Sequence[str]) -> list[str]:
    """Each once, with `all` spelt out."""
    names = []
    for game in games:
        if game != "all":
            names.append(game)
            continue
        for name, entry in installed_games().items():
            if entry.module.startswith("gin_eval."):
                names.append(name)
    return list(dict.fromkeys(names))


def _found(game: str, folder: Path) -> tuple[str, str]:
    """Its name in results, and in a file in `folder`."""
    if is_in_a_file(game):
        file, _, class_name = game.rpartition(":")
        try:
            return load_game(game, Path.cwd()), f"{relative_path(file, folder)}:{class_name}"
        except SettingError as problem:
            raise GinEvalError(f"--game: {problem}") from None
    reason = why_unplayable(game)
    if reason:
        raise GinEvalError(f"--game: {reason}")
    return game, game


def _price(written: str) -> dict[str, float]:
    try:
        sent, received = (float(part.strip().removeprefix("$")) for part in written.split(","))
    except ValueError:
        sent = received = math.nan
    if not (0 <= sent < math.inf and 0 <= received < math.inf):
        raise GinEvalError("--price is dollars for a million tokens in and out, such as 1.25,10.")
    return {"input_per_million": sent, "output_per_million": received}
