"""Grades a played game: the points that each decision lost against the best action."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from gin_eval.common.files import private_folder, write_atomically
from gin_eval.common.naming import digest
from gin_eval.games.in_files import code_of
from gin_eval.games.metrics import Spotlight, Tally
from gin_eval.jobs.game.play import Move, MoveGrade, PlayedGame
from gin_eval.results.records import GradedMove, SeatGrades

WORST_MOVES_KEPT = 3
_GRADES = TypeAdapter(dict[int, MoveGrade])


def graded(played: PlayedGame, reports: Path) -> PlayedGame:
    """The game with its grades, which are cached under `reports`. Unchanged if it has none."""
    game = played.plan.table.game
    if game.grade_version is None:
        return played
    chosen = {}
    for index, move in enumerate(played.moves):
        if _was_chosen(move):
            chosen[index] = move
    actions = [move.action for move in chosen.values()]
    key = digest(
        [played.plan.id, game.grade_version, code_of(played.plan.table.game_name), actions]
    )
    path = private_folder(reports / ".grades") / f"{key}.json"
    try:
        grades = _GRADES.validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        values = game.action_values([move.view for move in chosen.values()])
        grades = {}
        for index, move_values in zip(chosen, values, strict=True):
            grades[index] = _grade(chosen[index], move_values)
        write_atomically(path, _GRADES.dump_json(grades))
    return replace(played, grades=grades)


def seat_grades(played: PlayedGame, seat: int) -> SeatGrades | None:
    if played.grades is None:
        return None
    own = {}
    losses = defaultdict(list)
    for index, grade in played.grades.items():
        move = played.moves[index]
        if move.seat == seat:
            own[index] = grade
            losses[move.view.phase].append(grade.loss)
    by_phase = {}
    for phase, lost in losses.items():
        by_phase[phase] = Tally(round(sum(lost), 2), len(lost))
    worst = []
    for index in sorted(own, key=lambda index: -own[index].loss)[:WORST_MOVES_KEPT]:
        if own[index].loss:
            worst.append(_in_words(played, index, own[index]))
    return SeatGrades(by_phase=by_phase, worst=worst)


def blunders(seats: Sequence[SeatGrades | None]) -> Iterator[Spotlight]:
    for seat, grades in enumerate(seats):
        if grades and grades.worst:
            worst = grades.worst[0]
            reason = (
                f"{{{seat}}} lost an estimated {worst.loss:.1f} points with "
                f"“{worst.played}”; “{worst.better}” was better."
            )
            yield Spotlight("Worst blunder", worst.loss, reason, worst.move, seat)


def _in_words(played: PlayedGame, index: int, grade: MoveGrade) -> GradedMove:
    move, describe = played.moves[index], played.plan.table.game.describe
    assert move.action is not None
    return GradedMove(
        move=index,
        phase=move.view.phase,
        played=describe(move.action),
        better=describe(grade.best),
        loss=grade.loss,
    )


def _was_chosen(move: Move) -> bool:
    """A decision that was given up counts among the failures instead."""
    return len(move.view.legal_actions) > 1 and not move.decision.given_up


def _grade(move: Move, values: Sequence[float]) -> MoveGrade:
    actions = move.view.legal_actions
    chosen = actions.index(move.action)
    best = max(range(len(actions)), key=values.__getitem__)
    loss = round(float(values[best] - values[chosen]), 2)
    return MoveGrade(loss, actions[best if loss else chosen])
