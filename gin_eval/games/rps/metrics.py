"""What the report says of a match: the metrics, and the reasons to feature it.

The metrics ask whether a player finds patterns, how fast, and whether it adapts once exploited.
"""

from collections.abc import Iterable, Iterator

from gin_eval.games.metrics import Metric, Spotlight, Tally
from gin_eval.games.protocol import Outcome
from gin_eval.games.rps.analysis import (
    CHANCE,
    SPAN,
    find_exploit,
    moves_of,
    prediction_hits,
    switches_suffered,
    wins_of,
)
from gin_eval.games.rps.rules import FORFEITED, NAMES, round_winner

_FINDING = "Finding patterns"
_SWITCHES = "When the opponent switches"
_STAGE = "Round win rate by stage"
_PREDICTABLE = "Being predictable"
_EXPLOITED = "Predictability once exploited"
_MIX = "Mix of moves"

_STAGES = ((1, 10), (11, 20), (21, 30), (31, 40), (41, 50), (51, 75), (76, 100), (101, None))
_ONCE_EXPLOITED = ((1, 10), (11, 20), (21, 30), (31, None))


def _key(prefix: str, first: int, last: int | None) -> str:
    return f"{prefix}_{first}_{last or 'on'}"


def _label(first: int, last: int | None) -> str:
    return f"Rounds {first}-{last}" if last else f"Rounds {first}+"


METRICS = (
    Metric(
        "round_win_rate",
        "Round win rate",
        _FINDING,
        "Rounds won, out of all rounds in which the opponent made a move, ties included.",
        headline=True,
        chance=CHANCE,
        by_opponent=True,
    ),
    Metric(
        "pattern_found",
        "Pattern found",
        _FINDING,
        "Matches with a run of wins that random play reaches in at most 5% of matches, "
        "out of all matches.",
        by_opponent=True,
    ),
    Metric(
        "exploit_round",
        "Round exploiting began",
        _FINDING,
        "The estimated first round of that run. The mean covers only the matches in which "
        "a pattern was found.",
        kind="mean",
        by_opponent=True,
    ),
    Metric(
        "switches",
        "Switches suffered",
        _SWITCHES,
        "Times per match that the opponent left a pattern which the player was beating.",
        kind="mean",
    ),
    Metric(
        "recovered",
        "Recovered",
        _SWITCHES,
        "Switches after which the player found a pattern again, out of all that it suffered.",
    ),
    Metric(
        "rounds_to_recover",
        "Rounds to recover",
        _SWITCHES,
        "Rounds from a switch until exploiting began again. The mean covers only the switches "
        "that the player recovered from.",
        kind="mean",
    ),
    *(
        Metric(
            _key("win_rate", first, last),
            _label(first, last),
            _STAGE,
            "The round win rate in these rounds, in the matches that lasted so long.",
            chance=CHANCE,
            series=_STAGE,
        )
        for first, last in _STAGES
    ),
    Metric(
        "predictability",
        "Predictability",
        _PREDICTABLE,
        "Moves that a predictor guessed from the earlier rounds, out of all the player's moves.",
        chance=CHANCE,
    ),
    Metric(
        "exploited",
        "Exploited",
        _PREDICTABLE,
        "Matches in which the opponent found a pattern, out of all matches.",
    ),
    Metric(
        "predictability_change",
        "Change once exploited",
        _PREDICTABLE,
        "Predictability later in the match, less that in the first ten rounds after the "
        "opponent's run of wins became clear, in percentage points; below zero is a fall.",
        kind="mean",
    ),
    *(
        Metric(
            _key("predictability_exploited", first, last),
            _label(first, last),
            _EXPLOITED,
            "Predictability in these rounds, counted from when the opponent's run of wins "
            "became clear.",
            chance=CHANCE,
            series=_EXPLOITED,
        )
        for first, last in _ONCE_EXPLOITED
    ),
    *(
        Metric(
            name,
            name.capitalize(),
            _MIX,
            f"Moves that were {name}, out of all the moves that the player made.",
            chance=CHANCE,
        )
        for name in NAMES
    ),
)


def measure(outcome: Outcome, seat: int) -> dict[str, Tally]:
    mine, theirs = moves_of(outcome, seat), moves_of(outcome, 1 - seat)
    return _attack(mine, theirs) | _defence(mine, theirs)


