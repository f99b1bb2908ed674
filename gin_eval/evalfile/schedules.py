"""The schedules that an eval file becomes: its cases of games and of positions, and its gate."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations, product

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import RecordingError
from gin_eval.common.naming import digest, slug
from gin_eval.common.settings import SettingError, unknown
from gin_eval.engine.schedule import Case
from gin_eval.engine.table import Table
from gin_eval.evalfile.adaptive import is_frozen
from gin_eval.evalfile.roster import Listed
from gin_eval.evalfile.schema import PositionsSchema
from gin_eval.gate.quick import DEFAULT_LOOKAHEAD, QuickGate
from gin_eval.gate.schedule import Gate
from gin_eval.players.protocol import PlayerSpec
from gin_eval.positions.block import Block, BlockCase, blocks_of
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
            cases.append(
                Case(f"{titles[a.name, b.name]}[seed{seed}{tag}]", table, seed, (a, b), mirror)
            )
        by_seed.append(cases)
    return by_seed


def block_cases(
    players: Sequence[PlayerSpec], table: Table, positions: PositionsSchema, tag: str = ""
) -> list[BlockCase]:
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
            cases.append(BlockCase(name, block, with_reference=player is beside_reference))
    return sorted(cases, key=lambda case: case.block.index)


def _titles(players: Sequence[PlayerSpec]) -> dict[str, str]:
    """By name, for the names of tests. A frozen revision may share its id with a later one."""
    by_name = {player.name: player for player in players}
    uses = Counter(player.id for player in by_name.values())
    titles = {}
    for name, player in by_name.items():
        is_earlier = player.frozen and uses[player.id] > 1
        titles[name] = slug(player.id) + (f"-{digest(player.identity())[:6]}" if is_earlier else "")
    return titles


def read_gate(
    settings: GateSettings, roster: Sequence[Listed], table: Table, seeds: list[int], mirror: bool
) -> Gate:
    name, settings, (candidate, *others) = _sides(settings, roster)
    if settings.baseline_run:
        others = [listed.spec for listed in roster if listed.is_opponent]
        if not others or not candidate.is_recorded:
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
    if settings.baseline_run and not players[0].is_recorded:
        raise SettingError("this needs a model as the candidate", "gate", "baseline_run")
    if "lookahead" not in settings.model_fields_set:
        settings = settings.model_copy(update={"lookahead": DEFAULT_LOOKAHEAD})
    blocks = [blocks_of(table, positions.seed, positions.count, player) for player in players]
    return QuickGate(name, settings, [list(step) for step in zip(*blocks, strict=True)])


def _sides(
    settings: GateSettings, roster: Sequence[Listed]
) -> tuple[str, GateSettings, list[PlayerSpec]]:
    """The test's name, its settings with players by name, and the candidate and any baseline."""
    specs = [listed.spec for listed in roster]
    players = [named(settings.candidate, specs, "gate", "candidate")]
    names, against = {"candidate": players[0].name}, str(settings.baseline_run)
    if settings.baseline is not None:
        players.append(named(settings.baseline, specs, "gate", "baseline"))
        names["baseline"], against = players[1].name, players[1].id
    name = f"gate[{slug(players[0].id)}-vs-{slug(against)}]"
    return name, settings.model_copy(update=names), players


def _check_sides(candidate: PlayerSpec, others: Sequence[PlayerSpec]) -> None:
    if any(player.is_person for player in (candidate, *others)):
        raise SettingError("a gate cannot wait for a person to play", "gate")
    if candidate in others:
        raise SettingError("the candidate cannot be compared with itself", "gate", "candidate")


def check_frozen(roster: Sequence[Listed]) -> None:
    for place, spec in roster:
        if spec.frozen and (spec.is_person or not spec.is_recorded):
            message = "only a player that calls a model can be frozen"
            raise SettingError(message, *place, "frozen")
        for index, member in enumerate(getattr(spec, "members", ())):
            if member.frozen:
                message = "freeze the whole ensemble, since its members play together"
                raise SettingError(message, *place, "members", index, "frozen")


def recorded_cases(cases: Sequence[Case], store: CassetteStore) -> list[Case]:
    """Without those in which a frozen player would have to be called."""
    return [case for case in cases if not is_frozen(case) or case.is_recorded(store)]


def recorded_blocks(blocks: Sequence[Block], store: CassetteStore) -> list[Block]:
    """Some players' copies of one block, cut to what every frozen one of them has answered."""
    count = blocks[0].count
    for block in blocks:
        if block.player.frozen and block.as_recorded(store).needs_recording(store):
            shorter = [b.count for b in block.other_counts(store) if not b.needs_recording(store)]
            count = min(count, max(shorter, default=0))
    return [replace(block, count=count) for block in blocks] if count else []


def recorded_gate(gate: Gate | QuickGate, store: CassetteStore) -> Gate | QuickGate:
    """As far as the recordings of its frozen players go. Raises RecordingError if it has none."""
    if isinstance(gate, Gate):
        if by_seed := [cases for cases in gate.by_seed if recorded_cases(cases, store) == cases]:
            return replace(gate, by_seed=by_seed)
        advice = "A gate on games must play it: unfreeze it, or use `evidence: positions`."
    else:
        steps = [recorded_blocks(step, store) for step in gate.steps]
        if any(steps):
            return replace(gate, steps=[step for step in steps if step])
        advice = "Check that its `id` and settings, and the positions' seed, are as they were."
    raise RecordingError(
        f"{gate.name} has a frozen player, and {store.folder} holds nothing of it that the gate "
        f"can use. {advice}"
    )


def named(name: str, specs: Sequence[PlayerSpec], *at: str) -> PlayerSpec:
    known = {spec.id: spec for spec in specs} | {spec.name: spec for spec in specs}
    if name not in known:
        raise SettingError(unknown("player", name, known), *at)
    return known[name]
