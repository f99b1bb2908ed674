"""`schedule: adaptive`: one test that plays a file's matchups until their order is known.

The seeds are taken in batches, and the games on earlier seeds decide which matchups play each
batch. Games on the batch's own seeds have no say in that, so a run that is killed in the middle of
a batch chooses it again. Every run starts from the first seed, and every recorded pair counts.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import GinEvalError
from gin_eval.common.phrases import counted
from gin_eval.jobs.job import PlayerJob, Replayer
from gin_eval.players.protocol import PlayerSpec
from gin_eval.results.records import GameRecord, in_stable_order
from gin_eval.schedules.schedule import (
    Case,
    Conclusion,
    Expectation,
    Schedule,
    Wanted,
    expected_steps,
)

Two = tuple[str, str]
"""A matchup, as its players' names in alphabetical order."""

USUAL_SEEDS = 100
"""About what it takes to settle two neighbours who are 100 points apart."""
MOST_PAIRS_AHEAD = 128
# A game between bots is free, but is played again in every run.
_COST_BETWEEN_BOTS = 0.1
# A matchup with this many repeated pairs for each that counts has nothing more to tell.
_MOST_REPEATS = 3


@dataclass
class _Course:
    """How far one pass through the seeds has come."""

    records: dict[Case, list[GameRecord]] = field(default_factory=dict)
    counted: list[Case] = field(default_factory=list)
    start: int = 0
    """The place of the current batch's first seed."""
    chosen: list[Two] = field(default_factory=list)
    open: list[Two] = field(default_factory=list)
    """The neighbours whose order is not known."""

    def pair(self, case: Case, replayer: Replayer) -> list[GameRecord]:
        if case not in self.records:
            self.records[case] = replayer.work(case.group).records
        return self.records[case]


