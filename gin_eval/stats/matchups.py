"""Head-to-head results, and the test across them."""

from collections import Counter
from collections.abc import Sequence, Set

from gin_eval.results.models import ChiSquare, Matchup
from gin_eval.stats.meetings import Meeting
from gin_eval.stats.significance import binomial_p_value, chi_square_of_even_splits, holm
from gin_eval.stats.verdicts import verdict

# The usual rule for when the chi-square distribution is a fair approximation.
LEAST_EXPECTED_COUNT = 5
TOO_FEW_MATCHUPS = "fewer than two matchups have a decisive game"


def head_to_head(meetings: Sequence[Meeting], fakes: Set[str]) -> list[Matchup]:
    corrected = holm([meeting.evidence.chosen.p_value for meeting in meetings])
    return [_matchup(m, p, len(meetings), fakes) for m, p in zip(meetings, corrected, strict=True)]


def _matchup(meeting: Meeting, holm_p_value: float, matchups: int, fakes: Set[str]) -> Matchup:
    first, second = meeting.players
    raw, adjusted = meeting.evidence.raw, meeting.evidence.adjusted
    shares = Counter(game.share(first) for pair in meeting.pairs for game in pair)
    return Matchup(
        players=meeting.players,
        fake=(first in fakes, second in fakes),
        pairs=len(meeting.pairs),
        repeated_pairs=len(meeting.repeats),
        games=shares.total(),
        wins=shares[1],
        losses=shares[0],
        draws=shares[0.5],
        score=raw.score,
        standard_error=raw.standard_error,
        p_value=raw.p_value,
        binomial_p_value=binomial_p_value(shares[1], shares[0]),
        interval=raw.interval,
        adjusted_score=adjusted.score if adjusted else None,
        adjusted_standard_error=adjusted.standard_error if adjusted else None,
        adjusted_interval=adjusted.interval if adjusted else None,
        adjusted_p_value=adjusted.p_value if adjusted else None,
        basis=meeting.evidence.basis,
        holm_p_value=holm_p_value,
        **verdict(meeting, holm_p_value, matchups, fakes)._asdict(),
    )


def chi_square(matchups: Sequence[Matchup]) -> ChiSquare | None:
    """Whether any matchup is uneven. None for a single one, which has its own exact tests.

    A contingency table of the matchups would depend on which player of each is named first.
    """
    splits = [(m.wins, m.losses) for m in matchups if m.wins or m.losses]
    if len(splits) < 2:
        return None
    statistic, p_value = chi_square_of_even_splits(splits)
    return ChiSquare(
        statistic=statistic,
        degrees_of_freedom=len(splits),
        p_value=p_value,
        small_expected_counts=any(sum(split) / 2 < LEAST_EXPECTED_COUNT for split in splits),
    )
