"""The gate as a schedule: it takes its pairs in seed order until they decide."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import BudgetSpentError, GinEvalError, RecordingError
from gin_eval.common.phrases import counted
from gin_eval.engine.play import GamePlan
from gin_eval.engine.schedule import Case, Conclusion, Outlook, Replayer, Schedule, Wanted
from gin_eval.engine.table import Table
from gin_eval.gate.baseline import EarlierRun, baseline_store, namesakes
from gin_eval.gate.checks import Stopped
from gin_eval.gate.verdict import GateGames, seeds_for, usual_seeds
from gin_eval.report.gates import gate_text
from gin_eval.results.gate import GateResult, GateSettings
from gin_eval.results.records import GameRecord


@dataclass(eq=False)
class Gate(Schedule):
    """One test that owns the candidate's pairs."""

    name: str
    settings: GateSettings
    """With players by name, even if the file gave their ids."""
    table: Table
    by_seed: list[list[Case]]
    """In seed order. The candidate comes first in each case."""

    def jobs(self) -> list[GamePlan]:
        return _plans(self.by_seed)

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        return self._play_into(self._no_games_yet(), EarlierRun(), replayer)

    def conclude(self, replayer: Replayer) -> Conclusion:
        games, run = self._no_games_yet(), EarlierRun()
        stopped = follow_to_the_end(self._play_into(games, run, replayer))
        conclusion = conclusion_of(run.added_to(games.result(stopped)), stopped)
        conclusion.properties.update(games.sides())
        conclusion.records = games.records
        return conclusion

    def outlook(self, store: CassetteStore) -> Outlook:
        seeds = self._usable_seeds(store)
        played = 0
        while played < len(seeds) and all(case.is_recorded(store) for case in seeds[played]):
            played += 1
        expected = expected_steps(usual_seeds(self.settings, self.table.game), played, len(seeds))
        note = (
            f"That counts {expected} of the {len(seeds)} seeds of {self.name}, by when it is "
            "expected to decide."
        )
        if self.settings.lookahead:
            note += f" It may begin up to {counted(self.settings.lookahead, 'pair')} more."
        warning, enough = None, seeds_for(self.settings, self.table.game)
        if len(seeds) < enough:
            warning = (
                f"{self.name} has {len(seeds)} seeds, which are probably too few to decide. "
                f"About {enough} usually do, and it stops buying as soon as it decides."
            )
        return Outlook(_plans(seeds[expected:]), note, warning, "reach the gate's verdict")

    def _no_games_yet(self) -> GateGames:
        return GateGames(self.settings, self.table.game_name, self.table.game, datetime.now(UTC))

    def _play_into(self, games: GateGames, run: EarlierRun, replayer: Replayer) -> Iterator[Wanted]:
        """Adds seed after seed to `games`, and says before each pair that it is wanted."""
        seeds = self._usable_seeds(replayer.store)
        if missing := len(self.by_seed) - len(seeds):
            games.warnings.append(
                f"The run {self.settings.baseline_run} lacks {missing} of the seeds."
            )
        queue = [case.plans for case in chain.from_iterable(seeds)]
        taken = 0
        for cases in seeds:
            # First, since nothing should be bought to compare with a baseline that is unreadable.
            earlier = self._earlier_pairs(cases, run, replayer.store)
            pairs = []
            for case in cases:
                taken += 1
                ahead = queue[taken : taken + self.settings.lookahead]
                yield Wanted(case.plans, ahead, chain.from_iterable(islice(queue, taken, None)))
                pairs.append(replayer.records(case.plans))
            games.add_seed(pairs, earlier)
            if games.is_complete:
                return

    def _usable_seeds(self, store: CassetteStore) -> list[list[Case]]:
        """With `baseline_run`, only those that the earlier run has: it is never bought."""
        if self.settings.baseline_run is None:
            return self.by_seed
        earlier = baseline_store(self.settings.baseline_run, store)
        seeds = []
        for cases in self.by_seed:
            if all(namesakes(plan, earlier) for plan in _plans([cases])):
                seeds.append(cases)
        if not seeds:
            raise RecordingError(
                f"{earlier.folder} holds no pair of {self.settings.candidate} against these "
                f"opponents on these seeds. Its runs are: {', '.join(store.runs()) or 'none'}. To "
                "record a baseline, run this file without its `gate`, under --gin-run NAME."
            )
        return seeds

    def _earlier_pairs(
        self, cases: list[Case], run: EarlierRun, store: CassetteStore
    ) -> list[list[GameRecord]]:
        if self.settings.baseline_run is None:
            return []
        earlier = baseline_store(self.settings.baseline_run, store)
        pairs = []
        for case in cases:
            candidate = case.players[0]
            pairs.append([run.game(p, p.players.index(candidate), earlier) for p in case.plans])
        return pairs


def expected_steps(usual: int, done: int, most: int) -> int:
    """A gate that is still undecided near its usual length is a close one, with some way to go."""
    return min(max(usual, done + max(usual // 2, 1)), most)


def follow_to_the_end(steps: Iterator[Wanted]) -> Stopped | None:
    try:
        for _ in steps:
            pass  # All that this run could record is recorded by now.
    except BudgetSpentError as error:
        return "inconclusive", str(error)
    except GinEvalError as error:
        return "error", str(error)
    return None


def conclusion_of(result: GateResult, stopped: Stopped | None) -> Conclusion:
    """Only a pass passes the test."""
    text = gate_text(result)
    return Conclusion(
        gate=result,
        failure=None if result.verdict == "pass" else text,
        left_out="The gate gave no verdict." if result.verdict == "error" else None,
        unfinished=stopped[1] if stopped else None,
        properties={"verdict": result.verdict, **_numbers(result), "summary": text},
    )


def _numbers(result: GateResult) -> dict[str, int | float]:
    numbers: dict[str, int | float] = {}
    if result.evidence == "games":
        numbers |= {"pairs_used": result.pairs_used, "margin": result.settings.margin}
    else:
        numbers["positions_used"] = result.positions_used
    if result.settings.margin_points:
        numbers["margin_points"] = result.settings.margin_points
    if result.score is not None and result.interval:
        numbers["score"] = result.score
        numbers["score_low"], numbers["score_high"] = result.interval
    if result.difference is not None:
        numbers["difference"] = result.difference
    if result.difference_interval:
        numbers["difference_low"], numbers["difference_high"] = result.difference_interval
    return numbers


def _plans(seeds: Sequence[Sequence[Case]]) -> list[GamePlan]:
    plans = []
    for case in chain.from_iterable(seeds):
        plans += case.plans
    return plans
