"""From a quick gate's answers, block by block, to its verdict."""

import math
from collections.abc import Sequence
from datetime import datetime
from statistics import fmean

from gin_eval.common.phrases import counted
from gin_eval.engine.table import Table
from gin_eval.games.positions import Position
from gin_eval.gate import checks
from gin_eval.gate.paired import PairedTest, changed_skills, paired
from gin_eval.players.protocol import PlayerSpec
from gin_eval.positions.sets import BLOCK_SIZE, block, skills_of
from gin_eval.results.gate import GateResult, GateSettings, Verdict, WorseAnswer
from gin_eval.results.positions import Answer, SkillChange
from gin_eval.stats.positions import skill_grades
from gin_eval.stats.warnings import mixed_readers

_WORST_SHOWN = 5
# A share of games follows the loss in a straight line only near an even match.
_WIDEST_SHARE = 0.3
_USUAL_DEVIATION = 14
"""Of the difference in one position between flawed Gin Rummy bots, in default margins."""
_MOST_NOISE = 0.25
"""Players are taken to differ no more than two that move at random this often."""


class GateAnswers:
    """The answers that a quick gate has counted so far, and its verdict on them."""

    def __init__(
        self, settings: GateSettings, table: Table, candidate: PlayerSpec, now: datetime
    ) -> None:
        self.candidate: list[Answer] = []
        self.baseline: list[Answer] = []
        self.warnings: list[str] = []
        self._settings = settings
        self._table = table
        self._player = candidate
        self._now = now
        self._margin = settings.margin_points or table.game.margin_points
        self._test = PairedTest(settings, self._margin)
        self._first_calls: list[str] = []

    def add_block(self, candidate: Sequence[Answer], baseline: Sequence[Answer]) -> None:
        """Only positions that both answered count. An earlier run may have had another count."""
        both = min(len(candidate), len(baseline))
        self.candidate += candidate[:both]
        self.baseline += baseline[:both]
        self._test.add(paired(candidate, baseline))
        dates = [answer.played_at for answer in candidate if answer.played_at]
        if dates:
            self._first_calls.append(min(dates))

    @property
    def is_complete(self) -> bool:
        """More positions would not change the verdict."""
        return bool(self._test.decision or self._too_old())

    def result(self, stopped: checks.Stopped | None) -> GateResult:
        settings, test = self._settings, self._test
        changes = changed_skills(self.candidate, self.baseline)
        verdict, summary = self._verdict(stopped, changes)
        answers, dates = self.candidate + self.baseline, []
        for answer in answers:
            dates += [time[:10] for time in (answer.played_at, answer.finished_at) if time]
        return GateResult(
            candidate=settings.candidate,
            baseline=settings.baseline or settings.baseline_run or "",
            verdict=verdict,
            evidence="positions",
            pairs_used=0,
            positions_used=test.positions,
            summary=summary,
            warnings=[*self.warnings, *self._changed_models(), *mixed_readers(answers)],
            game=self._table.game_name,
            settings=settings.model_copy(update={"margin_points": self._margin}),
            fake=any(answer.fake for answer in answers),
            score=None,
            interval=None,
            log_likelihood_ratios=test.ratios,
            bounds=test.bounds,
            first_recorded=min(dates, default=None),
            last_recorded=max(dates, default=None),
            difference=test.difference,
            difference_interval=test.interval,
            changed_skills=changes,
            worst_answers=self._worst_answers(),
        )

    def sides(self) -> dict[str, float]:
        """The figures of the candidate and of its baseline, on the positions that counted."""
        numbers: dict[str, float] = {}
        for side, answers in (("candidate", self.candidate), ("baseline", self.baseline)):
            weight = sum(answer.weight for answer in answers)
            if not weight:
                continue
            loss = sum(answer.loss * answer.weight for answer in answers) / weight
            skills = {}
            for key, grades in skill_grades({each.position: each for each in answers}).items():
                if grades:
                    skills[key] = fmean(grade.passed for grade in grades.values())
            numbers |= checks.side_numbers(side, answers, loss, skills)
        return numbers

    def usual_positions(self, sample: Sequence[Position]) -> int:
        """A rough figure for what it takes to pass an equal candidate, from a block of its set."""
        total = sum(position.weight for position in sample)
        squares = forfeit_loss = 0.0
        for position in sample:
            share = position.weight / total
            squares += share**2 * fmean(loss**2 for loss in position.losses)
            forfeit_loss += share * position.forfeit_loss
        usual = (_USUAL_DEVIATION * self._table.game.margin_points) ** 2
        variance = min(usual, 2 * _MOST_NOISE * squares * len(sample))
        return self._test.typical_length(variance, max(forfeit_loss, self._margin))

    def _verdict(
        self, stopped: checks.Stopped | None, changes: list[SkillChange]
    ) -> tuple[Verdict, str]:
        settings, decision = self._settings, self._test.decision
        if stopped and stopped[0] == "error":
            return "error", f"No verdict, because some answers could not be had. {stopped[1]}"
        # Flaws in the evidence come first, since they make a pass and a fail alike worthless.
        forfeits = sum(answer.given_up for answer in self.baseline), len(self.baseline)
        flaw = (
            self._too_old()
            or checks.baseline_forfeits(settings, {"decisions": forfeits})
            or checks.unknown_cost(settings, self.candidate)
        )
        if flaw:
            return "error", flaw
        verdict: Verdict
        margin, next_step = f"{self._margin:g} points a decision", ""
        broken, cost_basis = self._limits()
        if broken:
            verdict, sentences = "fail", [*broken, *cost_basis, self._figures()]
            next_step = checks.OVER_A_LIMIT
        elif decision:
            finding = checks.finding(settings, decision, margin)
            verdict, sentences = decision, [finding, self._figures(), *cost_basis]
            if decision == "fail":
                next_step = checks.after_failing(settings, margin)
        else:
            advice = stopped[1] if stopped else self._more_positions()
            verdict = "inconclusive"
            sentences = ["The positions do not decide it.", self._figures(), advice]
        if self.candidate:
            sentences += [self._skills(changes), self._scope(), self._worth_in_games()]
        return verdict, " ".join(filter(None, [*sentences, next_step]))

    def _too_old(self) -> str | None:
        return checks.too_old(self._settings, self._first_calls, self._now)

    def _limits(self) -> tuple[list[str], list[str]]:
        """Those that are broken, and how the cost of a game was found if that is limited."""
        settings = self._settings
        if settings.max_cost_per_game_usd is None or not self._player.is_recorded:
            return checks.broken_limits(settings, self.candidate), []
        decisions = self._table.decisions_a_game
        basis = f"A game's cost is taken as that of {decisions:.0f} decisions, as between bots."
        return checks.broken_limits(settings, self.candidate, decisions), [basis]

    def _figures(self) -> str:
        difference, interval = self._test.difference, self._test.interval
        if difference is None:
            return "No block of positions was finished."
        spread = ""
        if interval:
            spread = f" (95% interval of the change {interval[0]:+z.3f} to {interval[1]:+z.3f})"
        way = "more" if difference > 0 else "less"
        return (
            f"It loses {abs(difference):.3f} points a decision {way} than the baseline{spread} "
            f"over {counted(self._test.positions, 'position')}."
        )

    def _more_positions(self) -> str:
        where = " in both runs" if self._settings.baseline_run else ""
        seed = self.candidate[0].seed if self.candidate else 0
        usual = self.usual_positions(block(self._table.game, seed, 0))
        least = 2 * max(self._test.positions, math.ceil(usual / BLOCK_SIZE) * BLOCK_SIZE)
        return (
            f"They ran out: raise `count`{where}, to {least} or more. None is paid twice, and it "
            "stops buying as soon as it decides."
        )

    def _skills(self, changes: list[SkillChange]) -> str:
        if not changes:
            return "No skill is shown to have changed."
        labels = {skill.key: skill.label for skill in skills_of(self._table.game)}
        parts = []
        for change in changes:
            way = "rose" if change.candidate > change.baseline else "fell"
            label = labels.get(change.key, change.key)
            parts.append(f'"{label}" {way} from {change.baseline:.0%} to {change.candidate:.0%}')
        return f"Among the skills, {'; '.join(parts)}."

    def _scope(self) -> str:
        yardstick = " against a bot's values" if self._table.game.grade_version else ""
        return f"This tests single decisions{yardstick}, and not whole games."

    def _worth_in_games(self) -> str:
        game = self._table.game
        if game.margin_in_games is None:
            return ""
        share = game.margin_in_games * self._margin / game.margin_points
        if share > _WIDEST_SHARE:
            return "The margin is too wide to say what it is worth in games."
        won = 0.5 + share if self._settings.require == "better" else 0.5 - share
        unit = "decisive rounds" if game.scores_count_rounds else "games"
        rules = " under the default rules" if self._table.conditions.rules else ""
        return (
            f"The margin is worth about as much as winning {100 * won:.3g}% of {unit} in place "
            f"of 50%{rules}."
        )

    def _changed_models(self) -> list[str]:
        settings = self._settings
        if settings.baseline is None:
            return checks.changed_model(settings.candidate, self.candidate, self.baseline)
        return [
            *checks.changed_model(settings.candidate, self.candidate, []),
            *checks.changed_model(settings.baseline, self.baseline, []),
        ]

    def _worst_answers(self) -> list[WorseAnswer]:
        pairs = []
        for own, other in zip(self.candidate, self.baseline, strict=True):
            if own.loss > other.loss:
                pairs.append((own, other))
        pairs.sort(key=lambda pair: pair[1].loss - pair[0].loss)
        return [
            WorseAnswer(
                position=own.position,
                phase=own.phase,
                played=own.words,
                baseline_played=other.words,
                better=other.best_words,
                loss=own.loss,
                baseline_loss=other.loss,
            )
            for own, other in pairs[:_WORST_SHOWN]
        ]