def _attack(mine: bytes, theirs: bytes) -> dict[str, Tally]:
    """How well the player exploited its opponent."""
    wins = wins_of(mine, theirs)
    found = find_exploit(wins)
    recoveries = [switch.recovery for switch in switches_suffered(mine, theirs)]
    tallies = {
        "round_win_rate": tally(wins),
        "pattern_found": tally([found is not None]),
        "exploit_round": tally([found.began + 1] if found else []),
        "switches": tally([len(recoveries)]),
        "recovered": tally(rounds is not None for rounds in recoveries),
        "rounds_to_recover": tally(recoveries),
    }
    for first, last in _STAGES:
        tallies[_key("win_rate", first, last)] = tally(wins[first - 1 : last])
    return tallies


def _defence(mine: bytes, theirs: bytes) -> dict[str, Tally]:
    """How open the player was to being exploited."""
    hits = prediction_hits(mine, theirs)
    exploited = find_exploit(wins_of(theirs, mine))
    # The rounds that proved the run were picked for being lost. From them, even luck would fall.
    exposed = hits[exploited.proven + 1 :] if exploited else []
    tallies = {
        "predictability": tally(hits),
        "exploited": tally([exploited is not None]),
        "predictability_change": tally([_change(exposed)]),
    }
    for first, last in _ONCE_EXPLOITED:
        tallies[_key("predictability_exploited", first, last)] = tally(exposed[first - 1 : last])
    made = len(mine) - mine.count(FORFEITED)
    for move, name in enumerate(NAMES):
        tallies[name] = Tally(mine.count(move), made)
    return tallies


def _change(hits: list[float | None]) -> float | None:
    before, after = tally(hits[:SPAN]), tally(hits[SPAN:])
    if not before.opportunities or after.opportunities < SPAN:
        return None
    return 100 * (after.total / after.opportunities - before.total / before.opportunities)


def tally(values: Iterable[float | None]) -> Tally:
    """Every value but None is an opportunity."""
    known = [value for value in values if value is not None]
    return Tally(sum(known), len(known))


def spotlights(outcome: Outcome) -> Iterator[Spotlight]:
    first, second = outcome.scores
    if first + second:
        # Of two matches with the same lead, the one with more decisive rounds is the closer.
        closeness = 1 / (abs(first - second) + 1 / (1 + first + second))
        yield Spotlight("Closest match", closeness, f"{{0}} and {{1}} finished {first}-{second}.")
    for seat in (0, 1):
        yield from _feats(outcome, seat)


def _feats(outcome: Outcome, seat: int) -> Iterator[Spotlight]:
    mine, theirs = moves_of(outcome, seat), moves_of(outcome, 1 - seat)
    # The report puts the players' names in place of {0} and {1}.
    player, opponent = f"{{{seat}}}", f"{{{1 - seat}}}"
    for at, recovery in switches_suffered(mine, theirs):
        if recovery is not None:
            reason = (
                f"{opponent} changed its pattern in round {at + 1}, "
                f"and {player} was exploiting it again from round {at + recovery + 1}."
            )
            yield Spotlight("Fastest recovery", 1 / (1 + recovery), reason, _move_index(at, seat))
    if outcome.winner != seat:
        return

    exploit = find_exploit(wins_of(mine, theirs))
    if exploit:
        at = exploit.began
        reason = f"{player} began to exploit {opponent} in round {at + 1}, and won."
        yield Spotlight("Latest breakthrough", at + 1, reason, _move_index(at, seat))
    deficit, at = _worst_deficit(mine, theirs)
    if deficit > 0:
        reason = f"{player} trailed {opponent} by {deficit} after round {at + 1}, and won."
        yield Spotlight("Biggest comeback", deficit, reason, _move_index(at, seat))


def _worst_deficit(mine: bytes, theirs: bytes) -> tuple[int, int]:
    """The most by which the player trailed, and the first round, from 0, in which it did."""
    deficit = worst = worst_at = 0
    for at, winner in enumerate(map(round_winner, mine, theirs)):
        if winner is not None:
            deficit += 1 if winner == 1 else -1
        if deficit > worst:
            worst, worst_at = deficit, at
    return worst, worst_at


def _move_index(round_index: int, seat: int) -> int:
    """Each round is two lines of the move log, seat 0's first."""
    return 2 * round_index + seat
