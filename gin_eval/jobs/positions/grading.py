"""Grades one answer to one position."""

from statistics import fmean
from typing import Any

from gin_eval.games.positions import LEGAL, Position
from gin_eval.games.protocol import Action, Game
from gin_eval.results.positions import Grade, SkillGrade, TwinGrade


def grade(
    position: Position, action: Action | None, game: Game[Any], *, failed_first: bool = False
) -> Grade:
    """`failed_first` says that the first reply was no legal move.

    `action` must be None whenever the player gave up, even if `on_failure` then chose a move for
    it: a random move often costs nothing, and giving up must never pay.
    """
    view, losses = position.view, position.losses
    actions = view.legal_actions
    choice = None if action is None else actions.index(action)
    # Among equally good actions, the player's own is the one to show as the best.
    best = min(range(len(actions)), key=lambda index: (losses[index], index != choice))
    return Grade(
        position=position.id,
        source=position.source,
        phase=view.phase,
        view=game.position_view(view),
        legal_actions=actions,
        action=action,
        choice=choice,
        words=None if action is None else game.describe(action),
        best=actions[best],
        best_words=game.describe(actions[best]),
        given_up=action is None,
        loss=position.forfeit_loss if choice is None else losses[choice],
        losses=list(losses),
        chance_loss=round(fmean(losses), 9),
        forfeit_loss=position.forfeit_loss,
        weight=position.weight,
        skills=_skills(position, choice, failed_first),
        twin=_twin(position, choice),
    )


def _skills(position: Position, choice: int | None, failed_first: bool) -> dict[str, SkillGrade]:
    skills = {LEGAL: SkillGrade(passed=choice is not None and not failed_first, chance=None)}
    # An answer that never came shows nothing else, or one flaw would mark down every skill.
    if choice is not None:
        for key, passing in position.skills.items():
            chance = round(len(passing) / len(position.losses), 9)
            skills[key] = SkillGrade(passed=choice in passing, chance=chance)
    return skills


def _twin(position: Position, choice: int | None) -> TwinGrade | None:
    if position.twin is None or choice is None:
        return None
    original, same_move = position.twin
    return TwinGrade(
        original=original,
        agrees_with=[index for index, same in enumerate(same_move) if choice in same],
        chance=round(fmean(map(len, same_move)) / len(position.losses), 9),
    )
