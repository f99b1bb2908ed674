"""The schedules that an eval file becomes: its cases of games and of positions, and its gate."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, product

from gin_eval.common.naming import digest, slug
from gin_eval.common.settings import SettingError, unknown
from gin_eval.engine.schedule import Case
from gin_eval.engine.table import Table
from gin_eval.evalfile.roster import Listed
from gin_eval.evalfile.schema import PositionsSchema
from gin_eval.gate.quick import DEFAULT_LOOKAHEAD, QuickGate
from gin_eval.gate.schedule import Gate
from gin_eval.players.protocol import PlayerSpec
from gin_eval.positions.block import BlockCase, blocks_of
from gin_eval.results.gate import GateSettings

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
    plain = [f"{slug(a.id)}-vs-{slug(b.id)}" for a, b in pairings]
    uses = Counter(plain)
    titles = {}
    for title, (a, b) in zip(plain, pairings, strict=True):
        # Different ids can give one slug.
        titles[a.id, b.id] = title if uses[title] == 1 else f"{title}-{digest([a.id, b.id])[:6]}"
    by_seed = []
    for seed in seeds:
        cases = []
        for a, b in pairings:
            cases.append(
                Case(f"{titles[a.id, b.id]}[seed{seed}{tag}]", table, seed, (a, b), mirror)
            )
        by_seed.append(cases)
    return by_seed


def block_cases(
    players: Sequence[PlayerSpec], table: Table, positions: PositionsSchema, tag: str = ""
) -> list[BlockCase]:
    """Block by block, so that a run which stops early has asked all players alike."""
    uses = Counter(slug(player.id) for player in players)
    cases = []
    for player in players:
        title = slug(player.id)
        if uses[title] > 1:
            title += f"-{digest(player.id)[:6]}"
        for block in blocks_of(table, positions.seed, positions.count, player):
            name = f"{title}-positions[seed{positions.seed}-{block.span}{tag}]"
            cases.append(BlockCase(name, block, with_reference=player is players[0]))
    return sorted(cases, key=lambda case: case.block.index)


def read_gate(
    settings: GateSettings, roster: Sequence[Listed], table: Table, seeds: list[int], mirror: bool
) -> Gate:
    name, settings, (candidate, *others) = _sides(settings, roster)
    if settings.baseline_run:
        others = [listed.spec for listed in roster if listed.is_opponent]
        if not others or not candidate.endpoints():
            message = "this needs a model as the candidate, and `opponents` for it to play"
            raise SettingError(message, "gate", "baseline_run")
    _check_sides(candidate, others)
    by_seed = cases_by_seed([(candidate, other) for other in others], table, sorted(seeds), mirror)
    return Gate(name, settings, table, by_seed)


def read_quick_gate(
    settings: GateSettings, roster: Sequence[Listed], table: Table, positions: PositionsSchema
) -> QuickGate:
    name, settings, players = _sides(settings, roster)
    _check_sides(players[0], players[1:])
    if settings.baseline_run and not players[0].endpoints():
        raise SettingError("this needs a model as the candidate", "gate", "baseline_run")
    if "lookahead" not in settings.model_fields_set:
        settings = settings.model_copy(update={"lookahead": DEFAULT_LOOKAHEAD})
    blocks = [blocks_of(table, positions.seed, positions.count, player) for player in players]
    return QuickGate(name, settings, [list(step) for step in zip(*blocks, strict=True)])


def _sides(
    settings: GateSettings, roster: Sequence[Listed]
) -> tuple[str, GateSettings, list[PlayerSpec]]:
    """The test's name, its settings with players by name, and the candidate and any baseline."""
    players = [_named(settings.candidate, roster, "candidate")]
    names, against = {"candidate": players[0].name}, str(settings.baseline_run)
    if settings.baseline is not None:
        players.append(_named(settings.baseline, roster, "baseline"))
        names["baseline"], against = players[1].name, players[1].id
    name = f"gate[{slug(players[0].id)}-vs-{slug(against)}]"
    return name, settings.model_copy(update=names), players


def _check_sides(candidate: PlayerSpec, others: Sequence[PlayerSpec]) -> None:
    if any(player.is_person for player in (candidate, *others)):
        raise SettingError("a gate cannot wait for a person to play", "gate")
    if candidate in others:
        raise SettingError("the candidate cannot be compared with itself", "gate", "candidate")


def _named(name: str, roster: Sequence[Listed], key: str) -> PlayerSpec:
    specs = [listed.spec for listed in roster]
    known = {spec.id: spec for spec in specs} | {spec.name: spec for spec in specs}
    if name not in known:
        raise SettingError(unknown("player", name, known), "gate", key)
    return known[name]
