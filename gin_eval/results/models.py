"""The shape of results.json. docs/reference/output.md explains every key."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from gin_eval.results.gate import GateResult
from gin_eval.results.overall import Overall
from gin_eval.results.positions import PositionsResult
from gin_eval.results.records import Conditions, Figure, GradedMove, Judging, PlayerKind
from gin_eval.results.run_summary import RunSummary
from gin_eval.results.sweeps import SweepResult
from gin_eval.results.usage import Tokens

FORMAT_VERSION = 1

Status = Literal["settled", "close", "open"]
"""Of two players' order: it is known, they are known to be close, or neither is known yet."""


class MetricDefinition(BaseModel, frozen=True):
    """A game's own description of a metric, kept so that results can be read without the game."""

    key: str
    label: str
    group: str
    meaning: str
    kind: Literal["share", "mean", "spread"]
    headline: bool
    chance: Figure | None = None
    by_opponent: bool = False
    series: str | None = None


class TraitDefinition(BaseModel, frozen=True):
    words: str
    metric: str
    side: Literal["above", "below"]
    threshold: Figure


class LandmarkValues(BaseModel, frozen=True):
    bot: str
    opponent: str
    games: int
    values: dict[str, Figure]


class MetricValue(BaseModel, frozen=True):
    total: Figure
    opportunities: Figure
    value: Figure | None
    interval: tuple[Figure, Figure] | None


class WorstMove(GradedMove, frozen=True):
    id: str
    """The game's."""
    seed: int


class Grades(BaseModel, frozen=True):
    """Estimates of the points that a player lost in a decision, against the best action."""

    games: int
    loss: MetricValue
    by_phase: dict[str, MetricValue]
    worst: list[WorstMove]


class Row(PlayerKind, BaseModel, frozen=True):
    """One player on one leaderboard."""

    name: str
    id: str
    type: str
    fake: bool
    group: int
    """From 1. Ratings and ranks compare only within a group of players that games connect."""
    rank: tuple[int, int]
    """The best and the worst that `better_than` allows."""
    better_than: list[str] = []
    """The players that it is settled to be better than."""
    anchored_rating: Figure | None = None
    """With the board's anchor at 1500. None if no games connect the two."""
    anchored_interval: tuple[Figure, Figure] | None = None
    """Of its distance from the anchor."""
    provisional: bool = False
    """It has so few games that they move no other player's anchored rating."""
    rating: Figure
    rating_interval: tuple[Figure, Figure]
    games: int
    wins: int
    losses: int
    draws: int
    win_rate: Figure
    wilson: tuple[Figure, Figure]
    elo: Figure
    points_per_game: Figure
    cost_usd: Figure | None
    cost_per_game_usd: Figure | None
    calls: int
    tokens: Tokens
    mean_latency_ms: Figure | None
    decisions: int
    given_up: int
    failures: dict[str, int]
    reported_models: list[str]
    grades: Grades | None = None
    metrics: dict[str, MetricValue]
    metrics_by_opponent: dict[str, dict[str, MetricValue]]
    """By the metric's key, then the opponent's name."""
    style: list[str] = []
    """The words of each trait whose threshold the whole interval is past."""


class Matchup(BaseModel, frozen=True):
    """All games between two players, from the side of the first."""

    players: tuple[str, str]
    fake: tuple[bool, bool]
    pairs: int
    repeated_pairs: int
    """Not counted, because each went exactly as an earlier one did."""
    games: int
    wins: int
    losses: int
    draws: int
    score: Figure
    standard_error: Figure | None
    p_value: Figure
    binomial_p_value: Figure
    interval: tuple[Figure, Figure]
    adjusted_score: Figure | None
    adjusted_standard_error: Figure | None
    adjusted_interval: tuple[Figure, Figure] | None
    adjusted_p_value: Figure | None
    basis: Literal["raw", "adjusted"]
    """The scores that carry the claim."""
    holm_p_value: Figure
    better: str | None
    status: Status
    more_pairs: int | None
    more_cost_usd: Figure | None
    in_a_gate: bool = False
    """A gate chose how many games they played, so its interval makes the claim."""
    sentence: str = ""


class Neighbours(BaseModel, frozen=True):
    """Two players who are next to each other on a leaderboard, whether or not they met."""

    players: tuple[str, str]
    """The higher first."""
    status: Status
    better: str | None
    sentence: str = ""


