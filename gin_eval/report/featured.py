"""The games most worth reading: by their records' spotlights, and by the players' ratings."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from gin_eval.games.metrics import Spotlight
from gin_eval.results.models import FeaturedGame
from gin_eval.results.records import GameRecord, rounded
from gin_eval.stats.matchups import MatchupGames
from gin_eval.stats.ratings import Rating

UPSET_GAP = 100
"""Rating points. A favourite by this much expects 64% of the games."""

_SEAT = re.compile(r"\{([01])\}")


class Nominee(NamedTuple):
    record: GameRecord
    spotlight: Spotlight
    margin: int = 0
    """Decides between equal weights."""
    paired: GameRecord | None = None


def featured_games(
    records: Sequence[GameRecord], feats: Iterable[Nominee], fakes: Set[str]
) -> list[FeaturedGame]:
    """For each title, the heaviest game; among equals, the first. Titles come in the order met."""
    nominees = defaultdict(list)
    for feat in feats:
        nominees[feat.spotlight.title].append(feat)
    for record in records:
        for spotlight in record.spotlights:
            if _earns_its_title(record, spotlight):
                nominees[spotlight.title].append(Nominee(record, spotlight))
    return [_featured(max(rivals, key=_interest), fakes) for rivals in nominees.values()]


def upsets(records: Sequence[GameRecord], ratings: Mapping[str, Rating]) -> Iterator[Nominee]:
    for record in records:
        seat = _winning_seat(record)
        if seat is None:
            continue
        gap = _deficit(record, seat, ratings)
        if gap >= UPSET_GAP:
            reason = f"{{{seat}}} beat {{{1 - seat}}}, which is rated {gap:.0f} points higher."
            yield Nominee(record, Spotlight("Biggest upset", gap, reason), _margin(record))


def pairs_won_twice(
    played: Sequence[MatchupGames], ratings: Mapping[str, Rating]
) -> Iterator[Nominee]:
    """The lower the winner is rated against its opponent, the more weight."""
    mirrored = []
    for matchup in played:
        mirrored += [pair for pair in matchup.pairs if len(pair) == 2]
    for record, paired in mirrored:
        seat = _winning_seat(record)
        if seat is None or _winning_seat(paired) != 1 - seat:
            continue
        between = " to " if min(*record.scores, *paired.scores) < 0 else "-"
        scores = f"{record.scores[seat]}{between}{record.scores[1 - seat]}"
        scores += f" and {paired.scores[1 - seat]}{between}{paired.scores[seat]}"
        reason = f"{{{seat}}} beat {{{1 - seat}}} from both seats of one seed, {scores}."
        spotlight = Spotlight("Won from both seats", _deficit(record, seat, ratings), reason)
        yield Nominee(record, spotlight, _margin(record) + _margin(paired), paired)


def _earns_its_title(record: GameRecord, spotlight: Spotlight) -> bool:
    """The closest of a few routs is still a rout: the loser must have half the winner's score."""
    if not spotlight.title.startswith("Closest"):
        return True
    return _margin(record) <= max(map(abs, record.scores)) / 2


def _winning_seat(record: GameRecord) -> int | None:
    """None for a draw, and for a game that was forfeited and not played out."""
    if record.winner is None or record.forfeited_by:
        return None
    return record.players.index(record.winner)


def _deficit(record: GameRecord, seat: int, ratings: Mapping[str, Rating]) -> float:
    own, other = (rounded(ratings[record.players[each]].value) for each in (seat, 1 - seat))
    return other - own


def _margin(record: GameRecord) -> int:
    return abs(record.scores[0] - record.scores[1])


def _interest(nominee: Nominee) -> tuple[bool, float, int]:
    """Bots come last: they are there as yardsticks, and `random` would take every title."""
    record, spotlight, margin, _ = nominee
    seats = record.seats if spotlight.seat is None else [record.seats[spotlight.seat]]
    return not all(seat.is_bot for seat in seats), spotlight.weight, margin


def _featured(nominee: Nominee, fakes: Set[str]) -> FeaturedGame:
    record, spotlight, _, paired = nominee
    first, second = record.players
    names = [f"{name} (fake)" if name in fakes else name for name in record.players]
    return FeaturedGame(
        title=spotlight.title,
        # In one pass, so that braces in a name or elsewhere in the sentence stay text.
        reason=_SEAT.sub(lambda seat: names[int(seat[1])], spotlight.reason),
        id=record.id,
        seed=record.seed,
        players=record.players,
        fake=(first in fakes, second in fakes),
        scores=record.scores,
        winner=record.winner,
        move=spotlight.move,
        moves_file=record.moves_file,
        paired_id=paired.id if paired else None,
        paired_moves_file=paired.moves_file if paired else None,
    )
