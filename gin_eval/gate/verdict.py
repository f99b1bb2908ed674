"""From a gate's games, seed by seed, to its verdict. No verdict is green on bad evidence."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from statistics import fmean
from typing import Any

from gin_eval.common.phrases import counted
from gin_eval.games.protocol import Game
from gin_eval.gate import checks
from gin_eval.gate.sequential import SequentialTest
from gin_eval.results.gate import GateResult, GateSettings, Verdict
from gin_eval.results.records import GameRecord, SeatRecord
from gin_eval.stats.warnings import mixed_readers

Pair = Sequence[GameRecord]

# Players that have repeated themselves this often will not stop.
_REPEATS_TO_GIVE_UP = 10


class GateGames:
    """The games that a gate has counted so far, and its verdict on them."""

    def __init__(
        self, settings: GateSettings, game_name: str, game: Game[Any], now: datetime
    ) -> None:
        self.records: list[GameRecord] = []
        self.warnings: list[str] = []
        self._settings = settings
        self._game_name = game_name
        self._game = game
        self._now = now
        self._test = SequentialTest(settings)
        self._earlier: list[GameRecord] = []
        self._earlier_scores: list[float] = []
        self._pairs = 0
        self._seen: set[tuple[str | None, ...]] = set()
        self._repeats = self._repeats_in_a_row = 0

    def add_seed(self, pairs: Sequence[Pair], earlier: Sequence[Pair]) -> None:
        """The candidate's pair against each opponent; with `baseline_run`, that run's too."""
        transcripts = []
        for pair in pairs:
            self.records += pair
            transcripts += [record.transcript for record in pair]
        for pair in earlier:
            self._earlier += pair
            transcripts += [record.transcript for record in pair]
        self._pairs += len(pairs)

        # The same moves again are the same evidence, which must not count twice.
        if None not in transcripts and tuple(transcripts) in self._seen:
            self._repeats += 1
            self._repeats_in_a_row += 1
            return
        self._seen.add(tuple(transcripts))
        self._repeats_in_a_row = 0

        # Opponents share a seed's luck, so a seed gives one score however many there are.
        score = fmean(map(self._score, pairs))
        if earlier:
            # A change is centred on a half, so that one test serves both kinds of baseline.
            self._earlier_scores.append(fmean(map(self._score, earlier)))
            score = 0.5 + score - self._earlier_scores[-1]
        self._test.add(score)

    @property
    def is_complete(self) -> bool:
        """More games would not change the verdict."""
        repeating = self._repeats_in_a_row >= _REPEATS_TO_GIVE_UP
        return bool(self._test.decision or repeating or self._too_old())

    def result(self, stopped: checks.Stopped | None = None) -> GateResult:
        """`stopped` says why the next pair could not be had."""
        settings, test = self._settings, self._test
        verdict, summary = self._verdict(stopped)
        dates, is_fake = [], False
        for record in self.records + self._earlier:
            dates += [time[:10] for time in (record.played_at, record.finished_at) if time]
            is_fake |= any(seat.fake for seat in record.seats)
        return GateResult(
            candidate=settings.candidate,
            baseline=settings.baseline or settings.baseline_run or "",
            verdict=verdict,
            pairs_used=self._pairs,
            summary=summary,
            warnings=[*self.warnings, *self._doubts()],
            game=self._game_name,
            settings=settings,
            fake=is_fake,
            score=self._mean if test.ratios else None,
            interval=test.interval if test.ratios else None,
            log_likelihood_ratios=test.ratios,
            bounds=test.bounds,
            first_recorded=min(dates, default=None),
            last_recorded=max(dates, default=None),
        )

    def sides(self) -> dict[str, float]:
        """The figures of the candidate and of its baseline, each in the games that counted."""
        if not self._test.ratios:
            return {}
        settings, own = self._settings, self._test.mean
        if settings.baseline:
            other, theirs = 1 - own, _seats(settings.baseline, self.records)
        else:
            other, theirs = fmean(self._earlier_scores), _seats(settings.candidate, self._earlier)
            own += other - 0.5
        ours = _seats(settings.candidate, self.records)
        numbers: dict[str, float] = {}
        for side, seats, score in (("candidate", ours, own), ("baseline", theirs, other)):
            numbers |= checks.side_numbers(side, seats, min(max(score, 0), 1), self._skills(seats))
        return numbers

    def _skills(self, seats: Sequence[SeatRecord]) -> dict[str, float]:
        shares = {}
        for metric in self._game.metrics():
            tallies = [seat.tallies[metric.key] for seat in seats if metric.key in seat.tallies]
            opportunities = sum(tally.opportunities for tally in tallies)
            if opportunities and metric.kind == "share" and not metric.series:
                shares[metric.key] = sum(tally.total for tally in tallies) / opportunities
        return shares

    @property
    def _mean(self) -> float:
        """Taking luck out can carry it past what a share can be, which its interval never is."""
        low, high = self._test.interval
        return min(max(self._test.mean, low), high)

    def _score(self, pair: Pair) -> float:
        name = self._settings.candidate
        if not self._game.scores_count_rounds:
            return fmean(record.adjusted_share(name) for record in pair)
        if not any(record.forfeited_by for record in pair):
            return _share_of_rounds(name, pair)
        shares = []
        for record in pair:
            if record.forfeited_by:  # It is lost whole, however its rounds stood.
                shares.append(record.share(name))
            else:
                shares.append(_share_of_rounds(name, [record]))
        return fmean(shares)

    def _verdict(self, stopped: checks.Stopped | None) -> tuple[Verdict, str]:
        if stopped and stopped[0] == "error":
            return "error", f"No verdict, because a game could not be had. {stopped[1]}"
        # Flaws in the evidence come first, since they make a pass and a fail alike worthless.
        settings, seats = self._settings, _seats(self._settings.candidate, self.records)
        flaw = self._too_old() or self._baseline_forfeits() or checks.unknown_cost(settings, seats)
        if flaw:
            return "error", flaw
        if broken := checks.broken_limits(settings, seats):
            return "fail", " ".join([*broken, self._figures(), checks.OVER_A_LIMIT])
        if decision := self._test.decision:
            finding = checks.finding(settings, decision, f"{settings.margin:g}")
            sentences = [finding, self._figures()]
            if decision == "fail":
                sentences.append(checks.after_failing(settings, self._margin_in_words()))
            return decision, " ".join(sentences)
        advice = stopped[1] if stopped else self._more_seeds()
        return "inconclusive", f"The games do not decide it. {self._figures()} {advice}"

    def _margin_in_words(self) -> str:
        margin = self._settings.margin
        if self._settings.baseline:
            return f"{margin:g}: a share of {100 * (0.5 - margin):g}% should fail, and 50% pass"
        return f"{margin:g}: a drop of {100 * margin:g} points should fail, and none pass"

    def _figures(self) -> str:
        if not self._test.ratios:
            return "No pair was finished."
        unit = "decisive rounds" if self._game.scores_count_rounds else "games"
        mean, (low, high) = self._mean, self._test.interval
        if self._settings.baseline:
            figure = f"is {mean:.1%} (95% interval {low:.1%} to {high:.1%})"
        else:
            mean, low, high = (100 * score - 50 for score in (mean, low, high))
            figure = f"changed by {mean:+z.1f} points (95% interval {low:+z.1f} to {high:+z.1f})"
        luck = ", with luck taken out," if self._game.luck_version else ""
        return f"Its share of {unit}{luck} {figure} over {counted(self._pairs, 'pair')}."

    def _more_seeds(self) -> str:
        if self._repeats_in_a_row >= _REPEATS_TO_GIVE_UP:
            return "The players repeat the same games: raise the temperature."
        enough = max(seeds_for(self._settings, self._game), 2 * len(self._test.ratios))
        where = " to both runs" if self._settings.baseline_run else ""
        return f"The seeds ran out: add seeds{where}, to about {enough} in all. None is paid twice."

    def _too_old(self) -> str | None:
        if self._settings.max_age_days is None:
            return None
        dates = []
        for record in self.records:
            seat = record.seats[record.players.index(self._settings.candidate)]
            if seat.calls and record.played_at:
                dates.append(record.played_at)
        return checks.too_old(self._settings, dates, self._now)

    def _baseline_forfeits(self) -> str | None:
        settings = self._settings
        name = settings.baseline or settings.candidate
        games = self.records if settings.baseline else self._earlier
        seats = _seats(name, games)
        # With `on_failure: forfeit_game`, a tiny share of decisions can be most of the games.
        counts = {
            "decisions": (sum(s.given_up for s in seats), sum(s.decisions for s in seats)),
            "games": (sum(name in game.forfeited_by for game in games), len(games)),
        }
        return checks.baseline_forfeits(settings, counts)

    def _doubts(self) -> Iterator[str]:
        names: set[str] = set()
        for record in self.records:
            names.update(record.players)
        for name in sorted(names):
            now, before = _seats(name, self.records), _seats(name, self._earlier)
            yield from checks.changed_model(name, now, before)
        seats: list[SeatRecord] = []
        for record in self.records + self._earlier:
            seats += record.seats
        yield from mixed_readers(seats)
        if self._repeats:
            seeds = counted(self._repeats, "seed")
            yield f"{seeds} repeated an earlier one move for move, and added nothing."


def usual_seeds(settings: GateSettings, game: Game[Any]) -> int:
    """What a gate takes on average, if the truth is at either end."""
    variance = game.pair_variance * (2 if settings.baseline_run else 1)
    return SequentialTest(settings).typical_length(variance)


def seeds_for(settings: GateSettings, game: Game[Any]) -> int:
    """Enough for about nine gates in ten to decide, if the truth is at either end."""
    # Only the part of the length that comes from the variance is itself uncertain.
    return 2 * usual_seeds(settings, game) - SequentialTest(settings).typical_length(0) // 2


def _share_of_rounds(name: str, games: Sequence[GameRecord]) -> float:
    decisive = sum(sum(game.scores) for game in games)
    won = sum(game.scores[game.players.index(name)] for game in games)
    return won / decisive if decisive else 0.5


def _seats(name: str, records: Sequence[GameRecord]) -> list[SeatRecord]:
    seats = []
    for record in records:
        if name in record.players:
            seats.append(record.seats[record.players.index(name)])
    return seats
