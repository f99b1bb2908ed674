"""Games and answers as one thing: what some players did, seen as observations.

Whatever compares players starts from these, and so need not know which of the two it holds.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from pydantic import BaseModel

from gin_eval.games.metrics import Tally
from gin_eval.games.positions import CONSISTENT
from gin_eval.results.positions import Answer, SkillGrade
from gin_eval.results.records import Conditions, GameRecord, PlayerKind, SeatRecord
from gin_eval.results.usage import Usage


class Opponent(NamedTuple):
    name: str
    seat: SeatRecord


@dataclass(frozen=True, eq=False)
class Observation(PlayerKind):
    """One player's part in one game or one position."""

    unit: str
    """The word for it in messages: "game" or "position"."""
    game: str
    conditions: Conditions
    seed: int
    player: str
    id: str
    type: str
    settings: dict[str, Any]
    key: tuple[Any, ...]
    """Pairs it across players or runs."""
    cluster: str
    """What is independent of the others: a game's seed, or the game that a position comes from."""
    values: Mapping[str, float]
    """By the key of each measure that applies to it, such as `share` or `loss`."""
    weight: float
    skills: Mapping[str, Tally]
    usage: Usage
    decisions: int
    given_up: int
    times: tuple[str, ...]
    """Of its first and last reply. Empty if it has none."""
    record: GameRecord | Answer
    opponent: Opponent | None = None
    course: str | None = None
    """Equal for games that went exactly alike, which count once."""


class Work(BaseModel):
    records: list[GameRecord] = []
    answers: list[Answer] = []

    def add(self, other: "Work") -> None:
        self.records += other.records
        self.answers += other.answers

    def of(self, player: str) -> list[Observation]:
        return [each for each in self.observations() if each.player == player]

    def observations(self) -> list[Observation]:
        """Of all but the bots that only give positions a scale."""
        found = []
        for record in self.records:
            found += [observe_seat(record, 0), observe_seat(record, 1)]
        return found + observe_answers(each for each in self.answers if not each.reference)


def observe_seat(record: GameRecord, side: int) -> Observation:
    name, seat, other = record.players[side], record.seats[side], record.seats[1 - side]
    values = {
        "share": record.share(name),
        "points": record.scores[side],
        "opponents_points": record.scores[1 - side],
        "forfeited": float(name in record.forfeited_by),
        "was_played_out": float(not record.forfeited_by),
    }
    if record.luck is not None:
        values["adjusted_share"] = record.adjusted_share(name)
    return Observation(
        unit="game",
        game=record.game,
        conditions=record.conditions,
        seed=record.seed,
        player=name,
        id=seat.id,
        type=seat.type,
        settings=seat.settings,
        key=("game", record.seed, other.id, side),
        cluster=str(record.seed),
        values=values,
        weight=1.0,
        skills=seat.tallies,
        usage=seat,
        decisions=seat.decisions,
        given_up=seat.given_up,
        times=_times(record),
        record=record,
        opponent=Opponent(record.players[1 - side], other),
        course=record.transcript,
    )


def observe_answers(answers: Iterable[Answer]) -> list[Observation]:
    # Consistency takes two answers of one player, so each player's are graded together.
    by_player: dict[tuple[Any, ...], dict[str, Answer]] = defaultdict(dict)
    for answer in answers:
        key = answer.game, repr(answer.conditions), answer.player, repr(answer.settings)
        by_player[key][answer.position] = answer
    found = []
    for own in by_player.values():
        for answer in own.values():
            found.append(_observe_answer(answer, skill_grades(answer, own)))
    return found


def _observe_answer(answer: Answer, grades: Mapping[str, SkillGrade]) -> Observation:
    return Observation(
        unit="position",
        game=answer.game,
        conditions=answer.conditions,
        seed=answer.seed,
        player=answer.player,
        id=answer.player_id,
        type=answer.player_type,
        settings=answer.settings,
        key=("position", answer.seed, answer.index),
        cluster=f"{answer.seed}/{answer.source}",
        values={
            "loss": answer.loss,
            "chance_loss": answer.chance_loss,
            "worst_loss": max(answer.losses, default=answer.forfeit_loss),
        },
        weight=answer.weight,
        skills={key: Tally(grade.passed, 1) for key, grade in grades.items()},
        usage=answer,
        decisions=1,
        given_up=answer.given_up,
        times=_times(answer),
        record=answer,
    )


def skill_grades(answer: Answer, own: Mapping[str, Answer]) -> dict[str, SkillGrade]:
    """`own` are its player's answers by position. Consistency is graded at the twin."""
    original = own.get(answer.twin.original) if answer.twin else None
    if answer.twin is None or original is None or original.given_up:
        return answer.skills
    agrees = original.choice in answer.twin.agrees_with
    return {**answer.skills, CONSISTENT: SkillGrade(passed=agrees, chance=answer.twin.chance)}


def _times(of: GameRecord | Answer) -> tuple[str, ...]:
    return tuple(time for time in (of.played_at, of.finished_at) if time)


def date_range(observations: Iterable[Observation]) -> tuple[str | None, str | None]:
    """The days of the first reply and of the last."""
    days = set()
    for each in observations:
        for time in each.times:
            days.add(time[:10])
    return min(days, default=None), max(days, default=None)
