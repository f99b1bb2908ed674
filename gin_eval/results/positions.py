"""An answer to a fixed position, a line of positions.jsonl, and what results.json says of them."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel

from gin_eval.results.records import Conditions, Figure, PlayerKind
from gin_eval.results.usage import Tokens, Usage

FORMAT_VERSION = 1


class SkillGrade(BaseModel, frozen=True):
    passed: bool
    chance: float | None
    """How often a random legal move would pass. None where that says nothing."""


class TwinGrade(BaseModel, frozen=True):
    """What is needed to tell whether an answer agrees with the answer to the original position."""

    original: str
    agrees_with: list[int]
    """Each `choice` in the original position that counts as the same move as this answer."""
    chance: float


class Grade(BaseModel, frozen=True):
    """A position, and how good one answer to it was."""

    position: str
    source: str
    """The game that the position comes from."""
    phase: str
    view: dict[str, Any]
    legal_actions: list[dict[str, Any]]
    action: dict[str, Any] | None
    """None if the player gave up, as are `choice` and `words`."""
    choice: int | None
    """The action's index in `legal_actions`."""
    words: str | None
    best: dict[str, Any]
    best_words: str
    given_up: bool
    loss: float
    losses: list[float] = []
    """What each legal action loses. Empty in records that 0.1.0 wrote."""
    chance_loss: float
    """What a random legal move loses on average."""
    forfeit_loss: float
    weight: float
    skills: dict[str, SkillGrade]
    """All but consistency, which takes two answers."""
    twin: TwinGrade | None = None


class Answer(Usage, Grade, frozen=True):
    """One player's answer to one position. All statistics of positions are computed from these."""

    format_version: int = FORMAT_VERSION
    game: str
    conditions: Conditions = Conditions()
    seed: int
    index: int
    """The position's place in its set, from 0."""
    player: str
    player_id: str
    player_type: str
    settings: dict[str, Any] = {}
    """The player's behaviour, without credentials."""
    reference: bool = False
    """It is not ranked: a bot that gives the figures a scale, or a gate's `baseline_run`."""
    played_at: str | None = None
    """The time of the first reply, in ISO 8601 and UTC. None for a bot."""
    finished_at: str | None = None
    prompt: str | None = None
    attempts: list[dict[str, Any]] = []
    """As in a move log."""


class SkillDefinition(BaseModel, frozen=True):
    key: str
    label: str
    meaning: str
    basis: Literal["provable", "clear"]
    chance: Figure | None
    """The share that random legal moves would pass, on the positions that were answered."""


class SkillValue(BaseModel, frozen=True):
    value: Figure | None
    """The share passed. It is None without opportunities, as is the interval."""
    interval: tuple[Figure, Figure] | None
    opportunities: int


class WorstAnswer(BaseModel, frozen=True):
    position: str
    phase: str
    played: str | None
    """None if the player gave up."""
    better: str
    loss: Figure


class PositionsRow(PlayerKind, BaseModel, frozen=True):
    """One player on one set."""

    name: str
    id: str
    type: str
    fake: bool
    rank: tuple[int, int] | None = None
    """The best and the worst that `better_than` allows. None for a reference."""
    better_than: list[str] = []
    answered: int
    loss: Figure | None
    """Points lost a decision of ordinary play. None if no answered position has any weight."""
    loss_interval: tuple[Figure, Figure] | None
    """None unless the positions come from at least two games."""
    shared_loss: Figure | None = None
    """On the positions that every player answered."""
    skills: dict[str, SkillValue]
    given_up: int
    calls: int
    failures: dict[str, int]
    tokens: Tokens
    cost_usd: Figure | None
    mean_latency_ms: Figure | None
    reported_models: list[str]
    worst: list[WorstAnswer]


class SkillGap(BaseModel, frozen=True):
    """Two players who are shown to differ, on the positions that tested one skill in both."""

    key: str
    shares: tuple[Figure, Figure]
    """Passed, in the order of the players."""
    opportunities: int
    holm_p_value: Figure


class PlayerPair(BaseModel, frozen=True):
    """Two players, on the positions that both answered."""

    players: tuple[str, str]
    positions: int
    difference: Figure
    """The first player's loss less the second's."""
    interval: tuple[Figure, Figure] | None
    p_value: Figure
    holm_p_value: Figure
    better: str | None
    """Named only if the corrected p-value bears it out."""
    more_positions: int | None = None
    """About how many more would settle it. None if it is settled, or the two are close."""
    in_a_gate: bool = False
    """A gate chose how many they answered, so its interval makes the claim."""
    skills: list[SkillGap] = []
    """The clearest first."""


class SkillChange(BaseModel, frozen=True):
    """A candidate and its baseline, on the positions that tested one skill in both."""

    key: str
    candidate: Figure
    baseline: Figure
    opportunities: int
    holm_p_value: Figure


class PositionsResult(BaseModel, frozen=True):
    """All answers to one set."""

    game: str
    title: str
    conditions: Conditions
    count: int
    """The positions that any player answered."""
    shared_count: int | None = None
    """Those that every player answered."""
    seed: int
    first_recorded: str | None
    last_recorded: str | None
    chance_loss: Figure | None
    """The loss of random legal moves."""
    skills: list[SkillDefinition]
    leader: str | None = None
    """The player that is shown to be better than every other."""
    headline: str = ""
    rows: list[PositionsRow]
    """From the least loss to the most, each two compared on the positions that both answered."""
    references: list[PositionsRow]
    """The game's bots on the same positions. They take no part in `differences`."""
    differences: list[PlayerPair]


def in_set_order(answers: Iterable[Answer]) -> list[Answer]:
    """Each answer once, in an order that does not depend on when it came."""
    by_key = {}
    for answer in answers:
        conditions = answer.conditions.model_dump_json()
        key = (answer.game, conditions, answer.seed, answer.reference, answer.player, answer.index)
        by_key[key] = answer
    return [by_key[key] for key in sorted(by_key)]