class ChiSquare(BaseModel, frozen=True):
    hypothesis: str = "in every matchup, each player is as likely to win a decisive game"
    statistic: Figure
    degrees_of_freedom: int
    p_value: Figure
    small_expected_counts: bool


class EloHistory(BaseModel, frozen=True):
    start: Figure
    k_factor: Figure
    games: list[int]
    ratings: dict[str, list[Figure]]
    """By name: the rating after each of those numbers of games."""


class FeaturedGame(BaseModel, frozen=True):
    title: str
    reason: str
    id: str
    seed: int
    players: tuple[str, str]
    fake: tuple[bool, bool]
    scores: tuple[int, int]
    winner: str | None
    move: int | None
    moves_file: str
    paired_id: str | None = None
    """The seed's other game, when the reason is about both."""
    paired_moves_file: str | None = None


class Spread(BaseModel, frozen=True):
    """Of one player's share of the games, from seed to seed."""

    seeds: int
    lowest: Figure
    highest: Figure
    standard_deviation: Figure | None


class SeatAdvantage(BaseModel, frozen=True):
    """Seat 0's share of the games that were played both ways round."""

    seeds: int
    score: Figure
    interval: tuple[Figure, Figure]


class Stability(BaseModel, frozen=True):
    spread: dict[str, Spread]
    seat_advantage: SeatAdvantage | None
    order_changing_seeds: list[int] | None
    """Without any one of these, the ratings give another order. None for a single seed."""


class Design(NamedTuple):
    """What an eval file says of a leaderboard, which its records do not tell."""

    game: str
    conditions: Conditions
    anchor: str | None = None
    resolution: float | None = None
    """Set if, and only if, the schedule is adaptive."""
    listed: Sequence[str] = ()
    """The players, in the order in which they are tried as the anchor."""
    may_adapt: bool = False
    """The file could take `schedule: adaptive`, which one with a gate or a sweep cannot."""


class Leaderboard(BaseModel, frozen=True):
    game: str
    title: str
    conditions: Conditions
    prompts_name: str | None = None
    """The files of the user's own prompts, which `conditions` knows only by a digest."""
    first_recorded: str | None
    last_recorded: str | None
    games: int
    seeds: int
    repeated_games: int
    warnings: list[str]
    metrics: list[MetricDefinition]
    traits: list[TraitDefinition] = []
    landmarks: list[LandmarkValues] = []
    anchor: str | None = None
    """The player at 1500. None in a report that has no anchored ratings."""
    schedule: Literal["all", "adaptive"] = "all"
    resolution: Figure | None = None
    """In rating points, if the schedule is adaptive."""
    may_adapt: bool = False
    leader: str | None = None
    """The player that is shown to be better than every other."""
    headline: str = ""
    rows: list[Row]
    neighbours: list[Neighbours] = []
    judge: Judging | None = None
    matchups: list[Matchup]
    chi_square: ChiSquare | None
    chi_square_reason: str | None
    """Why `chi_square` is None."""
    stability: Stability
    elo_history: EloHistory
    featured: list[FeaturedGame]

    @property
    def design(self) -> Design:
        return Design(self.game, self.conditions, self.anchor, self.resolution, (), self.may_adapt)


class Results(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    run: RunSummary
    digest: str | None = None
    """Of the counted games that have a cassette. `gin-eval cassettes verify` prints the same."""
    leaderboards: list[Leaderboard]
    gates: list[GateResult] = []
    sweeps: list[SweepResult] = []
    positions: list[PositionsResult] = []
    overall: Overall | None = None
    """Where players answered positions of two or more games."""
    prompt_names: dict[str, str] = {}
    """From each `custom-` label of a leaderboard or a set of positions to its files' names."""

    def with_prompt_names(self, names: dict[str, str]) -> "Results":
        boards = []
        for board in self.leaderboards:
            boards.append(
                board.model_copy(update={"prompts_name": names.get(board.conditions.prompts)})
            )
        labels = {board.conditions.prompts for board in self.leaderboards}
        labels |= {each.conditions.prompts for each in self.positions}
        used = {label: names[label] for label in sorted(labels & names.keys())}
        return self.model_copy(update={"leaderboards": boards, "prompt_names": used})
