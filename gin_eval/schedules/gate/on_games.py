"""A gate's evidence from whole games, seed by seed."""

from statistics import fmean
from typing import Any

from gin_eval.common.phrases import counted
from gin_eval.jobs.table import Table
from gin_eval.results.gate import GateSettings
from gin_eval.schedules.gate.evidence import Evidence, Line
from gin_eval.stats.intervals import Interval, anytime_interval
from gin_eval.stats.measures import Estimate
from gin_eval.stats.sequential import ShareRule


class GamesEvidence(Evidence):
    rule: ShareRule

    def __init__(self, settings: GateSettings, table: Table, *, head_to_head: bool) -> None:
        super().__init__(settings, table)
        counts_rounds = table.game.scores_count_rounds
        self.rule = ShareRule(settings, is_change=not head_to_head, counts_rounds=counts_rounds)

    @property
    def margin(self) -> float:
        return self.settings.margin

    def worsening(self) -> Estimate | None:
        if not self.rule.ratios:
            return None
        score, (low, high) = self._score()
        return Estimate(0.5 - score, (0.5 - high, 0.5 - low))

    def scores(self) -> tuple[float, float]:
        other = fmean(self.rule.baseline_scores)
        own = self.rule.mean + other - 0.5 if self.rule.is_change else self.rule.mean
        return min(max(own, 0), 1), min(max(other, 0), 1)

    def skill_labels(self) -> dict[str, str]:
        labels = {}
        for metric in self.table.game.metrics():
            if metric.kind == "share" and not metric.series:
                labels[metric.key] = metric.label
        return labels

    def figures(self) -> dict[str, Any]:
        if not self.rule.ratios:
            return {}
        score, interval = self._score()
        return {"pairs_used": self._pairs, "score": score, "interval": interval}

    def lines(self) -> list[Line]:
        game, (score, (low, high)) = self.table.game, self._score()
        label = "Rounds won" if game.scores_count_rounds else "Games won"
        luck = " with luck taken out" if game.luck_version else ""
        margin = f"the margin is {100 * self.margin:g} points"
        if not self.rule.is_change:
            return [(label, f"{score:.1%}{luck} (95% interval {low:.1%} to {high:.1%}; {margin})")]
        own, other = self.scores()
        change, low, high = (100 * each - 50 for each in (score, low, high))
        interval = f"95% interval {low:+z.1f} to {high:+z.1f}"
        text = f"{other:.1%} -> {own:.1%}{luck} ({change:+z.1f} points, {interval}; {margin})"
        return [(label, text)]

    def amount(self) -> str:
        return counted(self._pairs, "pair")

    def usual_size(self) -> int:
        variance = self.table.game.pair_variance * (2 if self.rule.is_change else 1)
        return self.rule.typical_length(variance)

    def enough(self) -> int:
        # Only the part of the length that comes from the variance is itself uncertain.
        return 2 * self.usual_size() - self.rule.typical_length(0) // 2

    def how_to_add(self) -> str:
        if self.rule.is_stuck:
            return "The players repeat the same games: raise the temperature."
        enough = max(self.enough(), 2 * len(self.rule.ratios))
        where = " to both runs" if self.settings.baseline_run else ""
        return f"The seeds ran out: add seeds{where}, to about {enough} in all. None is paid twice."

    def how_to_sharpen(self) -> str:
        game = self.table.game
        on_positions = (
            "put `evidence: positions` in the gate in place of any `margin`, and "
            "`positions: {count: 4000}` in the file in place of `seeds`"
        )
        if game.allows_random_move:
            return f"Allow longer games in `rules`, lower `margin`, or {on_positions}."
        if self.rule.is_change:
            return f"Choose `opponents` that have a pattern, or {on_positions}."
        return f"In {game.title} random moves tie with any player, so {on_positions}."

    def warnings(self) -> list[str]:
        if not self.rule.repeats:
            return []
        seeds = counted(self.rule.repeats, "seed")
        return [f"{seeds} repeated an earlier one move for move, and added nothing."]

    @property
    def _pairs(self) -> int:
        return len({(each.seed, each.opponent and each.opponent.name) for each in self.candidate})

    def _score(self) -> tuple[float, Interval]:
        """Taking luck out can carry a mean past what a share can be, so both are held to that."""
        least, most = self.rule.possible
        score, seeds = min(max(self.rule.mean, least), most), len(self.rule.ratios)
        low, high = anytime_interval(self.rule.interval, score, 2 * seeds, 2 * seeds)
        worsening = self.without_what_was_ruled_out(0.5 - score, (0.5 - high, 0.5 - low))
        return score, (max(0.5 - worsening[1], least), min(0.5 - worsening[0], most))
