"""The claims of `stats` in words. results.json keeps them, so every output says the same."""

from collections.abc import Mapping

from gin_eval.common.phrases import counted, dollars, percent
from gin_eval.report import wording
from gin_eval.results.models import Leaderboard, Row
from gin_eval.results.overall import Overall
from gin_eval.results.positions import PlayerPair, PositionsResult
from gin_eval.stats import claims
from gin_eval.stats.claims import Lead
from gin_eval.stats.matchups import Finding

Labels = Mapping[str, str]
"""Each player's name as it is shown."""


def games_headline(lead: Lead, labels: Labels, *, is_partial: bool) -> str:
    if lead.kind == "unconnected":
        return "No game connects these groups of players, so each group is ranked alone."
    if lead.kind == "too_few":
        return "There are too few games to name a leader."
    return _headline(lead, labels, is_partial, "ranks first", "is rated highest", "highest rating")


def positions_headline(
    lead: Lead, labels: Labels, result: PositionsResult, *, is_partial: bool
) -> str:
    if lead.kind == "too_few":
        return "Too few positions were answered to give a verdict."
    if lead.kind == "alone":
        return (
            f"{labels[lead.player]} loses about {wording.points(result.rows[0].loss)} points a "
            f"decision, where random moves lose {wording.points(result.chance_loss)}."
        )
    first, ahead = "loses the fewest points", "lost the fewest points"
    return _headline(lead, labels, is_partial, first, ahead, "lowest loss")


def overall_headline(lead: Lead, labels: Labels, overall: Overall, *, is_partial: bool) -> str:
    if lead.kind == "too_few":
        return "Too few positions were answered to give a verdict."
    if lead.kind == "alone":
        score = round(overall.rows[0].score)
        return f"{labels[lead.player]} scores about {score:,} over {len(overall.games)} games."
    first, ahead = "has the best overall score", "had the best overall score"
    return _headline(lead, labels, is_partial, first, ahead, "best overall score")


def _headline(
    lead: Lead, labels: Labels, is_partial: bool, first: str, ahead: str, best: str
) -> str:
    field = f" of {len(labels)} players so far" if is_partial else ""
    if lead.kind == "first":
        return f"{labels[lead.player]} {first}{field}, by a lead that is unlikely to be chance."
    if lead.kind == "level":
        return f"No player is ahead: the {best} is shared."
    rivals = wording.listed([labels[name] for name in lead.rivals], "or")
    return f"{labels[lead.player]} {ahead}{field}, but is not shown to be better than {rivals}."


def order_in_games(finding: Finding, labels: Labels, resolution: float | None) -> str:
    leader, other = (labels[name] for name in finding.players)
    too_early = f"Too early to say whether {leader} or {other} is better"
    if finding.in_a_gate:
        if finding.status == "settled":
            return f"{leader} is better than {other}, as their gate shows."
        return f"Their gate does not show whether {leader} or {other} is better."
    if finding.rating_gap:
        gap, half_width = finding.rating_gap
        if finding.status == "settled":
            return f"{leader} is better than {other}, and is rated about {gap:,.0f} points higher."
        if finding.status == "close":
            return f"{leader} and {other} are close: within {resolution:g} points."
        if 2 * half_width > claims.WIDEST_INTERVAL:
            return f"{too_early}: too few games link them."
        return (
            f"{too_early}: their ratings are about {gap:,.0f} points apart, give or take "
            f"{half_width:,.0f}."
        )
    assert finding.share
    share = f"{percent(finding.share[0])} to {percent(finding.share[1])} of their games"
    if finding.status == "settled":
        return f"{leader} is better than {other}, and would take {share}."
    if finding.status == "close":
        return f"{leader} and {other} are close: {leader} would take {share}."
    if finding.more_pairs is None or finding.planned_gap is None:
        return (
            f"{leader} and {other} played all their pairs alike, so they count as one, and more "
            "seeds are unlikely to add evidence."
        )
    price = "" if finding.more_cost_usd == 0 else f" ({dollars(finding.more_cost_usd)})"
    split = f"{50 + 100 * finding.planned_gap:.0f} to {50 - 100 * finding.planned_gap:.0f}"
    return (
        f"{too_early}: it would take about {counted(finding.more_pairs, 'more pair')}"
        f"{price.replace('(unknown)', '(cost unknown)')} if the true split is {split}."
    )


