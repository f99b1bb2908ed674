"""What may be claimed from some results. Every verdict on the page and in the terminal asks here.

The rule has three parts. A player with few games is not placed. An order is stated as a fact only
if it is settled. A partial run speaks of the players that it has, and recommends none.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from gin_eval.report import wording
from gin_eval.results.models import Leaderboard, Row
from gin_eval.results.positions import PositionsResult, PositionsRow
from gin_eval.results.records import Conditions
from gin_eval.results.run_summary import RunSummary

LEAST_GAMES = 10
"""Fewer cannot settle a matchup even if one player wins them all."""
NAMES_SHOWN = 3
# The page says this once, and not after each matchup.
_HOW_TO_ADD = " Add them with `schedule: adaptive`."


def name(row: Row | PositionsRow) -> str:
    return wording.labelled(row.name, row.fake)


def listed(names: Sequence[str], last: str = "and") -> str:
    """As in a sentence. A long list gives its first names and a count."""
    if len(names) > NAMES_SHOWN + 1:
        names = [*names[:NAMES_SHOWN], f"{len(names) - NAMES_SHOWN} others"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} {last} {names[-1]}"


def board_title(
    board: Leaderboard | PositionsResult, prompt_names: Mapping[str, str] | None = None
) -> str:
    """It holds all that keeps two boards apart. `prompt_names` are those of the results."""
    title, details = board.title, []
    label = board.conditions.prompts
    files = board.prompts_name if isinstance(board, Leaderboard) else None
    if prompt_names and label in prompt_names:
        files = prompt_names[label]
        # Two folders can each have a file of one name.
        if list(prompt_names.values()).count(files) > 1:
            files += f", {label}"
    if isinstance(board, PositionsResult):
        title += " positions"
        if board.seed != 1:
            details.append(f"seed {board.seed}")
    if board.conditions != Conditions():
        named = board.conditions.model_copy(update={"prompts": files or label})
        details.append(wording.differences(named).removeprefix("standard rules, "))
    return f"{title} ({', '.join(details)})" if details else title


def is_placed(row: Row) -> bool:
    return row.games >= LEAST_GAMES and not row.provisional


def leader(board: Leaderboard, run: RunSummary) -> Row | None:
    """The player that is shown to be the best of a whole study, if there is one."""
    top = board.rows[0]
    if run.partial or len(wording.groups(board)) > 1 or not all(map(is_placed, board.rows)):
        return None
    return top if top.rank == (1, 1) else None


def missing(run: RunSummary) -> str | None:
    """Who was planned and has no result."""
    names = [wording.visible(player) for player in run.missing_players]
    if not names:
        return None
    return f"{listed(names)} {'has' if len(names) == 1 else 'have'} no results yet."


def unplaced(board: Leaderboard) -> str | None:
    """Who was left out of the verdict, if there is one."""
    names = [name(row) for row in board.rows if not is_placed(row)]
    if not names or len(board.rows) - len(names) < 2:
        return None
    return f"{listed(names)} {'has' if len(names) == 1 else 'have'} too few games to be placed."


def rank(board: Leaderboard, row: Row, between: str = "-") -> str:
    """Among the placed players, of whom the verdict speaks. Any other could rank anywhere."""
    if not is_placed(row):
        return "?"
    field = [other for other in board.rows if other.group == row.group and is_placed(other)]
    best = 1 + sum(row.name in other.better_than for other in field)
    worst = len(field) - sum(other.name in row.better_than for other in field)
    return str(best) if best == worst else f"{best}{between}{worst}"


def verdict(board: Leaderboard, run: RunSummary) -> str:
    """One sentence. `missing` and `unplaced` name the players that it leaves out."""
    groups = wording.groups(board)
    if len(groups) > 1:
        return f"No game connects these {len(groups)} groups of players, so each is ranked alone."
    placed = [row for row in board.rows if is_placed(row)]
    if len(placed) < 2:
        return "There are too few games to name a leader."
    return _first_of(placed, _field(len(placed), run.partial or len(placed) < len(board.rows)))


def headline(board: Leaderboard, run: RunSummary, *, name_missing: bool = True) -> str:
    """The verdict, with whom it leaves out. Turn `name_missing` off where that was said above."""
    sentences = " ".join(filter(None, [verdict(board, run), unplaced(board)]))
    return _for_run(sentences, run, name_missing)


def _field(count: int, is_incomplete: bool) -> str:
    return f" of {count} players so far" if is_incomplete else ""


def _for_run(sentence: str, run: RunSummary, name_missing: bool) -> str:
    absent = missing(run) if name_missing else None
    return f"{absent} {sentence}" if absent else sentence


def _first_of(placed: Sequence[Row], field: str) -> str:
    top, *others = placed
    rivals = [name(row) for row in others if row.name not in top.better_than]
    if not rivals:
        return f"{name(top)} ranks first{field}, by a lead that is unlikely to be chance."
    if top.anchored_rating == others[0].anchored_rating:
        return "No player is ahead: the highest rating is shared."
    who = listed(rivals, "or")
    return f"{name(top)} is rated highest{field}, but is not shown to be better than {who}."


def positions_headline(
    result: PositionsResult, run: RunSummary, *, name_missing: bool = True
) -> str:
    return _for_run(_least_loss(result, run), run, name_missing)


def _least_loss(result: PositionsResult, run: RunSummary) -> str:
    top, *others = result.rows
    if top.loss is None or top.loss_interval is None:
        return "Too few positions were answered to give a verdict."
    if not others:
        return (
            f"{name(top)} loses about {wording.points(top.loss)} points a decision, "
            f"where random moves lose {wording.points(result.chance_loss)}."
        )
    beaten: set[str] = set()
    for difference in result.differences:
        if difference.better == top.name:
            beaten.update(difference.players)
    rivals = [name(row) for row in others if row.name not in beaten]
    fewest = f"the fewest points{_field(len(result.rows), run.partial)}"
    if not rivals:
        return f"{name(top)} loses {fewest}, by a lead that is unlikely to be chance."
    if top.loss == others[0].loss:
        return "No player is ahead: the lowest loss is shared."
    return f"{name(top)} lost {fewest}, but is not shown to be better than {listed(rivals, 'or')}."


class Order(NamedTuple):
    """A sentence for each placed player and the next one down."""

    settled: list[str]
    unsettled: list[str]


def order(board: Leaderboard) -> Order:
    """No sentence has an interval, since a gate may give its own for the same games."""
    known = {frozenset(each.players): each.sentence for each in board.neighbours}
    known |= {frozenset(each.players): each.sentence for each in board.matchups}
    close = {frozenset(each.players) for each in board.neighbours if each.status == "close"}
    close |= {frozenset(each.players) for each in board.matchups if each.status == "close"}
    found = Order([], [])
    for upper, lower in pairwise(filter(is_placed, board.rows)):
        if upper.group != lower.group:
            continue
        players = frozenset((upper.name, lower.name))
        if lower.name in upper.better_than:
            found.settled.append(f"{name(upper)} is better than {name(lower)}.")
        elif upper.name in lower.better_than:
            found.settled.append(f"{name(lower)} is better than {name(upper)}, head to head.")
        elif players in close:
            found.settled.append(f"{name(upper)} and {name(lower)} are close in strength.")
        else:
            unknown = f"Too early to say whether {name(upper)} or {name(lower)} is better."
            found.unsettled.append(known.get(players, unknown).removesuffix(_HOW_TO_ADD))
    return found


def choice(board: Leaderboard, run: RunSummary) -> str | None:
    """The price of the highest-rated model, and how the cheaper ones did."""
    models = _candidates(board, run)
    if len(models) < 2 or models[0].anchored_rating == models[1].anchored_rating:
        return None
    top, *others = models
    if top.cost_per_game_usd is None:
        return f"The highest-rated model, {name(top)}, has no known price."
    lead = f"The highest-rated model, {name(top)}, costs {_price(top)}."
    cheaper = []
    for row in others:
        # An unknown price is never taken for a low one.
        if row.cost_per_game_usd is not None and row.cost_per_game_usd < top.cost_per_game_usd:
            cheaper.append(row)
    if not cheaper:
        return lead
    rivals = [row for row in cheaper if row.name not in top.better_than]
    if not rivals:
        return f"{lead} Each model known to be cheaper is shown to be weaker."
    rival = rivals[0]
    return (
        f"{lead} {name(rival)} costs {_price(rival)} and {_record(board, rival, top)}; "
        "their order is not settled."
    )


def best_value(board: Leaderboard, run: RunSummary) -> set[str]:
    """The models that no other beats or equals in both rating and price, but for exact ties."""
    priced = {}
    for row in _candidates(board, run):
        if row.cost_per_game_usd is not None and row.anchored_rating is not None:
            priced[row.name] = (round(row.anchored_rating), row.cost_per_game_usd)
    best = set()
    for player, (rating, cost) in priced.items():
        as_good = {each for each in priced.values() if each[0] >= rating and each[1] <= cost}
        if len(as_good) == 1:
            best.add(player)
    return best


def _candidates(board: Leaderboard, run: RunSummary) -> list[Row]:
    """The models among which one may be recommended."""
    if run.partial or len(wording.groups(board)) > 1:
        return []
    return [row for row in board.rows if row.is_model and is_placed(row)]


def _price(row: Row) -> str:
    return f"{wording.dollars(row.cost_per_game_usd)} a game"


def _record(board: Leaderboard, row: Row, against: Row) -> str:
    for matchup in board.matchups:
        if set(matchup.players) == {row.name, against.name}:
            lost = matchup.losses if matchup.players[0] == row.name else matchup.wins
            return f"lost {lost:,} of their {wording.counted(matchup.games, 'game')}"
    return f"lost {row.losses:,} of its {wording.counted(row.games, 'game')} against others"
