"""The record of a finished game, a line of games.jsonl. All statistics are computed from these."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict

from gin_eval.common.files import write_atomically
from gin_eval.common.naming import digest
from gin_eval.games.metrics import Spotlight, Tally
from gin_eval.games.protocol import Game
from gin_eval.games.registry import game_type
from gin_eval.results.usage import Usage

FORMAT_VERSION = 1
DEFAULT_HISTORY_LEVEL = "last3"


class Conditions(BaseModel, frozen=True):
    """What must be equal, beside the game, for results to share a leaderboard."""

    rules: dict[str, Any] = {}
    """Only the options that differ from their defaults."""
    history_level: str = DEFAULT_HISTORY_LEVEL
    prompts: str = "v1"
    """`vN`, or `custom-` and a hash of the user's templates."""

    def set_up(self, game: str) -> Game[Any]:
        kind = game_type(game)
        return kind(kind.rules_type(**self.rules), self.history_level)

    @property
    def order(self) -> tuple[int, str]:
        """Equal for equal conditions. It sorts a game's standard ones before its variants."""
        changed = self.model_dump(mode="json", exclude_defaults=True)
        return len(changed), json.dumps(changed, sort_keys=True)


class GradedMove(BaseModel, frozen=True):
    move: int
    """Its index in the move log."""
    phase: str
    played: str
    better: str
    loss: float


class SeatGrades(BaseModel, frozen=True):
    """Estimates of the points that one seat's decisions lost."""

    by_phase: dict[str, Tally]
    worst: list[GradedMove]


class Judging(BaseModel, frozen=True):
    """A judge model's work on some reasons. Its cost is no part of any player's."""

    name: str
    settings: dict[str, Any]
    fake: bool
    calls: int
    cost_usd: float | None


class PlayerKind:
    """What a player's `type` says about it, for a seat and for a row of a leaderboard."""

    # Hidden from pydantic, which would otherwise move the key to the front of stored records.
    if TYPE_CHECKING:
        type: str

    @property
    def is_bot(self) -> bool:
        return self.type == "bot"

    @property
    def is_person(self) -> bool:
        return self.type == "human"

    @property
    def is_model(self) -> bool:
        """Every other type calls a provider, so a new one counts without being listed."""
        return not (self.is_bot or self.is_person)


class SeatRecord(PlayerKind, Usage, frozen=True):
    """One player's part in one game."""

    id: str
    type: str
    settings: dict[str, Any] = {}
    """The player's behaviour, without credentials."""
    fingerprints: list[str] = []
    decisions: int = 0
    """Those with more than one legal action."""
    given_up: int = 0
    """Decisions on which chances or time ran out, so that `on_failure` applied."""
    tallies: dict[str, Tally] = {}
    """The game's own metrics, and those of reasons."""
    grades: SeatGrades | None = None
    judge: Judging | None = None


class Versions(BaseModel, frozen=True):
    engine: int
    prompt: str
    litellm: str | None = None
    luck: int | None = None
    grades: int | None = None


class GameRecord(BaseModel):
    """The game's own keys, such as `hands`, stand beside these and are found in `details`."""

    model_config = ConfigDict(extra="allow", frozen=True)

    format_version: int = FORMAT_VERSION
    id: str
    game: str
    conditions: Conditions = Conditions()
    seed: int
    players: tuple[str, str]
    scores: tuple[int, int]
    winner: str | None
    forfeited_by: list[str] = []
    """Who lost the whole game to `on_failure: forfeit_game`."""
    luck: float | None = None
    """What chance was worth to seat 0, as a share of a win. Its mean is zero."""
    transcript: str | None = None
    """A digest of what happened. It is equal for games that went exactly alike."""
    moves_file: str
    played_at: str | None = None
    """The time of the first reply, in ISO 8601 and UTC. None between bots."""
    finished_at: str | None = None
    replies: str | None = None
    """A digest of the recorded replies. None between bots."""
    seats: tuple[SeatRecord, SeatRecord]
    spotlights: list[Spotlight] = []
    versions: Versions

    @property
    def details(self) -> dict[str, Any]:
        return self.model_extra or {}

    def share(self, name: str) -> float:
        """1 if the named player won, 0.5 for a draw, and 0 if it lost."""
        return 0.5 if self.winner is None else float(self.winner == name)

    def adjusted_share(self, name: str) -> float:
        """`share` less the player's luck. It has the same mean, and may lie outside 0 to 1."""
        luck = self.luck or 0.0
        return self.share(name) - (luck if name == self.players[0] else -luck)


def rounded(value: float) -> float:
    """To nine significant digits, so that machines and SciPy releases agree.

    Exact p-values often lie on a rounding tie, where an error in the last bit would tip them.
    Rounding to twelve digits first removes that error.
    """
    return float(f"{float(f'{value:.12g}'):.9g}") + 0.0


Figure = Annotated[float, AfterValidator(rounded)]


def in_stable_order(records: Iterable[GameRecord]) -> list[GameRecord]:
    """Each game once, in an order that does not depend on when it finished."""
    unique = {record.id: record for record in records}
    return sorted(
        unique.values(), key=lambda r: (r.game, r.seed, sorted(r.players), r.players, r.id)
    )


def fake_players(records: Iterable[GameRecord]) -> set[str]:
    """One game answered by the fake provider is enough to mark a player everywhere."""
    names = set()
    for record in records:
        for name, seat in zip(record.players, record.seats, strict=True):
            if seat.fake:
                names.add(name)
    return names


def games_digest(replies_by_game: Mapping[str, str]) -> str | None:
    """Equal for two people who hold the same recorded games, and None if there are none."""
    return digest(replies_by_game) if replies_by_game else None


def write_records(path: Path, records: Iterable[GameRecord]) -> None:
    write_atomically(path, "".join(record.model_dump_json() + "\n" for record in records).encode())
