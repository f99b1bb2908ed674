"""The games of each matchup, as pairs, with exact repeats set aside."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from functools import cached_property

from gin_eval.common.phrases import counted, labelled
from gin_eval.games.metrics import Tally
from gin_eval.results.records import GameRecord
from gin_eval.stats.evidence import Evidence, weigh

Pair = list[GameRecord]
"""The games of two players on one seed."""


@dataclass(frozen=True)
class Meeting:
    players: tuple[str, str]
    pairs: list[Pair]
    repeats: list[Pair]

    @cached_property
    def evidence(self) -> Evidence:
        """From the side of the first player."""
        name = self.players[0]
        raw = [Tally(sum(g.share(name) for g in pair), len(pair)) for pair in self.pairs]
        if all(game.luck is None for pair in self.pairs for game in pair):
            return weigh(raw, None)
        return weigh(
            raw, [Tally(sum(g.adjusted_share(name) for g in p), len(p)) for p in self.pairs]
        )

    @property
    def between_bots(self) -> bool:
        return all(seat.type == "bot" for seat in self.pairs[0][0].seats)


def meetings_of(records: Iterable[GameRecord]) -> list[Meeting]:
    """In order of name, so that a matchup keeps its place and its side when results change."""
    games: dict[tuple[str, str], dict[int, Pair]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        games[min(record.players), max(record.players)][record.seed].append(record)
    return [
        Meeting(players, *without_repeats(games[players].values())) for players in sorted(games)
    ]


def without_repeats(pairs: Iterable[Pair]) -> tuple[list[Pair], list[Pair]]:
    """The pairs that count, and those that went exactly as an earlier one did."""
    seen = set()
    distinct: list[Pair] = []
    repeats: list[Pair] = []
    for pair in pairs:
        course = tuple((game.players, game.winner, game.transcript or game.id) for game in pair)
        (repeats if course in seen else distinct).append(pair)
        seen.add(course)
    return distinct, repeats


def repeat_warnings(meetings: Sequence[Meeting], fakes: Set[str]) -> list[str]:
    """Bots cost nothing and are often meant to repeat themselves, so they raise none."""
    return [
        f"{' against '.join(labelled(name, name in fakes) for name in meeting.players)}: "
        f"{len(meeting.repeats):,} of {counted(len(meeting.pairs) + len(meeting.repeats), 'pair')} "
        "repeated an earlier one move for move. Identical transcripts count once, though all were "
        "paid for. Raise the temperature, or choose an opponent that varies."
        for meeting in meetings
        if meeting.repeats and not meeting.between_bots
    ]
