"""The figures and sentences that the terminal and the page share. All of it is plain text."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence

from gin_eval.common.naming import printable as printable
from gin_eval.common.naming import visible as visible
from gin_eval.common.phrases import counted as counted
from gin_eval.common.phrases import dollars as dollars
from gin_eval.common.phrases import labelled as labelled
from gin_eval.common.phrases import percent as percent
from gin_eval.results.models import Leaderboard, Matchup, MetricDefinition, Row
from gin_eval.results.overall import OverallRow
from gin_eval.results.positions import PositionsResult, PositionsRow
from gin_eval.results.records import Conditions
from gin_eval.results.run_summary import RunSummary

SEEDS_LISTED = 8
NAMES_SHOWN = 3
OPPONENTS_NOTE = "Win rates depend on the opponents that each player met."
ELO_NOTE = "Elo depends on the order of the games, and has no interval."
FAKE_NOTE = "(fake): the fake provider answered, so these results say nothing about a real model."
NO_GAMES = "No games or positions were counted, so there is no ranking."

# Each measure's name, the factor that it is shown with, its decimals and its unit.
_MEASURES = {
    "share": ("share of games", 100, 1, " percentage points"),
    "rating": ("rating", 1, 0, ""),
    "loss": ("loss on positions", 1, 3, " points a decision"),
    "failed_replies": ("failed replies", 100, 1, " percentage points"),
}


def name(row: Row | PositionsRow | OverallRow) -> str:
    return labelled(row.name, row.fake)


def listed(names: Sequence[str], last: str = "and") -> str:
    """As in a sentence. A long list gives its first names and a count."""
    if len(names) > NAMES_SHOWN + 1:
        names = [*names[:NAMES_SHOWN], f"{len(names) - NAMES_SHOWN} others"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {last} {names[-1]}"


def change_text(measure: str, difference: float, interval: tuple[float, float] | None) -> str:
    label, factor, decimals, unit = _MEASURES[measure]
    text = f"{label} {factor * difference:+z.{decimals}f}{unit}"
    if interval is None:
        return text
    low, high = (f"{factor * end:+z.{decimals}f}" for end in interval)
    return f"{text} (95% interval {low} to {high})"


def figure_text(measure: str, value: float) -> str:
    label, factor, decimals, _ = _MEASURES[measure]
    return f"{label} {factor * value:.{decimals}f}{'%' if factor == 100 else ''}"


def title_with(
    title: str, conditions: Conditions, prompt_names: Mapping[str, str], *details: str
) -> str:
    """It holds all that keeps two boards apart. `prompt_names` are those of the results."""
    label = conditions.prompts
    files = prompt_names.get(label, label)
    if list(prompt_names.values()).count(files) > 1:  # Two folders can each have such a file.
        files += f", {label}"
    if conditions != Conditions():
        named = conditions.model_copy(update={"prompts": files})
        details += (differences(named).removeprefix("standard rules, "),)
    return f"{title} ({', '.join(details)})" if details else title


def amount(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").removesuffix(".")


def whole_percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{round(100 * share)}%"


def held(share: float, interval: tuple[float, float] | None = None) -> float:
    """Taking luck out can overshoot, but no share lies outside 0 to 1, or its own interval."""
    low, high = interval or (0, 1)
    return min(max(share, low, 0), high, 1)


def elo(rating: float) -> str:
    return f"{rating:.0f}"


def points(loss: float | None) -> str:
    """Only no loss at all is 0.00."""
    if loss is None:
        return "n/a"
    return f"{loss:.1g}" if 0.0001 <= abs(loss) < 0.005 else f"{loss:,.2f}"


def duration(milliseconds: float) -> str:
    return f"{milliseconds:.0f} ms" if milliseconds < 1000 else f"{milliseconds / 1000:,.1f} s"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def metric_value(value: float, metric: MetricDefinition) -> str:
    return percent(value) if metric.kind == "share" else f"{value:,.2f}"


def metric_interval(interval: tuple[float, float] | None, metric: MetricDefinition) -> str:
    if interval is None:
        return "no interval"
    if metric.kind == "share":
        return span(interval, "\N{EN DASH}")
    between = " to " if interval[0] < 0 else "\N{EN DASH}"
    return between.join(metric_value(end, metric) for end in interval)


def headline_figure(row: Row, metric: MetricDefinition) -> str:
    """The total; but a metric with a chance level is read against that, so it gives its value."""
    found = row.metrics[metric.key]
    if metric.chance is None:
        return amount(found.total)
    return "n/a" if found.value is None else metric_value(found.value, metric)


def failures(row: Row) -> list[tuple[str, int]]:
    """The commonest class first."""
    return sorted(row.failures.items(), key=lambda item: (-item[1], item[0]))


def differences(chosen: Conditions) -> str:
    """What sets these conditions apart from the defaults."""
    usual = Conditions()
    parts = [f"{key}: {json.dumps(value)}" for key, value in chosen.rules.items()]
    parts = parts or ["standard rules"]
    if chosen.history_level != usual.history_level:
        parts.append(f"history: {chosen.history_level}")
    if chosen.prompts != usual.prompts:
        parts.append(f"prompts: {chosen.prompts}")
    return ", ".join(parts)


def recording_dates(board: Leaderboard | PositionsResult) -> str | None:
    if board.first_recorded == board.last_recorded:
        return board.first_recorded
    return f"{board.first_recorded} to {board.last_recorded}"


def leaders_first(board: Leaderboard) -> list[Matchup]:
    """The matchups from the side of whoever is ahead, in the order of the leaderboard."""
    place = {row.name: index for index, row in enumerate(board.rows)}
    matchups = [m if _claimed_score(m) >= 0.5 else from_other_side(m) for m in board.matchups]
    return sorted(matchups, key=lambda matchup: [place[name] for name in matchup.players])


def _claimed_score(matchup: Matchup) -> float:
    adjusted = matchup.adjusted_score
    return adjusted if matchup.basis == "adjusted" and adjusted is not None else matchup.score


def from_other_side(matchup: Matchup) -> Matchup:
    score, interval = matchup.adjusted_score, matchup.adjusted_interval
    return matchup.model_copy(
        update={
            "players": matchup.players[::-1],
            "fake": matchup.fake[::-1],
            "wins": matchup.losses,
            "losses": matchup.wins,
            "score": 1 - matchup.score,
            "interval": (1 - matchup.interval[1], 1 - matchup.interval[0]),
            "adjusted_score": None if score is None else 1 - score,
            "adjusted_interval": interval and (1 - interval[1], 1 - interval[0]),
        }
    )


def span(interval: tuple[float, float], between: str = "-") -> str:
    return f"{interval[0] * 100:.1f}{between}{interval[1]:.1%}"


def quiet_repeats(board: Leaderboard) -> str:
    return (
        f"Left out: {counted(board.repeated_games, 'game')} in pairs that repeated an earlier one "
        "move for move."
    )


def order_stability(board: Leaderboard) -> str:
    seeds = board.stability.order_changing_seeds
    if seeds is None:
        return "One seed cannot show how stable the order is."
    if not seeds:
        return "Leaving out any one seed keeps the order of the ratings."
    listed = ", ".join(map(str, seeds[:SEEDS_LISTED]))
    rest = f" and {len(seeds) - SEEDS_LISTED:,} more" if len(seeds) > SEEDS_LISTED else ""
    which = f"seed {listed}" if len(seeds) == 1 else f"any one of seeds {listed}{rest}"
    return f"Of the {board.seeds:,} seeds, leaving out {which} changes the order of the ratings."


def seat_advantage(board: Leaderboard) -> str:
    found = board.stability.seat_advantage
    if found is None:
        return "No seed was played both ways round, so a seat's advantage cannot be measured."
    low, high = found.interval
    finding = "neither seat is shown to have an advantage"
    if not low <= 0.5 <= high:
        finding = f"seat {int(high < 0.5)} has an advantage"
    return (
        f"Seat 0 took {percent(found.score)} of the mirrored games "
        f"(95% interval {percent(low)} to {percent(high)}): {finding}."
    )


def chi_square(board: Leaderboard) -> str:
    test = board.chi_square
    if test is None:
        return f"No chi-square test across matchups: {board.chi_square_reason}."
    relation = p_value(test.p_value) if test.p_value < 0.001 else f"={p_value(test.p_value)}"
    caution = " Expected counts under 5 make it unreliable." if test.small_expected_counts else ""
    return (
        f"Chi-square test that every matchup is even: {test.statistic:,.1f} on "
        f"{test.degrees_of_freedom} degrees of freedom, p{relation}. "
        f"It takes decisive games as independent.{caution}"
    )


def missing(run: RunSummary) -> str | None:
    """Who was planned and has no result."""
    names = [visible(player) for player in run.missing_players]
    if not names:
        return None
    return f"{listed(names)} {'has' if len(names) == 1 else 'have'} no results yet."


def partial(run: RunSummary) -> str:
    sentences = [
        f"Partial results: {run.cases_counted:,} of {counted(run.cases_in_study, 'case')}."
    ]
    sentences.append(missing(run) or "")
    if run.unplayed_matchups:
        sentences.append(f"Still unplayed: {counted(run.unplayed_matchups, 'matchup')}.")
    return " ".join(filter(None, sentences))


def next_command(run: RunSummary) -> str:
    """Empty if nothing is left to do."""
    return run.continue_command or (run.whole_command if run.partial else "")


def how_to_go_on(run: RunSummary) -> str:
    """It comes before `next_command`."""
    if run.shard:
        return (
            f"Shard {run.shard} is finished. Copy every shard's cassettes into one folder, then run"
        )
    return "To go on, run"


def left_out_by_reason(run: RunSummary) -> list[tuple[str, list[str]]]:
    """The commonest reason first."""
    cases = defaultdict(list)
    for left_out in run.left_out:
        cases[left_out.reason].append(left_out.case)
    return sorted(
        ((reason, sorted(names)) for reason, names in cases.items()),
        key=lambda group: (-len(group[1]), group[0]),
    )


def not_run(run: RunSummary) -> str | None:
    """About the cases that are neither counted nor listed as left out."""
    count = run.cases_in_study - run.cases_counted - len(run.left_out)
    return f"{counted(count, 'case')}: not selected or not reached." if count > 0 else None
