"""A leaderboard's fixed scale, and what is settled about its order.

With a fixed number of games, the order of two players who met is settled by their own games, and
that of any others by their ratings. An adaptive schedule looks after every batch and leaves most
matchups short, so there the ratings settle everything, by a test that allows for the looking.
"""

from collections.abc import Sequence, Set
from typing import Any

from gin_eval.results.gate import GateResult
from gin_eval.results.models import Design, Matchup, Row
from gin_eval.results.records import rounded
from gin_eval.stats.intervals import anytime_share_interval
from gin_eval.stats.matchups import Finding, MatchupGames, head_to_head
from gin_eval.stats.ratings import START, Gap, SeedTable, rate

PROVISIONAL_BELOW = 5
"""Seeds. A few games can drag an unbeaten opponent's rating a long way, on no real evidence."""


class Standings:
    def __init__(
        self,
        played: Sequence[MatchupGames],
        fakes: Set[str],
        designs: Sequence[Design],
        reference_bot: str,
        gates: Sequence[GateResult] = (),
    ) -> None:
        """`designs` are those of the eval files that share the board."""
        self._named = list(dict.fromkeys(design.anchor for design in designs if design.anchor))
        # Games that any file chose adaptively are in every rating on the board.
        self.resolution = min((d.resolution for d in designs if d.resolution), default=None)
        self.table = SeedTable(played, anytime=self.resolution is not None)
        self.matchups: list[Matchup] = []
        self._findings: dict[frozenset[str], Finding] = {}
        game = played[0].pairs[0][0]
        for matchup, finding in head_to_head(played, fakes):
            if self.resolution:
                matchup, finding = self._at_any_look(matchup), self._by_ratings(*matchup.players)
            for gate in gates:
                if gate.owns(
                    game.game,
                    game.conditions,
                    matchup.players,
                    matchup.pairs + matchup.repeated_pairs,
                ):
                    finding = _by_the_gate(gate, finding.players)
            self._findings[frozenset(matchup.players)] = finding
            self.matchups.append(Matchup(**dict(matchup) | finding.claim()))
        self.ratings = rate(self.table, self.matchups)
        self._seeds = dict(zip(self.table.names, self.table.seeds_played, strict=True))
        listed: list[str] = []
        for design in designs:
            listed += design.listed
        self.anchor = self._choose_anchor(listed, _plain_bots(played, reference_bot))

    def placed(self, rows: Sequence[Row]) -> list[Row]:
        """With their anchored ratings, and in the order of those within the anchor's group."""
        enough = min(PROVISIONAL_BELOW, self._seeds[self.anchor])
        established = {name for name, seeds in self._seeds.items() if seeds >= enough}
        scale = self._among(established)
        placed = []
        for row in rows:
            fields: dict[str, Any] = {"provisional": row.name not in established}
            its_scale = scale if row.name in established else self._among({*established, row.name})
            gap = self._from_anchor(row.name, [its_scale, self.table])
            if gap:
                rating = START + gap.points
                fields["anchored_rating"] = rounded(rating)
                fields["anchored_interval"] = _rounded(
                    rating - gap.half_width, rating + gap.half_width
                )
            if self.resolution:
                wilson = anytime_share_interval(row.wilson, row.win_rate, row.games)
                fields["wilson"] = _rounded(*wilson)
            placed.append(row.model_copy(update=fields))
        return sorted(placed, key=lambda row: (row.group, -(row.anchored_rating or 0)))

    def finding(self, players: tuple[str, str]) -> Finding:
        """Of two players in one group, whether or not they met."""
        return self._findings.get(frozenset(players)) or self._by_ratings(*players)

    def unused_anchors(self) -> list[str]:
        """Those that a file names, but that could not be the anchor."""
        return [name for name in self._named if name != self.anchor]

    def _choose_anchor(self, listed: Sequence[str], reference_bots: Set[str]) -> str:
        """No result has a say, and a player who is added at the end of a file never takes over."""
        by_seeds = sorted(self._seeds, key=lambda name: -self._seeds[name])
        in_order = [name for name in [*listed, *by_seeds] if name in self._seeds]
        enough = min(PROVISIONAL_BELOW, self._seeds[by_seeds[0]])
        candidates = [name for name in self._named if name in self._seeds]
        candidates += [name for name in in_order if name in reference_bots]
        candidates += [name for name in in_order if self._seeds[name] >= enough]
        return candidates[0]

    def _among(self, players: Set[str]) -> SeedTable | None:
        if len(players) == len(self.table.names):
            return self.table
        scores = [matchup for matchup in self.table.scores if players >= set(matchup.players)]
        return SeedTable(scores, self.table.anytime) if scores else None

    def _from_anchor(self, name: str, tables: Sequence[SeedTable | None]) -> Gap | None:
        """By the first table whose games connect the two."""
        if name == self.anchor:
            return Gap(0, 0)
        for table in tables:
            if table and table.connects(name, self.anchor):
                return table.gap(name, self.anchor)
        return None

    def _at_any_look(self, matchup: Matchup) -> Matchup:
        """Its own p-values stay as a description, but none of them carries the claim."""
        fields = dict(matchup)
        fields["holm_p_value"] = self.table.p_values[frozenset(matchup.players)]
        fields["interval"] = anytime_share_interval(matchup.interval, matchup.score, matchup.games)
        if matchup.adjusted_interval and matchup.adjusted_score is not None:
            fields["adjusted_interval"] = anytime_share_interval(
                matchup.adjusted_interval, matchup.adjusted_score, matchup.games
            )
        return Matchup(**fields)

    def _by_ratings(self, first: str, second: str) -> Finding:
        if round(self.table.gap(first, second).points, 3) < 0:
            first, second = second, first
        gap = self.table.gap(first, second)
        finding = Finding((first, second), rating_gap=(abs(gap.points), gap.half_width))
        if self.table.rated_higher(first, second):
            return finding._replace(status="settled")
        if self.resolution and gap.is_within(self.resolution):
            return finding._replace(status="close")
        return finding


def _by_the_gate(gate: GateResult, players: tuple[str, str]) -> Finding:
    """A gate stops when it likes what it sees, which the matchup's own test does not allow for."""
    if gate.better == players[1]:
        players = players[::-1]
    return Finding(players, "settled" if gate.better else "open", in_a_gate=True)


def _plain_bots(played: Sequence[MatchupGames], bot: str) -> set[str]:
    """The players that are this bot, with no noise and no options."""
    names = set()
    for matchup in played:
        game = matchup.pairs[0][0]
        for name, seat in zip(game.players, game.seats, strict=True):
            if seat.is_bot and {k: v for k, v in seat.settings.items() if v} == {"bot": bot}:
                names.add(name)
    return names


def _rounded(low: float, high: float) -> tuple[float, float]:
    return rounded(low), rounded(high)
