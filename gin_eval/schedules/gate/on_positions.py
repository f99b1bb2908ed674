"""A quick gate's evidence from answers to the same positions, block by block."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from gin_eval.common.phrases import counted
from gin_eval.games.protocol import skills_of
from gin_eval.jobs.positions.block import positions_of
from gin_eval.jobs.positions.sets import BLOCK_SIZE
from gin_eval.jobs.table import Table
from gin_eval.results.gate import GateSettings, WorseAnswer
from gin_eval.results.positions import Answer, SkillChange
from gin_eval.results.work import Observation
from gin_eval.schedules.gate.evidence import Evidence, Line
from gin_eval.stats.betting import BettingRule
from gin_eval.stats.comparison import (
    Difference,
    as_skill_change,
    compare,
    corrected,
    skill_differences,
)
from gin_eval.stats.intervals import anytime_interval
from gin_eval.stats.measures import LOSS, Estimate

_USUAL_NOISE = 0.075
"""For estimates, close players are taken to differ as two that move at random this often."""


class PositionsEvidence(Evidence):
    rule: BettingRule

    def __init__(self, settings: GateSettings, table: Table, seed: int) -> None:
        super().__init__(settings, table)
        self._seed = seed
        self._cap = self.table.game.loss_cap or max(map(max, self._weighted_losses())) or 1.0
        self.rule = BettingRule(settings, self.margin, self._cap)

    def add(self, candidate: Sequence[Observation], baseline: Sequence[Observation]) -> None:
        """An earlier run may have had another count."""
        both = min(len(candidate), len(baseline))
        super().add(candidate[:both], baseline[:both])

    @property
    def margin(self) -> float:
        return self.settings.margin_points or self.table.game.margin_points

    def worsening(self) -> Estimate | None:
        difference = self._difference()
        if difference is None:
            return None
        mean, interval, *_ = difference.estimate
        games = math.ceil(len(self.candidate) / self.table.game.positions_a_game)
        if interval:
            interval = anytime_interval(interval, mean, games, len(self.candidate))
            # The test on moves sees no forfeit, and so rules nothing out once there is one.
            if not any(each.given_up for each in self.candidate + self.baseline):
                interval = self.without_what_was_ruled_out(mean, interval)
        return Estimate(mean, interval)

    def scores(self) -> tuple[float, float]:
        difference = self._difference()
        return (difference.after, difference.before) if difference else (0.0, 0.0)

    def skill_labels(self) -> dict[str, str]:
        return {skill.key: skill.label for skill in skills_of(self.table.game)}

    def figures(self) -> dict[str, Any]:
        worsening = self.worsening()
        return {
            "settings": self.settings.model_copy(update={"margin_points": self.margin}),
            "positions_used": len(self.candidate),
            "difference": worsening.mean if worsening else None,
            "difference_interval": worsening.interval if worsening else None,
            "changed_skills": self._changed_skills(),
            "worst_answers": self._worst_answers(),
        }

    def lines(self) -> list[Line]:
        lines = []
        worsening = self.worsening()
        if worsening:
            new, old = self.scores()
            change = f"{worsening.mean:+z.2f}"
            if worsening.interval:
                change += ", 95% interval {:+z.2f} to {:+z.2f}".format(*worsening.interval)
            text = f"{old:.2f} -> {new:.2f} a decision ({change}; the margin is {self.margin:g})"
            lines.append(("Points lost", text))
        new, old = (sum(each.given_up for each in side) for side in (self.candidate, self.baseline))
        if new or old:
            cause = ", which fails the gate" if self.rule.fails_by_giving_up else ""
            lines.append(("Given up", f"{old:,} -> {new:,} decisions{cause}"))
        labels = self.skill_labels()
        for skill in self._changed_skills():
            way = "rose" if skill.candidate > skill.baseline else "fell"
            shares = f"from {skill.baseline:.0%} to {skill.candidate:.0%}"
            lines.append(("Skills", f'"{labels.get(skill.key, skill.key)}" {way} {shares}'))
        return lines

    def amount(self) -> str:
        return counted(len(self.candidate), "position")

    def usual_size(self) -> int:
        squares = []
        for losses in self._weighted_losses():
            squares.append(fmean(min(loss, self._cap) ** 2 for loss in losses))
        length = self.rule.typical_length(2 * _USUAL_NOISE * fmean(squares))
        return math.ceil(length / BLOCK_SIZE) * BLOCK_SIZE

    def enough(self) -> int:
        return 2 * self.usual_size()

    def how_to_add(self) -> str:
        where = " in both runs" if self.settings.baseline_run else ""
        least = max(2 * len(self.candidate), self.enough())
        return (
            f"The positions ran out: raise `count`{where}, to {least} or more. None is paid twice, "
            "and the gate stops buying as soon as it decides."
        )

    def how_to_sharpen(self) -> str:
        return "Allow longer games in `rules`, or lower `margin_points`."

    def observations_a_game(self) -> float:
        return self.table.decisions_a_game

    def _difference(self) -> Difference | None:
        return compare(LOSS, self.baseline, self.candidate)

    def _weighted_losses(self) -> list[list[float]]:
        """Of each legal move in each position of the first block, as the rule would count it."""
        positions = positions_of(self.table, self._seed, 0)
        mean_weight = fmean(position.weight for position in positions)
        weighted = []
        for position in positions:
            weighted.append([loss * position.weight / mean_weight for loss in position.losses])
        return weighted

    def _changed_skills(self) -> list[SkillChange]:
        """The clearest first. The tests allow for the number of skills, but not the early stop."""
        changes = []
        for difference in corrected(skill_differences(self.baseline, self.candidate)):
            if difference.verdict:
                changes.append(as_skill_change(difference))
        return sorted(changes, key=lambda change: (change.holm_p_value, change.key))

    def _worst_answers(self) -> list[WorseAnswer]:
        worse = []
        for new, old in zip(self.candidate, self.baseline, strict=True):
            own, other = new.record, old.record
            assert isinstance(own, Answer) and isinstance(other, Answer)
            if own.loss > other.loss:
                worse.append(
                    WorseAnswer(
                        position=own.position,
                        phase=own.phase,
                        played=own.words,
                        baseline_played=other.words,
                        better=other.best_words,
                        loss=own.loss,
                        baseline_loss=other.loss,
                    )
                )
        worse.sort(key=lambda answer: answer.baseline_loss - answer.loss)
        return worse
