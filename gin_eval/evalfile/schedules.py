"""The schedules that an eval file becomes: its cases of games and of positions, and its gate."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, product

from gin_eval.common.naming import digest, slug
from gin_eval.common.settings import SettingError, unknown
from gin_eval.evalfile.roster import Listed
from gin_eval.evalfile.schema import PositionsSchema
from gin_eval.jobs.game.plan import pair_of_games
from gin_eval.jobs.positions.block import blocks_of
from gin_eval.jobs.table import Table
from gin_eval.players.protocol import PlayerSpec
from gin_eval.schedules.schedule import Case

Pairing = tuple[PlayerSpec, PlayerSpec]


def pairings_of(roster: Sequence[Listed]) -> list[Pairing]:
    """A gauntlet if there are opponents, and otherwise a round robin."""
    players = [listed.spec for listed in roster if not listed.is_opponent]
    opponents = [listed.spec for listed in roster if listed.is_opponent]
    if not opponents and len(players) < 2:
        raise SettingError("list at least two players, or add `opponents`", "players")
    if all(listed.spec.is_person for listed in roster):
        raise SettingError("a person needs a bot or a model to play against", "players")
    pairings = product(players, opponents) if opponents else combinations(players, 2)
    # People pick their own opponents, with `gin-eval play`.
    return [(a, b) for a, b in pairings if not (a.is_person or b.is_person)]


def cases_by_seed(
    pairings: Sequence[Pairing], table: Table, seeds: Sequence[int], mirror: bool, tag: str = ""
) -> list[list[Case]]:
    title_of = _titles([player for pairing in pairings for player in pairing])
    plain = [f"{title_of[a.name]}-vs-{title_of[b.name]}" for a, b in pairings]
    uses = Counter(plain)
    titles = {}
    for title, (a, b) in zip(plain, pairings, strict=True):
        # Different ids can give one slug.
        mark = "" if uses[title] == 1 else f"-{digest([a.id, b.id])[:6]}"
        titles[a.name, b.name] = title + mark
    by_seed = []
    for seed in seeds:
        cases = []
        for a, b in pairings:
            name = f"{titles[a.name, b.name]}[seed{seed}{tag}]"
            cases.append(Case(name, pair_of_games(table, seed, a, b, mirror=mirror)))
        by_seed.append(cases)
    return by_seed


def block_cases(
    players: Sequence[PlayerSpec], table: Table, positions: PositionsSchema, tag: str = ""
) -> list[Case]:
    """Block by block, so that a run which stops early has asked all players alike."""
    title_of = _titles(players)
    uses = Counter(title_of.values())
    # A frozen player may lack some blocks, and the reference bot must answer them all.
    beside_reference = min(players, key=lambda player: player.frozen, default=None)
    cases = []
    for player in players:
        title = title_of[player.name]
        if uses[title] > 1:
            title += f"-{digest(player.id)[:6]}"
        for block in blocks_of(table, positions.seed, positions.count, player):
            name = f"{title}-positions[seed{positions.seed}-{block.span}{tag}]"
            case = Case(name, [block], with_reference=player is beside_reference)
            cases.append((block.index, case))
    return [case for _, case in sorted(cases, key=lambda found: found[0])]


def _titles(players: Sequence[PlayerSpec]) -> dict[str, str]:
    """By name, for the names of tests. A frozen revision may share its id with a later one."""
    by_name = {player.name: player for player in players}
    uses = Counter(player.id for player in by_name.values())
    titles = {}
    for name, player in by_name.items():
        is_earlier = player.frozen and uses[player.id] > 1
        titles[name] = slug(player.id) + (f"-{digest(player.identity())[:6]}" if is_earlier else "")
    return titles


def check_frozen(roster: Sequence[Listed]) -> None:
    for place, spec in roster:
        if spec.frozen and (spec.is_person or not spec.is_recorded):
            message = "only a player that calls a model can be frozen"
            raise SettingError(message, *place, "frozen")
        for index, member in enumerate(getattr(spec, "members", ())):
            if member.frozen:
                message = "freeze the whole ensemble, since its members play together"
                raise SettingError(message, *place, "members", index, "frozen")


def named(name: str, specs: Sequence[PlayerSpec], *at: str) -> PlayerSpec:
    known = {spec.id: spec for spec in specs} | {spec.name: spec for spec in specs}
    if name not in known:
        raise SettingError(unknown("player", name, known), *at)
    return known[name]