@dataclass(eq=False)
class Adaptive(Schedule):
    name: str
    resolution: float
    by_seed: list[list[Case]]

    def __post_init__(self) -> None:
        # A run makes several passes before it buys anything, and need replay each game only once.
        self._replayed: dict[CassetteStore, dict[Case, list[GameRecord]]] = defaultdict(dict)

    def jobs(self) -> list[PlayerJob[Any]]:
        return list(_plans(chain.from_iterable(self.by_seed)))

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        return self._follow(_Course(self._replayed[replayer.store]), replayer)

    def is_recorded(self, store: CassetteStore) -> bool:
        return super().is_recorded(store) or self._first_gap(store) is None

    def within_recordings(self, store: CassetteStore) -> "Adaptive | None":
        """Without the games in which a frozen player would have to be called."""
        by_seed = []
        for cases in self.by_seed:
            by_seed.append([case for case in cases if case.within_recordings(store)])
        return replace(self, by_seed=by_seed) if any(by_seed) else None

    def conclude(self, replayer: Replayer) -> Conclusion:
        course, conclusion, errors = _Course(), Conclusion(), []
        try:
            for _ in self._follow(course, replayer):
                pass  # All that this run could record is recorded by now.
        except GinEvalError as error:
            errors.append(error)
        for case in course.counted:
            try:
                conclusion.records += course.pair(case, replayer)
            except GinEvalError as error:
                errors.append(error)
        conclusion.properties["games"] = len(conclusion.records)
        if errors:
            conclusion.failure = conclusion.unfinished = (
                "The adaptive schedule stopped before it had settled the order. The leaderboard "
                f"counts its {counted(len(conclusion.records), 'game')} so far. {errors[0]}"
            )
            conclusion.warnings.append(conclusion.failure)
        elif course.open:
            conclusion.warnings.append(self._why_open(course))
        return conclusion

    def expectation(self, store: CassetteStore) -> Expectation:
        course = self._first_gap(store) or _Course()
        end = expected_steps(USUAL_SEEDS, course.start, len(self.by_seed))
        likely = set(self._cases(range(course.start, end), course.chosen))
        spare = [case for case in chain.from_iterable(self.by_seed) if case not in likely]
        note = (
            f"That is a rough count for the adaptive schedule: "
            f"{counted(len(course.chosen), 'matchup')} at a time, as far as {end:,} of the "
            f"{len(self.by_seed):,} seeds. Players who are close need more."
        )
        return Expectation(list(_plans(spare)), note, goal="settle the order")

    def _first_gap(self, store: CassetteStore) -> _Course | None:
        """The course as far as the recordings go. None if they go to its end."""
        course = _Course(self._replayed[store])
        try:
            for step in self._follow(course, Replayer(store)):
                if any(job.needs_recording(store) for job in step.now):
                    return course
        except GinEvalError:
            return course
        return None

    def _follow(self, course: _Course, replayer: Replayer) -> Iterator[Wanted]:
        from gin_eval.stats.allocation import batches  # It loads SciPy, which is slow.

        store, recorded = replayer.store, []
        for cases in self.by_seed:
            recorded.append([case for case in cases if _is_paid(case) and case.is_recorded(store)])
        course.counted += chain.from_iterable(recorded)
        yield Wanted(list(_plans(course.counted)))  # Nothing to record, but a judge must know.
        # No run adds to a frozen player's games, so they can have a say from the start.
        known = {case for case in course.counted if is_frozen(case)}
        for batch in batches(len(self.by_seed)):
            course.start = batch.start
            chosen = self._choose(course, known, len(batch), replayer)
            if not chosen and not any(recorded[batch.start :]):
                return
            course.chosen = self._not_passed(chosen, batch, recorded[batch.stop :], store)
            known.update(*recorded[batch.start : batch.stop])
            new = [case for case in self._cases(batch, course.chosen) if case not in known]
            course.counted += new
            known.update(new)
            yield from self._steps([case for case in new if _is_paid(case)], batch.stop)
        course.start = len(self.by_seed)
        course.chosen = self._choose(course, known, 1, replayer)

    def _choose(
        self, course: _Course, known: set[Case], seeds: int, replayer: Replayer
    ) -> list[Two]:
        """It sees the games as the leaderboard will, so the two agree on what is settled."""
        from gin_eval.stats.allocation import Allocation
        from gin_eval.stats.matchups import games_by_matchup

        records: list[GameRecord] = []
        for case in course.counted:
            if case in known:
                records += course.pair(case, replayer)
        played = games_by_matchup(in_stable_order(records))
        costs = dict(self._costs)
        for matchup in played:
            if len(matchup.repeats) >= _MOST_REPEATS * len(matchup.pairs):
                costs.pop(matchup.players, None)
        present = set(chain(*self._costs, *(matchup.players for matchup in played)))
        names = [player.name for player in self._players if player.name in present]
        allocation = Allocation(names, [matchup.scores for matchup in played], self.resolution)
        course.open = allocation.open
        return allocation.next_matchups(costs, games=2 * seeds)

    def _not_passed(
        self, chosen: list[Two], batch: range, later: Sequence[list[Case]], store: CassetteStore
    ) -> list[Two]:
        """Without the matchups that recorded games on later seeds will speak for anyway.

        So a new player's run spends on that player. Recording more can only take matchups away
        from a batch that is behind it, which is why a replay never wants more than was bought.
        """
        met = {_two(case) for cases in later for case in cases}
        bots = {player.name for player in self._players if not player.is_recorded}
        kept = []
        for two in chosen:
            plans = [plan for plan in _plans(self._cases(batch, [two])) if plan.is_recorded]
            is_begun = any(not plan.needs_recording(store) for plan in plans)
            if not plans or is_begun or not _are_linked(two, met, bots):
                kept.append(two)
        return kept

    def _steps(self, cases: list[Case], next_start: int) -> Iterator[Wanted]:
        """Pair by pair, so that a budget ends with whole pairs, while the rest are in flight."""
        for taken, case in enumerate(cases, 1):
            ahead = [each.group for each in cases[taken : taken + MOST_PAIRS_AHEAD]]
            to_come = self._cases(range(next_start, len(self.by_seed)), self._costs)
            yield Wanted(case.group, ahead, _plans(chain(cases[taken:], to_come)))

    def _cases(self, places: range, matchups: Iterable[Two]) -> Iterator[Case]:
        wanted = set(matchups)
        for place in places:
            yield from (case for case in self.by_seed[place] if _two(case) in wanted)

    @cached_property
    def _players(self) -> list[PlayerSpec]:
        """By id, so that neither a new name nor a new order in the file changes a choice."""
        by_name = {p.name: p for cases in self.by_seed for case in cases for p in case.players}
        return sorted(by_name.values(), key=lambda player: (player.id, player.frozen))

    @cached_property
    def _costs(self) -> dict[Two, float]:
        """Of the matchups that can be played, in models asked. A price may change; these cannot."""
        costs = {}
        for case in sorted(self.by_seed[0], key=lambda case: sorted(p.id for p in case.players)):
            if not is_frozen(case):
                models = sum(max(len(p.endpoints()), p.is_recorded) for p in case.players)
                costs[_two(case)] = models or _COST_BETWEEN_BOTS
        return costs

    def _why_open(self, course: _Course) -> str:
        first, second = course.open[0]
        which = f"{first} and {second}"
        if len(course.open) > 1:
            which += f", and of {counted(len(course.open) - 1, 'other pair')} of neighbours,"
        if course.start == len(self.by_seed) and course.chosen:
            advice = "the seeds have ended. Add seeds to go on: nothing is bought twice"
        else:
            advice = "more games would tell little, since players are frozen or repeat themselves"
        return f"The order of {which} is still open, and {advice}."


def is_frozen(case: Case) -> bool:
    return any(player.frozen for player in case.players)


def _is_paid(case: Case) -> bool:
    return any(player.is_recorded for player in case.players)


def _two(case: Case) -> Two:
    first, second = sorted(player.name for player in case.players)
    return first, second


def _plans(cases: Iterable[Case]) -> Iterator[PlayerJob[Any]]:
    for case in cases:
        yield from case.group


def _are_linked(two: Two, met: set[Two], bots: set[str]) -> bool:
    """By a chain of matchups through models. Having met the same bot says too little."""
    start, goal = sorted(two, key=bots.__contains__)
    reached, to_visit = {start}, [start]
    while to_visit:
        player = to_visit.pop()
        others = set(chain(*(matchup for matchup in met if player in matchup))) - reached
        reached |= others
        to_visit += others - bots
    return goal in reached