def order_in_positions(pair: PlayerPair, labels: Labels) -> str:
    """From the side of whoever is better, or else lost less on the positions of both."""
    ahead, behind = (labels[player] for player in pair.players)
    interval = pair.interval
    second_is_ahead = pair.better == pair.players[1] if pair.better else pair.difference > 0
    if second_is_ahead:
        ahead, behind = behind, ahead
    elif interval:
        interval = (0.0 - interval[1], 0.0 - interval[0])
    if pair.in_a_gate:
        if pair.better:
            return f"{ahead} is better than {behind}, as their gate shows."
        return f"Their gate does not show whether {ahead} or {behind} is better."
    evidence = "no interval"
    if interval:
        evidence = f"95% interval {' to '.join(map(wording.points, interval))}"
    evidence += f", on {counted(pair.positions, 'position')}"
    if not pair.difference:
        return f"{ahead} and {behind} lost the same ({evidence})."
    gap = (
        f"{wording.points(abs(pair.difference))} points a decision less than {behind} ({evidence})"
    )
    if pair.better:
        return f"{ahead} loses {gap}."
    among = " among so many comparisons" if interval and interval[0] > 0 else ""
    return f"{ahead} lost {gap}, which could be chance{among}. {more_positions(pair)}".strip()


def skill_gaps(result: PositionsResult, labels: Labels) -> list[str]:
    """One for each skill at which two players are shown to differ."""
    skills = {skill.key: skill.label for skill in result.skills}
    found = []
    for pair in result.differences:
        for gap in pair.skills:
            sides = zip(gap.shares, pair.players, strict=True)
            (low, behind), (high, ahead) = sorted(sides)
            found.append(
                f'{labels[ahead]} is better than {labels[behind]} at "{skills[gap.key]}": it '
                f"passed {high:.0%} against {low:.0%}, on the same "
                f"{counted(gap.opportunities, 'position')}."
            )
    return found


def more_positions(pair: PlayerPair) -> str:
    if pair.more_positions is None:
        return ""
    more = counted(pair.more_positions, "more position")
    return f"About {more} should tell whether the gap is real."


def price_of_the_best(board: Leaderboard) -> str | None:
    """The price of the highest-rated model, and the cheapest that is not shown to be weaker."""
    models = claims.models_to_choose_from(board)
    if len(models) < 2 or models[0].anchored_rating == models[1].anchored_rating:
        return None
    top = models[0]
    if top.cost_per_game_usd is None:
        return f"The highest-rated model, {wording.name(top)}, has no known price."
    lead = f"The highest-rated model, {wording.name(top)}, costs {_price(top)}."
    cheaper = claims.cheaper_than(top, models)
    for row in cheaper:
        if row.name not in top.better_than:
            return (
                f"{lead} {wording.name(row)} costs {_price(row)} and {_record(board, row, top)}; "
                "their order is not settled."
            )
    return f"{lead} Each model known to be cheaper is shown to be weaker." if cheaper else lead


def _price(row: Row) -> str:
    return f"{dollars(row.cost_per_game_usd)} a game"


def _record(board: Leaderboard, row: Row, against: Row) -> str:
    for matchup in board.matchups:
        if set(matchup.players) == {row.name, against.name}:
            lost = matchup.losses if matchup.players[0] == row.name else matchup.wins
            return f"lost {lost:,} of their {counted(matchup.games, 'game')}"
    return f"lost {row.losses:,} of its {counted(row.games, 'game')} against others"
